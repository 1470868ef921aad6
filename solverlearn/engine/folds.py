"""Cross-validation: splitting the rows, and choosing among sizes by their held-out mistakes."""

import math
from collections.abc import Sequence

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.sample import Sample

FOLDS = 5


def stratified_folds(sample: Sample, folds: int, seed: int) -> list[Bits]:
    """The rows that each fold holds out. They are dealt like cards, so labels and weights are spread evenly."""
    if min(folds, len(sample)) < 2:
        return []
    shuffled = np.random.default_rng(seed).permutation(len(sample))
    order = np.lexsort([shuffled, sample.weights.array(len(sample)), sample.labels])
    fold_of = order.argsort() % folds
    return [bits.pack(fold_of == fold) for fold in range(min(folds, len(sample)))]


def first_as_good_as_best(mistakes: Sequence[Bits], sample: Sample) -> int:
    """The one-standard-error rule: the first position whose mistakes only chance sets apart from the lightest.

    All are measured on the same rows, so only the rows on which two differ add to the variance of their difference.
    """
    weights = sample.weights.array(len(sample)).astype(np.float64)
    best = min(mistakes, key=sample.weights.total)

    def as_good(wrong: Bits) -> bool:
        variance = np.square(weights[bits.unpack(wrong ^ best, len(sample))]).sum()
        excess = sample.weights.total(wrong) - sample.weights.total(best)
        return excess == 0 or excess < math.sqrt(variance)

    return next(position for position, wrong in enumerate(mistakes) if as_good(wrong))
