"""Deciding caps by SAT, in slices between which other methods can run."""

from solverlearn.core.board import Caps
from solverlearn.cover.noisy.climbing import Decision
from solverlearn.cover.noisy.task import Task
from solverlearn.encoding.question import clauses_of
from solverlearn.encoding.terms import ConjunctionEncoding, TermsEncoding
from solverlearn.solvers.sat import Sat

_MOST_LITERALS = 4_000_000
_SECONDS_PER_LITERAL = 1e-6
_SECONDS_PER_PROPAGATION = 3e-7
_SECONDS_PER_CONFLICT = 4e-5
_CONFLICTS = 300


def decide_by_sat(task: Task, caps: Caps) -> Decision:
    table, board = task.table, task.board
    literals = _literals(task, caps)
    if literals > _MOST_LITERALS:
        return False
    yield literals * _SECONDS_PER_LITERAL  # Paid beforehand, since encoding cannot pause.
    encoding = (ConjunctionEncoding if task.one_term else TermsEncoding)(table, caps)
    sat, before = Sat(board.deadline), 0
    sat.add(clauses_of(encoding, caps.errors, range(table.count)))
    board.context.problem_size.update(variables=encoding.variables.count, clauses=sat.clauses)
    while (answer := sat.advance(conflicts=_CONFLICTS)) is None:
        yield _CONFLICTS * _SECONDS_PER_CONFLICT + (sat.propagations - before) * _SECONDS_PER_PROPAGATION
        before = sat.propagations
    if answer:
        task.offer_formula(encoding.decode(sat.model()))
    else:
        task.rule_out(caps)
    return True


def _literals(task: Task, caps: Caps) -> int:
    """Roughly, the size of the CNF: its rows, and its counters."""
    table = task.table
    limits = [table.positives.bit_count(), caps.size, caps.literals]
    terms = 1 if task.one_term else max(1, min(limit for limit in limits if limit is not None))
    counted = (caps.literals or 0) + ((caps.size or 0) if task.one_term else 0)
    errors = min(caps.errors or 0, table.count)
    return terms * len(table.columns) * (table.count + 6 * counted) + 6 * errors * table.count
