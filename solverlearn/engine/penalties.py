"""Choosing the penalty on conditions by cross-validation.

The penalty is halved again and again, and each fold's rules go on from those of the penalty before. The choice is the
highest penalty that predicts about as well as any: the one-standard-error rule of Breiman and others, "Classification
and regression trees", 1984.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.context import Context
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Constraints, Cost, Problem, penalised
from solverlearn.engine.folds import first_as_good_as_best, stratified_folds
from solverlearn.search.ascent import typical_weight
from solverlearn.search.kernels.histograms import Bins
from solverlearn.search.rules.noisy.annealing import BINS, Annealer
from solverlearn.search.rules.noisy.columns import RankedColumns, RankedRule

_FOLDS = 5
_SHARE_OF_THE_TIME = 0.6
_PATIENCE = 3
"""So many penalties in a row that predict no better end the descent."""
_LEAST_SHARE_OF_CHANCE = 1 / 8
_LEAST_EFFORT, _EFFORT_A_CELL = 0.02, 5e-6


@dataclass
class _PenaltyFold:
    held_out: Bits
    seed: int
    rules: list[RankedRule] = field(default_factory=list)


def cross_validated(problem: Problem, context: Context) -> tuple[int | None, Cost]:
    """The number of folds and the cost; or without time to compare any two, None and a middling penalty."""
    sample, costs = problem.sample, _ladder(problem)
    held_out = stratified_folds(sample, _FOLDS, context.seed)
    folds = [_PenaltyFold(rows, context.seed * _FOLDS + number) for number, rows in enumerate(held_out)]
    columns = RankedColumns(problem)
    bins = columns.binned(BINS)
    Annealer(columns, bins, Constraints(), None, [], 0).advance(1)  # Compiling is not to take one fold's time.
    whole = context.deadline.within(_SHARE_OF_THE_TIME * context.deadline.remaining)
    mistakes: list[Bits] = []
    with ThreadPoolExecutor(min(context.jobs, _FOLDS)) as pool:
        for done, cost in enumerate(costs if folds else ()):
            totals = list(map(sample.weights.total, mistakes))
            if whole.passed or (totals and _is_too_low(cost, totals, typical_weight(sample))):
                break
            # A lower penalty has more rules to place, and gets more of the time.
            share = (done + 2) / sum(range(done + 2, len(costs) + 2))
            seconds = whole.remaining * share / math.ceil(len(folds) / context.jobs)
            mistakes.append(sum(pool.map(partial(_held_out_mistakes, columns, bins, cost, whole, seconds), folds)))
    if len(mistakes) < 2:
        return None, costs[len(costs) // 2]
    return len(folds), costs[first_as_good_as_best(mistakes, sample)]


def _is_too_low(cost: Cost, errors: list[int], unit: int) -> bool:
    """Whether to end the descent, given the held-out errors of the penalties so far.

    Errors vary by about their square root. A condition that saves a small part of that is not worth a reader's time.
    """
    fewest = min(errors)
    has_stalled = fewest < errors[0] and len(errors) - errors.index(fewest) > _PATIENCE
    return has_stalled or cost.literals / cost.errors < _LEAST_SHARE_OF_CHANCE * math.sqrt(fewest * unit)


def _ladder(problem: Problem) -> list[Cost]:
    """From about half the square root of the rows, which is more than chance gains, down to a quarter of a row."""
    sample = problem.sample
    rows = max(1, len(sample))
    mean = sample.weights.amount(sample.weights.total(bits.everything(len(sample)))) / Fraction(rows)
    row = Fraction(f"{float(mean):.2g}")
    return [penalised(row * Fraction(2) ** power, sample) for power in range(int(math.log2(rows) / 2) - 1, -3, -1)]


def _held_out_mistakes(
    columns: RankedColumns, bins: Bins, cost: Cost, whole: Deadline, seconds: float, fold: _PenaltyFold
) -> Bits:
    """One cooling, over as much effort as a table of this size repays, or over the seconds if they pass first."""
    problem, time = columns.problem, whole.within(seconds)
    training = ~bits.unpack(fold.held_out, columns.count)
    annealer = Annealer(columns, bins, problem.constraints, cost, fold.rules, fold.seed, training)
    effort, spent = _LEAST_EFFORT + _EFFORT_A_CELL * bins.of_cell.size, 0.0
    while spent < effort and not (spent and time.passed):
        spent += annealer.advance(max(spent / effort, time.elapsed / max(seconds, 1e-9)))[1]
        if annealer.is_full:
            annealer = Annealer(columns, bins, problem.constraints, cost, annealer.best, fold.seed, training)
    fold.rules = annealer.best
    return columns.concept(fold.rules).mistakes(problem.sample) & fold.held_out
