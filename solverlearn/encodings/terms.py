"""One AND of variables, and an OR of several, as CNF; also under a grammar that limits each rule."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from solverlearn.core import limits
from solverlearn.core.bits import Bits
from solverlearn.core.concept import Concept
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Expression, Literal, Op, Or, atoms, feature_of, negate, parts_of
from solverlearn.core.problem import Constraint, Constraints, CostCap, Grammar, RuleConstraint
from solverlearn.core.tables import BitTable
from solverlearn.encodings.cnf import Encoding, RowClauses
from solverlearn.encodings.counting import at_most
from solverlearn.encodings.variables import Model, SatClause

NONE = -1


def width(variable: Expression) -> int:
    """The number of the user's literals in a variable."""
    return sum(1 for _ in atoms(variable))


def term_of(table: BitTable, term: Sequence[int]) -> And:
    return And(tuple(table.variables[variable] for variable in term))


def formula_of(table: BitTable, terms: Sequence[Sequence[int]]) -> Or:
    return Or(tuple(term_of(table, term) for term in terms))


def hypothesis_of(concept: Concept, table: BitTable) -> Expression:
    """An AND or an OR as the table's variables state it, which is the other way round after De Morgan."""
    return negate(concept.expression) if table.flipped else concept.expression


def terms_in(table: BitTable, formula: Expression) -> list[list[int]] | None:
    """The inverse of `formula_of`; None if the formula has a variable that the table lacks."""
    index = {variable: i for i, variable in enumerate(table.variables)}
    try:
        return [[index[variable] for variable in parts_of(term)] for term in parts_of(formula)]
    except KeyError:
        return None


def without_idle_variables(table: BitTable, term: Sequence[int], negatives: Bits | None = None) -> list[int]:
    """Drop each variable without which the term still rejects the same negatives, trying the strictest first."""
    order = sorted(term, key=lambda variable: table.columns[variable].bit_count())
    later = [(table.negatives if negatives is None else negatives) & ~table.covered(term)]
    for variable in reversed(order):
        later.append(later[-1] & table.columns[variable])
    kept, passed = [], table.everything
    for variable, through_later in zip(order, reversed(later[:-1]), strict=True):
        if passed & through_later:
            kept.append(variable)
            passed &= table.columns[variable]
    return sorted(kept)


def implied_neighbours(table: BitTable, only_thresholds: bool) -> list[int]:
    """For each variable, a neighbour that it implies on every row, or NONE. Thresholds do, however they are named."""
    weaker = [NONE] * len(table.columns)
    for (i, a), (j, b) in pairwise(enumerate(table.columns)):
        if a != b and a & b in (a, b) and (not only_thresholds or _cut_one_column(table.variables[i : j + 1])):
            strong, weak = (i, j) if a & b == a else (j, i)
            weaker[strong] = weak
    return weaker


def _cut_one_column(variables: Sequence[Expression]) -> bool:
    tests = [atom for variable in variables for atom in atoms(variable)]
    return (
        all(isinstance(test, Literal) and test.op in (Op.LE, Op.GT) for test in tests)
        and len(set(map(feature_of, tests))) == 1
    )


class ConjunctionEncoding(Encoding):
    """One variable for "the AND holds this variable"."""

    def __init__(self, table: BitTable, constraints: Constraints) -> None:
        super().__init__(table, constraints)
        self.choices = [self.variables.new("the formula has", variable) for variable in table.variables]
        self.fixed += at_most(((choice, 1) for choice in self.choices), constraints.size, self.variables)
        widths = zip(self.choices, map(width, table.variables), strict=True)
        self.fixed += at_most(widths, constraints.literals, self.variables)

    def group(self, row: int) -> RowClauses:
        false = [self.choices[variable] for variable in np.flatnonzero(~self.table.row(row))]
        return RowClauses([[-choice] for choice in false] if self.table.labels[row] else [false])

    def decode(self, model: Model) -> Expression:
        return term_of(self.table, self._term(model))

    def spelled(self, model: Model) -> Expression:
        return term_of(self.table, [i for i, choice in enumerate(self.choices) if choice in model])

    def exclude(self, model: Model) -> list[SatClause]:
        return [[-self.choices[variable] for variable in self._term(model)]]

    def _term(self, model: Model) -> list[int]:
        return without_idle_variables(self.table, [i for i, choice in enumerate(self.choices) if choice in model])


