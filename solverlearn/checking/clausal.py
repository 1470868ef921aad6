"""A checker of clausal proofs in which every lemma follows by unit propagation (DRUP)."""

from collections import defaultdict
from collections.abc import Iterable


def refutes(clauses: Iterable[list[int]], proof: Iterable[str]) -> bool:
    """Whether the proof shows that the clauses are unsatisfiable.

    A line is a lemma, such as "1 -2 0", or the deletion of a clause, "d 1 -2 0". The empty clause may be left out.
    """
    database = _Database()
    for clause in clauses:
        database.add(clause)
    for line in proof:
        if database.contradictory:
            break
        literals = [literal for literal in map(int, line.removeprefix("d").split()) if literal]
        if line.startswith("d"):
            database.delete(literals)
        elif database.implies(literals):
            database.add(literals)
        else:
            return False
    return database.contradictory


class _Database:
    """Clauses watched by their first two literals, and the literals that they force."""

    def __init__(self) -> None:
        self.contradictory = False
        self._true: set[int] = set()
        self._trail: list[int] = []
        self._implied: dict[int, list[int]] = defaultdict(list)
        self._watching: dict[int, list[list[int]]] = defaultdict(list)
        self._stored: dict[frozenset[int], list[list[int]]] = defaultdict(list)

    def add(self, literals: list[int]) -> None:
        true = self._true
        if self.contradictory or not true.isdisjoint(literals):
            return
        clause = [literal for literal in dict.fromkeys(literals) if -literal not in true]
        if len(clause) < 2:
            self.contradictory = not clause or self._conflicts(clause)
        elif len(clause) == 2:
            self._implied[-clause[0]].append(clause[1])
            self._implied[-clause[1]].append(clause[0])
        else:
            self._stored[frozenset(literals)].append(clause)
            self._watching[-clause[0]].append(clause)
            self._watching[-clause[1]].append(clause)

    def delete(self, literals: list[int]) -> None:
        # Deleting only saves time: every lemma is implied, so whatever was derived from one stays true.
        if copies := self._stored.get(frozenset(literals)):
            copies.pop().clear()

    def implies(self, literals: list[int]) -> bool:
        settled = len(self._trail)
        implied = self._conflicts([-literal for literal in literals])
        self._true.difference_update(self._trail[settled:])
        del self._trail[settled:]
        return implied

    def _conflicts(self, assumed: list[int]) -> bool:
        """Make these literals true and propagate."""
        true, trail, watching = self._true, self._trail, self._watching
        position = len(trail)
        forced = assumed
        while True:
            for literal in forced:
                if literal not in true:
                    if -literal in true:
                        return True
                    true.add(literal)
                    trail.append(literal)
            if position == len(trail):
                return False
            cause = trail[position]
            position += 1
            forced = list(self._implied[cause])
            staying = []
            for clause in watching[cause]:
                if not clause:
                    continue
                other = clause[1] if clause[0] == -cause else clause[0]
                if other in true:
                    staying.append(clause)
                    continue
                for index in range(2, len(clause)):
                    spare = clause[index]
                    if -spare not in true:
                        clause[0], clause[1], clause[index] = other, spare, -cause
                        watching[-spare].append(clause)
                        break
                else:
                    staying.append(clause)
                    forced.append(other)
            watching[cause] = staying
