"""The keywords of `learn`, and the problem that they pose."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import CONSTRAINTS
from solverlearn.core import limits
from solverlearn.core.bits import everything
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import BooleanFunction
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Amount, Outcome, Run
from solverlearn.core.phrases import listed
from solverlearn.core.problem import MEASURES, PENALISED, SIZE, Cost, Problem, penalised
from solverlearn.core.sample import Sample, class_weighted
from solverlearn.core.weights import ClassWeight
from solverlearn.data.recipe import without_values
from solverlearn.engine.constraining import class_weight_of, default_penalty, quantity, stated
from solverlearn.formulas.parser import Formula

ErrorCap = int | float | Fraction | str | None
Goals = str | Sequence[str] | None

AUTO = "auto"
"""As the penalty: it is chosen by cross-validation, and has a default until then."""
_SIMPLE_DENOMINATOR = 10_000


@dataclass(frozen=True)
class Settings:
    """Unchecked until `problem` is asked for."""

    method: str | None = None
    minimize: Goals = None
    max_errors: ErrorCap = None
    max_size: int | None = None
    max_cuts: int | None = None
    solutions: int = 1
    explain: bool = False
    certify: bool = False
    jobs: int | None = None
    seed: int = 0
    constraints: tuple[tuple[str, Any], ...] = ()
    """Those of `classes.table.CONSTRAINTS`, by name and value."""
    start: tuple[Outcome | Concept | Formula, ...] = ()
    primes: bool = False
    penalty: ErrorCap = None
    class_weight: Any = None
    labels: tuple[str, ...] = ()
    """Where each of several labels is learned against the rest, all of them."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():  # A float stays, since float32 prints its own shortest digits.
            if isinstance(value, np.generic) and not isinstance(value, np.floating):
                object.__setattr__(self, name, value.item())

    def tailored(self, penalty: ErrorCap, class_weight: Any, *constraints: Any) -> "Settings":
        """With the options for rules. The constraints come in the order of `CONSTRAINTS`, and None asks nothing."""
        given = tuple((name, value) for name, value in zip(CONSTRAINTS, constraints, strict=False) if value is not None)
        return replace(self, penalty=penalty, class_weight=class_weight, constraints=(*given, *self.constraints))

    def suited_to(self, samples: Sequence[Sample]) -> "Settings":
        """For the samples that one table gives, which are one for each output or label."""
        if len(samples) > 1 and "require" in dict(self.constraints):
            raise InputError("--require gives a rule for one label, but there are several: choose one with --positive")
        labels = tuple(dict.fromkeys(sample.target.positive for sample in samples if sample.target.negative is None))
        return replace(self, labels=labels if len(labels) > 1 else ())

    def weights_for(self, sample: Sample) -> ClassWeight | None:
        return class_weight_of(self.class_weight, sample, self.labels if sample.target.negative is None else ())

    def narrowed(self, concept_class: ConceptClass) -> tuple["Settings", ConceptClass]:
        """For a list or a tree, a cap on the conditions of a rule is a cap on k."""
        given = dict(self.constraints)
        longest = given.pop("max_conditions", None)
        require_whole("--max-conditions", longest, 1)
        shorter = longest and isinstance(concept_class, ConceptClass) and concept_class.with_longest_rule(longest)
        return (replace(self, constraints=tuple(given.items())), shorter) if shorter else (self, concept_class)

    def problem(self, sample: Sample, concept_class: ConceptClass) -> Problem:
        if not isinstance(sample, Sample):
            raise InputError(f"expected a Sample, not {type(sample).__name__}: use read(path) or Sample(X, y)")
        if not isinstance(concept_class, ConceptClass):
            raise InputError(f"expected a concept class such as DNF() or KCNF(2), not {concept_class!r}")
        require_whole("--max-size", self.max_size, 0)
        for flag, cap in (("-k", concept_class.parameter), ("--max-size", self.max_size)):
            limits.require(cap or 0, limits.SIZE_CAP, f"as {flag}")
        require_whole("--solutions", self.solutions, 1)
        require_whole("--max-cuts", self.max_cuts, 1)
        require_whole("--jobs", self.jobs, 1)
        require_whole("--seed", self.seed, 0)
        for_rules = {"penalty": self.penalty, "class_weight": self.class_weight, **dict(self.constraints)}
        for name in for_rules if isinstance(sample, BooleanFunction) else ():
            if for_rules[name] is not None:
                raise InputError(f"--{name.replace('_', '-')} needs rows, but these cubes stand for too many to list")
        objective = concept_class.default_objective if concept_class.route(self.method).exact else ()
        sample = class_weighted(sample, self.weights_for(sample))
        costs = MEASURES
        if self.penalty is not None:
            objective = (default_penalty(sample) if self.penalty == AUTO else _penalty(self.penalty, sample),)
            costs = {PENALISED: objective[0], **MEASURES}
        if self.minimize is not None:
            objective = _objective(self.minimize, costs)
        if self.penalty is not None and objective[:1] != (costs[PENALISED],):
            raise InputError("--penalty minimises errors and conditions together, so leave out --minimize")
        if self.solutions > 1 and SIZE not in objective:
            objective += (SIZE,)
        errors: Amount | None = None if objective and objective[0].errors else 0
        if self.max_errors is not None:
            errors = _error_cap(self.max_errors, sample)
        further = stated(self.constraints, sample, concept_class)
        return concept_class.problem(sample, self.method, objective, errors, self.max_size, further)


