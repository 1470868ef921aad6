"""Trees as CNF."""

from solverlearn.core import limits
from solverlearn.core.expression import Expression
from solverlearn.core.problem import Constraints
from solverlearn.core.tables import BitTable, Split, Tree, expression_of, splits_within
from solverlearn.encodings.cases import CasesEncoding
from solverlearn.encodings.cnf import RowClauses
from solverlearn.encodings.counting import at_most_one
from solverlearn.encodings.variables import Model, SatClause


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
        self._labels = [new("place", place, "is a positive leaf") for place in range(2 * splits + 1)]
        self._guests: list[list[int]] = [[] for _ in self._labels]
        used = [new("split", j + 1, "is in use") for j in range(splits)]
        self.widths = [(test, 1) for tests in self._tests for test in tests]
        for j, (tests, homes) in enumerate(zip(self._tests, self._homes, strict=True)):
            for choices in (tests, list(homes.values())):
                self.fixed += [[-used[j], *choices], *([used[j], -choice] for choice in choices)]
                self.fixed += at_most_one(choices, self.variables)
            self.fixed += [[used[j], -self._labels[2 * j + 1]], [used[j], -self._labels[2 * j + 2]]]
            for place, sits in homes.items():
                self._guests[place].append(sits)
                self.fixed.append([-sits, -self._labels[place]])
                if j and full:
                    self.fixed.append([-sits, used[(place - 1) // 2]])
                elif j:
                    self.fixed.append([-sits, *(other for p, other in self._homes[j - 1].items() if p < place)])
        if depth is not None and depth < splits and not full:
            self.fixed += self._no_deeper_than(depth)
        self.choices = [*self._labels, *(v for row in (*self._tests, *self._guests) for v in row)]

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
        if self.table.labels[row]:
            return RowClauses([[-here, label, *guests] for here, label, guests in places], definitions)
        return RowClauses([[-here, -label] for here, label, _ in places], definitions)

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
                return self._labels[place] in model
            j = split_at[place]
            test = next(variable for variable, test in enumerate(self._tests[j]) if test in model)
            return Split(test, tree(2 * j + 1), tree(2 * j + 2))

        return expression_of(tree(0), self.table)
