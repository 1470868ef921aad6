"""`solverlearn equivalent`."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from solverlearn.cli import flags
from solverlearn.cli.process import Exit, command_deadline
from solverlearn.cli.terminal import notify, say, say_table
from solverlearn.core.errors import InputError
from solverlearn.core.expression import FALSE
from solverlearn.core.outcome import Found
from solverlearn.core.phrases import counted, printable, value_text
from solverlearn.core.sample import Sample
from solverlearn.engine.equivalence import Undecided, compared, names_in
from solverlearn.engine.sources import resolve
from solverlearn.formulas.parser import ParsedFormula
from solverlearn.output.result_writer import json_text

_HELP = "A formula, or a file with a formula, a table or a saved result."


def equivalent(
    first: Annotated[str, typer.Argument(metavar="SOURCE", help=_HELP, show_default=False)],
    second: Annotated[str, typer.Argument(metavar="SOURCE", help="Another.", show_default=False)],
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="After this, it is undecided.")] = 60,
    as_json: flags.AsJson = False,
) -> None:
    """Say whether two formulas are the same function, or give a row on which they differ."""

    deadline = command_deadline(time_limit)
    report: dict[str, Any] = {"equivalent": True, "row": None, "values": None}
    ones, others = _read(first, second)
    for name, one, other in _paired(ones, others):
        try:
            answer = compared(one, other, deadline)
        except Undecided as undecided:
            report |= {"equivalent": None, "reason": undecided.with_flags.removeprefix("undecided: ")}
            continue
        if not answer:
            report = {"equivalent": False, "row": answer.row, "values": answer.values} | (
                {"output": name} if name else {}
            )
            break
    if as_json:
        sys.stdout.write(json_text(report))
    else:
        _show(report, [*ones, *others])
    raise typer.Exit({True: Exit.DONE, False: Exit.NONE, None: Exit.UNDECIDED}[report["equivalent"]])


def _read(first: str, second: str) -> Sequence[Sequence[Any]]:
    """A result goes first, then any file, since the other source is read by its columns, however odd their names."""

    ranks = [os.path.exists(each) * (1 + each.lower().endswith(".json")) for each in (first, second)]
    step = -1 if ranks[1] > ranks[0] else 1
    early, late = (first, second)[::step]
    ones = _each_output(resolve(early, notify=notify))
    names = [name for each in ones if not isinstance(each, ParsedFormula) for name in names_in(each)]
    runs = [each.run for each in ones if isinstance(each, Found)]
    return [ones, _each_output(resolve(late, names, notify, like=runs))][::step]


def _each_output(held: Sequence[Any]) -> list[Any]:

    return [output for each in held for output in (each.as_formulas() if isinstance(each, Found) else [each])]


def _paired(ones: Sequence[Any], others: Sequence[Any]) -> list[tuple[str | None, Any, Any]]:
    """Several outputs go together by name, and those that are left in order."""

    if len(ones) != len(others):
        raise InputError(f"the first source has {counted(len(ones), 'output')}, and the second {len(others):,}")
    if len(ones) == 1:
        return [(None, ones[0], others[0])]
    names, other_names = _output_names(ones), _output_names(others)
    if len(set(names)) == len(set(other_names)) == len(names):
        named = dict(zip(other_names, others, strict=True))
        spare = (other for name, other in named.items() if name not in names)
        others = [named[name] if name in named else next(spare) for name in names]
    return list(zip(names, ones, others, strict=True))


def _output_names(outputs: Sequence[Any]) -> list[str]:

    if isinstance(outputs[0], ParsedFormula):
        return [(each.name or str(number)).removesuffix(" = 1") for number, each in enumerate(outputs, 1)]
    targets = [getattr(each, "run", each).target for each in outputs]
    return [f"{target.name} = {target.positive}".removesuffix(" = 1") for target in targets]


def _show(report: dict[str, Any], sides: Sequence[Any]) -> None:

    if report["equivalent"] is None:
        say((f"Undecided: {report['reason']}.", "bold yellow"))
    elif report["equivalent"]:
        is_partial = any(isinstance(each, Sample) or getattr(each, "dont_care", FALSE) != FALSE for each in sides)
        say((f"Equivalent: they agree on every row{' to which both give a value' * is_partial}.", "bold green"))
    else:
        one, other = ("true" if value else "false" for value in report["values"])
        output = f" for {printable(report['output'])}" if "output" in report else ""
        where = "on this row" if report["row"] else "always,"
        say((f"Not equivalent{output}: {where} the first is {one} and the second is {other}.", "bold red"))
        if row := report["row"]:
            say()
            say_table([list(map(printable, row)), [value_text(cell) for cell in row.values()]])
