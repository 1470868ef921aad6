"""Cross-validation: splitting the rows, and choosing among sizes by their held-out mistakes.

Choosing the penalty on conditions by cross-validation.

The penalty is halved again and again, and each fold's rules go on from those of the penalty before. The choice is the
highest penalty that predicts about as well as any: the one-standard-error rule of Breiman and others, "Classification
and regression trees", 1984.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.constraints import MinSupport
from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.phrases import amount_text
from solverlearn.core.problem import Candidate, Constraints, Context, Cost, Problem
from solverlearn.core.sample import Sample
from solverlearn.engine.constraining import default_penalty, penalty_ladder
from solverlearn.search.base import Search
from solverlearn.search.deepening import typical_weight
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.rules.annealing import BINS, Annealer
from solverlearn.search.rules.ranked_columns import Bins, RankedColumns, RankedRule
from solverlearn.search.state import SearchState

FOLDS = 5


def stratified_folds(sample: Sample, folds: int, seed: int) -> list[Bits]:
    """The rows that each fold holds out. They are dealt like cards, so labels and weights are spread evenly."""
    if min(folds, len(sample)) < 2:
        return []
    shuffled = np.random.default_rng(seed).permutation(len(sample))
    order = np.lexsort([shuffled, sample.weights.array(len(sample)), sample.labels])
    fold_of = order.argsort() % folds
    return [bits.pack(fold_of == fold) for fold in range(min(folds, len(sample)))]


def first_as_good_as_best(mistakes: Sequence[Bits], sample: Sample) -> int:
    """The one-standard-error rule: the first position whose mistakes only chance sets apart from the lightest.

    All are measured on the same rows, so only the rows on which two differ add to the variance of their difference.
    """
    weights = sample.weights.array(len(sample)).astype(np.float64)
    best = min(mistakes, key=sample.weights.total)

    def as_good(wrong: Bits) -> bool:
        variance = np.square(weights[bits.unpack(wrong ^ best, len(sample))]).sum()
        excess = sample.weights.total(wrong) - sample.weights.total(best)
        return excess == 0 or excess < math.sqrt(variance)

    return next(position for position, wrong in enumerate(mistakes) if as_good(wrong))


_FOLDS = 5
_SHARE_OF_THE_TIME = 0.6
_PATIENCE = 3
"""So many penalties in a row that predict no better end the descent."""
_LEAST_SHARE_OF_CHANCE = 1 / 8
_LEAST_EFFORT, _EFFORT_A_CELL = 0.02, 5e-6


@dataclass
class _PenaltyFold:
    training: Flags
    seed: int
    concept: Concept | None = None
    rules: list[RankedRule] = field(default_factory=list)
    """The same concept, as annealing holds it."""


_FoldFitter = Callable[[Cost, Deadline, float, _PenaltyFold], Concept]
"""It learns from one fold, over as much effort as the table repays, or over the seconds if they pass first."""


def cross_validated(
    problem: Problem,
    context: Context,
    notify: Callable[[str], None],
    offer: Callable[[Candidate], None] = lambda _: None,
) -> tuple[int, Cost]:
    """The number of folds and the cost; or without time to compare any two, 0 and the default."""
    sample, costs = problem.sample, penalty_ladder(problem.sample)
    held_out = stratified_folds(sample, _FOLDS, context.seed)
    folds = [_PenaltyFold(~bits.unpack(x, len(sample)), context.seed * _FOLDS + n) for n, x in enumerate(held_out)]
    learner = partial(_searched, problem) if problem.grammar is None else _annealer(problem)
    whole = context.deadline.within(_SHARE_OF_THE_TIME * context.deadline.remaining)
    mistakes: list[Bits] = []
    with ThreadPoolExecutor(min(context.jobs, _FOLDS)) as pool:
        for done, cost in enumerate(costs if folds else ()):
            totals = list(map(sample.weights.total, mistakes))
            if totals and _is_too_low(cost, totals, typical_weight(sample)):
                break
            if whole.passed:
                if done > 1:
                    lowest = amount_text(costs[done - 1].amount(costs[done - 1].literals, sample))
                    notify(f"Time ran out before cross-validation got to any penalty below {lowest}.")
                break
            # A lower penalty has more rules to place, and gets more of the time.
            share = (done + 2) / sum(range(done + 2, len(costs) + 2))
            seconds = whole.remaining * share / math.ceil(len(folds) / context.jobs)
            wrong, concepts = 0, pool.map(partial(learner, cost, whole, seconds), folds)
            for fold, rows, concept in zip(folds, held_out, concepts, strict=True):
                fold.concept, candidate = concept, problem.measured(concept, "cross-validation")
                offer(candidate)
                wrong |= candidate.wrong & rows
            mistakes.append(wrong)
    if len(mistakes) < 2:
        return 0, default_penalty(sample)
    return len(folds), costs[first_as_good_as_best(mistakes, sample)]


def _is_too_low(cost: Cost, errors: list[int], unit: int) -> bool:
    """Whether to end the descent, given the held-out errors of the penalties so far.

    Errors vary by about their square root. A condition that saves a small part of that is not worth a reader's time.
    """
    fewest = min(errors)
    has_stalled = fewest < errors[0] and len(errors) - errors.index(fewest) > _PATIENCE
    return has_stalled or cost.literals / cost.errors < _LEAST_SHARE_OF_CHANCE * math.sqrt(fewest * unit)


def _effort(problem: Problem) -> float:
    return _LEAST_EFFORT + _EFFORT_A_CELL * len(problem.sample) * len(problem.sample.names)


def _annealer(problem: Problem) -> _FoldFitter:
    columns = RankedColumns(problem)
    return partial(_annealed, columns, columns.binned(BINS))


def _annealed(
    columns: RankedColumns, bins: Bins, cost: Cost, whole: Deadline, seconds: float, fold: _PenaltyFold
) -> Concept:
    """One cooling of a DNF or CNF."""
    caps, time = columns.problem.constraints, whole.within(seconds)
    annealer = Annealer(columns, bins, caps, cost, fold.rules, fold.seed, fold.training)
    effort, spent = _effort(columns.problem), 0.0
    while spent < effort and not (spent and time.passed):
        spent += annealer.advance(max(spent / effort, time.elapsed / max(seconds, 1e-9)))[1]
        if annealer.is_full:
            annealer = Annealer(columns, bins, caps, cost, annealer.best, fold.seed, fold.training)
    fold.rules = annealer.best
    return columns.concept(fold.rules)


def _searched(problem: Problem, cost: Cost, whole: Deadline, seconds: float, fold: _PenaltyFold) -> Concept:
    """A list or a tree, by its class's own searches. A fold needs the same share of its rows as support."""

    def stop(state: SearchState) -> None:
        raise OutOfTime

    concept_class, sample = problem.concept_class, problem.sample.take(fold.training)
    assert isinstance(concept_class, ConceptClass)
    support = math.ceil(problem.constraints.support * fold.training.mean())
    caps = Constraints(problem.constraints.size, None, None, (MinSupport(support),) if support else ())
    own, route = Problem(sample, concept_class, caps, (cost,)), concept_class.route(None)
    known = [own.measured(each) for each in (*concept_class.constants(sample.frame), fold.concept) if each is not None]
    with suppress(OutOfTime):
        reduced = route.reduced(own, Context(whole))
        state = SearchState(own, reduced, Context(whole.within(seconds), fold.seed))
        for candidate in known:
            state.receive(candidate)
        with suppress(OutOfTime):
            run_portfolio([*route.searches, Search("stop", stop, honours=lambda _: True, after=_effort(own))], state)
        known += filter(None, [state.incumbent])
    return min(known, key=cost).concept
