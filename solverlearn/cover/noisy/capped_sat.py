"""Raising the bound by SAT with a cap on the errors, in slices between which other methods can run."""

from collections.abc import Iterator
from contextlib import suppress

from solverlearn.core.board import Caps, Goal
from solverlearn.core.errors import LimitError
from solverlearn.cover.noisy.task import Task
from solverlearn.encoding.question import clauses_of
from solverlearn.encoding.terms import ConjunctionEncoding, TermsEncoding
from solverlearn.solvers.sat import Sat

_MOST_LITERALS = 6_000_000
_SECONDS_PER_LITERAL = 1e-6
_SECONDS_PER_PROPAGATION = 2e-7
_SECONDS_PER_SLICE = 5e-3
_CONFLICTS = 500


def climb_by_sat(task: Task) -> Iterator[float]:
    """Ask for a formula at the bound until there is one. Yields its effort, and ends if the CNF is too large."""
    table, board = task.table, task.board
    with suppress(LimitError):
        while not board.closed:
            caps = task.next_question()
            literals = _literals(task, caps)
            if literals > _MOST_LITERALS:
                return
            yield literals * _SECONDS_PER_LITERAL  # Paid beforehand, since encoding cannot pause.
            encoding = (ConjunctionEncoding if task.one_term else TermsEncoding)(table, caps)
            sat = Sat(board.deadline)
            sat.add(clauses_of(encoding, caps.errors, list(range(table.count))))
            board.context.problem_size.update(variables=encoding.variables.count, clauses=sat.clauses)
            before = 0
            while task.is_open(caps):
                answer = sat.advance(conflicts=_CONFLICTS)
                if answer:
                    board.offer(encoding.decode(sat.model()))
                elif answer is not None:
                    task.rule_out(caps)
                yield _SECONDS_PER_SLICE + (sat.propagations - before) * _SECONDS_PER_PROPAGATION
                before = sat.propagations


def _literals(task: Task, caps: Caps) -> int:
    """Roughly, the size of the CNF: its rows, and its counter of errors."""
    table = task.table
    terms = 1 if task.one_term else table.positives.bit_count() if caps.size is None else caps.size
    if not task.one_term and (literals := caps[Goal.LITERALS]) is not None:
        terms = min(terms, literals)
    return table.count * (max(1, terms) * len(table.columns) + 6 * min(caps.errors or 0, table.count))
