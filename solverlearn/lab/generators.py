"""Making samples: random examples from a distribution, a random concept to label them, and truth tables."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from solverlearn.classes.base import ConceptClass, Seedbed
from solverlearn.core import bits, limits
from solverlearn.core.bits import Flags
from solverlearn.core.column import Column, Kind
from solverlearn.core.concept import Concept
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import Floats, evaluate
from solverlearn.core.expression import TRUE, Coordinate, Expression, Literal, atoms, feature_of
from solverlearn.core.outcome import Found
from solverlearn.core.phrases import counted, phrase
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.data.cells import default_names
from solverlearn.engine.learn import learn
from solverlearn.engine.options import require_whole
from solverlearn.formulas.parser import formula_from
from solverlearn.pac.guarantee import ErrorRate, binomial_interval


def require_room(rows: int, columns: int) -> None:
    """Refuse to build what could not be read back."""
    limits.require(columns + 1, limits.COLUMNS, "columns")
    limits.require(rows * (columns + 1), limits.CELLS, "cells")


def frame_of_bits(lines: Flags, names: Sequence[str] | None = None) -> Frame:
    """`lines` has one line for each column."""
    return Frame(tuple(map(Column.of_bits, names or default_names(len(lines)), lines)), lines.shape[1])


def labelled(frame: Frame, labels: Flags) -> Sample:
    """The labels go by the name y, or by a longer one if a feature has that."""
    name, taken = "y", {column.name.casefold() for column in frame.columns}
    while name in taken:
        name = "label" if name == "y" else name + "_"
    return assemble(frame, labels, Target(name))


_MOST_GRID_ROWS = 1 << 20
_ESTIMATE_ROWS = 50_000
_PLACES = 3

Teacher = Expression | Callable[[Any], Any]
"""What labels the rows: a formula, or a function from a matrix of rows to a truth value for each."""


@dataclass(frozen=True)
class Distribution(ABC):
    """Features x1 to xn, each drawn by itself from the same finite set of values."""

    n: int
    bias: float = 0.5

    def __post_init__(self) -> None:
        if not (hasattr(self.n, "__index__") and self.n >= 1):
            raise InputError(f"-n must be a whole number of at least 1, not {self.n!r}")
        require_room(1, self.n)
        if not 0 <= self.bias <= 1:
            raise InputError(f"--bias is a probability from 0 to 1, not {self.bias:g}")

    @property
    @abstractmethod
    def _marginal(self) -> tuple[Column, Floats]:
        """A column that holds each value once, in order, and their probabilities."""

    def draw(self, target: Teacher, count: int, rng: np.random.Generator, noise: float = 0) -> Sample:
        """Rows labelled by the target, each label flipped with probability `noise`."""
        if not 0 <= noise <= 1:
            raise InputError(f"--noise is a probability from 0 to 1, not {noise:g}")
        frame = self._frame(default_names(self.n), count, rng)
        return labelled(frame, _accepted(target, frame) ^ (rng.random(count) < noise))

    def true_error(self, concept: Expression, target: Teacher, rng: np.random.Generator) -> ErrorRate:
        """Exact if the two tell few enough cases apart to list them; otherwise from fresh rows, at 95% confidence."""
        tests: dict[str, set[Coordinate]] = {}
        for atom in [*(default_names(self.n) if callable(target) else atoms(target)), *atoms(concept)]:
            tests.setdefault(feature_of(atom), set()).add(atom)
        cases = {name: self._cases(each) for name, each in tests.items()}
        count = math.prod(len(chances) for _, chances in cases.values())
        if count > _MOST_GRID_ROWS:
            fresh = self._frame(list(tests), min(_ESTIMATE_ROWS, limits.CELLS // (2 * len(tests))), rng)
            return binomial_interval(int((_accepted(concept, fresh) ^ _accepted(target, fresh)).sum()), fresh.count)
        columns, weights = [], np.ones(1)
        for name, (column, chances) in cases.items():
            codes = np.tile(column.codes.repeat(len(weights)), count // (len(weights) * len(chances)))
            columns.append(replace(column, name=name, codes=codes))
            weights = np.outer(chances, weights).ravel()
        grid = Frame(tuple(columns), count)
        error = min(1.0, float(weights[_accepted(concept, grid) ^ _accepted(target, grid)].sum()))
        return ErrorRate(error, error, error)

    def _frame(self, names: list[str], count: int, rng: np.random.Generator) -> Frame:
        require_room(count, len(names))
        values, chances = self._marginal
        steps = chances.cumsum()[:-1]
        drawn = (replace(values.take(steps.searchsorted(rng.random(count), "right")), name=name) for name in names)
        return Frame(tuple(map(_seen_levels_only, drawn)), count)

    def _cases(self, tests: set[Coordinate]) -> tuple[Column, Floats]:
        """One value from each run of values that the tests treat alike, and the run's probability."""
        values, chances = self._marginal
        starts = np.zeros(len(chances), np.bool_)
        starts[0] = True
        for test in tests:
            starts[1:] |= np.diff(values.passes(test)) if isinstance(test, Literal) else True
        return values.take(np.flatnonzero(starts)), np.add.reduceat(chances, np.flatnonzero(starts))


