"""A random concept of any class."""

import random

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.planting import Seedbed
from solverlearn.core import limits
from solverlearn.core.concept import Concept
from solverlearn.core.errors import InputError
from solverlearn.core.expression import TRUE
from solverlearn.core.outcome import Found
from solverlearn.core.phrases import counted
from solverlearn.data.cells import default_names
from solverlearn.engine.learn import learn
from solverlearn.engine.options import require_whole
from solverlearn.lab.distributions import Distribution, reach

_TRIES = 12
_PROBE_ROWS = 256
_RARE = 0.1
_MOST_PARTS = 10_000


def planted_concept(
    concept_class: ConceptClass, distribution: Distribution, rng: np.random.Generator, size: int | None = None
) -> Concept:
    """A concept of at most this size under which neither label is rare, or the nearest to that of a few tries."""
    require_whole("--size", size, 1)
    if size is not None and not concept_class.has_size:
        raise InputError(f"a {concept_class.title} has no size to choose")
    if size is not None and size > (concept_class.size_limit or size):
        most = counted(concept_class.size_limit or 0, concept_class.form.unit)
        raise InputError(f"a {concept_class.title} has at most {most}, not {size:,}")
    limits.require(max(size or 0, concept_class.parameter or 0), _MOST_PARTS, "as the size or k of a planted concept")
    bed = Seedbed(default_names(distribution.n), random.Random(int(rng.integers(2**62))), reach(distribution.n))
    probe = distribution.draw(TRUE, _PROBE_ROWS, rng)
    tried: dict[float, Concept] = {}
    for _ in range(_TRIES):
        concept = concept_class.plant(bed, size) or _fitted_to_chance(concept_class, distribution, rng, size)
        share = float(concept.predict(probe).mean())
        tried.setdefault(min(share, 1 - share), concept)
        if max(tried) >= _RARE:
            break
    return tried[max(tried)]


def _fitted_to_chance(
    concept_class: ConceptClass, distribution: Distribution, rng: np.random.Generator, size: int | None
) -> Concept:
    """For a class that cannot plant: its best fit to a few rows with random labels."""
    sample = distribution.draw(TRUE, 8, rng, noise=0.5)
    outcome = learn(sample, concept_class, minimize="errors", max_size=size, jobs=1)
    if not isinstance(outcome, Found):
        raise InputError(f"no {concept_class.title} to plant was found")
    return outcome.concept
