"""The covering LP, solved by generating its rows and columns: the rows are positives, and the columns are terms.

Heuristics supply most columns. When they find none, and now and then before, exact pricing looks for the term that the
duals load most. Their total divided by that load is a bound (Farley, Operations Research 38, 1990), and the LP's own
once no term is overloaded. Mehrotra and Trick colour graphs this way in "A column generation approach for graph
coloring", INFORMS Journal on Computing 8, 1996. The duals are rounded to whole numbers before pricing, so that the
bound rests on no float, as in Held, Cook and Sewell, "Maximum-weight stable sets and safe lower bounds for graph
coloring", Mathematical Programming Computation 4, 2012.

A guess at the duals settles large clean samples without solving the LP. Each term of the best cover gets the same
weight, spread over positives that it alone covers. If those terms are the true concept's, no term carries much more
than one share. Exact pricing checks that, and then fewer cannot carry it all.

For the fewest literals, a term costs its length. A cover within some gap of the LP's bound can use only terms whose
reduced cost is within that gap. Those are listed, and the cover among them is solved exactly.
"""

import math
import random
from collections.abc import Sequence
from itertools import count

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Words
from solverlearn.core.cubes import Cube
from solverlearn.search.base import WAIT, Sliced, Slices, for_effort
from solverlearn.search.rules import pricing
from solverlearn.search.rules.growth import grow_many, grower_for
from solverlearn.search.rules.instance import Covering, DualSolution, Instance
from solverlearn.search.state import SearchState
from solverlearn.solvers.highs import CoveringLp, LpSolution
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE, Floats

NO_HOLDERS = np.zeros((0, 0), np.uint64)
_MOST_TERMS = 1_500
_MOST_CELLS = 30_000_000
_MOST_FOUND = 128
_EPSILON = 1e-5
_BETWEEN_BOUNDS = 0.5


