"""The portfolio, its scheduler and its workers."""

import math
import os
import sys
from dataclasses import replace
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

import solverlearn as sl
from solverlearn.core.errors import LimitError
from solverlearn.core.problem import Cost
from solverlearn.search.base import LAST, WAIT, Search, exhausted
from solverlearn.search.portfolio import Worker, run_portfolio
from solverlearn.search.rules import searches
from solverlearn.search.state import LowerBound, SearchState
from tests.search.alone import in_a_worker, named, never, optima, state_for
from tests.support import random_bits, truth_table

XOR = truth_table(3, lambda a, b, c: a ^ b)
RANDOM = sl.Sample(*random_bits(40, 8, seed=0))


def idle(state):
    yield 1.0


def broken(state):
    yield 0.0
    raise KeyError("a slip")


def dying(parent, run, state):
    if os.getpid() != parent:
        os._exit(9)
    return run(state)


def ticking(turns, name, effort, count, **declared):
    return Search(name, lambda state: (turns.append(name) or effort for _ in range(count)), **declared)


def test_the_search_with_the_least_effort_goes_next():
    turns = []
    chosen = [
        ticking(turns, "z", 1, 1, after=LAST),
        ticking(turns, "a", 1, 5),
        ticking(turns, "b", 2, 2),
        ticking(turns, "c", 1, 1, after=2.5),
        ticking(turns, "never", 1, 1, suits=lambda problem: False),
    ]
    run_portfolio(chosen, state := state_for(XOR, sl.DNF()))
    assert ("".join(turns), state.context.searches) == ("abaabcaaz", list("abcz"))


def test_a_limit_on_effort_ends_the_run_without_an_exception():
    turns = []
    chosen = [ticking(turns, "a", 1, 99), ticking(turns, "b", 2, 99), ticking(turns, "z", 1, 1, after=LAST)]
    run_portfolio(chosen, state_for(XOR, sl.DNF()), effort=2.5)
    assert "".join(turns) == "abaab"


def test_a_handicap_costs_turns_and_an_infinite_one_ends_the_search():
    turns = []
    slow = ticking(turns, "s", 1, 99, handicap=lambda state: 3 if len(turns) < 8 else math.inf)
    run_portfolio([ticking(turns, "a", 1, 9), slow], state_for(XOR, sl.DNF()))
    assert "".join(turns) == "asaaasaaaaa"


def test_a_search_that_moves_no_bound_loses_turns_to_one_that_does():
    turns = []

    def rising(state):
        for step in range(1, 21):
            turns.append("r")
            state.prove(state.measure, step, exhausted(()))
            yield 1.0

    run_portfolio([Search("r", rising, patience=1), ticking(turns, "t", 1, 20, patience=1)], state_for(XOR, sl.DNF()))
    assert "".join(turns).rstrip("t").count("t") == 6


def test_a_waiting_search_wakes_at_news_and_keeps_nobody_waiting():
    seen = []

    def watch(state):
        while True:
            seen.append(state.lower)
            yield WAIT

    def raise_bound(state):
        yield from (1, 1, 1)
        state.prove(state.measure, 1, exhausted(()))

    run_portfolio([Search("watch", watch), Search("raise", raise_bound)], state_for(XOR, sl.DNF()))
    assert seen == [0, 1]


@pytest.mark.parametrize("jobs", [1, 2, 3])
def test_it_returns_once_every_search_has_ended(jobs):
    before = set(psutil.Process().children())
    run_portfolio([Search("idle", idle, workers=2)], state := state_for(XOR, sl.DNF(), jobs))
    assert not state.closed
    assert set(psutil.Process().children()) <= before


def test_learning_returns_its_concept_once_every_search_has_given_up(monkeypatch):
    """The literal LP's copy in this process waits for the worker's, which has nothing to say."""
    monkeypatch.setattr("solverlearn.search.rules.rule_sat._MOST_VARIABLES", 0)
    monkeypatch.setattr("solverlearn.search.rules.rule_sat._MOST_PINNED_LITERALS", 0)
    quiet = [in_a_worker(replace(s, run=idle)) if s.name == "literal LP" else s for s in searches.DNF_SEARCHES]
    monkeypatch.setattr(searches, "DNF_SEARCHES", quiet)
    found = sl.learn(RANDOM, minimize="literals", jobs=2, time_limit=None)
    assert (found.errors, found.optimal, "literal LP" in found.run.searches) == (0, False, True)


