"""Reading DATA within the command's time limit."""

from solverlearn.classes.base import ConceptClass
from solverlearn.cli.terminal import notify
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Run, Unknown
from solverlearn.core.sample import Sample, Target
from solverlearn.io.readers.options import ReadOptions
from solverlearn.io.readers.reading import read_samples
from solverlearn.solvers.supervise import supervise


def read_in_time(data: str, options: ReadOptions, deadline: Deadline, cubes: bool = False) -> tuple[Sample, ...]:
    """No samples if time ran out."""
    samples: list[Sample] = []
    supervise(lambda: samples.extend(read_samples(data, options, notify, cubes=cubes)), deadline)
    return tuple(samples)


def unread(concept_class: ConceptClass, method: str) -> Unknown:
    run = Run(concept_class.name, concept_class.parameter, method, Target(), 0, 0, {}, {})
    return Unknown("time ran out while reading the data", run=run)
