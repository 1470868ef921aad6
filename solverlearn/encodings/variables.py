"""SAT variables, clauses and models."""

from collections.abc import Collection, Iterator

from solverlearn.core.expression import Expression
from solverlearn.core.phrases import bracketed, worded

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

    def meaning(self, variable: int) -> tuple[str, str] | None:
        """All but its last word, and that word; None for a variable that is only auxiliary."""
        if not (meaning := self._meanings[variable - 1]):
            return None
        *start, last = (str(word) if isinstance(word, str | int) else bracketed(word) for word in meaning)
        return worded(*(piece for word in start for piece in (word, " "))), last

    def legend(self) -> Iterator[tuple[int, str]]:
        for variable in range(1, self.count + 1):
            if meaning := self.meaning(variable):
                yield variable, worded(*meaning)