class ColumnGeneration:
    def __init__(self, covering: Covering) -> None:
        instance, seed = covering.instance, covering.state.context.seed
        self._instance, self._covering = instance, covering
        self._grower, self._rng = grower_for(instance, seed), np.random.default_rng(seed)
        self._lp = CoveringLp(covering.most_terms, covering.state.deadline)
        self._count = len(instance.positives.rows)
        self._rows: list[int] = []
        self._covers = np.zeros((0, self._count), np.bool_)
        self.terms: list[Cube] = []
        self.generated: list[Words] = []
        """Promising terms met on the way, for whoever wants a pool."""
        self.duals = DualSolution({}, 1, 0)
        self.value = 0.0
        self.converged = False
        self._round_effort = 0.0
        self.add(covering.terms)
        alone = self._covers & (self._covers.sum(axis=0) == 1)
        self._add_rows(np.unique(alone.argmax(axis=1)).tolist())

    def add(self, terms: Sequence[Cube]) -> None:
        covers = bits.to_flags([self._instance.positives.covered(term) for term in terms], self._count)
        self._lp.add_columns(np.array([self._covering.cost([term]) for term in terms], float), covers[:, self._rows])
        self._covers = np.vstack([self._covers, covers])
        self.terms += terms
        self.generated.append(bits.to_words(terms, self._instance.literals))

    def converge(self) -> Sliced[bool]:
        """Solve until no row is violated and no heuristic finds a better column, or until a bound is due.

        Returns False if the LP solver gives up.
        """
        self._round_effort = 0.0
        for turn in count():
            solution, effort = self._lp.solve()
            if solution is None:
                return False
            used = solution.values > 1e-9
            coverage = solution.values[used] @ self._covers[used]
            violated = np.flatnonzero(coverage < 1 - 1e-6)
            if not len(violated) and (solution.values[used] > 0.99).all():
                self._covering.offer([self.terms[i] for i in np.flatnonzero(used)])
            self._take_duals(solution)
            yield effort + 2e-9 * self._covers.size
            better = [] if self._covering.counts_literals else (yield from self._grown(solution, coverage))
            self.converged = not better and not len(violated)
            self._round_effort += effort
            if self.converged:
                break
            self._drop_columns(solution)
            if better:
                self.add(better)
            if len(violated) and (len(better) < 10 or turn % 2):
                order = np.argsort(coverage[violated] + 0.3 * self._rng.random(len(violated)))
                self._add_rows(violated[order[: max(10, len(self._rows) // 8)]].tolist())
            if self._round_effort > _BETWEEN_BOUNDS:
                break
        return True

    def price(self, allowance: int, patience: float = math.inf) -> Sliced[bool | None]:
        """Whether no term carries more than `allowance` beyond its literals; None if patience ran out first.

        Those that do become columns. After the first it goes on as long as the LP took, since the end proves a bound.
        """
        duals, covering = self.duals, self._covering
        search = pricing.pricing_for(
            self._instance, duals.rows(self._instance), allowance, duals.per_literal, pricing.HEAVIEST, _MOST_FOUND
        )
        finished, found, spent = False, 0, 0.0
        while not finished and found < _MOST_FOUND and spent < (self._round_effort if found else patience):
            work = search.state[pricing.WORK]
            finished = pricing.price(search, NO_HOLDERS, SLICE)
            effort = 3e-4 + (search.state[pricing.WORK] - work) * SECONDS_PER_STEP
            found, spent = search.state[pricing.FOUND], spent + effort
            yield effort
        if finished:
            heaviest = int(search.state[pricing.ALLOWANCE])
            if not covering.counts_literals:
                covering.prove_by_duals(-(-duals.total // heaviest), DualSolution(duals.weights, heaviest))
            elif covering.most_terms is not None or not heaviest:
                spare = duals.total - heaviest * (covering.most_terms or 0)
                covering.prove_by_duals(
                    -(-spare // duals.per_literal), DualSolution(duals.weights, heaviest, duals.per_literal)
                )
        if found:
            self.add(bits.from_words(search.found[:found]))
            return False
        return finished or None

    def _take_duals(self, solution: LpSolution) -> None:
        """Weights are rounded down and costs up, by more than the LP's tolerance."""
        scale = (pricing.TOTAL_WEIGHT - 1) / max(1.0, solution.duals.sum())
        weights = {row: int(dual * scale) for row, dual in zip(self._rows, solution.duals, strict=True) if dual > 1e-7}
        unit = math.ceil(scale * (1 + _EPSILON))
        if self._covering.counts_literals:
            self.duals = DualSolution(weights, math.ceil(solution.price_of_a_column * scale), unit)
        else:
            self.duals = DualSolution(weights, unit, 0)
        self.value = solution.cost

    def _grown(self, solution: LpSolution, coverage: Floats) -> Sliced[list[Cube]]:
        duals = np.zeros(self._count)
        duals[self._rows] = solution.duals
        support = self._rng.permutation(np.flatnonzero(duals > 1e-9))
        terms = np.zeros((max(100, len(support)), self._instance.positives.row_words.shape[1]), np.uint64)
        gains, needs = np.zeros(len(terms)), (coverage + 0.1) ** -3
        for start in range(0, len(terms), 50):
            work = self._grower.work[0]
            batch = slice(start, start + 50)
            grow_many(self._grower, np.roll(support, -start), duals, needs, terms[batch], gains[batch])
            yield (self._grower.work[0] - work) * SECONDS_PER_STEP
        better = [i for i in np.argsort(-gains, kind="stable") if gains[i] > 1 + _EPSILON]
        return list(dict.fromkeys(bits.from_words(terms[better])))[: max(30, len(support) // 3)]

    def _add_rows(self, rows: list[int]) -> None:
        self._lp.add_rows(self._covers[:, rows].T)
        self._rows += rows

    def _drop_columns(self, solution: LpSolution) -> None:
        """The first cover's terms stay, so that the LP is feasible whatever rows are added."""
        if len(self.terms) > 3 * len(self._rows) + 200 and self._covering.most_terms is None:
            worst = np.argsort(-solution.reduced_costs, kind="stable")[: len(self.terms) - 2 * len(self._rows)]
            dropped = np.sort(worst[(solution.reduced_costs[worst] > 1e-6) & (worst >= len(self.generated[0]))])
            self._lp.delete_columns(dropped)
            self._covers = np.delete(self._covers, dropped, axis=0)
            self.terms = np.delete(np.array(self.terms, object), dropped).tolist()


def fits_in_memory(covering: Covering) -> bool:
    instance = covering.instance
    rows, terms = len(instance.positives.rows), len(covering.terms)
    lp_rows = min(rows, 10 * terms)
    return terms <= _MOST_TERMS and max(instance.literals * lp_rows, (3 * lp_rows + 200) * rows // 4) <= _MOST_CELLS


def bound_by_lp(columns: ColumnGeneration, patience: float) -> Sliced[bool]:
    """Whether the LP was solved to the end, with exact pricing that took no longer than `patience` a round."""
    while (yield from columns.converge()):
        priced = yield from columns.price(columns.duals.per_term, patience)
        if priced is not False and columns.converged:
            return bool(priced)
    return False


def prove_weaker_bounds(columns: ColumnGeneration, covering: Covering) -> Slices:
    """Where exact pricing is out of reach, prove weaker bounds: the weaker the bound, the sooner pricing ends."""
    while (best := math.ceil(columns.value - 1e-3)) > covering.state.lower:
        bound = covering.state.lower + max(1, (best - covering.state.lower) // 3)
        allowance = (columns.duals.total - 1) // (bound - 1) if bound > 1 else columns.duals.total
        if not (yield from columns.price(max(allowance, columns.duals.per_term))) and not (
            yield from columns.converge()
        ):
            return
        if allowance < columns.duals.per_term and covering.state.lower < bound:
            return


_ROWS_A_TERM = 150
_MOST_BALANCED_CELLS = 10_000_000


def bound_by_balance(state: SearchState) -> Slices:
    """Try once for each size that the best cover reaches."""
    covering = state.shared(Covering)
    instance, rng, tried = covering.instance, random.Random(state.context.seed), 1
    while covering.upper * _ROWS_A_TERM * instance.literals <= _MOST_BALANCED_CELLS:
        if covering.upper in (1, tried):
            yield WAIT
        else:
            tried = covering.upper
            yield from _try(instance, covering, rng)
            yield 0.02


def _try(instance: Instance, covering: Covering, rng: random.Random) -> Slices:
    covers = [instance.positives.covered(term) for term in covering.terms]
    once = twice = 0
    for rows in covers:
        once, twice = once | rows, twice | once & rows
    weights: dict[int, int] = {}
    for own in (bits.members(rows & ~twice) for rows in covers):
        chosen = rng.sample(own, min(len(own), _ROWS_A_TERM))
        weights |= dict.fromkeys(chosen, (pricing.TOTAL_WEIGHT - 1) // (len(covers) * max(1, len(chosen))))
    if not weights:
        return
    allowance = (sum(weights.values()) - 1) // (len(covers) - 1)
    weighted = [(instance.positives.rows[positive], weight) for positive, weight in weights.items()]
    search = pricing.pricing_for(instance, weighted, allowance, 0, pricing.HEAVIEST, 1)
    finished, spent = False, 0.0
    while not finished and not search.state[pricing.FOUND] and covering.upper == len(covers):
        finished = pricing.price(search, NO_HOLDERS, SLICE)
        spent += SLICE * SECONDS_PER_STEP
        yield SLICE * SECONDS_PER_STEP * (1 + 2 * spent)
    if finished and not search.state[pricing.FOUND]:
        covering.prove_by_duals(len(covers), DualSolution(weights, allowance))


_MOST_LISTED = 60_000
_FIRST_LOOK = 0.2


def search_by_literal_lp(state: SearchState) -> Slices:
    covering = state.shared(Covering)
    if not fits_in_memory(covering):
        return
    instance, columns = covering.instance, ColumnGeneration(covering)
    if not (yield from bound_by_lp(columns, math.inf)):
        return
    duals = columns.duals
    yield from for_effort(covering.cover_by(columns.terms, list(duals.weights), duals), _FIRST_LOOK)
    step = 1
    while not state.closed:
        target = min(state.lower + step, covering.upper) - 1
        terms = yield from _terms_within(instance, duals, target, covering.most_terms or 0)
        if terms is None:
            return
        yield from covering.cover_by(terms, list(duals.weights), duals, target)
        if state.lower <= target:  # The cover is found, or its tree outgrew memory.
            return
        step *= 2


def _terms_within(instance: Instance, duals: DualSolution, target: int, most_terms: int) -> Sliced[list[Cube] | None]:
    """Every term without an idle literal that a cover of `target` literals could use; None if they are too many."""
    gap = target * duals.per_literal + most_terms * duals.per_term - duals.total
    search = pricing.pricing_for(
        instance, duals.rows(instance), duals.per_term - gap - 1, duals.per_literal, pricing.MINIMAL, _MOST_LISTED
    )
    while not pricing.price(search, NO_HOLDERS, SLICE):
        if search.state[pricing.FOUND] == _MOST_LISTED:
            return None
        yield SLICE * SECONDS_PER_STEP
    return bits.from_words(search.found[: search.state[pricing.FOUND]])
