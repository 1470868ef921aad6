"""Incremental SAT, in slices short enough for a deadline to be kept."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice

from solverlearn.core import limits
from solverlearn.core.deadline import Deadline
from solverlearn.encoding.cnf import Clause, Model

_BATCH = 5_000
_WIDEST_FOR_CADICAL = 3_000
_MOST_CELLS_TO_PROBE = 50_000


class Sat:
    """CaDiCaL cannot be interrupted and holds the GIL, so it runs for a budget of conflicts at a time.

    The budget depends on the formula alone, never on the clock, so that a run can be repeated exactly.

    It looks at its budget only after a propagation without a conflict, and a long clause can give a conflict for each
    of its literals in a row. So Glucose, which lets go of the GIL, takes over where clauses have a great `width`.
    Nor does its probing heed the budget, so that is off where the formula has many `rows` of examples.
    """

    def __init__(self, deadline: Deadline, with_proof: bool = False, width: int = 0, rows: int = 0) -> None:
        from pysat.solvers import Cadical195, Glucose3

        self._solver = (Cadical195 if width <= _WIDEST_FOR_CADICAL else Glucose3)(with_proof=with_proof)
        if width <= _WIDEST_FOR_CADICAL and width * rows > _MOST_CELLS_TO_PROBE:
            self._solver.configure({"probe": 0})
        self._deadline = deadline
        self._width = width
        self.clauses = 0
        self.literals = 0

    def add(self, clauses: Iterable[Clause]) -> None:
        add_clause, waiting = self._solver.add_clause, iter(clauses)
        while batch := list(islice(waiting, _BATCH)):
            self._deadline.check()
            self.clauses += len(batch)
            self.literals += sum(map(len, batch))
            limits.require(self.literals, limits.ENCODING_LITERALS, "literals in a SAT encoding")
            for clause in batch:
                add_clause(clause)

    def advance(self, assumptions: Sequence[int] = (), conflicts: int = 4_000) -> bool | None:
        """One slice: whether the formula is satisfiable, or None if that is still open."""
        self._deadline.check()
        affordable = min(500_000_000 // (self.literals + 1), 2_000_000 // (self._width + 1))
        self._solver.conf_budget(min(conflicts, max(50, affordable)))
        answer: bool | None = self._solver.solve_limited(list(assumptions), expect_interrupt=True)
        return answer

    def satisfiable(self, assumptions: Sequence[int] = ()) -> bool:
        while (answer := self.advance(assumptions)) is None:
            pass
        return answer

    def model(self) -> Model:
        return {literal for literal in self._solver.get_model() or () if literal > 0}

    def prefer(self, literals: Iterable[int]) -> None:
        self._solver.set_phases(list(literals))

    @property
    def propagations(self) -> int:
        return int(self._solver.accum_stats()["propagations"])

    @property
    def proof_bytes(self) -> int:
        return os.fstat(self._solver.prfile.fileno()).st_size

    def proof(self) -> list[str]:
        return list(self._solver.get_proof() or ())
