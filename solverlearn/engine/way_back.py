"""The way back from an improper route: whether the function that it found is in the smaller class after all.

That class's own learner proposes a concept, and SAT answers with a row on which it differs from the function, until
there is no such row or no concept. This is learning from equivalence queries: Angluin, "Queries and concept learning",
Machine Learning 2, 1988.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import OutOfTime
from solverlearn.core.domain import text_row
from solverlearn.core.errors import LimitError
from solverlearn.core.outcome import Certificate, Obstacle
from solverlearn.core.phrases import abridged, worded
from solverlearn.core.problem import Candidate, Context
from solverlearn.core.sample import Sample
from solverlearn.engine.findings import Findings
from solverlearn.engine.witness import refutation_of, smaller_witnesses
from solverlearn.formulas.possible_rows import Probe, Probes, difference
from solverlearn.proofs.certifying import certified
from solverlearn.search.state import SearchState

_LEAST_SECONDS = 3


def go_back(findings: Findings, best: Candidate) -> None:
    """Restate an improper route's concept in the class that was asked for, if it can be.

    That may be as hard as the problem that the route avoids, so it gets only about as long as the route took.
    """
    context, problem, sample = findings.context, findings.problem, findings.sample
    asked, time = findings.concept_class, context.aside(max(_LEAST_SECONDS, context.deadline.elapsed))
    with suppress(OutOfTime, LimitError):
        for answer in way_back(best.concept, asked, sample, time):
            if isinstance(answer, Obstacle):
                findings.obstacle = answer
                continue
            same = problem.measured(asked.simplify(answer, sample, time.deadline), best.search)
            if problem.admits(same):
                findings.tidied = same
    if findings.tidied and isinstance(concept := findings.tidied.concept, asked.form):
        claim = f"The way back: SAT shows that this is the same function as the {asked.title} "
        context.explain(lambda: worded(claim, abridged(concept.expression), "."))
    elif findings.obstacle:
        context.explain(lambda: f"There is no way back: this function is no {asked.title}.")


def way_back(found: Concept, asked: ConceptClass, sample: Sample, context: Context) -> Iterator[Concept | Obstacle]:
    """The same function as a concept of the asked class; or ever smaller obstacles to that."""
    frame, route = sample.frame, asked.route(None)
    probes = Probes(found.expression, frame)
    rows: dict[Probe, None] = {}
    for proposal in asked.constants(frame):
        if (row := difference(proposal.expression, found.expression, probes.frame, context.deadline)) is None:
            yield proposal
            return
        rows |= _with_rivals(probes.probe(row), probes)
    for label in (True, False):  # A few real rows save many rounds.
        for index in np.flatnonzero(sample.labels == label)[: 2 * (asked.parameter or 1)]:
            rows |= _with_rivals(probes.probe(text_row(frame, index)), probes)
    while True:
        problem = asked.problem(probes.labelled(rows))
        state = SearchState(problem, route.reduced(problem, context), context)
        route.solve(state)
        if state.incumbent is None:
            break
        proposal = asked.form(probes.snapped(state.incumbent.concept.expression))
        if (row := difference(proposal.expression, found.expression, probes.frame, context.deadline)) is None:
            yield proposal
            return
        if probes.probe(row) in rows:
            raise AssertionError("a concept is wrong on a row that it was learned from")
        rows |= _with_rivals(probes.probe(row), probes)
    if (witness := refutation_of(state, route)) is not None:
        yield _obstacle(witness, problem.sample)
        for smaller in smaller_witnesses(witness, problem, route, context):
            yield _obstacle(witness := smaller, problem.sample)
        yield _obstacle(certified(witness, problem, context.deadline), problem.sample)


def _with_rivals(probe: Probe, probes: Probes) -> dict[Probe, None]:
    """The probe, and its neighbours with the other label. Each of those pins down one literal."""
    near = [probe, *probes.neighbours(probe)]
    labels = probes.labelled(near).labels
    return dict.fromkeys([probe, *compress(near, labels != labels[0])])


def _obstacle(witness: Certificate, sample: Sample) -> Obstacle:
    rows = tuple(text_row(sample.frame, row) for row in witness.rows)
    evidence = witness.evidence if witness.kind else {}
    return Obstacle(rows, replace(witness, rows=tuple(range(1, len(rows) + 1)), evidence=evidence))
