"""`solverlearn encode`."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from solverlearn.cli import flags
from solverlearn.cli.reading import read_one_sample, reads_data
from solverlearn.cli.terminal import notify
from solverlearn.data.options import DEFAULTS, ReadOptions
from solverlearn.engine import encode as engine
from solverlearn.engine.options import QuestionOptions


@reads_data
@flags.with_options(QuestionOptions)
def encode(
    data: flags.Data,
    output: Annotated[
        str,
        typer.Option("-o", "--output", metavar="FILE", help="Ending in .cnf, .wcnf, .lp or .mps.", show_default=False),
    ],
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    reading: ReadOptions = DEFAULTS,
    **options: Unpack[QuestionOptions],
) -> None:
    """Write the problem for an outside solver. A .wcnf file asks for the fewest errors, the others for a fit."""
    from solverlearn.classes.table import class_named
    from solverlearn.output.files import require_writable, write_atomically

    concept_class, suffix = class_named(class_name, k), Path(output).suffix.lower()
    require_writable(output, [data])
    minimize = "errors" if suffix == ".wcnf" else None
    encoded = engine.encode(read_one_sample(data, reading), concept_class, minimize=minimize, **options)
    lines, size = encoded.file(suffix)
    write_atomically(output, lines)
    notify(f"Wrote {output}: {size}. It asks for {encoded.question}; its comments say what the variables mean.")
