"""Valiant's learner: draw as many examples as the bound asks for, and fit them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.core.concept import Concept
from solverlearn.core.errors import InputError
from solverlearn.core.expression import FALSE, features
from solverlearn.core.outcome import Found, Outcome
from solverlearn.core.sample import Sample
from solverlearn.engine.learn import learn
from solverlearn.engine.options import require_whole
from solverlearn.formulas.parser import formula_from
from solverlearn.formulas.sympy_terms import is_sympy
from solverlearn.lab.generators import Distribution, RandomBits, Teacher, require_bits, require_variables
from solverlearn.pac.bounds import samples_needed
from solverlearn.pac.guarantee import ErrorRate


@dataclass(frozen=True)
class Trial:
    """The examples drawn, what was learned from them, and its true error if it is a concept."""

    sample: Sample
    outcome: Outcome
    true_error: ErrorRate | None


def pac_learn(
    concept_class: ConceptClass,
    target: Concept | str | Callable[[Any], Any],
    distribution: Distribution,
    *,
    epsilon: float,
    delta: float,
    agnostic: bool = False,
    method: str | None = None,
    time_limit: float | None = 60,
    seed: int = 0,
) -> Trial:
    """Draw enough examples of the target that, with probability 1 - delta, the concept is wrong on at most epsilon.

    The target is a concept over x1 to xn, a formula such as "x1 & ~x3" in text or sympy, or a function from a matrix
    of rows to their labels. If it lies outside the class, the outcome may be `Refuted`; `agnostic` then asks for the
    fewest errors, which if `outcome.optimal` is within epsilon of the class's best.

    >>> from solverlearn import Conjunction, RandomBits
    >>> trial = pac_learn(Conjunction(), "x1 & ~x3", RandomBits(10), epsilon=0.1, delta=0.05)
    >>> len(trial.sample), str(trial.outcome.concept), trial.true_error.value
    (140, 'x1 and ~x3', 0.0)
    """
    if not isinstance(concept_class, ConceptClass) or not isinstance(distribution, Distribution):
        raise InputError("expected a class, a target and a distribution, as in Parity(), 'x1 ^ x2', RandomBits(10)")
    require_whole("seed", seed, 0)
    output = concept_class.output_class(method)
    if not isinstance(distribution, RandomBits) and (_is_formula(target) or not output.geometric):
        raise InputError("points go with a geometric class, such as Ball(), and a concept or function as the target")
    teacher = _teacher(target, distribution.n)
    count = samples_needed(
        concept_class, distribution.n, epsilon=epsilon, delta=delta, agnostic=agnostic, method=method
    )
    rng = np.random.default_rng(seed)
    sample = distribution.draw(teacher, count, rng)
    goals = "errors" if agnostic else ()
    outcome = learn(sample, concept_class, method=method, minimize=goals, time_limit=time_limit, seed=seed)
    error = distribution.true_error(outcome.concept.expression, teacher, rng) if isinstance(outcome, Found) else None
    return Trial(sample, outcome, error)


def _teacher(target: Concept | str | Callable[[Any], Any], n: int) -> Teacher:
    if isinstance(target, Concept):
        require_variables(features(target.expression), n)
        return target.expression
    if callable(target) and not is_sympy(target):
        return target
    if not _is_formula(target):
        raise InputError(f"the target is a concept, a formula or a function, not {type(target).__name__}")
    formula = formula_from(target)
    require_variables(formula.variables, n)
    require_bits(formula.expression)
    if formula.dont_care != FALSE:
        raise InputError("the target must label every row, so it can have no don't-cares")
    return formula.expression


def _is_formula(target: object) -> bool:
    return isinstance(target, str) or is_sympy(target)
