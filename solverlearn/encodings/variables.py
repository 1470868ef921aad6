"""SAT variables, clauses and models."""

from collections.abc import Collection, Iterator

from solverlearn.core.expression import Expression
from solverlearn.core.phrases import phrase

SatClause = list[int]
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
