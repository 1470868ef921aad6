"""The steps of a job before and after its search. Each does nothing unless an option or the route asks for it."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import and_, or_

from solverlearn.classes.base import Route
from solverlearn.core.column import Kind
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.domain import regions_of
from solverlearn.core.errors import LimitError
from solverlearn.core.expression import And, Expression, Linear, Literal, Op, Or, Sphere
from solverlearn.core.outcome import Alternatives, Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.problem import Candidate, Context, Problem
from solverlearn.core.sample import Frame
from solverlearn.engine.explanation import explain_ending
from solverlearn.engine.findings import Findings
from solverlearn.engine.options import AUTO
from solverlearn.engine.validation import cross_validated
from solverlearn.engine.way_back import go_back
from solverlearn.engine.witness import among, needs_all_rows, refutation_of, refute, smaller_witnesses
from solverlearn.formulas.possible_rows import difference
from solverlearn.formulas.rewriting import children, rebuilt
from solverlearn.proofs.certifying import certified, certified_bounds
from solverlearn.reductions.literals import with_fewer_cuts
from solverlearn.search.state import SearchState
from solverlearn.solvers.sat import SolverLost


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


_LEAST_PENALISED_SECONDS = 3
_MOST_FINISHING_SHARE = 0.1
_CERTIFYING_SHARE = 0.25
_LATE_TIDYING_SECONDS = 0.15
_LEAST_SHRINKING_SECONDS = 1.5


def prepare(findings: Findings) -> tuple[Problem, Context]:
    """The problem as the search gets it, and a context with the search's share of the time."""
    problem, context, options = findings.problem, findings.context, findings.options
    if options["max_cuts"] is not None:
        problem = replace(problem, sample=with_fewer_cuts(problem.sample, options["max_cuts"]))
        findings.max_cuts = None if problem.sample is findings.sample else options["max_cuts"]
    if options["penalty"] == AUTO:
        problem, context = _with_chosen_penalty(findings, problem, context)
    return problem, _within(context, _searching_seconds(findings, context.deadline.remaining))


def _with_chosen_penalty(findings: Findings, problem: Problem, context: Context) -> tuple[Problem, Context]:
    cost, folds = cross_validated(problem, context, findings.options["notify"], findings.stand_by)
    objective = cost, *problem.objective[1:]
    findings.problem, findings.folds = replace(findings.problem, objective=objective), folds
    # Proofs are mostly out of reach here, and a far longer search would not be the one that was validated.
    patience = max(_LEAST_PENALISED_SECONDS, context.deadline.elapsed)
    return replace(problem, objective=objective), _within(context, patience)


def _searching_seconds(findings: Findings, seconds: float) -> float:
    """A search that never closes must leave time to tidy its concept and to certify its bound."""
    problem, route = findings.problem, findings.route
    seconds -= min(route.finishing_seconds(problem), _MOST_FINISHING_SHARE * seconds)
    has_bounds = problem.objective or (route.exact and problem.constraints.size is not None)
    certifies = findings.options["certify"] and has_bounds and not route.brings_evidence
    return seconds * (1 - _CERTIFYING_SHARE) if certifies else seconds


def _within(context: Context, seconds: float) -> Context:
    return replace(context, deadline=context.deadline.within(seconds))


def tidy(findings: Findings) -> None:
    """Simplify the concept or shrink the witness, and end the explanation."""
    if best := findings.incumbent:
        best = _simplified(findings, best)
        _explain(findings, best)
        if findings.route.returns:
            started = findings.context.deadline.elapsed
            go_back(findings, best)
            findings.seconds_back = findings.context.deadline.elapsed - started
    elif findings.states and (refutation := refutation_of(findings.states[0], findings.route)):
        _explain(findings, None)
        findings.witness = refutation if findings.max_cuts is None else _with_every_cut(findings, refutation)
        if findings.witness is not None and not findings.route.brings_evidence:
            _shrink(findings, findings.witness)


def _simplified(findings: Findings, best: Candidate) -> Candidate:
    problem, deadline = findings.problem, findings.context.deadline
    if not findings.route.simplifies:
        return best
    time = Deadline(_LATE_TIDYING_SECONDS) if deadline.passed else deadline
    concept = problem.concept_class.simplify(best.concept, problem.sample, time)
    if concept is not best.concept and findings.states[-1].problem.admits(
        tidied := problem.measured(concept, best.search)
    ):
        best = findings.tidied = tidied
    return best


def _explain(findings: Findings, best: Candidate | None) -> None:
    state, route = findings.states[-1], findings.route
    if not findings.options["explain"]:
        return
    if route.explains is None:
        explain_ending(state, route, best, findings.reduced_at)
    elif best is not None:
        route.explains(state, best.concept)


def _with_every_cut(findings: Findings, refutation: Certificate) -> Certificate | None:
    """Only a refutation that survives with every threshold open is a "none"."""
    problem, cuts = findings.problem, counted(findings.max_cuts or 0, "cut")
    findings.undecided = f"nothing fits with at most {cuts} a column; raise --max-cuts"
    rows = range(len(problem.sample)) if needs_all_rows(problem) else refutation.rows
    with suppress(LimitError):
        on_rows = replace(problem, sample=problem.sample.take(rows))
        if confirmed := refute(on_rows, findings.route, findings.context.aside()):
            return among(confirmed, rows)
    return None


def _shrink(findings: Findings, witness: Certificate) -> None:
    context = findings.context
    seconds = min(max(_LEAST_SHRINKING_SECONDS, context.deadline.elapsed), context.deadline.remaining / 2)
    with suppress(OutOfTime, LimitError):
        for smaller in smaller_witnesses(witness, findings.problem, findings.route, context.aside(seconds)):
            findings.witness = smaller


def certify(findings: Findings) -> None:
    """Add evidence to the witness, or else to each bound."""
    if not findings.options["certify"]:
        return
    deadline, states = findings.context.deadline, tuple(filter(None, [findings.undecided_state]))
    if findings.incumbent is not None:
        states = findings.states if findings.problem.objective else ()
    elif findings.witness is not None and not findings.route.brings_evidence:
        with suppress(LimitError):
            findings.witness = certified(findings.witness, findings.problem, deadline)
    for state in states:
        for proved in certified_bounds(state, deadline):
            findings.certificates = {**findings.certificates, state.measure: proved}


def list_alternatives(findings: Findings) -> None:
    """Other concepts of the same size, once that is proved to be the least."""
    best, route = findings.incumbent, findings.route
    if not (findings.alternatives and best and route.solver):
        return
    last = findings.states[-1]
    if last.closed and len(last.problem.objective) == 1:
        with suppress(LimitError, SolverLost):
            equals = SearchState(last.problem.held_at(last.lower), last.reduced, replace(findings.context, history=[]))
            for alternatives in growing_alternatives(equals, route, best.concept, findings.options["solutions"]):
                findings.alternatives = alternatives
