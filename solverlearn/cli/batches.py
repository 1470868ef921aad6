"""The commands that work through many tasks: `compare` and `experiment`."""

import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import typer

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import class_given, kind_given, takes_k
from solverlearn.cli import flags
from solverlearn.cli.flags import Html, reads_data, require_report
from solverlearn.cli.process import Exit
from solverlearn.cli.showing import show_report
from solverlearn.cli.terminal import live_status, notify, say, say_table, write_data
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import listed
from solverlearn.data.new_rows import read_like
from solverlearn.data.recipe import DEFAULTS, ReadOptions
from solverlearn.data.samples import read_samples
from solverlearn.data.source import source_name
from solverlearn.engine.contest import Contest, routes_of
from solverlearn.lab import comparison
from solverlearn.lab.comparison import Dataset, comparison_text
from solverlearn.lab.experiments import Trials, experiment_named
from solverlearn.lab.journal import Journal, require_journal
from solverlearn.lab.runner import Row, Task, require_runner, run_tasks
from solverlearn.lab.trials import Experiment
from solverlearn.output.result_writer import json_text
from solverlearn.output.summary import label_caption

Processes = Annotated[int | None, typer.Option(metavar="N", help="Local processes; by default one for each core.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://127.0.0.1:8786.")
]


def work_through(tasks: Mapping[str, Task], journal: Journal, jobs: int | None, scheduler: str | None) -> bool:
    """Run what the journal lacks. False if Ctrl-C cut the work short."""

    if journal.done:
        notify(f"Resuming: {len(journal.done):,} of {len(tasks):,} tasks are done already.")
    left, started = {key: task for key, task in tasks.items() if key not in journal.done}, time.monotonic()
    try:
        with live_status() as show:

            def tick() -> None:
                show(time.monotonic() - started, f"{len(journal.done):,} of {len(tasks):,} tasks done")

            with closing(run_tasks(left, jobs, scheduler, tick, notify)) as finished:
                for key, rows in finished:
                    journal.add(key, rows)
                    tick()
    except KeyboardInterrupt:
        advice = "; the same command resumes" if journal.resumable else ""
        notify(f"Interrupted after {len(journal.done):,} of {len(tasks):,} tasks{advice}.")
        return False
    finally:
        journal.close()
    return True


_SHORTEST_FORMULA = 24
_PIPED_FORMULA = 100


@reads_data
def compare(
    data: Annotated[list[str], typer.Argument(metavar="DATA...", help="Files of labelled examples.")],
    class_names: Annotated[
        list[str] | None,
        typer.Option(
            "--class", metavar="CLASS", help="Try all its methods; repeat for several. By default, each class."
        ),
    ] = None,
    ks: Annotated[
        list[int] | None, typer.Option("-k", metavar="K", help="For the classes that take one; repeat for several.")
    ] = None,
    methods: Annotated[
        list[str] | None, typer.Option("--method", metavar="METHOD", help="Try only this one; repeat for several.")
    ] = None,
    test: Annotated[
        list[str] | None, typer.Option(metavar="DATA", help="Measure errors here: one file, or one for each DATA.")
    ] = None,
    minimize: Annotated[str | None, typer.Option(metavar="GOALS", help="As for learn.")] = None,
    max_errors: flags.MaxErrors = None,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For each method on each sample.")] = 10,
    jobs: Processes = None,
    scheduler: Cluster = None,
    seed: flags.Seed = 0,
    form: Annotated[
        Literal["text", "markdown", "latex", "csv"],
        typer.Option("--format", help="How to print the table.", rich_help_panel=flags.OUTPUT),
    ] = "text",
    as_json: flags.AsJson = False,
    output: Annotated[
        str | None,
        typer.Option("-o", "--output", metavar="ROWS.csv", help="Write rows as they finish; lets a run resume."),
    ] = None,
    html: Html = None,
    reading: ReadOptions = DEFAULTS,
) -> None:
    """Set methods or classes side by side, on one file or many."""

    routes, inputs = _routes(class_names or [], ks or [], methods or []), [*data, *(test or ())]
    if as_json and form != "text":
        raise InputError("--json and --format both say what to print; keep one")
    require_runner(jobs, scheduler)
    if output is not None:
        require_journal(output, inputs)
    require_report(html, inputs, [output])
    problems, rules = _problems(data, test or [], reading), Contest(minimize, max_errors, time_limit, seed)
    for problem in problems:
        rules.check(problem.sample)

    tasks = comparison.contests(problems, routes, rules)
    journal = Journal(output, tasks, comparison.COLUMNS, comparison.csv_cells)
    complete = work_through(tasks, journal, jobs, scheduler)
    rows = [row | {"function": None} for row in journal.rows]
    try:
        rows = comparison.with_functions(rows, problems, time_limit) if complete else rows
    except KeyboardInterrupt:
        complete = False
    try:
        if html is not None:
            from solverlearn.report.pages import write_comparison_page

            write_comparison_page(html, rows)
    finally:
        if as_json:
            sys.stdout.write(json_text(rows))
        elif rows and form == "text":
            _print(rows)
        elif rows:
            write_data(comparison_text(rows, form))
    raise typer.Exit(Exit.DONE if complete else Exit.INTERRUPTED)


def _routes(names: Sequence[str], ks: Sequence[int], methods: Sequence[str]) -> list[tuple[ConceptClass, str]]:

    taking = [name for name in names if takes_k(kind_given(name))] or names
    classes = [class_given(name, k) for name in names for k in (ks if ks and name in taking else [None])]
    return routes_of(classes or None, methods, ks)


