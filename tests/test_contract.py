"""The contract that every class and route keeps, held to brute force."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.output.result_reader import outcomes_in
from solverlearn.output.result_writer import document
from tests import oracle
from tests.support import EVERY_CLASS, sample_of, seeded, tiny_tables, verdicts

ROUTES = [(concept_class, route) for concept_class in EVERY_CLASS for route in concept_class.routes()]


def over(routes):
    return pytest.mark.parametrize("concept_class,route", routes, ids=[f"{c.title}/{r.name}" for c, r in routes])


def tables_for(concept_class, weighted=False):
    return tiny_tables(numeric=concept_class.name in ("halfspace", "halfspaces", "ball"), weighted=weighted)


def reachable_by(concept_class, tiny):
    return oracle.concepts(tiny, concept_class.name, concept_class.parameter)


def check_outcome(outcome, tiny, reachable, goals=(), max_errors=0, max_size=None):
    sample = sample_of(tiny)
    expected = oracle.best(tiny, reachable, goals, max_errors, max_size)
    if expected is None:
        assert isinstance(outcome, sl.Refuted)
        rows = [number - 1 for number in outcome.certificate.rows]
        assert oracle.best(tiny, reachable, (), max_errors, max_size, rows) is None
        assert outcome.certificate.minimal
        for dropped in rows:
            assert oracle.best(tiny, reachable, (), max_errors, max_size, set(rows) - {dropped}) is not None
    else:
        assert isinstance(outcome, sl.Found)
        accepted = tiny.mask(outcome.concept.predict(sample))
        assert accepted in {rows for rows, _, _ in reachable}
        assert outcome.errors == tiny.errors(accepted)
        assert max_errors is None or outcome.errors <= max_errors
        assert [(goal.value, goal.lower_bound) for goal in outcome.objectives] == [(v, v) for v in expected]
    saved = json.loads(json.dumps(document([outcome])))
    (loaded,) = outcomes_in(saved, "result.json")
    assert json.loads(json.dumps(document([loaded]))) == saved
    assert replace(loaded, run=outcome.run) == outcome
    assert verdicts(loaded, sample) == {"checked"}


@over([pair for pair in ROUTES if pair[1].exact])
@seeded(25)
@given(data=st.data())
def test_consistent_and_smallest_concepts(concept_class, route, data):
    tiny = data.draw(tables_for(concept_class))
    choices = [(), ("size",), ("literals",), ("size", "literals"), ("literals", "size")]
    goals = data.draw(st.sampled_from(choices if concept_class.has_size else [()]))
    outcome = sl.learn(sample_of(tiny), concept_class, method=route.name, minimize=goals, certify=True)
    check_outcome(outcome, tiny, reachable_by(concept_class, tiny), goals)


@over([pair for pair in ROUTES if pair[1].exact])
@seeded(25)
@given(data=st.data())
def test_errors_weights_and_caps(concept_class, route, data):
    tiny = data.draw(tables_for(concept_class, weighted=True))
    choices = [("errors",), ("errors", "size"), ("size",), ("size", "errors"), ("errors", "literals"), ()]
    goals = data.draw(st.sampled_from(choices if concept_class.has_size else [("errors",), ()]))
    max_errors = data.draw(st.sampled_from([None, None, 0, 1] if goals[:1] == ("errors",) else [0, 1, 2]))
    max_size = data.draw(st.sampled_from([None, None, 1, 2] if concept_class.has_size else [None]))
    caps = {"max_errors": max_errors, "max_size": max_size}
    outcome = sl.learn(sample_of(tiny), concept_class, method=route.name, minimize=goals, certify=True, **caps)
    check_outcome(outcome, tiny, reachable_by(concept_class, tiny), goals, **caps)


@over([pair for pair in ROUTES if not pair[1].exact])
@seeded(20)
@given(data=st.data())
def test_improper_and_incomplete_routes_never_claim_too_much(concept_class, route, data):
    tiny = data.draw(tables_for(concept_class))
    sample = sample_of(tiny)
    outcome = sl.learn(sample, concept_class, method=route.name, certify=True)
    exists = oracle.best(tiny, reachable_by(concept_class, tiny)) is not None
    if isinstance(outcome, sl.Found):
        assert tiny.errors(tiny.mask(outcome.concept.predict(sample))) == 0
        assert exists or not outcome.proper
        assert not outcome.optimal
    else:
        assert isinstance(outcome, sl.Unknown if route.name == "boosting" else sl.Refuted)
        assert isinstance(outcome, sl.Unknown) or not exists
    assert "false" not in verdicts(outcome, sample)
    assert bool(sl.verify(outcome, sample)) != isinstance(outcome, sl.Unknown)


def test_a_term_of_a_k_dnf_keeps_a_literal_that_always_holds():
    outcome = sl.learn(sl.Sample([["c"]], [1]), sl.KDNF(1), minimize="literals")
    assert (outcome.concept.literals, outcome.optimal) == (1, True)
