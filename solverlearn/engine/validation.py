"""Cross-validation, and the choice of a penalty on conditions by it.

Of several settings, such as sizes or penalties, the choice is the simplest that predicts about as well as any: the
one-standard-error rule of Breiman and others, "Classification and regression trees", 1984.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.constraints import MinSupport
from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.outcome import Amount
from solverlearn.core.phrases import amount_text
from solverlearn.core.problem import Candidate, Constraints, Context, Cost, Problem
from solverlearn.core.sample import Sample
from solverlearn.engine.options import default_penalty, penalty_ladder
from solverlearn.search.deepening import typical_weight
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.rules.annealing import BINS, Annealer
from solverlearn.search.rules.ranked_columns import Bins, RankedColumns, RankedRule
from solverlearn.search.state import SearchState

FOLDS = 5

_Setting = TypeVar("_Setting", bound=Hashable)


_SHARE_OF_THE_TIME = 0.6
_PATIENCE = 3
"""So many penalties in a row that predict no better end the descent."""
_LEAST_SHARE_OF_CHANCE = 1 / 8
_LEAST_EFFORT, _EFFORT_A_CELL = 0.02, 5e-6


@dataclass(frozen=True, eq=False)
class Fold:
    """The rows to learn from. The others are held out."""

    training: Flags

    def share_of(self, rows: int) -> int:
        """A number of rows of the whole sample, such as a least support, scaled to those learned from."""
        return -(-rows * int(self.training.sum()) // len(self.training))

    def part_of(self, problem: Problem) -> Problem:
        """For a list or a tree: the same question about the fold's rows, with the same share of them as support."""
        support = self.share_of(problem.constraints.support)
        caps = Constraints(problem.constraints.size, None, None, (MinSupport(support),) if support else ())
        return replace(problem, sample=problem.sample.take(self.training), constraints=caps)


class CrossValidation(Generic[_Setting]):
    """Folds of a sample, and for each setting the rows that its concepts got wrong while they were held out.

    The rows are dealt like cards, so labels and weights are spread evenly. With `count` 0 or one row there is no fold.
    """

    def __init__(self, sample: Sample, seed: int, count: int = FOLDS) -> None:
        shuffled = np.random.default_rng(seed).permutation(len(sample))
        places = np.lexsort([shuffled, sample.weights.array(len(sample)), sample.labels]).argsort()
        count = min(count, len(sample))
        self.folds = [Fold(places % count != number) for number in range(count)] if count > 1 else []
        self._sample = sample
        self.concepts: dict[_Setting, dict[Fold, Concept]] = {}
        self._mistakes: dict[_Setting, dict[Fold, Bits]] = {}

    def record(self, setting: _Setting, fold: Fold, concept: Concept) -> None:
        """Test a concept that was learned in this fold. It replaces any earlier one for the setting."""
        self.concepts.setdefault(setting, {})[fold] = concept
        self._mistakes.setdefault(setting, {})[fold] = concept.mistakes(self._sample) & bits.pack(~fold.training)

    def is_complete(self, setting: _Setting) -> bool:
        return setting in self._mistakes and len(self._mistakes[setting]) == len(self.folds)

    def errors(self, setting: _Setting) -> Amount:
        """The weight of the held-out errors in the folds that have been recorded."""
        weights = self._sample.weights
        return weights.amount(weights.total(self._wrong(setting)))

    def choice(self, settings: Sequence[_Setting]) -> _Setting:
        """The first of these, which go from simple to complex, whose errors only chance sets apart from the fewest.

        All are tested on the same rows, so only the rows on which two differ add to the variance of their difference.
        """
        weights, rows = self._sample.weights, len(self._sample)
        squares = np.square(weights.array(rows).astype(np.float64))
        best = self._wrong(min(settings, key=self.errors))

        def is_as_good(wrong: Bits) -> bool:
            excess = weights.total(wrong) - weights.total(best)
            return excess == 0 or excess < math.sqrt(squares[bits.unpack(wrong ^ best, rows)].sum())

        return next(setting for setting in settings if is_as_good(self._wrong(setting)))

    def _wrong(self, setting: _Setting) -> Bits:
        return sum(self._mistakes[setting].values())  # The folds hold out different rows.


@dataclass
class _FoldPath:
    """One fold's way down the penalties: its concept for each goes on from that for the one before."""

    fold: Fold
    seed: int
    concept: Concept | None = None
    rules: list[RankedRule] = field(default_factory=list)
    """The same concept, as annealing holds it."""


_FoldFitter = Callable[[Cost, Deadline, float, _FoldPath], Concept]
"""It learns from one fold, over as much effort as the table repays, or over the seconds if they pass first."""


