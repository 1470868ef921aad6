"""Linear programming, which decides any problem of a class whose table is one of points."""

from collections.abc import Iterator, Sequence

from solverlearn.core.expression import atoms
from solverlearn.core.problem import Candidate, Constraints
from solverlearn.core.tables import PointTable
from solverlearn.encodings.linear import LinearEncoding
from solverlearn.encodings.programmes import Programme
from solverlearn.search.base import LAST, Search, Solver, allows_errors
from solverlearn.search.linear.hitting_sets import ConflictSearch, search_by_conflicts
from solverlearn.search.linear.regression import fit_by_regression
from solverlearn.search.state import SearchState


class LpSolver(Solver):
    @property
    def searches(self) -> Sequence[Search]:
        return Search("regression", fit_by_regression, allows_errors), Search("LP", search_by_conflicts, after=LAST)

    def solutions(self, state: SearchState) -> Iterator[Candidate]:
        search = ConflictSearch(state)
        while candidate := search.next_concept():
            yield candidate
            search.avoided.append([state.table.coordinates.index(c) for c in atoms(candidate.concept.expression)])

    def as_programme(self, table: PointTable, constraints: Constraints) -> Programme | None:
        """Only the plain LP, in which a strict inequality becomes ">= 1", since any solution can be scaled."""
        if constraints != Constraints():
            return None
        encoding = LinearEncoding(table)
        vectors = map(encoding.vector, [*range(table.count), *encoding.fixed])
        rows = [([(j, a) for j, a in enumerate(vector, 1) if a], 1) for vector in vectors]
        return Programme(encoding.dimension + 1, list(enumerate(encoding.meanings, 1)), False, rows)
