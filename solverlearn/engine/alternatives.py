"""Other concepts of the same size."""

from collections.abc import Iterator

from solverlearn.core.board import Candidate, Caps
from solverlearn.core.concept import Concept
from solverlearn.core.expression import atoms
from solverlearn.core.outcome import Alternatives
from solverlearn.core.tables import PointTable
from solverlearn.encoding.linear import LinearEncoding
from solverlearn.engine.attempt import Attempt
from solverlearn.engine.by_lp import ConflictSearch
from solverlearn.engine.by_sat import Question
from solverlearn.engine.disagreement import disagreement
from solverlearn.solvers.separation import Separator


def growing_alternatives(attempt: Attempt, first: Concept, caps: Caps, wanted: int) -> Iterator[Alternatives]:
    """The list after each find, and at last with its completeness settled. `wanted` counts the first concept too."""
    sample, deadline = attempt.sample, attempt.context.deadline
    seen = {first.identity()}
    others: list[Concept] = []
    row = None
    for candidate in _candidates(attempt, caps):
        concept = attempt.request.concept_class.simplify(candidate.concept, sample, deadline)
        if concept.identity() in seen:
            continue
        if len(seen) == wanted:
            return
        seen.add(concept.identity())
        others.append(concept)
        row = row or disagreement(first, concept, sample.frame, deadline)
        yield Alternatives(tuple(others), False, row)
    yield Alternatives(tuple(others), True, row)


def _candidates(attempt: Attempt, caps: Caps) -> Iterator[Candidate]:
    table, board, problem = attempt.table, attempt.board(caps, None), attempt.request.route.problem
    if isinstance(table, PointTable):
        search = ConflictSearch(Separator(LinearEncoding(table), board.deadline), board, caps)
        while candidate := search.next_concept():
            yield candidate
            search.avoided.append([table.coordinates.index(c) for c in atoms(candidate.hypothesis)])
    else:
        question = Question(problem, table, board, caps, [])
        while candidate := question.answer():
            yield candidate
            question.sat.add(question.encoding.exclude(question.model))