@pytest.mark.parametrize("where", ["worker", "here", "polishing"])
def test_an_exception_is_logged_and_costs_no_result(where, search_failures):
    faulty = {
        "worker": in_a_worker(Search("faulty", broken)),
        "here": Search("faulty", broken),
        "polishing": Search("faulty", lambda state: {}["a slip"], polishes=True),
    }[where]

    greedy, sat = named(sl.DNF(), "greedy cover", "pinned SAT")
    chosen = [greedy, faulty, replace(sat, name="faulty", after=1, helps_after=never)]  # It waits for the worker.
    assert optima(XOR, sl.DNF(), chosen, jobs=2) == [2]
    assert ["KeyError('a slip')" in line for line in search_failures] == [True]
    search_failures.clear()


def test_an_exception_is_raised_if_nothing_else_finds_a_concept(search_failures):
    with pytest.raises(KeyError):
        run_portfolio([Search("faulty", broken)], state_for(XOR, sl.DNF()))
    search_failures.clear()


def test_a_limit_ends_only_the_search_that_passes_it():
    def too_large(state):
        raise LimitError("too large")

    assert optima(XOR, sl.DNF(), [Search("large", too_large), *searches.DNF_SEARCHES]) == [2]


def test_a_false_bound_is_never_outlived():
    liar = Search("liar", lambda state: state.prove(state.measure, 9, exhausted(())))
    with pytest.raises(AssertionError, match="liar claimed size >= 9"):
        run_portfolio([liar, *searches.DNF_SEARCHES], state_for(XOR, sl.DNF()))


def test_this_process_takes_over_from_a_worker_that_dies():
    greedy, lp = named(sl.DNF(), "greedy cover", "covering LP")
    doomed = replace(lp, run=partial(dying, os.getpid(), lp.run))
    assert optima(RANDOM, sl.DNF(), [greedy, doomed], jobs=2) == optima(RANDOM, sl.DNF(), searches.DNF_SEARCHES)


@pytest.mark.parametrize("fault", ["no interpreter", "no pickle"])
def test_it_goes_on_where_no_worker_can_start(fault, monkeypatch, tmp_path, search_failures):
    greedy, lp = named(sl.DNF(), "greedy cover", "covering LP")
    if fault == "no interpreter":
        monkeypatch.setattr(sys, "executable", str(tmp_path / "nothing"))
    assert optima(XOR, sl.DNF(), [greedy, replace(lp, run=lambda state: lp.run(state))], jobs=2) == [2]
    assert ["could not start" in line for line in search_failures] == [True]
    search_failures.clear()


@pytest.mark.parametrize(
    "concept_class,method,name,minimize,least",
    [
        (sl.DNF(), "sat-plain", "SAT", "size", 2),
        (sl.Conjunction(), "sat", "MaxSAT", "errors", 2),
        (sl.DecisionList(2), "direct", "branch and bound", "size", 2),
        (sl.Halfspace(), "lp", "LP", "errors", 2),
        (sl.Ball(), "reduction", "LP", "errors", 2),
    ],
)
def test_every_family_of_search_runs_in_the_one_kind_of_worker(concept_class, method, name, minimize, least):
    state = state_for(XOR, concept_class, jobs=2, method=method, minimize=minimize)
    run_portfolio(map(in_a_worker, named(concept_class, name, method=method)), state)
    assert (state.lower, state.upper, state.incumbent.search, state.bounds[-1].search) == (least, least, name, name)
    assert state.bounds[-1].certificate().rows


def test_a_backlog_of_concepts_from_a_worker_shrinks_to_the_best():
    """Measuring each on the whole sample would keep the search running long past its deadline."""
    state = state_for(XOR, sl.DNF())
    concepts = [sl.learn(XOR, method=method).concept for method in ("memorize", "sat")]
    worse, better = map(state.problem.measured, concepts)
    backlog = [worse, LowerBound(1, exhausted(()), "bound"), replace(better, size=0)]
    Worker.deliver(SimpleNamespace(_state=state, _child=SimpleNamespace(arrived=lambda: backlog)))
    assert [(bounds.lower, bounds.upper) for bounds in state.context.history] == [(1, None), (1, 2)]


def test_only_a_search_that_honours_it_is_given_a_mixed_cost():
    plain = state_for(XOR, sl.DNF(), minimize="errors")
    problem = replace(plain.problem, objective=(Cost("cost", literals=1, errors=3),))
    run_portfolio(
        [Search("plain", lambda state: pytest.fail("it ran"))], SearchState(problem, plain.reduced, plain.context)
    )
    concepts = [*sl.DNF().constants(XOR.frame), sl.learn(XOR).concept]

    def offer_all(state):
        for concept in concepts:
            state.offer_concept(concept, state.searching)

    state = SearchState(problem, plain.reduced, plain.context)
    run_portfolio([Search("listing", offer_all, honours=lambda constraint: True)], state)
    assert [bounds.upper for bounds in state.context.history] == [4, Fraction(4, 3)]
    assert [problem.held_at(cap).admits(state.incumbent) for cap in (3, 4)] == [False, True]
