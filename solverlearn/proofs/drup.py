"""A checker of clausal proofs in which every lemma follows by unit propagation (DRUP)."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import filterfalse
from operator import neg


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
        self._false: set[int] = set()
        """The negations of `_true`, kept so that the inner loop need not negate."""
        self._trail: list[int] = []
        self._shared: dict[int, int] = {}
        """One object for each literal, so that scanning a clause stays in the cache."""
        self._implied: dict[int, list[int]] = defaultdict(list)
        self._watching: dict[int, list[list[int]]] = defaultdict(list)
        self._stored: dict[frozenset[int], list[list[int]]] = defaultdict(list)

    def add(self, literals: list[int]) -> None:
        if self.contradictory or not self._true.isdisjoint(literals):
            return
        clause = [self._shared.setdefault(x, x) for x in dict.fromkeys(literals) if x not in self._false]
        if len(clause) < 2:
            self.contradictory = not clause or self._conflicts(clause)
        elif len(clause) == 2:
            self._implied[-clause[0]].append(clause[1])
            self._implied[-clause[1]].append(clause[0])
        else:
            self._stored[frozenset(literals)].append(clause)
            self._watching[clause[0]].append(clause)
            self._watching[clause[1]].append(clause)

    def delete(self, literals: list[int]) -> None:
        # Deleting only saves time: every lemma is implied, so whatever was derived from one stays true.
        if copies := self._stored.get(frozenset(literals)):
            copies.pop().clear()

    def implies(self, literals: list[int]) -> bool:
        settled = len(self._trail)
        implied = self._conflicts([-literal for literal in literals])
        self._true.difference_update(self._trail[settled:])
        self._false.difference_update(map(neg, self._trail[settled:]))
        del self._trail[settled:]
        return implied

    def _conflicts(self, assumed: list[int]) -> bool:
        """Make these literals true and propagate."""
        true, false, trail, watching, implied = self._true, self._false, self._trail, self._watching, self._implied
        position, is_false = len(trail), false.__contains__
        forced = list(assumed)
        while True:
            for literal in forced:
                if literal not in true:
                    if literal in false:
                        return True
                    true.add(literal)
                    false.add(-literal)
                    trail.append(literal)
                    forced += implied[literal]  # Binary clauses go first, as they cost the least.
            if position == len(trail):
                return False
            lost = -trail[position]
            position += 1
            forced, staying = [], []
            for clause in watching[lost]:
                if not clause:
                    continue
                other = clause[1] if clause[0] == lost else clause[0]
                if other in true:
                    staying.append(clause)
                    continue
                for spare in filterfalse(is_false, clause):
                    if spare != other:
                        clause[clause.index(spare)] = lost
                        clause[0], clause[1] = other, spare
                        watching[spare].append(clause)
                        break
                else:
                    staying.append(clause)
                    forced.append(other)
            watching[lost] = staying
