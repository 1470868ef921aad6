"""The search for a decision tree: a greedy one, then better trees and higher bounds in turn."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.board import Board, Caps, Goal, Grounds
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.tables import BitTable
from solverlearn.trees.cheapest import EXACT, CheapestTree
from solverlearn.trees.examples import Examples
from solverlearn.trees.greedy import growing_trees
from solverlearn.trees.inquiry import EXHAUSTED, Finished, Inquiry
from solverlearn.trees.shape import Tree, expression_of, splits_within
from solverlearn.trees.smallest import Core

LEAVES = "leaves"
"""The kind of certificate that lists rows of which no two can share a leaf."""

_WIDENING = 4
_SMALL_CORE = 100
_CLIQUE_ROWS = 400


def search_trees(depth: int | None, table: BitTable, board: Board) -> None:
    """Close the board."""
    with suppress(Finished):
        inquiry = _TreeInquiry(depth, table, board)
        inquiry.start()
        inquiry.finish()


def offer_greedy_tree(depth: int | None, table: BitTable, board: Board) -> None:
    """Give a minimising solver something to return if time runs out."""
    if board.goal is not None:
        with suppress(Finished):
            _TreeInquiry(depth, table, board).start()


class _TreeInquiry(Inquiry):
    def __init__(self, depth: int | None, table: BitTable, board: Board) -> None:
        super().__init__(table, board, Examples(table, board.deadline, two_sided=True))
        count = self.examples.count
        self._depth_cap, self._depth = depth, count if depth is None else depth
        self._splits = splits_within(board.caps, depth, count)
        splits_matter = self.shrinking or self._splits < splits_within(Caps(), depth, count)
        self._perfect = splits_matter and not self.allowed and board.goal is not Goal.ERRORS
        self._cheapest = CheapestTree(self.examples, self.effort, self._perfect)
        self._breadth = 1
        self._needed = 0
        """With fewer splits than this, no tree makes few enough errors."""
        self._chosen: Bits = 0
        self._core: Core | None = None

    def start(self) -> None:
        leafless = Certificate((), "A tree has at least one node.")
        if self._splits < 0:
            self.board.refute(lambda: leafless)
        elif self.board.goal is Goal.SIZE:
            self.board.prove(1, lambda: leafless)
        self.stop_if_closed()
        self.board.context.explain(lambda: "Grow a first tree, always splitting where impurity falls most.")
        for tree in growing_trees(self.examples, self._depth, self._splits, self.enough):
            self._offer_tree(tree)

    def finish(self) -> None:
        self.board.context.explain(lambda: "Search all trees, solving each set of rows that reaches a node only once.")
        searches: list[tuple[Callable[[], None], float]] = [(self._widen, 1)]
        if not self.enough:
            searches.insert(0, (self._bound_perfect_trees, 2 if self._perfect else 1 / 16))
        elif self.shrinking:
            searches.append((self._bound_noisy_trees, 1))
        self.take_turns(searches)

    def _widen(self) -> None:
        """Try to beat the best tree with ever broader searches, of which the last is exact."""
        while True:
            best = self.board.best
            most = min(self._splits, best.literals - 1) if best and self.shrinking else self._splits
            splits, limit = (self.examples.count, most + 1) if self._perfect else (most, self.error_limit)
            answer = self._cheapest.solve(self._depth, splits, limit, self._breadth, self._offer_tree)
            if self.shrinking and self.board.best is not best:
                continue
            if answer.breadth < EXACT:
                self._breadth *= _WIDENING
            elif self.board.goal is Goal.ERRORS:
                self.prove_errors(min(answer.cost, limit), self.all_rows)
            else:
                self._prove_splits(most + 1, self.all_rows)

    def _bound_noisy_trees(self) -> None:
        while True:
            self._cheapest.solve(self._depth, self._needed, self.error_limit, EXACT, self._offer_tree)
            self._prove_splits(self._needed + 1, self.all_rows)

    def _bound_perfect_trees(self) -> None:
        """Solve a core of the examples exactly, adding those that its tree gets wrong."""
        examples = self.examples
        if self._core is None:
            self._choose(_spread(examples.everything, _CLIQUE_ROWS if self._perfect else _SMALL_CORE))
            assert self._core is not None
            clique = self._core.clique()
            self._prove_splits(len(clique) - 1, self._grounds(self._chosen, clique))
            if examples.count > _SMALL_CORE:
                self._choose(bits.of(clique))
        while self._needed <= self._splits:
            tree = self._core.smallest(self._depth_cap, self._needed)
            if tree is None:
                self._prove_splits(self._needed + 1, self._grounds(self._chosen))
            else:
                self._offer_tree(tree)
                wrong = examples.mistakes(tree, examples.everything)
                self._choose(self._chosen | _spread(wrong, 2 + self._chosen.bit_count() // 10))

    def _choose(self, chosen: Bits) -> None:
        self._chosen, self._core = chosen, Core(self.examples, chosen, self.effort)

    def _offer_tree(self, tree: Tree) -> None:
        self.offer(expression_of(self.examples.on_table(tree), self.table))

    def _prove_splits(self, needed: int, grounds: Grounds) -> None:
        board, self._needed = self.board, max(self._needed, needed)
        if board.goal is not Goal.ERRORS:
            board.prove(needed if board.goal is Goal.LITERALS else 2 * needed + 1, grounds)
            if needed > self._splits:
                board.refute(grounds)
            self.stop_if_closed()
        elif needed > self._splits:
            self.prove_errors(1, grounds)

    def _grounds(self, chosen: Bits, clique: Sequence[int] = ()) -> Grounds:
        """A bound that rests on some examples; on all rows if those stand for clashing ones."""
        origins = self.examples.origins

        def grounds() -> Certificate:
            rows = sorted(origins[example] for example in bits.members(chosen))
            if not clique:
                return Certificate(tuple(rows), EXHAUSTED)
            members = sorted(rows.index(origins[example]) for example in clique)
            reason = f"Among these are {counted(len(members), 'row')} of which no two can share a leaf."
            return Certificate(tuple(rows), reason, LEAVES, {"members": members})

        return self.all_rows if self.examples.unavoidable else grounds


def _spread(rows: Bits, most: int) -> Bits:
    """At most so many of the rows, evenly spaced."""
    members = bits.members(rows)
    return rows if len(members) <= most else bits.of(members[i * len(members) // most] for i in range(most))
