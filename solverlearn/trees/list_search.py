"""The search for a short or accurate decision list: better lists and higher bounds in turn."""

from collections.abc import Sequence
from contextlib import suppress

from solverlearn.core.board import Board, Goal
from solverlearn.core.expression import Cases, Expression, constant
from solverlearn.core.tables import BitTable
from solverlearn.encoding.terms import width
from solverlearn.trees.examples import Examples
from solverlearn.trees.inquiry import Finished, Inquiry
from solverlearn.trees.list_exact import BestList
from solverlearn.trees.list_improver import Listed, ListImprover


def list_of(table: BitTable, rules: Sequence[tuple[int, bool]], default: bool) -> Expression:
    """The list of (variable, label) rules, without those that no row reaches or that only repeat the default."""
    waiting, kept = table.everything, []
    for variable, label in rules:
        if waiting & table.columns[variable]:
            kept.append((table.variables[variable], constant(label)))
            waiting &= ~table.columns[variable]
    while kept and kept[-1][1] == constant(default):
        kept.pop()
    return Cases(tuple(kept), constant(default))


def search_lists(start: Sequence[tuple[int, bool]], default: bool, table: BitTable, board: Board) -> None:
    """Begin from a given list. Literals are left to the SAT solver, unless there is one to a rule."""
    counts_literals = board.goal is Goal.LITERALS or board.caps.literals is not None
    if not board.closed and not (counts_literals and any(width(variable) > 1 for variable in table.variables)):
        with suppress(Finished):
            _ListInquiry(table, board).run(start, default)


class _ListInquiry(Inquiry):
    def __init__(self, table: BitTable, board: Board) -> None:
        super().__init__(table, board, Examples(table, board.deadline, two_sided=False))
        self._cap = min(cap for cap in (self.examples.count, board.caps.size, board.caps.literals) if cap is not None)
        self._improver = ListImprover(self.examples, self.effort, board.context.seed)
        self._exact = BestList(self.examples, self.effort)
        self._current = Listed(0, (), False)
        self._needed = 0
        """With fewer rules than this, no list makes few enough errors."""

    @property
    def _most(self) -> int:
        """The most rules that a list of interest can have."""
        best = self.board.best
        return min(self._cap, best.size - 1) if best and self.shrinking else self._cap

    def run(self, start: Sequence[tuple[int, bool]], default: bool) -> None:
        self.board.context.explain(lambda: "Improve the list rule by rule, and search all lists for a proof.")
        self._offer_list(Listed(0, (), self.examples.leaf(self.examples.everything)[1]))
        test_of = {variable: test for test, variable in enumerate(self.examples.variables)}
        self._current = self._improver.measured(tuple((test_of[v], y) for v, y in start if v in test_of), default)
        prover = self._bound_errors if self.board.goal is Goal.ERRORS else self._bound_rules
        self.take_turns([(self._improve, 1), (prover, 1)] if self.examples.columns else [(prover, 1)])

    def _improve(self) -> None:
        while True:
            self._current = self._improver.trimmed(self._current, self._most)
            if self._current.errors < self.error_limit:
                self._offer_list(self._current)
            self.effort.spend(50)
            self._current = self._improver.neighbour(self._current, self._most)

    def _bound_errors(self) -> None:
        """The next bound to try is at most twice the last, so that bounds rise long before the search could end."""
        while True:
            limit = min(self.error_limit, 2 * (self.board.lower - self.examples.unavoidable) + 1)
            if found := self._exact.below(limit, self._cap):
                self._offer_list(found)
            else:
                self.prove_errors(limit, self.all_rows)

    def _bound_rules(self) -> None:
        while True:
            rules = self._needed if self.shrinking and self.board.best else self._cap
            if found := self._exact.below(self.error_limit, rules):
                self._offer_list(found)
                continue
            self._needed = rules + 1
            self.board.prove(self._needed, self.all_rows)
            if rules == self._cap:
                self.board.refute(self.all_rows)
            self.stop_if_closed()

    def _offer_list(self, listed: Listed) -> None:
        rules = [(self.examples.variables[test], label) for test, label in listed.rules]
        self.offer(list_of(self.table, rules, listed.default))
