"""Other concepts of the same size."""

from collections.abc import Iterator

from solverlearn.classes.base import Route
from solverlearn.core.concept import Concept
from solverlearn.core.outcome import Alternatives
from solverlearn.engine.disagreement import disagreement
from solverlearn.search.state import SearchState


def growing_alternatives(state: SearchState, route: Route, first: Concept, wanted: int) -> Iterator[Alternatives]:
    """The list after each find, and at last with its completeness settled. `wanted` counts the first concept too."""
    assert route.solver is not None
    sample, deadline = state.problem.sample, state.deadline
    seen = {first.identity()}
    others: list[Concept] = []
    row = None
    for candidate in route.solver.solutions(state):
        concept = state.problem.concept_class.simplify(candidate.concept, sample, deadline)
        if concept.identity() in seen:
            continue
        if len(seen) == wanted:
            return
        seen.add(concept.identity())
        others.append(concept)
        row = row or disagreement(first, concept, sample.frame, deadline)
        yield Alternatives(tuple(others), False, row)
    yield Alternatives(tuple(others), True, row)
