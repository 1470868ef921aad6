"""`solverlearn compare`."""

import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from solverlearn.cli import batch, flags
from solverlearn.cli.exits import Exit
from solverlearn.cli.pages import Html, require_report
from solverlearn.cli.reading import reads_data
from solverlearn.cli.terminal import notify, say, say_table, write_data
from solverlearn.core.errors import InputError
from solverlearn.data.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.classes.base import ConceptClass
    from solverlearn.lab.comparison import Dataset
    from solverlearn.lab.tasks import Row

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
    jobs: batch.Processes = None,
    scheduler: batch.Cluster = None,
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
    from solverlearn.engine.contest import Contest
    from solverlearn.lab import comparison
    from solverlearn.lab.comparison_formats import comparison_text
    from solverlearn.lab.journal import Journal, require_journal
    from solverlearn.lab.runner import require_runner
    from solverlearn.output.result_writer import json_text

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
    complete = batch.work_through(tasks, journal, jobs, scheduler)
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


def _routes(names: Sequence[str], ks: Sequence[int], methods: Sequence[str]) -> list[tuple["ConceptClass", str]]:
    from solverlearn.classes.table import class_named, kind_named, takes_k
    from solverlearn.engine.contest import routes_of

    taking = [name for name in names if takes_k(kind_named(name))] or names
    classes = [class_named(name, k) for name in names for k in (ks if ks and name in taking else [None])]
    return routes_of(classes or None, methods, ks)


def _problems(data: Sequence[str], tests: Sequence[str], reading: ReadOptions) -> list["Dataset"]:
    from solverlearn.data.new_rows import read_like
    from solverlearn.data.samples import read_samples
    from solverlearn.data.source import source_name
    from solverlearn.lab.comparison import Dataset
    from solverlearn.output.summary import label_caption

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


def _print(rows: Sequence["Row"]) -> None:
    from solverlearn.lab import comparison

    table = comparison.table(rows)
    taken = sum(max(map(len, column)) + 2 for column in list(zip(*table, strict=True))[:-1]) + 2
    room = shutil.get_terminal_size().columns - taken if sys.stdout.isatty() else _PIPED_FORMULA
    room = max(room, _SHORTEST_FORMULA)
    lines = [(*cells, last if len(last) <= room else last[: room - 3] + "...") for *cells, last in table]
    say_table(lines, left=comparison.left_aligned(table[0]))
    say()
    for note in comparison.notes(rows):
        say((note, "dim"))
