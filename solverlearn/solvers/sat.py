"""Incremental SAT that stops at its deadline."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from solverlearn.core import limits
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import LimitError
from solverlearn.encodings.variables import Model, SatClause

if TYPE_CHECKING:
    from solverlearn.solvers.cadical import ChildCadical, Slice

MANY_LITERALS = 200_000
MOST_ATTEMPTS = 2
_BATCH_LITERALS = 20_000
_LONG_CLAUSE = 3_000
_MANY_CONFLICTS = 20_000


class SolverLost(LimitError):
    """It costs its share of the search, like a formula that is too large."""

    def __init__(self, reason: str = "the SAT solver's process keeps dying, perhaps for want of memory") -> None:
        super().__init__(reason)


class Sat:
    """CaDiCaL cannot be interrupted and holds the GIL, so it runs for a budget of conflicts at a time.

    On a large formula, a long clause or a long search, it can overrun that budget by many seconds. So it then starts
    afresh in a child process, which can be killed. Nothing here depends on the clock: a run can be repeated exactly.
    """

    def __init__(self, deadline: Deadline, with_proof: bool = False) -> None:
        from solverlearn.solvers.cadical import Cadical

        self._solver: Cadical | ChildCadical = Cadical(with_proof)
        self._deadline, self._with_proof = deadline, with_proof
        self._batches: list[bytes] = []
        self._longest = self._conflicts = self._children = 0
        self._model: list[int] = []
        self.proof: list[str] = []
        self.clauses = 0
        self.literals = 0
        self.propagations = 0

    def add(self, clauses: Iterable[SatClause]) -> None:
        for batch in in_batches(clauses):
            self._deadline.check()
            self.clauses += len(batch)
            self.literals += sum(map(len, batch))
            self._longest = max(self._longest, *map(len, batch))
            limits.require(self.literals, limits.ENCODING_LITERALS, "literals in a SAT encoding")
            self._move_if_heavy()
            self._batches.append(pickle.dumps(batch))
            self._solver.add(self._batches[-1])

    def advance(self, assumptions: Sequence[int] = (), conflicts: int = 4_000) -> bool | None:
        """One slice: whether the formula is satisfiable, or None if that is still open."""
        self._deadline.check()
        self._move_if_heavy()
        affordable = min(500_000_000 // (self.literals + 1), 2_000_000 // (self._longest + 1))
        budget = min(conflicts, max(50, affordable))
        result = self._solve(list(assumptions), budget)
        limits.require(result.proof_bytes, limits.PROOF_BYTES, "bytes in a proof")
        if result.proof is None:
            from solverlearn.solvers.cadical import ProofLost

            raise ProofLost
        self._conflicts += budget * (result.satisfiable is None)
        self.propagations += result.propagations
        self._model, self.proof = result.model, result.proof
        return result.satisfiable

    def satisfiable(self, assumptions: Sequence[int] = ()) -> bool:
        while (answer := self.advance(assumptions)) is None:
            pass
        return answer

    def model(self) -> Model:
        return {literal for literal in self._model if literal > 0}

    def _solve(self, assumptions: list[int], conflicts: int) -> "Slice":
        while True:
            try:
                return self._solver.solve(assumptions, conflicts)
            except EOFError:
                self._deadline.check()
                if self._children >= MOST_ATTEMPTS:
                    raise SolverLost from None
                self._move()

    def _move_if_heavy(self) -> None:
        heavy = self.literals > MANY_LITERALS or self._longest > _LONG_CLAUSE or self._conflicts >= _MANY_CONFLICTS
        if heavy and not self._children:
            self._move()

    def _move(self) -> None:
        from solverlearn.solvers.cadical import ChildCadical

        self._children += 1
        try:
            self._solver = ChildCadical(self._with_proof, self._deadline)
        except (OSError, EOFError):
            self._deadline.check()
            if self._children < MOST_ATTEMPTS:  # After that it stays here: a late answer is better than none.
                self._move()
        else:
            for batch in self._batches:
                self._solver.add(batch)


def in_batches(clauses: Iterable[SatClause]) -> Iterator[list[SatClause]]:
    batch: list[SatClause] = []
    room = _BATCH_LITERALS
    for clause in clauses:
        batch.append(clause)
        room -= len(clause)
        if room <= 0:
            yield batch
            batch, room = [], _BATCH_LITERALS
    if batch:
        yield batch
