"""The one entry point for learning."""

from typing import Unpack

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF
from solverlearn.core.outcome import Found, Interrupted, Outcome
from solverlearn.core.sample import Sample
from solverlearn.engine.job import Job
from solverlearn.engine.options import Options, takes
from solverlearn.engine.predictions import require_alike, tested_on


@takes(Options)
def learn(sample: Sample, concept_class: ConceptClass | None = None, **options: Unpack[Options]) -> Outcome:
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
    require_alike(sample, test := options["test"])
    job = Job(sample, concept_class or DNF(), options)
    try:
        job.run()
        outcome = job.findings.outcome()
    except KeyboardInterrupt:
        raise Interrupted(job.findings.outcome(interrupted=True)) from None
    return tested_on(outcome, test) if test is not None and isinstance(outcome, Found) else outcome
