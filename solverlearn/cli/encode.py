"""`solverlearn encode`."""

from pathlib import Path
from typing import Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.reading import reads_data
from solverlearn.cli.terminal import notify
from solverlearn.io.readers.options import DEFAULTS, ReadOptions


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
    from solverlearn.core.errors import InputError
    from solverlearn.engine.exporting import encoded
    from solverlearn.engine.settings import Settings
    from solverlearn.io.readers.reading import read_samples
    from solverlearn.io.saving import require_writable, write_atomically

    concept_class, suffix = class_named(class_name, k), Path(output).suffix.lower()
    require_writable(output, [data])
    sample, *others = read_samples(data, options, notify)
    if others:
        raise InputError(f"{data} poses {len(others) + 1} problems: choose one with --positive or --target")
    if suffix == ".wcnf" and max_errors is not None:
        raise InputError("a .wcnf file minimises the errors, and takes no --max-errors")
    lines, size, question = encoded(sample, concept_class, Settings(method, (), max_errors, max_size), suffix)
    write_atomically(output, lines)
    notify(f"Wrote {output}: {size}. It asks for {question}; its comments say what the variables mean.")
