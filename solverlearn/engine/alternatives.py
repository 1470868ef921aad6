"""Other concepts of the same size."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import and_, or_

from solverlearn.classes.base import Route
from solverlearn.core.column import Kind
from solverlearn.core.concept import Concept
from solverlearn.core.domain import regions_of
from solverlearn.core.errors import LimitError
from solverlearn.core.expression import And, Expression, Linear, Literal, Op, Or, Sphere
from solverlearn.core.outcome import Alternatives
from solverlearn.core.sample import Frame
from solverlearn.formulas.possible_rows import difference
from solverlearn.formulas.rewriting import children, rebuilt
from solverlearn.search.state import SearchState


def growing_alternatives(state: SearchState, route: Route, first: Concept, wanted: int) -> Iterator[Alternatives]:
    """The list after each find, and at last with its completeness settled. `wanted` counts the first concept too."""
    solver = route.solver_for(state.problem)
    assert solver is not None
    sample, deadline = state.problem.sample, state.deadline
    # The search needed only enough thresholds for one best concept.
    reduced = route.reduction_for(state.problem).with_every_cut().apply(sample, state.context.aside())
    state = SearchState(state.problem, reduced, state.context)
    seen = {_identity(first, sample.frame)}
    others: list[Concept] = []
    row = None
    for candidate in solver.solutions(state):
        concept = state.problem.concept_class.simplify(candidate.concept, sample, deadline)
        if not state.problem.admits(state.problem.measured(concept)):  # It has dropped a required rule.
            concept = candidate.concept
        if (identity := _identity(concept, sample.frame)) in seen:
            continue
        if len(seen) == wanted:
            return
        seen.add(identity)
        others.append(concept)
        if not first.outputs:
            with suppress(LimitError):
                row = row or difference(first.expression, concept.expression, sample.frame, deadline)
        yield Alternatives(tuple(others), False, row)
    yield Alternatives(tuple(others), True, row)


def _identity(concept: Concept, frame: Frame) -> Hashable:
    """Equal also for thresholds that pass the same rows, and for `A == 2` and `A not in {0, 1}` of three categories."""

    def canonical(node: Expression) -> Expression:
        if isinstance(node, Literal) and frame.column(node.feature).kind is Kind.NUMBER:
            return Literal(node.feature, Op.EQ, f"{frame.passing(node):x}")
        if isinstance(node, Literal | Linear | Sphere):
            return node
        parts = list(map(canonical, children(node)))
        if not isinstance(node, And | Or):
            return rebuilt(node, parts)
        tests = [x for x in parts if isinstance(x, Literal) and frame.column(x.feature).kind is Kind.CATEGORY]
        for name, regions in regions_of(frame, tests).items():
            passing = reduce(
                and_ if isinstance(node, And) else or_, (regions.mask(x) for x in tests if x.feature == name)
            )
            parts.append(Literal(name, Op.EQ, f"{passing:x}"))
        return rebuilt(node, [part for part in parts if not any(part is test for test in tests)])

    return replace(concept, expression=canonical(concept.expression)).identity()
