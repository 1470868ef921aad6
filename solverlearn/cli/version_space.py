"""`solverlearn version-space`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from solverlearn.cli import flags
from solverlearn.cli.exits import Exit, command_deadline
from solverlearn.cli.reading import read_one_sample, reads_data
from solverlearn.cli.terminal import notify, say, say_table
from solverlearn.data.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.engine.version_space import VersionSpace

_CONCEPTS_SHOWN = 40


@reads_data
def version_space(
    data: flags.Data,
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    on: Annotated[
        str | None, typer.Option(metavar="NEW", help="Say for each of these rows whether all the concepts agree.")
    ] = None,
    max_concepts: Annotated[int, typer.Option(metavar="N", help="Stop counting here; 0 counts none.")] = 1_000,
    time_limit: flags.Patience = 60,
    as_json: flags.AsJson = False,
    reading: ReadOptions = DEFAULTS,
) -> None:
    """Count the concepts that fit, as functions, and say what they make of new rows."""
    from solverlearn.classes.table import class_named
    from solverlearn.core.errors import InputError
    from solverlearn.data.new_rows import read_features_like
    from solverlearn.engine.options import require_whole
    from solverlearn.engine.version_space import VersionSpace, possible_rows
    from solverlearn.output.result_writer import json_text

    concept_class, deadline = class_named(class_name, k), command_deadline(time_limit)
    require_whole("--max-concepts", max_concepts, 1 if on is None else 0)
    if data == on == "-":
        raise InputError("standard input can be read only once")
    sample = read_one_sample(data, reading)
    new = None if on is None else read_features_like(on, sample, notify)
    try:
        domain = possible_rows(sample.frame) if max_concepts else None
    except InputError as error:
        if new is None:
            raise type(error)(f"{error.with_flags}, or ask about new rows with --on") from None
        notify(f"The concepts are not counted: {error.with_flags}.")
        domain = None
    space, ending = VersionSpace(sample, concept_class), Exit.UNDECIDED
    try:
        space.explore(new, max_concepts if domain else 0, deadline)
    except KeyboardInterrupt:
        ending = Exit.INTERRUPTED
    if as_json:
        sys.stdout.write(json_text(_json(space, counting=domain is not None, deciding=new is not None)))
    else:
        _show(space, domain)
    if not space.finished:
        left = new is not None and len(space.verdicts) < new.count
        undone = f"the new rows from {len(space.verdicts) + 1:,} on are undecided" if left else "the count is not done"
        notify(f"{'Time ran out' if ending is Exit.UNDECIDED else 'Interrupted'}: {undone}.")
        raise typer.Exit(ending)
    raise typer.Exit(Exit.NONE if space.empty else Exit.DONE)


def _json(space: "VersionSpace", counting: bool, deciding: bool) -> dict[str, Any]:
    from solverlearn.formulas.sympy_terms import sympy_text

    formulas = [sympy_text(concept.expression) for concept in space.concepts]
    head = {"class": space.concept_class.name, "k": space.concept_class.parameter}
    count = {"count": len(formulas) if counting or space.empty else None, "complete": space.complete}
    return head | count | {"concepts": formulas} | ({"rows": space.verdicts} if deciding else {})


def _show(space: "VersionSpace", domain: int | None) -> None:
    from solverlearn.core.phrases import counted, printable

    title, rows, concepts = space.concept_class.title, counted(len(space.sample), "row"), space.concepts
    if space.empty:
        say((f"No {title} fits the {rows}, so the version space is empty.", "bold red"))
        say("`solverlearn learn` shows why.")
    elif concepts:
        count = f"{'' if space.complete else 'at least '}{counted(len(concepts), 'concept')}"
        say((f"The version space has {count}.", "bold green"))
        say(f"Each is a {title} that fits the {rows}, and a different function on the {domain:,} possible rows:")
        say()
        for concept in sorted(concepts, key=lambda each: -each.literals)[:_CONCEPTS_SHOWN]:
            say(f"  {concept}")
        if len(concepts) > _CONCEPTS_SHOWN:
            say((f"  and {len(concepts) - _CONCEPTS_SHOWN:,} more, which --json lists", "dim"))
        if space.finished and not space.complete:
            notify("There are more: --max-concepts counts further.")
    elif space.empty is not None:
        say((f"Some {title} fits the {rows}.", "bold green"))
    if space.verdicts and not space.empty:
        words = {label: f"all say {printable(space.sample.target.label(label))}" for label in (False, True)}
        lines = [(str(n), "open" if each is None else words[each]) for n, each in enumerate(space.verdicts, 1)]
        say()
        say_table([("new row", "the concepts that fit"), *lines], left=[1])
