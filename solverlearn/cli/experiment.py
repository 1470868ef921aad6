"""`solverlearn experiment`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from solverlearn.cli import batch, flags
from solverlearn.cli.exits import Exit
from solverlearn.cli.pages import Html, require_report
from solverlearn.cli.terminal import notify, say, say_table
from solverlearn.core.errors import InputError

if TYPE_CHECKING:
    from solverlearn.lab.experiments.base import Experiment
    from solverlearn.lab.tasks import Row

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
    jobs: batch.Processes = None,
    scheduler: batch.Cluster = None,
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
    from solverlearn.lab.experiments import experiment_named
    from solverlearn.lab.journal import Journal, require_journal
    from solverlearn.lab.runner import require_runner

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
    complete = batch.work_through(tasks, journal, jobs, scheduler)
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


def _present(chosen: "Experiment", rows: list["Row"], output: str, plot: str | None, html: str | None) -> None:
    from solverlearn.core.phrases import listed
    from solverlearn.lab.experiments.base import caveats

    charts = chosen.charts(rows)
    if plot is not None:
        from solverlearn.report.charts import write_charts

        write_charts(plot, charts)
    if html is not None:
        from solverlearn.report.pages import write_experiment_page

        write_experiment_page(html, chosen, rows)
    say(chosen.description)
    for chart in charts:
        say()
        say((chart.heading, "bold"))
        say_table(chart.table())
    for caveat in caveats(rows):
        say()
        say((caveat, "yellow"))
    notify(f"Wrote {listed(filter(None, [output, plot, html]))}.")
