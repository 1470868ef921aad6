"""`solverlearn decode`."""

import sys
from pathlib import Path
from typing import Annotated, Unpack

import typer

from solverlearn.cli import flags
from solverlearn.cli.reading import read_one_sample, reads_data
from solverlearn.cli.streams import excuse_closed_output
from solverlearn.cli.terminal import notify
from solverlearn.data.options import DEFAULTS, ReadOptions
from solverlearn.engine.options import QuestionOptions


@reads_data
@flags.with_options(QuestionOptions)
def decode(
    data: flags.Data,
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="What the solver printed; - is standard input.", show_default=False)
    ],
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    as_json: flags.AsJson = False,
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="RESULT.json", help="Save the result.")
    ] = None,
    reading: ReadOptions = DEFAULTS,
    **options: Unpack[QuestionOptions],
) -> None:
    """Turn an outside solver's answer into a checked concept. Give the data and the flags that `encode` had."""
    from solverlearn.classes.table import class_named
    from solverlearn.cli.showing import show_each
    from solverlearn.core.errors import InputError
    from solverlearn.data.source import content, naming
    from solverlearn.engine.encode import SUFFIXES, decoded
    from solverlearn.output.files import require_writable, write_atomically
    from solverlearn.output.result_writer import document, json_text
    from solverlearn.output.solver_answers import assignment_of

    concept_class = class_named(class_name, k)
    if data == model == "-":
        raise InputError("standard input can be read only once")
    if output is not None:
        if Path(output).suffix.lower() in SUFFIXES:
            raise InputError(f"here -o saves the result, and would overwrite {output}; name a .json file, or none")
        require_writable(output, [data, model])
    sample = read_one_sample(data, reading)
    with naming(model):
        assignment = assignment_of(content(model).decode("utf-8-sig", "replace"))
    found, question = decoded(sample, concept_class, options, assignment)
    unproved = " That no concept makes fewer is the solver's word alone." * (
        options["max_errors"] is None and bool(found.errors)
    )
    notify(f"The model keeps every constraint of the problem that asks for {question}.{unproved}")
    result = json_text(document([found])) if as_json or output is not None else ""
    if output is not None:
        write_atomically(output, result)
        excuse_closed_output()
    if as_json:
        sys.stdout.write(result)
    else:
        show_each([found], [sample], verdicts_only=False)
