"""The one entry point for learning."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Bounds, Found, Interrupted, Outcome
from solverlearn.core.sample import Sample
from solverlearn.engine.job import Job
from solverlearn.engine.options import ErrorCap, Goals, Settings, constraints_given, require_seconds
from solverlearn.engine.predictions import require_alike, tested_on
from solverlearn.engine.warm_start import StartSource, earlier_results


def learn(
    sample: Sample,
    concept_class: ConceptClass | None = None,
    *,
    method: str | None = None,
    minimize: Goals = None,
    max_errors: ErrorCap = None,
    max_size: int | None = None,
    max_cuts: int | None = None,
    solutions: int = 1,
    explain: bool = False,
    certify: bool = False,
    time_limit: float | None = 60,
    jobs: int | None = None,
    seed: int = 0,
    progress: Callable[[Bounds], None] | None = None,
    start: StartSource = None,
    test: Sample | None = None,
    penalty: ErrorCap = None,
    class_weight: str | Mapping[Any, Any] | None = None,
    max_conditions: int | None = None,
    min_support: int | str | None = None,
    increasing: str | Sequence[str] | None = None,
    decreasing: str | Sequence[str] | None = None,
    require: Any = None,
    **constraints: Any,
) -> Outcome:
    """Find a concept of the class that fits the sample (`Found`), or a reason why none does (`Refuted`).

    The default class is `DNF()`, with the fewest terms. When time runs out, the answer is the best concept so far
    with its bounds, or `Unknown`. Ctrl-C raises `Interrupted`, a KeyboardInterrupt that carries that same answer.

    `minimize` lists goals, most important first, of "size", "literals" and "errors". `max_errors` is a count, or a
    share such as "5%". `progress` is called on the calling thread, some twenty times a second, with the bounds.

    `start` is an earlier outcome, a concept, a formula or a result file's path. Its concept is checked again, and its
    bound is used only if its certificate checks. A warning says what could not be used.

    `test` holds rows that are not learned from. A `Found` then says in its own `test` how it does on them.

    A DNF or CNF can be held to `max_conditions` literals a rule, to rules that reach `min_support` rows, to columns
    in which it is `increasing` or `decreasing`, and to the rules that you `require`. With a `penalty`, which may be a
    share or "auto", errors + penalty * literals is minimised. `class_weight` is "balanced" or maps labels to weights.

    >>> print(learn(Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])).concept)
    (~x1 and x2) or (x1 and ~x2)
    """
    require_seconds(time_limit)
    require_alike(sample, test)
    asked = method, minimize, max_errors, max_size, max_cuts, solutions, explain, certify, jobs, seed
    further = constraints_given("learn", constraints)
    settings = Settings(*asked, further, earlier_results(start, getattr(sample, "names", ())))
    settings = settings.tailored(penalty, class_weight, max_conditions, min_support, increasing, decreasing, require)
    outcome = outcome_of(sample, concept_class or DNF(), settings, Deadline(time_limit), progress)
    return tested_on(outcome, test) if test is not None and isinstance(outcome, Found) else outcome


def outcome_of(
    sample: Sample,
    concept_class: ConceptClass,
    settings: Settings,
    deadline: Deadline,
    progress: Callable[[Bounds], None] | None,
) -> Outcome:
    """Run a job for a public function, whose caller gets its notices as warnings."""
    notices: list[str] = []
    job = Job(sample, concept_class, settings, deadline, notices.append)
    try:
        job.run(progress)
        for notice in notices:
            warnings.warn(notice, stacklevel=3)
        return job.findings.outcome()
    except KeyboardInterrupt:
        raise Interrupted(job.findings.outcome(interrupted=True)) from None
