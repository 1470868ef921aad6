"""Reading DATA within the command's time limit."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from solverlearn.classes.base import ConceptClass
from solverlearn.cli.terminal import notify
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Run, Unknown
from solverlearn.core.sample import Sample, Target
from solverlearn.data.options import ReadOptions
from solverlearn.data.samples import read_samples
from solverlearn.solvers.supervise import supervise

if TYPE_CHECKING:
    from solverlearn.data.new_rows import NewRows


def read_in_time(data: str, reading: ReadOptions, deadline: Deadline, cubes: bool = False) -> tuple[Sample, ...]:
    """No samples if time ran out."""
    samples: list[Sample] = []
    supervise(lambda: samples.extend(read_samples(data, reading, notify, cubes=cubes)), deadline)
    return tuple(samples)


def read_test(test: str | None, data: str, samples: Sequence[Sample]) -> "NewRows | None":
    """Before the search, so that a fault in the file costs no waiting."""
    if test is None or not samples:
        return None
    if test == data == "-":
        raise InputError("DATA and --test cannot both be standard input")
    from solverlearn.data.new_rows import read_test_rows

    return read_test_rows(test, samples, notify)


def unread(concept_class: ConceptClass, method: str) -> Unknown:
    run = Run(concept_class.name, concept_class.parameter, method, Target(), 0, 0, {}, {})
    return Unknown("time ran out while reading the data", run=run)
