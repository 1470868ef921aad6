"""CNF encodings: fixed clauses, one group of clauses for each example, and a decoder."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from solverlearn.core.expression import Expression
from solverlearn.core.phrases import phrase
from solverlearn.core.tables import BitTable

Clause = list[int]
Model = Collection[int]
"""The variables that are true."""


class Variables:
    """Hands out SAT variables and remembers what they mean."""

    def __init__(self) -> None:
        self._meanings: list[tuple[str | int | Expression, ...]] = []

    @property
    def count(self) -> int:
        return len(self._meanings)

    def new(self, *meaning: str | int | Expression) -> int:
        self._meanings.append(meaning)
        return len(self._meanings)

    def legend(self) -> Iterator[tuple[int, str]]:
        """Each variable that has a meaning of its own; the others are auxiliary."""
        for variable, meaning in enumerate(self._meanings, 1):
            if meaning:
                yield variable, " ".join(str(word) if isinstance(word, str | int) else phrase(word) for word in meaning)


class Group(NamedTuple):
    """One example's clauses. `definitions` can always be satisfied; `demands` hold only if the example is right."""

    demands: list[Clause]
    definitions: Sequence[Clause] = ()


class Encoding(ABC):
    """Its models are the hypotheses of a class within some caps on size and literals."""

    def __init__(self, table: BitTable) -> None:
        self.table = table
        self.variables = Variables()
        self.fixed: list[Clause] = []
        self.choices: list[int] = []
        """The variables that spell out the hypothesis."""

    @abstractmethod
    def group(self, row: int) -> Group:
        """Call it once for a row. It may break symmetries by the order in which rows are asked for."""

    @abstractmethod
    def decode(self, model: Model) -> Expression: ...

    def exclude(self, model: Model) -> list[Clause]:
        """Clauses that rule out this model's hypothesis."""
        return [[-choice if choice in model else choice for choice in self.choices]]

    def hard(self, rows: Iterable[int]) -> Iterator[Clause]:
        """These rows must be right."""
        for row in rows:
            group = self.group(row)
            yield from group.definitions
            yield from group.demands

    def soft(self, costs: list[tuple[int, int]]) -> Iterator[Clause]:
        """Any row may be wrong; `costs` receives a variable that says so and its weight. Repeated rows share one."""
        sample, labels = self.table.sample, self.table.labels
        weights = sample.weights.array(len(sample))
        for equal in self.table.equal_rows():
            for label in (True, False):
                if rows := [row for row in equal if labels[row] == label]:
                    wrong = self.variables.new("row", int(sample.rows[rows[0]]), "and its repeats are misclassified")
                    costs.append((wrong, int(weights[rows].sum())))
                    group = self.group(rows[0])
                    yield from group.definitions
                    yield from ([*demand, wrong] for demand in group.demands)