class RandomBits(Distribution):
    """Rows of n independent bits x1 to xn, each 1 with probability `bias`."""

    @cached_property
    def _marginal(self) -> tuple[Column, Floats]:
        return Column.of_bits("", np.array([False, True])), np.array([1 - self.bias, self.bias])


class RandomPoints(Distribution):
    """Points x1 to xn in a cube round the origin, so large that the unit ball holds about half of them.

    Each coordinate has three decimals, and is positive with probability `bias`.
    """

    @cached_property
    def _marginal(self) -> tuple[Column, Floats]:
        side = np.arange(1, int(reach(self.n).scaleb(_PLACES)) + 1) / 10**_PLACES
        chances = np.repeat([1 - self.bias, self.bias], len(side)) / len(side)
        return Column.of_floats("", np.concatenate([-side[::-1], side])), chances


def reach(n: int) -> Decimal:
    """Half the side of the cube in which a point's mean squared length is 1."""
    return round(Decimal(math.sqrt(3 / n)), _PLACES)


def natural_distribution(concept_class: ConceptClass, n: int, bias: float = 0.5) -> Distribution:
    return (RandomPoints if concept_class.geometric else RandomBits)(n, bias)


def _accepted(teacher: Teacher, frame: Frame) -> Flags:
    if not callable(teacher):
        return bits.unpack(evaluate(teacher, frame), frame.count)
    cells = [column.codes.astype(int) if column.kind is Kind.BOOLEAN else column.floats() for column in frame.columns]
    answers = np.asarray(teacher(np.column_stack(cells)))
    if answers.shape != (frame.count,) or not np.isin(answers, (0, 1)).all():
        raise InputError("a function as the target takes a matrix, and returns true or false for each of its rows")
    return answers.astype(np.bool_)


def _seen_levels_only(column: Column) -> Column:
    """A learner may look at a column's levels, which must not give the distribution away."""
    return Column.of_floats(column.name, column.floats()) if len(column.levels) > 2 else column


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


def generate(
    concept_class: ConceptClass,
    n: int,
    samples: int = 100,
    *,
    size: int | None = None,
    bias: float = 0.5,
    noise: float = 0,
    seed: int = 0,
) -> tuple[Sample, Concept]:
    """Random examples of a random concept of the class, and that concept. `noise` is the chance of a flipped label."""
    if not isinstance(concept_class, ConceptClass):
        raise InputError(f"expected a concept class such as DNF() or KCNF(2), not {concept_class!r}")
    require_whole("--seed", seed, 0)
    require_whole("--samples", samples, 1)
    distribution = natural_distribution(concept_class, n, bias)
    planting, drawing = np.random.default_rng(seed).spawn(2)
    concept = planted_concept(concept_class, distribution, planting, size)
    return distribution.draw(concept.expression, samples, drawing, noise), concept


def _fitted_to_chance(
    concept_class: ConceptClass, distribution: Distribution, rng: np.random.Generator, size: int | None
) -> Concept:
    """For a class that cannot plant: its best fit to a few rows with random labels."""
    sample = distribution.draw(TRUE, 8, rng, noise=0.5)
    outcome = learn(sample, concept_class, minimize="errors", max_size=size, jobs=1)
    if not isinstance(outcome, Found):
        raise InputError(f"no {concept_class.title} to plant was found")
    return outcome.concept


def truth_table(source: Any, n: int | None = None) -> Sample:
    """Every row but the don't-cares, counting upwards. With `n`, the variables are x1 to xn, used or not."""
    require_whole("-n", n, 1)
    formula = formula_from(source)
    names = list(formula.variables)
    require_bits(formula.expression)
    limits.require(n or len(names), limits.PLA_INPUTS, "variables in a truth table")
    if n is not None:
        require_variables(names, n)
        names = default_names(n)
    if not names:
        raise InputError("the formula has no variable; -n says how many the table should have")
    rows = np.arange(1 << len(names))
    frame = frame_of_bits(np.array([rows >> shift & 1 == 1 for shift in reversed(range(len(names)))]), names)
    table = labelled(frame, bits.unpack(evaluate(formula.expression, frame), frame.count))
    free = evaluate(formula.dont_care, frame)
    return table.take(~bits.unpack(free, frame.count)) if free else table


def require_variables(names: Iterable[str], n: int) -> None:
    if strays := sorted(set(names).difference(default_names(n))):
        raise InputError(f"the variables are x1 to x{n}, but the formula has {strays[0]!r}")


def require_bits(expression: Expression) -> None:
    for atom in set(atoms(expression)):
        if isinstance(atom, Literal) and not isinstance(atom.value, int):
            raise InputError(f"the variables are 0 or 1, but the formula tests {phrase(atom)}")
