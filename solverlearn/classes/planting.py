"""The random parts from which a class builds a concept to plant."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from solverlearn.core.expression import Literal, Op


@dataclass(frozen=True)
class Seedbed:
    """Columns of 0 and 1, or for a geometric class of numbers between `-reach` and `reach`."""

    names: Sequence[str]
    rng: random.Random
    reach: Decimal = Decimal(1)

    def columns(self, count: int) -> list[str]:
        """So many different columns, or all if there are fewer, in their own order."""
        return [self.names[i] for i in sorted(self.rng.sample(range(len(self.names)), min(count, len(self.names))))]

    def variables(self, count: int) -> tuple[Literal, ...]:
        return tuple(Literal(name, Op.EQ, 1) for name in self.columns(count))

    def literals(self, count: int) -> tuple[Literal, ...]:
        return tuple(Literal(name, Op.EQ, self.rng.randrange(2)) for name in self.columns(count))

    def groups(self, count: int, width: int | None = None) -> list[tuple[Literal, ...]]:
        """Terms or clauses; by default so wide that about half of all rows satisfy their DNF or CNF."""
        return list(dict.fromkeys(self.literals(width or count.bit_length() + 1) for _ in range(count)))
