"""Labelled examples, and their weights."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import above, bits
from solverlearn.core.bits import Bits
from solverlearn.core.column import Column
from solverlearn.core.errors import InputError
from solverlearn.core.expression import Expression, Label, Literal, Op, Ruling, constant
from solverlearn.core.phrases import listed

_LARGEST_UNITS = 10**9


ClassWeight: TypeAlias = tuple[Fraction, ...]
"""For each label's code, what an error on it costs, as a multiple of the row's own weight."""


@dataclass(frozen=True, eq=False)
class Weights:
    """Row i weighs `units[i] * unit`; without `units`, every row weighs one unit."""

    units: NDArray[np.int64] | None = None
    unit: Fraction = Fraction(1)

    @staticmethod
    def of(values: Sequence[Fraction]) -> "Weights":
        """Non-negative weights: exact if they can be, or else to the ninth digit of the largest, but never to zero."""
        distinct = set(values) - {0}
        if not distinct:
            return Weights(np.zeros(len(values), np.int64))
        unit = Fraction(math.gcd(*(v.numerator for v in distinct)), math.lcm(*(v.denominator for v in distinct)))
        finest = max(distinct) / _LARGEST_UNITS
        if unit < finest:  # A power of ten, so that a short decimal is not rounded for the sake of a long one.
            unit = Fraction(10) ** (len(str(finest.numerator)) - len(str(finest.denominator)))
            unit *= 10 if unit < finest else 1
        units = {value: max(1, round(value / unit)) for value in distinct}
        return Weights(np.array([units.get(value, 0) for value in values], np.int64), unit)

    def by_label(self, labels: NDArray[Any], factors: ClassWeight) -> "Weights":
        count = len(factors)
        keys, places = np.unique(count * self.array(len(labels)) + labels, return_inverse=True)
        distinct = Weights.of([key // count * self.unit * factors[key % count] for key in keys.tolist()])
        return Weights(distinct.array(len(keys))[places], distinct.unit)

    def total(self, rows: Bits) -> int:
        """The weight of some rows, in units."""
        return rows.bit_count() if self.units is None else int(self.units[bits.unpack(rows, len(self.units))].sum())

    def array(self, count: int) -> NDArray[np.int64]:
        return np.ones(count, np.int64) if self.units is None else self.units

    def amount(self, units: int | Fraction) -> int | Fraction:
        """Units as the weight that the user knows."""
        weight = units * self.unit
        return weight.numerator if weight.denominator == 1 else weight


@dataclass(frozen=True)
class Target:
    """What the labels mean, in the user's words. `negative` is None where it means "any other label".

    Where one concept tells three labels or more apart, `many` lists them, and there is no positive or negative one.
    A label's code is its place in that list, or else 0 for negative and 1 for positive.
    """

    name: str = "y"
    positive: str = "1"
    negative: str | None = "0"
    many: tuple[str, ...] = field(default=(), repr=False)

    @property
    def rulings(self) -> tuple[Ruling, ...]:
        """By code."""
        return self.many or (False, True)

    @property
    def listed(self) -> tuple[Ruling, ...]:
        """In the order in which they are shown and counted: the positive comes first."""
        return self.many or (True, False)

    def label(self, ruling: Ruling) -> str:
        if isinstance(ruling, str):
            return ruling
        if ruling:
            return self.positive
        return f"not {self.positive}" if self.negative is None else self.negative

    def leaf(self, code: int) -> Expression:
        return Label(self.name, Op.EQ, self.many[code]) if self.many else constant(bool(code))


@dataclass(frozen=True, eq=False)
class Frame:
    """Named columns of equal length: what a concept needs in order to predict."""

    columns: tuple[Column, ...]
    count: int
    _passing: dict[Literal, Bits] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def is_truth_table(self) -> bool:
        """Whether each column has two values, and the rows are all their combinations, once each."""
        if self.count != 2 ** len(self.columns) or any(len(x.levels) != 2 or x.may_be_missing for x in self.columns):
            return False
        numbers = sum(column.codes.astype(np.int64) << place for place, column in enumerate(self.columns))
        return len(np.unique(numbers)) == self.count

    def column(self, name: str) -> Column:
        if name not in self._by_name:
            raise InputError(f"the data has no column {name!r}")
        return self._by_name[name]

    def passing(self, literal: Literal) -> Bits:
        """The rows that pass the literal."""
        rows = self._passing.get(literal)
        if rows is None:
            rows = self._passing[literal] = bits.pack(self.column(literal.feature).passes(literal))
        return rows

    def take(self, indices: NDArray[np.intp]) -> "Frame":
        return Frame(tuple(column.take(indices) for column in self.columns), len(indices))


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Sample:
    """Rows of named features, each with a label, a weight and a row number that survives `take`.

    `X` is a matrix or a pandas, polars or Arrow frame. With labels that have no customary positive one, the rarer
    of two is positive unless `positive` names it. Three labels or more are for a tree or a list.

    >>> len(Sample([[0, 1], [1, 1]], ["no", "yes"], names=["rain", "wind"]))
    2
    """

    frame: Frame
    labels: NDArray[Any]
    """Booleans; or for a target with `many` labels, their codes."""
    weights: Weights
    rows: NDArray[np.int64]
    target: Target
    reading: Mapping[str, Any]
    """How the data was read, as JSON data, so that a saved result can read it the same way again."""

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        names: Sequence[str] | None = None,
        positive: object = None,
        weights: Any = None,
        categorical: Collection[str] = (),
    ) -> None:
        vars(self).update(vars(above("data.frames").sample_of(X, y, names, positive, weights, categorical)))

    @staticmethod
    def _of(
        frame: Frame,
        labels: NDArray[Any],
        target: Target,
        weights: Weights | None = None,
        rows: NDArray[np.int64] | None = None,
        reading: Mapping[str, Any] | None = None,
    ) -> "Sample":
        sample = object.__new__(Sample)
        vars(sample).update(
            frame=frame,
            labels=labels,
            target=target,
            weights=weights or Weights(),
            rows=np.arange(1, frame.count + 1) if rows is None else rows,
            reading=reading or {},
        )
        sample.labels.flags.writeable = sample.rows.flags.writeable = False
        return sample

    @staticmethod
    def from_formula(formula: Any, n: int | None = None) -> "Sample":
        """The truth table of a formula, without its don't-cares. With `n`, the columns are x1 to xn, used or not."""
        return cast(Sample, above("lab.generators").truth_table(formula, n))

    def __len__(self) -> int:
        return self.frame.count

    def _repr_html_(self) -> str:
        return str(above("output.notebook").sample_html(self))

    def __repr__(self) -> str:
        labels = f"{len(self.target.many)} labels" if self.target.many else f"{self.positives.bit_count()} positive"
        return f"<Sample: {len(self)} rows, {len(self.names)} features, {labels}>"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.frame.columns)

    @cached_property
    def positives(self) -> Bits:
        return 0 if self.target.many else bits.pack(self.labels)

    @cached_property
    def rows_of(self) -> dict[Ruling, Bits]:
        """Those of each label, by rising code."""
        return {ruling: bits.pack(self.labels == code) for code, ruling in enumerate(self.target.rulings)}

    def take(self, indices: Sequence[int] | NDArray[Any]) -> "Sample":
        """The rows at these positions, counted from 0; or where a mask of Booleans is true."""
        given = np.asarray(indices)
        if given.ndim != 1 or (given.size and given.dtype.kind not in "biu"):
            raise InputError("take needs a list of whole numbers, or a mask of Booleans")
        if given.dtype == np.bool_ and len(given) != len(self):
            raise InputError(f"a mask needs one Boolean for each of the {len(self):,} rows, not {len(given):,}")
        chosen = np.flatnonzero(given) if given.dtype == np.bool_ else given.astype(np.intp, copy=False)
        weights = (
            self.weights if self.weights.units is None else replace(self.weights, units=self.weights.units[chosen])
        )
        return assemble(
            self.frame.take(chosen), self.labels[chosen], self.target, weights, self.rows[chosen], self.reading
        )


def class_weighted(sample: Sample, factors: ClassWeight | None) -> Sample:
    if factors is None:
        return sample
    weights = sample.weights.by_label(sample.labels, factors)
    return assemble(sample.frame, sample.labels, sample.target, weights, sample.rows, sample.reading)


def as_one(samples: Sequence[Sample]) -> tuple[Sample, ...]:
    """The samples of a table, with those for each of a column's labels against the rest joined into one."""
    joined = []
    for name, group in groupby(samples, lambda sample: sample.target.name):
        first, *others = own = list(group)
        target, codes = Target(name, "", "", tuple(x.target.positive for x in own)), [x.labels for x in own]
        parts = first.weights, first.rows, first.reading
        joined.append(assemble(first.frame, np.argmax(codes, axis=0), target, *parts) if others else first)
    return tuple(joined)


def require_two_labels(sample: Sample, user: str) -> Sample:
    if many := sample.target.many:
        raise InputError(
            f"{user} takes two labels, but these rows have {listed(map(repr, many))}: name one with positive=, "
            "get a sample for each from read_all, or learn a tree or a list"
        )
    return sample


assemble = Sample._of
"""Build a sample from finished parts: frame, labels, target, and optionally weights, row numbers and reading."""
