"""Penalties and class weights as a user states them, turned into what a result stores."""

import math
from collections.abc import Collection, Mapping
from fractions import Fraction

from solverlearn.core import bits
from solverlearn.core.errors import InputError
from solverlearn.core.numbers import parse_fraction
from solverlearn.core.phrases import listed
from solverlearn.core.problem import Cost, penalised
from solverlearn.core.sample import Sample
from solverlearn.core.weights import ClassWeight
from solverlearn.data.frames import label_text
from solverlearn.data.labels import find_label


def penalty_ladder(sample: Sample) -> list[Cost]:
    """From about half the square root of the rows, which is more than chance gains, down to a quarter of a row."""
    rows = max(1, len(sample))
    mean = sample.weights.amount(sample.weights.total(bits.everything(len(sample)))) / Fraction(rows)
    row = Fraction(f"{float(mean):.2g}")
    return [penalised(row * Fraction(2) ** power, sample) for power in range(int(math.log2(rows) / 2) - 1, -3, -1)]


def default_penalty(sample: Sample) -> Cost:
    """It stands until cross-validation has chosen one."""
    ladder = penalty_ladder(sample)
    return ladder[len(ladder) // 2]


def class_weight_of(value: object, sample: Sample, every_label: Collection[str] = ()) -> ClassWeight | None:
    """From "balanced", a mapping, or texts such as "yes=5". A label that is not named weighs 1.

    Where `every_label` is learned against the rest, each weight counts in its own label's sample alone.
    """
    if value is None:
        return None
    if isinstance(value, Mapping):
        pairs = [(label_text(label) or "", weight) for label, weight in value.items()]
    else:
        texts = [str(each).strip() for each in (value if isinstance(value, list | tuple) else [value])]
        if texts == ["balanced"]:
            return _balanced(sample)
        if odd := [text for text in texts if "=" not in text]:
            raise InputError(f"--class-weight must be balanced or LABEL=WEIGHT, as in yes=5, not {odd[0]!r}")
        pairs = [(label.strip(), weight) for label, _, weight in (text.rpartition("=") for text in texts)]
    own = [sample.target.label(False), sample.target.label(True)]
    labels = list(every_label or own)
    weights = dict.fromkeys([*own, *labels], Fraction(1))
    for label, weight in pairs:
        if (place := find_label(label, labels)) is None:
            raise InputError(f"--class-weight names {label!r}, but the labels are {listed(map(repr, labels))}")
        number = parse_fraction(str(weight).strip())
        if number is None or number <= 0:
            raise InputError(f"--class-weight needs a number above 0 for {label!r}, not {weight!r}")
        weights[labels[place]] = number
    if every_label:
        return None if weights[own[1]] == 1 else ClassWeight(Fraction(1), weights[own[1]])
    return ClassWeight(*map(weights.__getitem__, own))


def _balanced(sample: Sample) -> ClassWeight | None:
    """Each label gets half of the total weight."""
    total, positive = map(sample.weights.total, (bits.everything(len(sample)), sample.positives))
    if positive in (0, total):
        return None
    return ClassWeight(Fraction(total, 2 * (total - positive)), Fraction(total, 2 * positive))
