"""Puts the board's question to the tree searches, which take turns until one of them closes it."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.board import Board, Caps, Goal, Grounds
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.tables import BitTable
from solverlearn.trees.cheapest import EXACT, CheapestTree
from solverlearn.trees.effort import Effort, TurnOver
from solverlearn.trees.examples import Examples
from solverlearn.trees.greedy import growing_trees
from solverlearn.trees.shape import Tree, expression_of, splits_within
from solverlearn.trees.smallest import Core

LEAVES = "leaves"
"""The kind of certificate that lists rows of which no two can share a leaf."""

_FIRST_TURN = 20_000
_WIDENING = 4
_SMALL_CORE = 100
_CLIQUE_ROWS = 400


def search_trees(depth: int | None, table: BitTable, board: Board) -> None:
    """Close the board."""
    with suppress(_Closed):
        search = _Search(depth, table, board)
        search.start()
        search.take_turns()


def offer_greedy_tree(depth: int | None, table: BitTable, board: Board) -> None:
    """Give a minimising solver something to return if time runs out."""
    if board.goal is not None:
        with suppress(_Closed):
            _Search(depth, table, board).start()


class _Closed(Exception):
    pass


class _Search:
    def __init__(self, depth: int | None, table: BitTable, board: Board) -> None:
        self._table, self._board, self._depth_cap = table, board, depth
        self._examples = examples = Examples(table, board.deadline)
        self._effort = Effort(board.deadline)
        self._splits = splits_within(board.caps, depth, examples.count)
        self._depth = examples.count if depth is None else depth
        self._spare = examples.total if board.caps.errors is None else board.caps.errors - examples.unavoidable
        """The errors allowed beyond those that no tree avoids."""
        self._shrinking = board.goal in (Goal.SIZE, Goal.LITERALS)
        self._enough = 0 if board.goal is Goal.ERRORS else self._spare
        tight = self._shrinking or self._splits < splits_within(Caps(), depth, examples.count)
        self._perfect = tight and not self._spare and board.goal is not Goal.ERRORS
        self._cheapest = CheapestTree(examples, self._effort, self._perfect)
        self._breadth = 1
        self._needed = 0
        """A proved bound on the splits: within the allowed errors, or if those are being minimised, without any."""
        self._chosen: Bits = 0
        self._core: Core | None = None

    def start(self) -> None:
        leafless = Certificate((), "A tree has at least one node.")
        if self._splits < 0:
            self._board.refute(lambda: leafless)
        elif self._board.goal is Goal.SIZE:
            self._board.prove(1, lambda: leafless)
        self._stop_if_closed()
        self._board.context.explain(lambda: "Grow a first tree, always splitting where impurity falls most.")
        for tree in growing_trees(self._examples, self._depth, self._splits, self._enough):
            self._offer(tree)

    def take_turns(self) -> None:
        self._board.context.explain(lambda: "Search all trees, solving each set of rows that reaches a node only once.")
        turns: list[tuple[Callable[[], None], float]] = [(self._widen, 1)]
        if not self._enough:
            turns.insert(0, (self._bound_perfect_trees, 2 if self._perfect else 1 / 8))
        elif self._shrinking:
            turns.append((self._bound_noisy_trees, 1))
        turn = _FIRST_TURN
        while True:
            for search, share in turns:
                self._effort.left = int(turn * share)
                with suppress(TurnOver):
                    search()
            turn += turn // 2

    def _widen(self) -> None:
        """Try to beat the best tree with ever broader searches, of which the last is exact."""
        board, unavoidable = self._board, self._examples.unavoidable
        while True:
            best = board.best
            most = min(self._splits, best.literals - 1) if best and self._shrinking else self._splits
            if self._perfect:
                splits, limit = self._examples.count, most + 1
            else:
                splits = most
                limit = best.errors - unavoidable if best and board.goal is Goal.ERRORS else self._spare + 1
            answer = self._cheapest.solve(self._depth, splits, limit, self._breadth, self._offer)
            if board.best is not best and self._shrinking:
                continue
            if answer.breadth < EXACT:
                self._breadth *= _WIDENING
            elif board.goal is Goal.ERRORS:
                self._prove_errors(min(answer.cost, limit), self._grounds(None))
            else:
                self._prove_splits(most + 1, self._grounds(None))

    def _bound_noisy_trees(self) -> None:
        while True:
            self._cheapest.solve(self._depth, self._needed, self._spare + 1, EXACT, self._offer)
            self._prove_splits(self._needed + 1, self._grounds(None))

    def _bound_perfect_trees(self) -> None:
        """Solve a core of the examples exactly, adding those that its tree gets wrong."""
        examples = self._examples
        if self._core is None:
            self._chosen = _spread(examples.everything, _CLIQUE_ROWS if self._perfect else _SMALL_CORE)
            self._core = Core(examples, self._chosen, self._effort)
            clique = self._core.clique()
            self._prove_splits(len(clique) - 1, self._grounds(self._chosen, clique))
            if examples.count > _SMALL_CORE:
                self._chosen = bits.of(clique)
                self._core = Core(examples, self._chosen, self._effort)
        while self._needed <= self._splits:
            tree = self._core.smallest(self._depth_cap, self._needed)
            if tree is None:
                self._prove_splits(self._needed + 1, self._grounds(self._chosen))
                continue
            self._offer(tree)
            wrong = examples.mistakes(tree, examples.everything)
            self._chosen |= _spread(wrong, 2 + self._chosen.bit_count() // 10)
            self._core = Core(examples, self._chosen, self._effort)

    def _offer(self, tree: Tree) -> None:
        self._board.offer(expression_of(self._examples.on_table(tree), self._table))
        self._stop_if_closed()

    def _prove_splits(self, needed: int, grounds: Grounds) -> None:
        board, self._needed = self._board, max(self._needed, needed)
        if board.goal is Goal.ERRORS:
            if needed > self._splits:
                self._prove_errors(1, grounds)
            return
        board.prove(needed if board.goal is Goal.LITERALS else 2 * needed + 1, grounds)
        if needed > self._splits:
            board.refute(grounds)
        self._stop_if_closed()

    def _prove_errors(self, avoidable: int, grounds: Grounds) -> None:
        self._board.prove(self._examples.unavoidable + avoidable, grounds)
        self._stop_if_closed()

    def _stop_if_closed(self) -> None:
        if self._board.closed:
            raise _Closed

    def _grounds(self, chosen: Bits | None, clique: Sequence[int] = ()) -> Grounds:
        """A bound that rests on some examples; on all rows if those stand for clashing ones."""
        examples, count = self._examples, self._table.count

        def grounds() -> Certificate:
            reason = "A search of all trees showed that each gets too many of these rows wrong."
            if chosen is None or examples.unavoidable:
                return Certificate(tuple(range(count)), reason)
            rows = sorted(examples.origins[example] for example in bits.members(chosen))
            if not clique:
                return Certificate(tuple(rows), reason)
            members = sorted(rows.index(examples.origins[example]) for example in clique)
            reason = f"Among these are {counted(len(members), 'row')} of which no two can share a leaf."
            return Certificate(tuple(rows), reason, LEAVES, {"members": members})

        return grounds


def _spread(rows: Bits, most: int) -> Bits:
    """At most so many of the rows, evenly spaced."""
    members = bits.members(rows)
    return rows if len(members) <= most else bits.of(members[i * len(members) // most] for i in range(most))
