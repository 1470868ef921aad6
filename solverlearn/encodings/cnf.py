"""CNF encodings: fixed clauses, some clauses for each row, and a decoder.

These serve the searches and `encode`, and are free to change. Most saved proofs speak of `proofs/frozen.py` instead.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, ClassVar, NamedTuple

from solverlearn.core.expression import Expression
from solverlearn.core.problem import Constraint, Constraints
from solverlearn.core.tables import BitTable
from solverlearn.encodings.counting import at_most
from solverlearn.encodings.variables import Model, SatClause, Variables


class RowClauses(NamedTuple):
    """One example's clauses. `definitions` can always be satisfied; `demands` hold only if the example is right."""

    demands: list[SatClause]
    definitions: Sequence[SatClause] = ()


class Encoding(ABC):
    """Its models are a class's hypotheses within the constraints. A subclass sees to the caps on size and literals."""

    def __init__(self, table: BitTable, constraints: Constraints) -> None:
        self.table = table
        self.constraints = constraints
        self.variables = Variables()
        self.fixed: list[SatClause] = []
        self.choices: list[int] = []
        """The variables that spell out the hypothesis."""

    @abstractmethod
    def group(self, row: int) -> RowClauses:
        """Call it once for a row. It may break symmetries by the order in which rows are asked for."""

    @abstractmethod
    def decode(self, model: Model) -> Expression: ...

    def spelled(self, model: Model) -> Expression:
        """As `decode`, but with the parts too that no row of the table needs."""
        return self.decode(model)

    def exclude(self, model: Model) -> list[SatClause]:
        """Clauses that rule out this model's hypothesis."""
        return [[-choice if choice in model else choice for choice in self.choices]]

    def hard(self, rows: Iterable[int]) -> Iterator[SatClause]:
        """These rows must be right."""
        for row in rows:
            group = self.group(row)
            yield from group.definitions
            yield from group.demands

    def clauses(
        self, order: Iterable[int] | None = None, costs: list[tuple[int, int]] | None = None
    ) -> Iterator[SatClause]:
        """The whole formula. Without errors, it speaks of the rows in `order`, or of all.

        With errors, `costs` receives for each distinct row a variable that says that it is wrong, and its weight.
        """
        return chain.from_iterable(clauses for _, clauses in self.clauses_by_row(order, costs))

    def clauses_by_row(
        self, order: Iterable[int] | None, costs: list[tuple[int, int]] | None
    ) -> Iterator[tuple[int | None, Iterable[SatClause]]]:
        """The same, in batches that each come from one row or from none. Use up a batch before taking the next."""
        yield None, self.fixed
        costs = [] if costs is None else costs
        if self.constraints.errors == 0:
            yield from ((row, self.hard([row])) for row in (range(self.table.count) if order is None else order))
        else:
            for row, weight in self.distinct_rows():
                wrong = self.variables.new("row", int(self.table.sample.rows[row]), "and its repeats are misclassified")
                costs.append((wrong, weight))
                demands, definitions = self.group(row)
                yield row, chain(definitions, [[*demand, wrong] for demand in demands])
            yield None, at_most(costs, self.constraints.errors, self.variables)
        for constraint in self.constraints.further:
            yield None, self.keeping(constraint, costs)

    def distinct_rows(self) -> Iterable[tuple[int, int]]:
        """One of each set of equal rows with one label, and their weight."""
        merged = self.table.merged
        pairs = zip(merged.firsts[::-1].T.flat, merged.weights[::-1].T.flat, strict=True)
        return ((int(row), int(weight)) for row, weight in pairs if weight)

    @classmethod
    def expresses(cls, constraint: Constraint) -> bool:
        return isinstance(constraint, EncodedConstraint) and issubclass(cls, constraint.encodings)

    def keeping(self, constraint: Constraint, wrong: Iterable[tuple[int, int]]) -> Iterable[SatClause]:
        """The clauses for a constraint that it expresses. `wrong` pairs each error's variable with its weight."""
        assert isinstance(constraint, EncodedConstraint)
        return constraint.clauses(self)


class EncodedConstraint(Constraint):
    """A constraint that a SAT solver can keep, since it adds clauses to each of some `encodings`."""

    encodings: ClassVar[tuple[type[Encoding], ...]]

    @abstractmethod
    def clauses(self, encoding: Any) -> Iterable[SatClause]: ...