def _problems(data: Sequence[str], tests: Sequence[str], reading: ReadOptions) -> list[Dataset]:

    if len(tests) not in (0, 1, len(data)):
        raise InputError(f"give --test once, or once for each of the {len(data)} DATA files")
    pairs = list(zip(data, tests if len(tests) > 1 else [tests[0] if tests else None] * len(data), strict=True))
    paired = dict(pairs)
    if twice := [source for source, test in pairs if paired[source] != test]:
        raise InputError(f"{source_name(twice[0])} is given with two test files; compare once for each")
    if [*paired, *paired.values()].count("-") > 1:
        raise InputError("standard input can be read only once")
    problems = []
    for source, test in paired.items():
        samples = read_samples(source, reading, notify)
        held_out = [None] * len(samples) if test is None else read_like(test, samples, notify)
        for sample, other in zip(samples, held_out, strict=True):
            title = source_name(source) + (f": {label_caption(sample)}" if len(samples) > 1 else "")
            problems.append(Dataset(source, title, sample, other))
    return problems


def _print(rows: Sequence[Row]) -> None:

    table = comparison.table(rows)
    taken = sum(max(map(len, column)) + 2 for column in list(zip(*table, strict=True))[:-1]) + 2
    room = shutil.get_terminal_size().columns - taken if sys.stdout.isatty() else _PIPED_FORMULA
    room = max(room, _SHORTEST_FORMULA)
    lines = [(*cells, last if len(last) <= room else last[: room - 3] + "...") for *cells, last in table]
    say_table(lines, left=comparison.left_aligned(table[0]))
    say()
    for note in comparison.notes(rows):
        say((note, "dim"))


Number = TypeVar("Number", int, float)
_PLOT_ENDINGS = (".png", ".svg", ".pdf")


def experiment(
    kind: Annotated[
        str, typer.Argument(metavar="KIND", help="pac, proper-vs-improper, phase-transition, memorization or noise.")
    ],
    class_name: Annotated[
        str | None, typer.Option("--class", metavar="CLASS", help="The class to plant, for pac and noise.")
    ] = None,
    n: Annotated[
        str | None, typer.Option("-n", metavar="N", help="Variables; for proper-vs-improper a list, such as 8,12,16.")
    ] = None,
    k: flags.K = None,
    size: Annotated[int | None, typer.Option(metavar="S", help="The planted concept's size.")] = None,
    samples: Annotated[str | None, typer.Option(metavar="M,...", help="Sample sizes; for noise just one.")] = None,
    noise: Annotated[str | None, typer.Option(metavar="P,...", help="Chances that a label is flipped.")] = None,
    vertices: Annotated[
        str | None, typer.Option(metavar="N,...", help="For proper-vs-improper: the sizes of the hard samples.")
    ] = None,
    epsilon: Annotated[float | None, typer.Option(metavar="E", help="The true error to reach.")] = None,
    delta: Annotated[float | None, typer.Option(metavar="D", help="The chance of failure allowed.")] = None,
    trials: Annotated[int | None, typer.Option(metavar="N", help="Trials at each point.")] = None,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For each fit.")] = 10,
    jobs: Processes = None,
    scheduler: Cluster = None,
    seed: flags.Seed = 0,
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="ROWS.csv", help="A row for each fit; by default KIND.csv.")
    ] = None,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="A .png, .svg or .pdf; by default a .png beside the CSV.")
    ] = None,
    no_plot: Annotated[bool, typer.Option("--no-plot", help="Draw nothing, which needs no extra.")] = False,
    html: Html = None,
) -> None:
    """Run seeded trials, and write a CSV and a plot."""

    lists = {
        "n": _list("-n", n, int),
        "samples": _list("--samples", samples, int),
        "vertices": _list("--vertices", vertices, int),
        "noise": _list("--noise", noise, float),
    }
    numbers = {"k": k, "size": size, "epsilon": epsilon, "delta": delta, "trials": trials, "time_limit": time_limit}
    chosen = experiment_named(kind, class_name=class_name, seed=seed, **lists, **numbers)
    require_runner(jobs, scheduler)
    output = output or f"{chosen.name}.csv"
    require_journal(output)
    plot = _plot_path(plot, no_plot, output)
    require_report(html, [], [output, plot])

    tasks = chosen.tasks()
    journal = Journal(output, tasks, chosen.columns)
    complete = work_through(tasks, journal, jobs, scheduler)
    if complete:
        _present(chosen, journal.rows, output, plot, html)
    raise typer.Exit(Exit.DONE if complete else Exit.INTERRUPTED)


def _list(flag: str, text: str | None, number: Callable[[str], Number]) -> tuple[Number, ...] | None:
    try:
        return None if text is None else tuple(sorted(set(map(number, text.split(",")))))
    except ValueError:
        kind = "whole numbers" if number is int else "numbers"
        raise InputError(f"{flag} takes {kind} with commas between them, not {text!r}") from None


def _plot_path(plot: str | None, no_plot: bool, output: str) -> str | None:
    if no_plot:
        if plot is not None:
            raise InputError("--plot and --no-plot contradict each other")
        return None
    plot = plot or str(Path(output).with_suffix(".png"))
    if Path(plot).suffix.lower() not in _PLOT_ENDINGS:
        raise InputError(f"the plot's ending chooses its format, and must be one of {', '.join(_PLOT_ENDINGS)}")
    require_report(plot, [], [output], "the plot (--no-plot leaves it out)")
    return plot


def _present(chosen: Experiment, rows: list[Row], output: str, plot: str | None, html: str | None) -> None:

    charts = chosen.charts(rows)
    if plot is not None:
        from solverlearn.report.charts import write_charts

        write_charts(plot, charts)
    if html is not None:
        from solverlearn.report.pages import write_experiment_page

        write_experiment_page(html, chosen, rows)
    show_report(Trials(chosen, rows).report(), "default")
    notify(f"Wrote {listed(filter(None, [output, plot, html]))}.")