def cross_validated(
    problem: Problem,
    context: Context,
    notify: Callable[[str], None],
    offer: Callable[[Candidate], None] = lambda _: None,
) -> tuple[Cost, dict[Fold, Concept]]:
    """The cost with the chosen penalty, and each fold's concept for it; without time to compare two, a default.

    The penalty is halved until predictions stop improving. Each fold's concepts are offered as they are found.
    """
    sample, costs = problem.sample, penalty_ladder(problem.sample)
    validation = CrossValidation[Cost](sample, context.seed)
    descents = [_FoldPath(fold, context.seed * FOLDS + number) for number, fold in enumerate(validation.folds)]
    learner = partial(_searched, problem) if problem.grammar is None else _annealer(problem)
    whole = context.deadline.within(_SHARE_OF_THE_TIME * context.deadline.remaining)
    tried: list[Cost] = []
    with ThreadPoolExecutor(min(context.jobs, FOLDS)) as pool:
        for done, cost in enumerate(costs if descents else ()):
            if tried and _is_too_low(cost, list(map(validation.errors, tried)), sample):
                break
            if whole.passed:
                if done > 1:
                    lowest = amount_text(tried[-1].amount(tried[-1].literals, sample))
                    notify(f"Time ran out before cross-validation got to any penalty below {lowest}.")
                break
            # A lower penalty has more rules to place, and gets more of the time.
            share = (done + 2) / sum(range(done + 2, len(costs) + 2))
            seconds = whole.remaining * share / math.ceil(len(descents) / context.jobs)
            concepts = pool.map(partial(learner, cost, whole, seconds), descents)
            for descent, concept in zip(descents, concepts, strict=True):
                descent.concept = concept
                validation.record(cost, descent.fold, concept)
                offer(problem.measured(concept, "cross-validation"))
            tried.append(cost)
    if len(tried) < 2:
        return default_penalty(sample), {}
    return (chosen := validation.choice(tried)), validation.concepts[chosen]


def _is_too_low(cost: Cost, errors: list[Amount], sample: Sample) -> bool:
    """Whether to end the descent, given the held-out errors of the penalties so far.

    Errors vary by about their square root. A condition that saves a small part of that is not worth a reader's time.
    """
    fewest = min(errors)
    has_stalled = fewest < errors[0] and len(errors) - errors.index(fewest) > _PATIENCE
    chance = math.sqrt(fewest / sample.weights.unit * typical_weight(sample))
    return has_stalled or cost.literals / cost.errors < _LEAST_SHARE_OF_CHANCE * chance


def _effort(problem: Problem) -> float:
    return _LEAST_EFFORT + _EFFORT_A_CELL * len(problem.sample) * len(problem.sample.names)


def _annealer(problem: Problem) -> _FoldFitter:
    columns = RankedColumns(problem)
    return partial(_annealed, columns, columns.binned(BINS))


def _annealed(
    columns: RankedColumns, bins: Bins, cost: Cost, whole: Deadline, seconds: float, descent: _FoldPath
) -> Concept:
    """One cooling of a DNF or CNF."""
    caps, time = columns.problem.constraints, whole.within(seconds)
    annealer = Annealer(columns, bins, caps, cost, descent.rules, descent.seed, descent.fold.training)
    effort, spent = _effort(columns.problem), 0.0
    while spent < effort and not (spent and time.passed):
        spent += annealer.advance(max(spent / effort, time.elapsed / max(seconds, 1e-9)))[1]
        if annealer.is_full:
            annealer = Annealer(columns, bins, caps, cost, annealer.best, descent.seed, descent.fold.training)
    descent.rules = annealer.best
    return columns.concept(descent.rules)


def _searched(problem: Problem, cost: Cost, whole: Deadline, seconds: float, descent: _FoldPath) -> Concept:
    """A list or a tree, by its class's own searches."""
    own = descent.fold.part_of(replace(problem, objective=(cost,)))
    concept_class, sample = own.concept_class, own.sample
    assert isinstance(concept_class, ConceptClass)
    route = concept_class.route(None)
    known = [own.measured(each) for each in (*concept_class.stand_ins(sample), descent.concept) if each is not None]
    with suppress(OutOfTime):
        reduced = route.deferred(own, Context(whole))
        state = SearchState(own, reduced, Context(whole.within(seconds), descent.seed))
        for candidate in known:
            state.receive(candidate)
        with suppress(OutOfTime):
            run_portfolio(route.searches, state, _effort(own))
        known += filter(None, [state.incumbent])
    return min(known, key=cost).concept
