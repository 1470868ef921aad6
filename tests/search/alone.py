"""Running chosen searches through the portfolio, with a limit on their effort in place of one on time."""

import os
from dataclasses import replace
from functools import partial

from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Context
from solverlearn.engine.options import problem_of
from solverlearn.search.base import LAST, Search, exhausted
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.state import SearchState


def state_for(sample, concept_class, jobs=1, seed=0, **settings):
    problem, context = problem_of(sample, concept_class, settings), Context(Deadline(), seed, jobs)
    return SearchState(problem, concept_class.route(settings.get("method")).deferred(problem, context), context)


def named(concept_class, *names, method=None):
    """Some of a route's searches, in its order. They start together, but after those that run to their end at once."""
    portfolio = concept_class.route(method).portfolio
    assert set(names) <= {search.name for search in portfolio}
    return [replace(search, after=min(search.after, 1e-9)) for search in portfolio if search.name in names]


def run_for(effort, searches, state):
    """Until the state is closed, the searches have ended, or each has had so much effort."""
    run_portfolio(searches, state, effort)
    return state


def told(optimum):
    """A search that knows the answer, so that a heuristic closes the state if it ever gets there."""
    return Search("oracle", lambda state: state.prove(state.measure, optimum, exhausted(())), honours=lambda _: True)


def in_a_worker(search):
    """The search, with its copy in this process held back."""
    return replace(search, run=partial(_elsewhere, os.getpid(), search.run), workers=1, after=1e-9, helps_after=never)


def never(state):
    return LAST


def _elsewhere(here, run, state):
    return None if os.getpid() == here else run(state)


def optima(sample, concept_class, searches, jobs=1, **settings):
    """The proved value of each cost; None if nothing keeps the constraints."""
    state, values = state_for(sample, concept_class, jobs, **settings), []
    while True:
        run_portfolio(searches, state)
        assert state.closed
        if state.incumbent is None or state.cost is None:
            return state.incumbent and values
        assert concept_class.contains(state.incumbent.concept, sample.frame)
        values.append(state.lower)
        if not state.problem.objective[1:]:
            return values
        best, state = state.incumbent, SearchState(state.problem.held_at(state.lower), state.reduced, state.context)
        state.receive(best)


def check_against(options, sample, concept_class, searches, max_size, max_errors):
    """`options` lists the (size, errors) of concepts, among them all the best."""
    questions = [
        ("size", None, 0),
        ("size", None, max_errors),
        ("errors,size", None, None),
        ("errors", max_size, None),
        ("errors", 2 * max_size, 0),
        ("size,errors", max_size, max_errors),
        ("", 2 * max_size, 0),
        ("", max_size, max_errors),
    ]
    for minimize, size_cap, error_cap in questions:
        expected = [
            [{"size": size, "errors": errors}[goal] for goal in minimize.split(",") if goal]
            for size, errors in options
            if size <= (size_cap or size) and (error_cap is None or errors <= error_cap)
        ]
        reached = optima(sample, concept_class, searches, minimize=minimize, max_size=size_cap, max_errors=error_cap)
        assert reached == min(expected, default=None), (concept_class, minimize, size_cap, error_cap)
