"""A whole question as one CNF. Solving, exporting and verifying all build it here."""

from collections.abc import Iterable, Iterator

from solverlearn.encoding.cnf import Clause, Encoding
from solverlearn.encoding.counting import at_most


def clauses_of(encoding: Encoding, max_errors: int | None, order: Iterable[int] | None = None) -> Iterator[Clause]:
    """Satisfiable exactly if a hypothesis errs on `max_errors` at most. Without errors, `order` lists the rows."""
    yield from encoding.fixed
    if max_errors == 0:
        yield from encoding.hard(range(encoding.table.count) if order is None else order)
    else:
        costs: list[tuple[int, int]] = []
        yield from encoding.soft(costs)
        yield from at_most(costs, max_errors, encoding.variables)
