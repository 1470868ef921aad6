"""Deciding, minimising and tolerating errors for any class with a CNF encoding."""

from itertools import chain

from solverlearn.classes.base import Problem
from solverlearn.classes.clashes import settle_clashes
from solverlearn.core import bits
from solverlearn.core.board import Board, Candidate, Caps, Goal, Grounds
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.tables import BitTable
from solverlearn.encoding.cnf import Encoding, Model
from solverlearn.encoding.question import clauses_of
from solverlearn.solvers.maxsat import cheapest_model
from solverlearn.solvers.sat import Sat


class Question:
    """Is there a concept within these caps? Rows join the formula only as models get them wrong."""

    def __init__(self, problem: Problem, table: BitTable, board: Board, caps: Caps, rows: list[int]) -> None:
        """`rows` are those to start from; it grows in place, for the next question to start from."""
        board.deadline.check()
        encoding = problem.encode(table, caps)
        assert isinstance(encoding, Encoding)
        self.encoding = encoding
        self.sat = Sat(board.deadline)
        self.sat.add(clauses_of(encoding, caps.errors, rows))
        self.model: Model = set()
        self._board, self._caps, self._rows = board, caps, rows

    def answer(self) -> Candidate | None:
        table = self.encoding.table
        while True:
            self._board.context.problem_size.update(variables=self.encoding.variables.count, clauses=self.sat.clauses)
            if not self.sat.satisfiable():
                return None
            self.model = self.sat.model()
            candidate = self._board.offer(self.encoding.decode(self.model))
            if self._caps.admit(candidate):
                return candidate
            # Decoding may drop a part that only rows outside the formula need, but never breaks one inside it.
            wrong = candidate.wrong & table.negatives or candidate.wrong
            added = bits.members(wrong)[:: 1 + wrong.bit_count() // (2 + len(self._rows) // 10)]
            if not added or not set(added).isdisjoint(self._rows) or self._caps.errors != 0:
                raise AssertionError("an encoding's model breaks the constraints that it was given")
            self._rows += added
            self.sat.add(self.encoding.hard(added))


def solve_by_sat(problem: Problem, table: BitTable, board: Board, lazy: bool) -> None:
    rows = [] if lazy and board.caps.errors == 0 else list(range(table.count))

    def exists(caps: Caps) -> bool:
        question = Question(problem, table, board, caps, rows)
        found = question.answer() is not None
        cap = caps[board.measure]
        board.context.explain(
            lambda: (
                f"{'Without a cap' if cap is None else f'With {board.measure} at most {cap}'}, the CNF for "
                f"{counted(len(rows), 'row')} has {counted(question.encoding.variables.count, 'variable')} and "
                f"{counted(question.sat.clauses, 'clause')}; it is {'' if found else 'un'}satisfiable."
            )
        )
        return found

    def any_exists() -> bool:
        if board.caps.size is not None or problem.enough_size is None:
            return exists(board.caps)
        size = 1
        while not exists(board.caps.at(Goal.SIZE, size)):
            if size >= problem.enough_size(len(rows)):
                return False
            size *= 2
        return True

    if board.caps.errors != 0 or board.best is None:
        settle_clashes(table, board)
    if board.closed:
        return
    if board.goal is Goal.ERRORS:
        _fewest_errors(problem, table, board)
    elif board.best is None and not any_exists():
        board.refute(unsatisfiable(rows))
    while not board.closed:
        if not exists(board.caps.at(board.measure, board.lower)):
            board.prove(board.lower + 1, unsatisfiable(rows))


def unsatisfiable(rows: list[int]) -> Grounds:
    """A SAT solver's word on these rows. Their order is kept, since a proof is far shorter in a good one."""
    order = list(rows)

    def grounds() -> Certificate:
        position = {row: i for i, row in enumerate(sorted(order))}
        reason = "A SAT solver showed that every candidate gets too many of these rows wrong."
        return Certificate(tuple(position), reason, evidence={"order": [position[row] for row in order]})

    return grounds


def _fewest_errors(problem: Problem, table: BitTable, board: Board) -> None:
    """MaxSAT: each row's group of clauses may be broken at the price of its weight."""
    everything = list(range(table.count))
    if board.best is None:
        Question(problem, table, board, board.caps.at(Goal.ERRORS, None), []).answer()
    encoding = problem.encode(table, board.caps)
    assert isinstance(encoding, Encoding)

    def bound(lower: int) -> bool:
        board.context.problem_size.update(variables=encoding.variables.count)
        board.prove(lower, unsatisfiable(everything))
        return board.closed

    costs: list[tuple[int, int]] = []
    if not board.closed:
        model = cheapest_model(chain(encoding.fixed, encoding.soft(costs)), costs, bound, board.deadline)
        if model is not None:
            board.offer(encoding.decode(model))
    board.context.explain(lambda: f"MaxSAT over {counted(len(costs), 'distinct row')} found the fewest errors.")
