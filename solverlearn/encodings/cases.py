"""Decision lists and trees as CNF."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from solverlearn.core import limits
from solverlearn.core.expression import Cases, Expression
from solverlearn.core.problem import Constraint, Constraints, CostCap
from solverlearn.core.tables import BitTable, Split, Tree, expression_of, splits_within
from solverlearn.encodings.cnf import Encoding, RowClauses
from solverlearn.encodings.counting import at_most, at_most_one
from solverlearn.encodings.terms import width
from solverlearn.encodings.variables import Model, SatClause


class CasesEncoding(Encoding):
    def __init__(self, table: BitTable, constraints: Constraints) -> None:
        super().__init__(table, constraints)
        self.widths: list[tuple[int, int]] = []
        """Each variable that chooses a test, and the literals of that test."""

    def new_label(self, *subject: str | int, positive: str) -> list[int]:
        """A variable for each binary digit of a label's code."""
        if not (many := self.table.sample.target.many):
            return [self.variables.new(*subject, positive)]
        return [self.variables.new(*subject, "has a label with bit", i) for i in range((len(many) - 1).bit_length())]

    def agreeing(self, digits: Sequence[int], row: int) -> list[int]:
        """The literals that all hold just if a label is the row's."""
        return [digit if int(self.table.labels[row]) >> place & 1 else -digit for place, digit in enumerate(digits)]

    def code_in(self, model: Model, digits: Sequence[int]) -> int:
        """A code that is no label's is right on no row, so any may stand in for it."""
        code = sum(1 << place for place, digit in enumerate(digits) if digit in model)
        return code % len(self.table.sample.target.rulings)

    @abstractmethod
    def counted_at(self, row: int) -> tuple[list[int], list[SatClause]]:
        """A variable for each rule or node, with clauses that let it be true only if it is unused or gets the row."""

    @classmethod
    def expresses(cls, constraint: Constraint) -> bool:
        return constraint.for_cases or super().expresses(constraint)

    def keeping(self, constraint: Constraint, wrong: Iterable[tuple[int, int]]) -> Iterable[SatClause]:
        if not isinstance(constraint, CostCap):
            return self._supported() if constraint.for_cases else super().keeping(constraint, wrong)
        prices = [(test, constraint.cost.literals * width) for test, width in self.widths]
        prices += [(row, constraint.cost.errors * weight) for row, weight in wrong]
        return at_most(prices, constraint.value, self.variables)

    def _supported(self) -> Iterator[SatClause]:
        table, merged, misses = self.table, self.table.merged, []
        rows, repeats = merged.firsts.min(axis=0).tolist(), np.bincount(merged.groups).tolist()
        for row in rows:
            counted, clauses = self.counted_at(row)
            literals = len(rows) * (2 * len(self.widths) + len(counted) * min(table.count, 3_000))
            limits.require(literals, limits.ENCODING_LITERALS, "literals in the CNF for --min-support")
            misses.append([-each for each in counted])
            yield from clauses
        for own in zip(*misses, strict=True):
            yield from at_most(zip(own, repeats, strict=True), table.count - self.constraints.support, self.variables)


def list_of(table: BitTable, rules: Sequence[tuple[int, int]], default: int) -> Expression:
    """The list of (variable, label) rules, without those that no row reaches or that only repeat the default."""
    waiting, kept, leaf = table.everything, [], table.sample.target.leaf
    for variable, label in rules:
        if waiting & table.columns[variable]:
            kept.append((table.variables[variable], leaf(label)))
            waiting &= ~table.columns[variable]
    while kept and kept[-1][1] == leaf(default):
        kept.pop()
    return Cases(tuple(kept), leaf(default))


