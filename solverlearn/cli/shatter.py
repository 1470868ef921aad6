"""`solverlearn shatter`."""

import sys
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.exits import Exit, command_deadline
from solverlearn.cli.reading import reads_points
from solverlearn.cli.terminal import notify, say
from solverlearn.data.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.engine.version_space import Shattering

_LABELLINGS_SHOWN = 16


@reads_points
def shatter(
    points: Annotated[
        str, typer.Argument(metavar="POINTS", help="A table without labels; - is standard input.", show_default=False)
    ],
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    time_limit: flags.Patience = 60,
    as_json: flags.AsJson = False,
    reading: ReadOptions = DEFAULTS,
) -> None:
    """Find which labellings of some points the class fits, and a largest subset on which it fits them all."""
    from solverlearn.classes.table import class_named
    from solverlearn.data.samples import read_points
    from solverlearn.engine.version_space import shattering
    from solverlearn.output.result_writer import json_text

    concept_class, deadline = class_named(class_name, k), command_deadline(time_limit)
    result = shattering(read_points(points, reading, notify), concept_class, deadline)
    if result is None:
        notify("Undecided: time ran out. Give fewer points, or a longer --time-limit.")
        raise typer.Exit(Exit.UNDECIDED)
    if as_json:
        head = {"class": concept_class.name, "k": concept_class.parameter, "points": result.points}
        counts = {"shattered": result.shattered, "labellings": len(result.fitting)}
        largest = [point + 1 for point in result.largest]
        fitting = [_signs(each, result.points) for each in sorted(result.fitting)]
        sys.stdout.write(json_text(head | counts | {"largest": largest, "fitting": fitting}))
    else:
        _show(result, concept_class.title)


def _signs(positives: int, points: int) -> str:
    return "".join("+" if positives >> point & 1 else "-" for point in range(points))


def _show(result: "Shattering", title: str) -> None:
    from solverlearn.core.phrases import counted, listed

    every, fitting, points = 1 << result.points, len(result.fitting), counted(result.points, "point")
    if result.shattered:
        say((f"Shattered: some {title} fits each of the {every:,} labellings of the {points}.", "bold green"))
        return
    say((f"Not shattered: some {title} fits {fitting:,} of the {every:,} labellings of the {points}.", "bold red"))
    rows = f"row{'s' * (len(result.largest) > 1)} {listed((point + 1 for point in result.largest), result.points)}"
    say(f"A largest subset that is shattered: {rows}." if result.largest else "No point can take both labels.")
    few_fit = fitting < every - fitting
    say()
    say(f"The labellings that {'fit' if few_fit else 'do not fit'}, with a sign for each row:")
    for labelling in islice((each for each in range(every) if (each in result.fitting) == few_fit), _LABELLINGS_SHOWN):
        say(f"  {_signs(labelling, result.points)}")
    if (more := min(fitting, every - fitting) - _LABELLINGS_SHOWN) > 0:
        say((f"  and {more:,} more; --json lists those that fit", "dim"))
