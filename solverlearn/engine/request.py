"""What the user asked for, checked and put in the engine's terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from solverlearn.classes.base import ConceptClass, Route
from solverlearn.core import limits
from solverlearn.core.bits import everything
from solverlearn.core.board import Caps, Goal
from solverlearn.core.concept import Concept
from solverlearn.core.errors import InputError
from solverlearn.core.numbers import parse_fraction
from solverlearn.core.outcome import Amount, Guarantee, Run
from solverlearn.core.phrases import listed
from solverlearn.core.sample import Sample
from solverlearn.pac.guarantee import guarantee_for

ErrorCap = int | float | Fraction | str | None
Goals = str | Sequence[str] | None


@dataclass(frozen=True)
class Request:
    concept_class: ConceptClass
    route: Route
    goals: tuple[Goal, ...] = ()
    max_errors: Amount | None = 0
    max_size: int | None = None

    @property
    def output_class(self) -> ConceptClass:
        return self.route.outputs or self.concept_class

    def caps(self, sample: Sample) -> Caps:
        sizes = [size for size in (self.max_size, self.output_class.size_limit) if size is not None]
        errors = None if self.max_errors is None else math.floor(self.max_errors / sample.weights.unit)
        return Caps(size=min(sizes, default=None), errors=errors)

    def fault(self) -> str | None:
        """Why this cannot be asked, if it cannot."""
        concept_class, route = self.concept_class, self.route
        if not route.exact and (self.goals or self.max_errors != 0 or self.max_size is not None):
            exact = listed(other.name for other in concept_class.routes() if other.exact)
            return f"method {route.name} cannot minimise, cap the size or allow errors; {exact} can"
        if not concept_class.has_size and (self.max_size is not None or set(self.goals) - {Goal.ERRORS}):
            return f"a {concept_class.title} has no size or literals to minimise, cap or list solutions by"
        return None

    def guarantee(self, concept: Concept, sample: Sample, wrong_rows: int) -> Guarantee:
        """What a concept that was learned by this request promises for new rows."""
        sized = self.max_size is not None or any(goal is not Goal.ERRORS for goal in self.goals)
        return guarantee_for(concept, sample, self.output_class, wrong_rows, sized=sized, agnostic=self.max_errors != 0)


def request_for(
    sample: Sample,
    concept_class: ConceptClass,
    method: str | None = None,
    minimize: Goals = None,
    max_errors: ErrorCap = None,
    max_size: int | None = None,
    solutions: int = 1,
) -> Request:
    if not isinstance(sample, Sample):
        raise InputError(f"expected a Sample, not {type(sample).__name__}: use read(path) or Sample(X, y)")
    if not isinstance(concept_class, ConceptClass):
        raise InputError(f"expected a concept class such as DNF() or KCNF(2), not {concept_class!r}")
    require_whole("--max-size", max_size, 0)
    for flag, cap in (("-k", concept_class.parameter), ("--max-size", max_size)):
        limits.require(cap or 0, limits.SIZE_CAP, f"as {flag}")
    require_whole("--solutions", solutions, 1)
    route = concept_class.route(method)
    goals = _goals(minimize) if minimize is not None else concept_class.default_goals if route.exact else ()
    if solutions > 1 and Goal.SIZE not in goals:
        goals += (Goal.SIZE,)
    if max_errors is not None:
        errors: Amount | None = _error_cap(max_errors, sample)
    else:
        errors = None if goals[:1] == (Goal.ERRORS,) else 0
    request = Request(concept_class, route, goals, errors, max_size)
    if fault := request.fault():
        raise InputError(fault)
    return request


def run_of(sample: Sample, concept_class: ConceptClass, method: str) -> Run:
    """The record of a run with no caps, before any search."""
    kinds = {column.name: column.kind.value for column in sample.frame.columns}
    counts = len(sample), sample.positives.bit_count()
    return Run(concept_class.name, concept_class.parameter, method, sample.target, *counts, kinds, sample.reading)


def require_whole(flag: str, value: object, least: int) -> None:
    if value is not None and not (hasattr(value, "__index__") and value.__index__() >= least):
        raise InputError(f"{flag} must be a whole number of at least {least}, not {value!r}")


def require_seconds(value: float | None) -> None:
    if value is not None and not (isinstance(value, int | float) and value > 0):
        raise InputError(f"--time-limit must be a positive number of seconds, not {value!r}")


def _goals(minimize: str | Sequence[str]) -> tuple[Goal, ...]:
    names = [name.strip().lower() for name in (minimize.split(",") if isinstance(minimize, str) else minimize)]
    for name in filter(None, names):
        if name not in list(Goal):
            raise InputError(f"cannot minimise {name!r}: the goals are {listed(Goal)}, as in errors,size")
    return tuple(dict.fromkeys(map(Goal, filter(None, names))))


def _error_cap(max_errors: int | float | Fraction | str, sample: Sample) -> Amount:
    text = str(max_errors).strip()
    cap = parse_fraction(text.removesuffix("%").strip())
    if cap is None or cap < 0:
        raise InputError(f"--max-errors must be a count such as 3 or a share such as 5%, not {text!r}")
    if text.endswith("%"):
        cap *= sample.weights.total(everything(len(sample))) * sample.weights.unit / 100
    elif sample.weights.units is None and cap.denominator > 1:
        raise InputError(f"--max-errors {text} is not a number of rows; for a share, write it as in 5%")
    return sample.weights.amount(math.floor(cap / sample.weights.unit))
