"""`solverlearn generate planted` and `formula`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.terminal import notify

if TYPE_CHECKING:
    from solverlearn.core.sample import Sample


def planted(
    class_name: flags.ClassName = "dnf",
    n: Annotated[int, typer.Option("-n", metavar="N", help="Variables, or dimensions.")] = 10,
    k: flags.K = None,
    samples: Annotated[int, typer.Option(metavar="M", min=1, help="Rows to draw.")] = 100,
    size: Annotated[
        int | None, typer.Option(metavar="S", help="The concept's size, as `solverlearn classes` counts it.")
    ] = None,
    bias: Annotated[float, typer.Option(metavar="P", help="The chance of a 1, or of a positive coordinate.")] = 0.5,
    noise: Annotated[float, typer.Option(metavar="P", help="The chance that a label is flipped.")] = 0,
    seed: flags.Seed = 0,
    output: flags.CsvOutput = None,
    test: Annotated[
        str | None, typer.Option(metavar="FILE.csv", help="Also write fresh rows of the same concept, without noise.")
    ] = None,
    test_samples: Annotated[int, typer.Option(metavar="M", min=1, help="Rows to draw for --test.")] = 1000,
) -> None:
    """Random examples of a random concept. The concept is shown on standard error."""
    import numpy as np

    from solverlearn.classes.table import class_named
    from solverlearn.cli.pages import require_distinct
    from solverlearn.core.phrases import counted
    from solverlearn.engine.options import require_whole
    from solverlearn.lab.distributions import natural_distribution
    from solverlearn.lab.planted import planted_concept
    from solverlearn.output.files import require_writable

    concept_class = class_named(class_name, k)
    require_whole("--seed", seed, 0)
    for path in filter(None, (output, test)):
        require_writable(path)
    if test is not None:
        require_distinct(test, [output])
    distribution = natural_distribution(concept_class, n, bias)
    planting, training, testing = np.random.default_rng(seed).spawn(3)
    concept = planted_concept(concept_class, distribution, planting, size)
    sample = distribution.draw(concept.expression, samples, training, noise)
    fresh = None if test is None else distribution.draw(concept.expression, test_samples, testing)
    flipped = f", with {counted(concept.mistakes(sample).bit_count(), 'label')} flipped" if noise else ""
    notify(f"Planted a {concept_class.title}{flipped}: {concept}")
    deliver(sample, output)
    if fresh is not None:
        deliver(fresh, test)


def formula(
    text: Annotated[str, typer.Argument(metavar="FORMULA", help="Such as '(x1 & x2) | ~x3'; also ^, -> and <->.")],
    n: Annotated[
        int | None, typer.Option("-n", metavar="N", min=1, help="Have the columns x1 to xN, used or not.")
    ] = None,
    output: flags.CsvOutput = None,
) -> None:
    """The truth table of a formula."""
    from solverlearn.formulas.parser import parse
    from solverlearn.lab.truth_tables import truth_table
    from solverlearn.output.files import require_writable

    if output is not None:
        require_writable(output)
    deliver(truth_table(parse(text), n), output)


def deliver(sample: "Sample", output: str | None) -> None:
    from solverlearn.core.phrases import counted
    from solverlearn.output.spreadsheets import csv_pieces, write_csv

    if output is None:
        sys.stdout.writelines(csv_pieces(sample))
        return
    write_csv(sample, output)
    shape = f"{counted(len(sample), 'row')}, {sample.positives.bit_count():,} positive"
    notify(f"Wrote {output}: {shape}, with {counted(len(sample.names), 'feature')}.")