def run_of(sample: Sample, concept_class: ConceptClass, method: str, shown: Collection[str] = ()) -> Run:
    """The record of a run with no caps, before any search. It quotes values only from the columns that are `shown`."""
    kinds = {column.name: column.kind.value for column in sample.frame.columns}
    counts, reading = (len(sample), sample.positives.bit_count()), without_values(sample.reading, shown)
    return Run(concept_class.name, concept_class.parameter, method, sample.target, *counts, kinds, reading)


def constraints_given(function: str, keywords: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
    """A function's further keywords, each of which must name a constraint."""
    for name in keywords.keys() - CONSTRAINTS.keys():
        raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
    return tuple(keywords.items())


def require_whole(flag: str, value: object, least: int) -> None:
    if value is not None and not (hasattr(value, "__index__") and value.__index__() >= least):
        raise InputError(f"{flag} must be a whole number of at least {least}, not {value!r}")


def require_seconds(value: float | None) -> None:
    if value is not None and not (isinstance(value, Real) and float(value) > 0):
        raise InputError(f"--time-limit must be a positive number of seconds, not {value!r}")


def _objective(minimize: str | Sequence[str], costs: Mapping[str, Cost]) -> tuple[Cost, ...]:
    names = [name.strip().lower() for name in (minimize.split(",") if isinstance(minimize, str) else minimize)]
    for name in filter(None, names):
        if name not in costs:
            raise InputError(f"cannot minimise {name!r}: the goals are {listed(MEASURES)}, as in errors,size")
    return tuple(dict.fromkeys(costs[name] for name in names if name))


def _error_cap(max_errors: int | float | Fraction | str, sample: Sample) -> Amount:
    text = str(max_errors).strip()
    cap = quantity("--max-errors", text, _total_weight(sample), "a count such as 3 or a share such as 5%")
    if not text.endswith("%") and sample.weights.units is None and cap.denominator > 1:
        raise InputError(f"--max-errors {text} is not a number of rows; for a share, write it as in 5%")
    return sample.weights.amount(math.floor(cap / sample.weights.unit))


def _penalty(penalty: object, sample: Sample) -> Cost:
    """The float 1 / 3 means a third. Taken digit by digit, it would give costs too fine for a proof to climb."""
    price = quantity("--penalty", penalty, _total_weight(sample), "a number such as 5, a share such as 0.1%, or auto")
    simple = price.limit_denominator(_SIMPLE_DENOMINATOR)
    is_rounded = not isinstance(penalty, Fraction) and abs(simple - price) * 10**15 < price
    return penalised(simple if is_rounded else price, sample)


def _total_weight(sample: Sample) -> Amount:
    return sample.weights.amount(sample.weights.total(everything(len(sample))))