class ListEncoding(CasesEncoding):
    """Each position has at most one test and a label; a row passes down the list until a test holds."""

    def __init__(self, table: BitTable, constraints: Constraints) -> None:
        super().__init__(table, constraints)
        new, constraints = self.variables.new, constraints.affordable
        most = min(
            cap for cap in (table.count, len(table.columns), constraints.size, constraints.literals) if cap is not None
        )
        limits.require(most * len(table.columns), limits.ENCODING_LITERALS // 10, "SAT variables")
        self._tests = [[new("rule", j + 1, "tests", variable) for variable in table.variables] for j in range(most)]
        self._labels = [self.new_label("rule", j + 1, positive="says positive") for j in range(most)]
        self._labels.append(self.new_label("the default", positive="is positive"))
        self.choices = [choice for own in (*self._labels, *self._tests) for choice in own]
        self._in_use = in_use = [new("rule", j + 1, "is in use") for j in range(most)]
        for tests, used, label in zip(self._tests, in_use, self._labels, strict=False):
            self.fixed += [[-used, *tests], *([used, -choice] for choice in (*label, *tests))]
            self.fixed += at_most_one(tests, self.variables)
        self.fixed += [[earlier, -later] for earlier, later in pairwise(in_use)]
        widths = list(map(width, table.variables))
        self.widths = [pair for tests in self._tests for pair in zip(tests, widths, strict=True)]
        self.fixed += at_most(self.widths, constraints.literals, self.variables)

    def group(self, row: int) -> RowClauses:
        true = np.flatnonzero(self.table.row(row)).tolist()
        number, new = int(self.table.sample.rows[row]), self.variables.new
        reaches = [new("row", number, "reaches rule", j + 1) for j in range(len(self._tests))]
        reaches.append(new("row", number, "reaches the default"))
        definitions, demands = [[reaches[0]]], [[-reaches[-1], x] for x in self.agreeing(self._labels[-1], row)]
        for j, tests in enumerate(self._tests):
            holds = new("rule", j + 1, "holds on row", number)
            definitions += [[-holds, *(tests[v] for v in true)], *([holds, -tests[v]] for v in true)]
            definitions.append([-reaches[j], holds, reaches[j + 1]])
            demands += [[-reaches[j], -holds, x] for x in self.agreeing(self._labels[j], row)]
        return RowClauses(demands, definitions)

    def counted_at(self, row: int) -> tuple[list[int], list[SatClause]]:
        true, new = np.flatnonzero(self.table.row(row)).tolist(), self.variables.new
        passes, taken, clauses = [new() for _ in self._labels], [new() for _ in self._tests], []
        for j, (tests, used) in enumerate(zip(self._tests, self._in_use, strict=True)):
            clauses += [[-taken[j], -used, passes[j]], [-taken[j], -used, *(tests[v] for v in true)]]
            clauses += [[-passes[j + 1], passes[j]], *([-passes[j + 1], -tests[v]] for v in true)]
        return [*taken, passes[-1]], clauses

    def decode(self, model: Model) -> Expression:
        rules = [
            (variable, self.code_in(model, label))
            for tests, label in zip(self._tests, self._labels, strict=False)
            for variable, test in enumerate(tests)
            if test in model
        ]
        return list_of(self.table, rules, self.code_in(model, self._labels[-1]))


class TreeEncoding(CasesEncoding):
    """Split j opens the places 2j + 1, for "yes", and 2j + 2; the root is place 0. A place without a split is a leaf.

    Splits take their places in order, so a tree has one numbering: breadth first. Where a full tree of the given depth
    is allowed, split j can simply have place j.
    """

    def __init__(self, depth: int | None, table: BitTable, constraints: Constraints) -> None:
        super().__init__(table, constraints)
        new, splits = self.variables.new, splits_within(constraints.affordable, depth, table.count)
        if splits < 0:
            self.fixed.append([])
        splits = max(0, splits)
        full = depth is not None and depth <= splits.bit_length() and splits == 2**depth - 1
        per_row = splits * (len(table.columns) + (3 if full else 2 * splits))
        limits.require(per_row * table.count, limits.ENCODING_LITERALS, "literals in the CNF", "use --method dp")
        self._tests = [[new("split", j + 1, "tests", variable) for variable in table.variables] for j in range(splits)]
        self._homes = [
            {place: new("split", j + 1, "is at place", place) for place in range(j, j + 1 if full else 2 * j + 1)}
            for j in range(splits)
        ]
        self._labels = [
            self.new_label("place", place, positive="is a positive leaf") for place in range(2 * splits + 1)
        ]
        self._guests: list[list[int]] = [[] for _ in self._labels]
        used = [new("split", j + 1, "is in use") for j in range(splits)]
        self.widths = [(test, 1) for tests in self._tests for test in tests]
        for j, (tests, homes) in enumerate(zip(self._tests, self._homes, strict=True)):
            for choices in (tests, list(homes.values())):
                self.fixed += [[-used[j], *choices], *([used[j], -choice] for choice in choices)]
                self.fixed += at_most_one(choices, self.variables)
            self.fixed += [[used[j], -digit] for side in (1, 2) for digit in self._labels[2 * j + side]]
            for place, sits in homes.items():
                self._guests[place].append(sits)
                self.fixed += [[-sits, -digit] for digit in self._labels[place]]
                if j and full:
                    self.fixed.append([-sits, used[(place - 1) // 2]])
                elif j:
                    self.fixed.append([-sits, *(other for p, other in self._homes[j - 1].items() if p < place)])
        if depth is not None and depth < splits and not full:
            self.fixed += self._no_deeper_than(depth)
        self.choices = [choice for own in (*self._labels, *self._tests, *self._guests) for choice in own]

    def _no_deeper_than(self, depth: int) -> list[SatClause]:
        new, splits = self.variables.new, range(len(self._homes))
        on_level = [[new("split", j + 1, "is at depth", level) for level in range(depth)] for j in splits]
        clauses = [[on_level[0][0]]]
        for j, homes in enumerate(self._homes[1:], 1):
            for place, sits in homes.items():
                for level, parent in enumerate(on_level[(place - 1) // 2]):
                    clauses.append([-sits, -parent, *on_level[j][level + 1 : level + 2]])
        return clauses

    def group(self, row: int) -> RowClauses:
        values, number = self.table.row(row).tolist(), int(self.table.sample.rows[row])
        at = [self.variables.new("row", number, "is at place", place) for place in range(len(self._labels))]
        definitions = [[at[0]]]
        for j, (tests, homes) in enumerate(zip(self._tests, self._homes, strict=True)):
            reaches = self.variables.new("row", number, "reaches split", j + 1)
            definitions += [[-at[place], -sits, reaches] for place, sits in homes.items()]
            for place, value in ((2 * j + 1, True), (2 * j + 2, False)):
                others = (test for test, passed in zip(tests, values, strict=True) if passed != value)
                definitions.append([-reaches, at[place], *others])
        places = zip(at, self._labels, self._guests, strict=True)
        demands = [[-here, x, *guests * (x > 0)] for here, label, guests in places for x in self.agreeing(label, row)]
        return RowClauses(demands, definitions)

    def counted_at(self, row: int) -> tuple[list[int], list[SatClause]]:
        values, at, clauses = self.table.row(row).tolist(), [self.variables.new() for _ in self._labels], []
        for j, (tests, homes) in enumerate(zip(self._tests, self._homes, strict=True)):
            clauses += [[-at[2 * j + side], -sits, at[place]] for place, sits in homes.items() for side in (1, 2)]
            clauses += [[-at[2 * j + 1 + passed], -test] for test, passed in zip(tests, values, strict=True)]
        return at[1:], clauses

    def decode(self, model: Model) -> Expression:
        split_at = {place: j for j, homes in enumerate(self._homes) for place, sits in homes.items() if sits in model}

        def tree(place: int) -> Tree:
            if place not in split_at:
                return self.code_in(model, self._labels[place])
            j = split_at[place]
            test = next(variable for variable, test in enumerate(self._tests[j]) if test in model)
            return Split(test, tree(2 * j + 1), tree(2 * j + 2))

        return expression_of(tree(0), self.table)
