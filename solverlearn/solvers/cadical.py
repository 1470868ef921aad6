"""CaDiCaL, in this process or in a child. This module imports little, so that a child starts quickly."""

import os
import pickle
import weakref
from typing import NamedTuple

from pysat.solvers import Cadical195

from solverlearn.core import limits
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import LimitError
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
        try:
            self._solver = Cadical195(with_proof=with_proof)
        except OSError:
            raise ProofLost from None
        self._with_proof, self._propagations = with_proof, 0

    def add(self, pickled_clauses: bytes) -> None:
        add_clause = self._solver.add_clause
        for clause in pickle.loads(pickled_clauses):
            add_clause(clause)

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
