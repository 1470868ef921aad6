"""`solverlearn encode`."""

from pathlib import Path
from typing import Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.reading import read_one_sample, reads_data
from solverlearn.cli.terminal import notify
from solverlearn.data.options import DEFAULTS, ReadOptions


@reads_data
def encode(
    data: flags.Data,
    output: Annotated[
        str,
        typer.Option("-o", "--output", metavar="FILE", help="Ending in .cnf, .wcnf, .lp or .mps.", show_default=False),
    ],
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    method: flags.Method = None,
    max_errors: flags.MaxErrors = None,
    max_size: flags.MaxSize = None,
    options: ReadOptions = DEFAULTS,
) -> None:
    """Write the problem for an outside solver. A .wcnf file asks for the fewest errors, the others for a fit."""
    from solverlearn.classes.table import class_named
    from solverlearn.engine.encode import Encoded
    from solverlearn.engine.options import Settings
    from solverlearn.output.files import require_writable, write_atomically

    concept_class, suffix = class_named(class_name, k), Path(output).suffix.lower()
    require_writable(output, [data])
    settings = Settings(method, (), max_errors, max_size)
    encoded = Encoded(read_one_sample(data, options), concept_class, settings, fewest_errors=suffix == ".wcnf")
    lines, size = encoded.file(suffix)
    write_atomically(output, lines)
    notify(f"Wrote {output}: {size}. It asks for {encoded.question}; its comments say what the variables mean.")
