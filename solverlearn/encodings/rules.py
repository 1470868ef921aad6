"""An OR of terms under a grammar: limits on each rule's length, support and direction, and required rules."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from solverlearn.core import limits
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Expression, Literal, Or, atoms, negate
from solverlearn.core.problem import Constraint, Constraints, CostCap, Grammar, RuleConstraint
from solverlearn.core.tables import BitTable
from solverlearn.encodings.cnf import RowClauses
from solverlearn.encodings.counting import at_most
from solverlearn.encodings.terms import TermsEncoding, term_of
from solverlearn.encodings.variables import SatClause


class RulesEncoding(TermsEncoding):
    """The required rules have no variables: they use up some of each cap, and settle the rows that they reach."""

    def __init__(self, grammar: Grammar, table: BitTable, constraints: Constraints) -> None:
        self._grammar = grammar = constraints.narrowed(grammar)
        self._spent = sum(map(len, grammar.required))
        self._reached = evaluate(Or(tuple(map(grammar.reach, grammar.required))), table.sample.frame)
        slots = _less(constraints.size, len(grammar.required))
        for cap in constraints.further:
            if isinstance(cap, CostCap) and cap.cost.literals:
                affordable = 1 + cap.value // cap.cost.literals
                slots = affordable if slots is None else min(slots, affordable)
        super().__init__(table, replace(constraints, size=slots, literals=_less(constraints.literals, self._spent)))
        self.fixed += [[]] * (slots is not None and slots < 0)
        against = [place for place, variable in enumerate(table.variables) if not self._allows(variable)]
        for term, spare in zip(self.has, self.spare, strict=True):
            self.fixed += [[-term[place]] for place in against] + [spare + term] * grammar.shortest
            self.fixed += at_most(((has, 1) for has in term), grammar.longest, self.variables)
        if grammar.support:
            self.fixed += self._supported()

    @classmethod
    def expresses(cls, constraint: Constraint) -> bool:
        return isinstance(constraint, RuleConstraint | CostCap) or super().expresses(constraint)

    def has_spares(self) -> bool:
        return True

    def keeping(self, constraint: Constraint, wrong: Iterable[tuple[int, int]]) -> Iterable[SatClause]:
        if not isinstance(constraint, CostCap):
            return () if isinstance(constraint, RuleConstraint) else super().keeping(constraint, wrong)
        cost = constraint.cost
        prices = [(has, cost.literals) for term in self.has for has in term]
        prices += [(row, cost.errors * weight) for row, weight in wrong]
        return at_most(prices, constraint.value - cost.literals * self._spent, self.variables)

    def distinct_rows(self) -> Iterable[tuple[int, int]]:
        """A required rule may have a threshold that the table lacks, and so tell equal rows apart."""
        if not self._reached:
            return super().distinct_rows()
        return enumerate(self.table.sample.weights.array(self.table.count).tolist())

    def group(self, row: int) -> RowClauses:
        if self._reached >> row & 1:
            return RowClauses([] if self.table.labels[row] else [[]])
        return super().group(row)

    def formula(self, terms: Sequence[Sequence[int]]) -> Or:
        required = tuple(
            negate(Or(g)) if self._grammar.clauses else self._grammar.reach(g) for g in self._grammar.required
        )
        found = (term_of(self.table, term) for term in terms)
        return Or((*required, *(term for term in found if term not in required)))

    def shortened(self, term: list[int]) -> list[int]:
        return super().shortened(term) or term[: self._grammar.shortest]

    def _allows(self, variable: Expression) -> bool:
        (literal,) = atoms(variable)
        assert isinstance(literal, Literal)
        return self._grammar.allows(literal, self.table.sample.frame.column(literal.feature))

    def _supported(self) -> Iterator[SatClause]:
        """Each term misses few enough rows. One that is left out can do without literals, and then misses none."""
        table, merged = self.table, self.table.merged
        rows, repeats = merged.firsts.min(axis=0).tolist(), np.bincount(merged.groups).tolist()
        literals = len(self.has) * len(rows) * (len(table.columns) + min(table.count, 3_000))
        limits.require(literals, limits.ENCODING_LITERALS, "literals in the CNF for --min-support")
        for j, term in enumerate(self.has):
            misses = [self.variables.new("term", j + 1, "misses row", int(table.sample.rows[row])) for row in rows]
            for row, missed in zip(rows, misses, strict=True):
                yield from ([-term[place], missed] for place in np.flatnonzero(~table.row(row)))
            yield from at_most(zip(misses, repeats, strict=True), table.count - self._grammar.support, self.variables)


def _less(cap: int | None, used: int) -> int | None:
    return None if cap is None else cap - used
