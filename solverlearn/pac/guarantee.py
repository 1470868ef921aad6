"""What is known of a learned concept's error on new rows: from how it was found, or from a test set.

Which bound applies depends on the request and on the kinds of the columns, never on how well the concept did:
taking the best of several afterwards would spend delta several times.
"""

import math
from dataclasses import dataclass

import numpy as np

from solverlearn.classes.base import ConceptClass, Quantity
from solverlearn.core import limits
from solverlearn.core.column import Kind
from solverlearn.core.concept import Concept, describe
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Guarantee
from solverlearn.core.phrases import counted, percent
from solverlearn.core.problem import ERRORS, Candidate, Problem
from solverlearn.core.sample import Frame, Sample
from solverlearn.pac.bounds import Bound, FiniteBound, OccamBound, VCBound, least

DELTA = 0.05
NOT_DRAWN = Guarantee(None, 1.0, DELTA, "the rows list a function, and are not draws")
_LONGEST_DESCRIBED = 30_000
"""In literals. Measuring a longer concept would take noticeable time, to arrive at a vacuous bound."""


def promised(found: Candidate, problem: Problem, concept_class: ConceptClass, max_size: int | None) -> Guarantee:
    """The guarantee that a result carries: none for a truth table, or for rows that were expanded from cubes."""
    if problem.sample.reading.get("enumerated") or problem.sample.frame.is_truth_table:
        return NOT_DRAWN
    return guarantee_of(found, problem, concept_class, max_size)


def guarantee_of(found: Candidate, problem: Problem, concept_class: ConceptClass, max_size: int | None) -> Guarantee:
    """What a solution of the problem promises for new rows. `max_size` is a cap beyond the class's own."""
    sized = max_size is not None or any(cost != ERRORS for cost in problem.objective)
    wrong, agnostic = found.wrong.bit_count(), problem.constraints.errors != 0
    return guarantee_for(found.concept, problem.sample, concept_class, wrong, sized=sized, agnostic=agnostic)


def guarantee_for(
    concept: Concept, sample: Sample, output_class: ConceptClass, errors: int, *, sized: bool, agnostic: bool
) -> Guarantee:
    """`errors` counts rows. `sized` says that size was minimised or capped, `agnostic` that errors were allowed."""
    units, samples = sample.weights.units, len(sample)
    if not samples:
        return Guarantee(None, 1.0, DELTA, "there are no rows")
    if units is not None and units.min() != units.max():
        return Guarantee(None, 1.0, DELTA, "weighted rows are not independent draws")
    bound = None if sized or sample.target.many else _class_bound(output_class, sample.frame)
    if isinstance(bound, VCBound):
        basis = f"VC bound for dimension {bound.capacity.value:,.0f}"
    elif bound is not None:
        basis = f"finite-class bound for any {output_class.title}"
    elif concept.literals > _LONGEST_DESCRIBED:
        return Guarantee(None, 1.0, DELTA, f"a concept of {concept.literals:,} literals is too long for a bound")
    else:
        length, pointed_at = describe(concept.expression, sample.frame)
        bits = math.ceil(length)
        bound, basis = OccamBound(Quantity(bits, "b")), f"Occam bound for {counted(bits, 'bit')}"
        samples -= pointed_at
    if errors >= samples:
        return Guarantee(bound.name, 1.0, DELTA, basis)
    epsilon = bound.given_errors(errors, samples, DELTA) if agnostic else bound.epsilon(samples, DELTA)
    return Guarantee(bound.name, min(1.0, epsilon), DELTA, basis)


def _class_bound(concept_class: ConceptClass, frame: Frame) -> Bound | None:
    """None where thresholds or categories come from the data, so that the class was not fixed beforehand."""
    capacity = concept_class.capacity(len(frame.columns))
    if capacity.unrestricted:
        return None
    if capacity.log_size and all(column.kind is Kind.BOOLEAN for column in frame.columns):
        return FiniteBound(capacity.log_size)
    points = not any(column.kind is Kind.CATEGORY or column.may_be_missing for column in frame.columns)
    return VCBound(capacity.vc_dimension) if capacity.vc_dimension and concept_class.geometric and points else None


_MOST_ROWS = 10**10


@dataclass(frozen=True)
class ErrorRate:
    """A true error: its estimate, and an interval that holds it. The three are equal where it is known exactly."""

    value: float
    low: float
    high: float

    @property
    def exact(self) -> bool:
        return self.low == self.high

    def __str__(self) -> str:
        interval = f" ({percent(self.low, math.floor)} to {percent(self.high, math.ceil)})"
        return percent(self.value) + ("" if self.exact else interval)


def binomial_interval(errors: int, rows: int, delta: float = 0.05) -> ErrorRate:
    """Clopper and Pearson's exact interval, which misses the true error with probability at most delta."""
    if rows < 1 or not 0 <= errors <= rows:
        raise InputError(f"{errors:,} errors in {rows:,} rows is no test result")
    limits.require(rows, _MOST_ROWS, "test rows")
    return ErrorRate(errors / rows, 1 - _upper_end(rows - errors, rows, delta / 2), _upper_end(errors, rows, delta / 2))


def _upper_end(errors: int, rows: int, chance: float) -> float:
    """The error rate at which so few errors have only this chance."""
    if errors == rows:
        return 1.0
    # Ten standard deviations below the largest term, the rest of the tail is lost in rounding.
    counts = np.arange(errors, max(-1, errors - 10 * math.isqrt(errors) - 50), -1)
    log_ways = np.concatenate([[0], np.log(counts[:-1] / (rows - counts[:-1] + 1)).cumsum()])
    log_ways += math.lgamma(rows + 1) - math.lgamma(errors + 1) - math.lgamma(rows - errors + 1)

    def unlikely(rate: float) -> bool:
        return bool(np.exp(log_ways + counts * math.log(rate) + (rows - counts) * math.log1p(-rate)).sum() <= chance)

    return least(unlikely, errors / rows, 1)
