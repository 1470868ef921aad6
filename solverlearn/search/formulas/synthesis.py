"""The fewest leaves on any number of rows: a bound that rises by exact synthesis, and formulas that shrink by it.

The exact search sees a core of at most 64 rows. What no formula does on those, none does on all; and a formula that
fits only the core shows which rows to add. The first core is the rows that are one cell away from the other label. If
those suffice, the table of formulas stays small, since few rows tell few formulas apart.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.errors import LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import FALSE, TRUE, And, Expression, Or, Xor
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import ERRORS, Problem
from solverlearn.core.sample import Sample, assemble
from solverlearn.core.tables import BitTable, Table
from solverlearn.formulas.rewriting import children, literal_count, rebuilt, with_plain_leaves
from solverlearn.reductions.base import Reduction
from solverlearn.search.base import WAIT, Search, Sliced, Slices, exhausted, for_effort, unproved
from solverlearn.search.contradictions import by_majority
from solverlearn.search.formulas.splitting import MOST_ROWS, FormulaTable
from solverlearn.search.state import LazyCertificate, SearchState

_CANDIDATES, _RIVALS, _COLUMNS = 128, 256, 256
"""So many rows are ranked at a time, by their distances from so many of the other label in so many columns."""
_ADDED = 8
_SECONDS_A_CORE = 0.003
_MOST_NEIGHBOURS = 2_000_000
_LARGEST_PART = 16
_EFFORTS_A_PART = (0.02, 0.1, 0.5, 2.5)


class Synthesis:
    """Formulas that accept the rows of `ones` and reject those of `zeros`."""

    def __init__(
        self, state: SearchState, reduction: Reduction[Sample, BitTable], with_xor: bool, ones: Bits, zeros: Bits
    ) -> None:
        self._state, self._reduction, self._with_xor = state, reduction, with_xor
        self._sample, self._ones, self._zeros = state.problem.sample, ones, zeros
        self._rng = np.random.default_rng(state.context.seed)
        self._nearest = self._ranked(ones | zeros)
        self._tabulate([row for row, is_adjacent in self._nearest if is_adjacent])

    def within(self, leaves: int) -> Sliced[Expression | None]:
        while True:
            found = yield from self._table.formula(self._positives, leaves)
            yield _SECONDS_A_CORE
            if found is None:
                return None
            found = with_plain_leaves(found, self._sample.frame)
            if not (wrong := (evaluate(found, self._sample.frame) ^ self._ones) & (self._ones | self._zeros)):
                return found
            added = [row for row, _ in self._ranked(wrong)[:_ADDED]]
            self._tabulate([*added, *self.core, *(row for row, _ in self._nearest)])

    def _ranked(self, rows: Bits) -> list[tuple[int, bool]]:
        """Some of the rows, those nearest to the other label first; and whether a row of that is one cell away."""
        sample, rng = self._sample, self._rng
        columns = [sample.frame.columns[i] for i in rng.permutation(len(sample.names))[:_COLUMNS]]

        def cells(among: Bits, most: int) -> tuple[np.ndarray, np.ndarray]:
            chosen = rng.permutation(np.flatnonzero(bits.unpack(among, len(sample))))[:most]
            return chosen, np.stack([column.codes[chosen] for column in columns], axis=1)

        ranked = []
        for own, other in (self._ones, self._zeros), (self._zeros, self._ones):
            (places, near), (_, rivals) = cells(rows & own, _CANDIDATES), cells(other, _RIVALS)
            distances = (near[:, None] != rivals).sum(axis=2)
            order = np.argsort(-(0.25**distances).sum(axis=1), kind="stable")
            ranked += [(rank, int(places[i]), bool((distances[i] == 1).any())) for rank, i in enumerate(order)]
        return [(row, is_adjacent) for _, row, is_adjacent in sorted(ranked)]

    def _tabulate(self, rows: Sequence[int]) -> None:
        """Make the first of these the core. It is shuffled, so that each row is as likely to be the next to go."""
        sample, core = self._sample, self._rng.permutation(np.array([*dict.fromkeys(rows)][:MOST_ROWS], np.intp))
        labelled = assemble(sample.frame.take(core), bits.unpack(self._ones, len(sample))[core], sample.target)
        table = self._reduction.apply(labelled, self._state.context.aside()).image
        if table.merged.unavoidable:
            raise LimitError("no test that is open tells some rows apart")
        self.core: list[int] = core.tolist()
        self._positives = table.positives
        self._table = FormulaTable(table.variables, table.columns, max(1, table.count), self._with_xor)


def _by_cells(state: SearchState) -> Table:
    return Table(state.problem.sample, state.problem.sample.positives)


def _outvoting(state: SearchState) -> tuple[Bits, Bits] | None:
    """The positives and the negatives that a formula must get right; None if it has errors to spare."""
    table, cap = state.shared(_by_cells), state.constraints.errors
    merged = table.merged
    margins = abs(merged.margins[merged.margins != 0])
    if cap is None or (len(margins) and cap >= merged.unavoidable + margins.min()):
        return None
    winners = bits.pack(np.isin(np.arange(table.count), merged.winners))
    return winners & table.positives, winners & table.negatives


def _bound(
    state: SearchState, leaves: int, rows: Sequence[int], word: Callable[[Sequence[int]], LazyCertificate]
) -> None:
    """These rows need so many leaves."""

    def certificate() -> Certificate:
        if state.constraints.errors == 0:
            return word(rows)()
        return by_majority(word(range(len(rows)))(), state.shared(_by_cells), rows)

    state.prove(state.measure, leaves, certificate)


def _deepen(reduction: Reduction[Sample, BitTable], with_xor: bool, state: SearchState) -> Slices:
    if (sides := _outvoting(state)) is None:
        return
    synthesis = Synthesis(state, reduction, with_xor, *sides)
    with suppress(LimitError):
        while not state.closed:
            leaves = state.lower
            if (found := (yield from synthesis.within(leaves))) is not None:
                state.offer_concept(state.problem.concept_class.form(found), state.searching)
                return
            _bound(state, leaves + 1, synthesis.core, exhausted)


def _khrapchenko(state: SearchState) -> None:
    """If E pairs of P positives and N negatives differ in one variable, a formula without XOR has E² / PN leaves.

    Khrapchenko, "Method of determining lower bounds for the complexity of P-schemes", Mathematical Notes 10, 1971.
    """
    if state.table_effort or (sides := _outvoting(state)) is None:
        return
    table = state.table
    if table.count * len(table.columns) <= _MOST_NEIGHBOURS:
        ones, zeros = ({table.rows[row]: row for row in bits.members(side)} for side in sides)
        flips = [1 << variable for variable in range(len(table.columns))]
        if pairs := [(ones[row], zeros[row ^ flip]) for row in ones for flip in flips if row ^ flip in zeros]:
            positives, negatives = map(set, zip(*pairs, strict=True))
            reason = "So many of these rows differ from one of the other label in a single variable."
            bound = -(-(len(pairs) ** 2) // (len(positives) * len(negatives)))
            _bound(state, bound, sorted(positives | negatives), partial(unproved, reason))


def _rewrite(reduction: Reduction[Sample, BitTable], with_xor: bool, state: SearchState) -> Slices:
    """Replace a part of the best formula by a smaller one that agrees with it on the rows where it matters."""
    sample, rng = state.problem.sample, random.Random(state.context.seed)
    while state.closest is None:
        yield WAIT

    def shrink(part: Expression, whole: Callable[[Expression], Expression]) -> Slices:
        if_true, if_false = (evaluate(whole(value), sample.frame) for value in (TRUE, FALSE))
        values, matters = evaluate(part, sample.frame), if_true ^ if_false
        synthesis = Synthesis(state, reduction, with_xor, matters & values, matters & ~values)
        for leaves in range(literal_count(part)):
            if (found := (yield from synthesis.within(leaves))) is not None:
                smaller = with_plain_leaves(whole(found), sample.frame)
                state.offer_concept(state.problem.concept_class.form(smaller), state.searching)
                return

    for effort in _EFFORTS_A_PART:
        tried: set[tuple[Expression, Expression]] = set()
        while True:
            best = state.closest.concept.expression
            parts = [each for each in _parts(best, lambda node: node, rng) if (each[0], best) not in tried]
            for part, whole in rng.sample(parts, len(parts)):
                tried.add((part, best))
                with suppress(LimitError):
                    yield from for_effort(shrink(part, whole), effort)
                if state.closest.concept.expression is not best:
                    break
            else:
                break


def _parts(
    node: Expression, whole: Callable[[Expression], Expression], rng: random.Random
) -> Iterator[tuple[Expression, Callable[[Expression], Expression]]]:
    """Small subformulas, and some pairs and triples of one node's children, each with a way to replace it."""
    own = list(children(node))

    def among(others: Sequence[Expression]) -> Callable[[Expression], Expression]:
        return lambda new: whole(rebuilt(node, [new, *others]))

    for place, child in enumerate(own):
        if 1 < literal_count(child) <= _LARGEST_PART:
            yield child, among(own[:place] + own[place + 1 :])
        yield from _parts(child, among(own[:place] + own[place + 1 :]), rng)
    for _ in range(len(own) if isinstance(node, And | Or | Xor) and len(own) > 2 else 0):
        rng.shuffle(own)
        count = rng.randint(2, min(3, len(own) - 1))
        if literal_count(part := rebuilt(node, own[:count])) <= _LARGEST_PART:
            yield part, among(own[count:])


def formula_searches(reduction: Reduction[Sample, BitTable], with_xor: bool) -> tuple[Search, ...]:
    def counts_leaves(problem: Problem) -> bool:
        return problem.cost != ERRORS

    search = partial(Search, suits=counts_leaves, on_columns=True)
    return (
        *[search("Khrapchenko's bound", _khrapchenko)] * (not with_xor),
        search("splitting", partial(_deepen, reduction, with_xor)),
        search("rewriting", partial(_rewrite, reduction, with_xor), after=0.3, patience=0.5),
    )