class TermsEncoding(Encoding):
    """One variable for "term j has this variable", and one for "term j covers this positive".

    That much is the textbook encoding. Unless `plain`, two things are added, neither of which loses a formula:
    the i-th positive asked for is covered by one of the first i terms, as terms can be renumbered; and a term that
    has a variable also has the `weaker` one that it implies, so that a row speaks only of the weakest that it fails.
    """

    def __init__(
        self, table: BitTable, constraints: Constraints, plain: bool = False, weaker: Sequence[int] | None = None
    ) -> None:
        super().__init__(table, constraints)
        enough = [
            table.positives.bit_count(),
            constraints.size,
            None if constraints.literals is None else max(1, constraints.literals),
        ]
        slots = range(min(cap for cap in enough if cap is not None))
        limits.require(len(slots) * len(table.columns), limits.ENCODING_LITERALS // 10, "SAT variables")
        self._plain = plain
        self._positives_seen = 0
        self.covers: dict[int, list[int]] = {}
        self.has = [[self.variables.new("term", j + 1, "has", v) for v in table.variables] for j in slots]
        self._has = np.array(self.has, np.int64).reshape(len(slots), len(table.columns))
        self.choices, counting = self._has.ravel().tolist(), self.has_spares()
        self.spare = [[self.variables.new("term", j + 1, "is left out")] if counting else [] for j in slots]
        self.fixed += at_most(((has, 1) for term in self.has for has in term), constraints.literals, self.variables)
        if plain or counting or constraints.further or table.every_cut:  # There, a threshold's own place matters.
            weaker = [NONE] * len(table.columns)
        self._weaker = np.array(implied_neighbours(table, only_thresholds=True) if weaker is None else weaker, np.intp)
        links = [(strong, weak) for strong, weak in enumerate(self._weaker.tolist()) if weak != NONE]
        self.fixed += [[-term[strong], term[weak]] for term in self.has for strong, weak in links]

    def has_spares(self) -> bool:
        """Whether a term can be left out by name. Contradictory literals do as well, unless literals are limited."""
        return self.constraints.literals is not None

    def pin(self, row: int) -> list[SatClause]:
        """The next term covers this positive. That loses nothing if it conflicts with all those asked for before."""
        self._positives_seen += 1
        return [[-has] for has in self._failed(row)[self._positives_seen - 1]]

    def group(self, row: int) -> RowClauses:
        failed = self._failed(row)
        if not self.table.labels[row]:
            return RowClauses([some + spare for some, spare in zip(failed, self.spare, strict=True)])
        self._positives_seen += 1
        slots = range(len(self.has) if self._plain else min(len(self.has), self._positives_seen))
        number = int(self.table.sample.rows[row])
        covers = self.covers[row] = [self.variables.new("term", j + 1, "covers row", number) for j in slots]
        return RowClauses([covers], [[-covers[j], -has] for j in slots for has in failed[j] + self.spare[j]])

    def terms(self, model: Model) -> list[list[int]]:
        """The model's terms that are in use, as they stand."""
        return [
            [variable for variable, has in enumerate(term) if has in model]
            for term, spare in zip(self.has, self.spare, strict=True)
            if not (spare and spare[0] in model)
        ]

    def decode(self, model: Model) -> Expression:
        return self.formula(self._useful_terms(model))

    def spelled(self, model: Model) -> Expression:
        return self.formula(self.terms(model))

    def formula(self, terms: Sequence[Sequence[int]]) -> Or:
        return formula_of(self.table, terms)

    def exclude(self, model: Model) -> list[SatClause]:
        """Some term of this formula is in no slot, with or without further variables."""
        terms = self._useful_terms(model)
        absent = [self.variables.new() for _ in terms]
        clauses = [
            [-flag, *spare, *(-slot[variable] for variable in term)]
            for flag, term in zip(absent, terms, strict=True)
            for slot, spare in zip(self.has, self.spare, strict=True)
        ]
        return [absent, *clauses]

    def _failed(self, row: int) -> list[list[int]]:
        false = ~self.table.row(row)
        by_term: list[list[int]] = self._has[:, false & ~np.append(false, False)[self._weaker]].tolist()
        return by_term

    def _useful_terms(self, model: Model) -> list[list[int]]:
        useful = (term for term in self.terms(model) if self.table.covered(term) & self.table.positives)
        return [list(term) for term in dict.fromkeys(tuple(self.shortened(term)) for term in useful)]

    def shortened(self, term: list[int]) -> list[int]:
        return without_idle_variables(self.table, term)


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
