"""Incremental SAT, by CaDiCaL, that stops at its deadline."""

import os
import pickle
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from solverlearn.core import limits
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import LimitError
from solverlearn.encodings.variables import Model, SatClause
from solverlearn.solvers.child import Child, parent

_BLOCK_BYTES = 4096


class ProofLost(LimitError):
    def __init__(self) -> None:
        super().__init__("the folder for temporary files has no room for a proof")


class Slice(NamedTuple):
    """All that one call of the solver gave, so that nothing is lost with a child that dies after it."""

    satisfiable: bool | None
    propagations: int
    model: list[int]
    proof_bytes: int
    proof: list[str] | None
    """None if it could not be written whole."""


class Cadical:
    def __init__(self, with_proof: bool) -> None:
        from pysat.solvers import Cadical195

        try:
            self._solver = Cadical195(with_proof=with_proof)
        except OSError:
            raise ProofLost from None
        self._with_proof, self._propagations = with_proof, 0

    def add(self, pickled_clauses: bytes) -> None:
        add_clause = self._solver.add_clause
        for clause in pickle.loads(pickled_clauses):
            add_clause(clause)

    def prefer(self, literals: Sequence[int]) -> None:
        self._solver.set_phases(literals)

    def solve(self, assumptions: list[int], conflicts: int) -> Slice:
        self._solver.conf_budget(conflicts)
        answer = self._solver.solve_limited(assumptions)
        earlier, self._propagations = self._propagations, self._solver.accum_stats()["propagations"]
        proof_bytes = os.fstat(self._solver.prfile.fileno()).st_size if self._with_proof else 0
        proved = answer is False and self._with_proof and proof_bytes <= limits.PROOF_BYTES
        return Slice(
            answer,
            self._propagations - earlier,
            self._solver.get_model() or [] if answer else [],
            proof_bytes,
            self._proof() if proved else [],
        )

    def _proof(self) -> list[str] | None:
        """CaDiCaL does not report a failed write. But a file that it filled up takes no further block either."""
        proof: list[str] = self._solver.get_proof()
        block, file = bytes(_BLOCK_BYTES), self._solver.prfile.fileno()
        end = os.lseek(file, 0, os.SEEK_END)
        try:
            if os.write(file, block) < len(block):
                return None
            os.ftruncate(file, end)
        except OSError:
            return None
        os.lseek(file, end, os.SEEK_SET)
        return proof


class ChildCadical:
    """A `Cadical` in a process of its own. EOFError says that the process has ended."""

    def __init__(self, with_proof: bool, deadline: Deadline) -> None:
        self._child = Child(serve, deadline)
        weakref.finalize(self, self._child.dismiss)
        self._child.send(with_proof)
        self._child.reply()

    def add(self, pickled_clauses: bytes) -> None:
        self._child.send(pickled_clauses)

    def solve(self, assumptions: list[int], conflicts: int) -> Slice:
        self._child.send((assumptions, conflicts))
        answer: Slice = self._child.reply()
        return answer


def serve() -> None:
    messages, send = parent()
    solver = Cadical(with_proof=next(messages))
    send("ready")
    for message in messages:
        if isinstance(message, bytes):
            solver.add(message)
        else:
            send(solver.solve(*message))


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
            raise ProofLost
        self._conflicts += budget * (result.satisfiable is None)
        self.propagations += result.propagations
        self._model, self.proof = result.model, result.proof
        return result.satisfiable

    def satisfiable(self, assumptions: Sequence[int] = ()) -> bool:
        while (answer := self.advance(assumptions)) is None:
            pass
        return answer

    def prefer(self, literals: Sequence[int]) -> None:
        """Try these values first. It is only a hint, which a solver in a child process does not get."""
        if isinstance(self._solver, Cadical):
            self._solver.prefer(literals)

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
