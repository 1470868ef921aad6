"""The smallest formula for a function. It is `learn`'s job, on a sample that is given by cubes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from solverlearn.classes.dnf import CNF, DNF
from solverlearn.classes.normal_forms import NormalFormClass
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError, warn
from solverlearn.core.outcome import Bounds, Outcome
from solverlearn.engine.learn import outcome_of
from solverlearn.engine.options import Goals, Settings, require_seconds
from solverlearn.engine.warm_start import StartSource, earlier_results
from solverlearn.io.function_sources import function_from


def simplify(
    expression: Any,
    dont_care: Any = None,
    form: str = "dnf",
    *,
    minimize: Goals = None,
    solutions: int = 1,
    primes: bool = False,
    explain: bool = False,
    certify: bool = False,
    time_limit: float | None = 60,
    seed: int = 0,
    progress: Callable[[Bounds], None] | None = None,
    start: StartSource = None,
) -> Outcome:
    """The DNF with the fewest terms, or with `form="cnf"` the CNF with the fewest clauses, that equals a function.

    The function is a formula as text or in sympy, a concept, an outcome, a sample of bits, or the path of a PLA, a
    truth table, a formula or a result. A list of formulas is several outputs, and a term that they share counts once.
    `dont_care` is any of the same, and says where the value is left open. With `primes`, the outcome lists the prime
    implicants too. The other keywords, time-outs and Ctrl-C are as for `learn`.

    >>> print(simplify("a & b | a & ~b | b & c").concept)
    a or (b and c)
    """
    require_seconds(time_limit)
    deadline, read = Deadline(time_limit), list[str]()
    concept_class = class_of(form)
    function = function_from(expression, isinstance(concept_class, DNF), dont_care, notify=read.append, describes=False)
    warn(read)
    settings = Settings(None, minimize, solutions=solutions, explain=explain, certify=certify, seed=seed)
    settings = replace(settings, start=earlier_results(start, function.names), primes=primes)
    return outcome_of(function, concept_class, settings, deadline, progress)


def class_of(form: str) -> NormalFormClass:
    """A factored form is made from the DNF."""
    if form not in ("dnf", "cnf", "factored"):
        raise InputError(f"--form is dnf, cnf or factored, not {form!r}")
    return CNF() if form == "cnf" else DNF()
