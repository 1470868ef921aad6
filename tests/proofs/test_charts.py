"""Chart evidence must never show a bound that is false."""

import random
from dataclasses import replace

import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import Constraints, Problem
from solverlearn.proofs.evidence import holds
from tests.functions import TYPES, best_covers, function_of, pla, random_lines, table_of


def shows(evidence, function, **caps):
    return holds(Certificate((), "", "chart", evidence), Problem(function, sl.DNF(), Constraints(**caps)), Deadline())


def clique(points):
    """The claim that each point needs a term of its own."""
    block = {"rows": len(points), "bound": len(points), "tree": [{"weights": [1] * len(points)}]}
    return {"points": points, "terms": points, "per_term": 1, "per_literal": 0, "scale": 1, "blocks": [block]}


def test_the_points_must_be_ones_that_no_term_joins():
    function = function_of(pla(["00 1", "11 1", "01 -"]))
    assert shows(clique(["00 1", "11 1"]), function, size=1)
    assert not shows(clique(["00 1", "11 1"]), function, size=2)
    assert not shows(clique(["00 1", "11 1"]), function, literals=1)
    assert not shows(clique(["00 1", "11 1"]), function_of(pla(["00 1", "11 1", "01 -", "10 -"])), size=1)
    for third in "10 1", "01 1", "00 1", "1- 1", "00 0", "000 1", 7:
        assert not shows(clique(["00 1", "11 1", third]), function, size=2)


def test_a_term_for_two_outputs_is_not_overlooked():
    assert not shows(clique(["1 10", "1 01"]), function_of(pla(["1 11"])), size=1)
    assert shows(clique(["1 10", "0 01"]), function_of(pla(["1 10", "0 01"])), size=1)


def test_a_listed_term_must_be_as_short_as_any_that_covers_its_points():
    evidence = clique(["11 1"]) | {"per_term": 0, "per_literal": 1}
    evidence["blocks"] = [{"rows": 1, "bound": 2, "tree": [{"weights": [2]}]}]
    assert shows(evidence, function_of(pla(["11 1"])), literals=1)
    assert not shows(evidence, function_of(pla(["1- 1"])), literals=1)


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("goal", ["size", "literals"])
def test_evidence_for_one_function_shows_nothing_false_about_a_similar_one(kind, goal):
    rng, false_claims = random.Random(0), 0
    for seed in range(8):
        lines = random_lines(seed, 4, 2, 12, kind, "0101-")
        (objective,) = sl.simplify(function_of(pla(lines, kind)), minimize=goal, certify=True).objectives
        for place in rng.sample(range(12), 4):
            other = [*lines[:place], lines[place][:5] + rng.choice(["--", "~~"]), *lines[place + 1 :]]
            if best_covers(table_of(other, kind), 4, 2, [goal])[0] < [objective.value]:
                false_claims += 1
                caps = {goal: objective.value - 1}
                assert not shows(objective.certificate.evidence, function_of(pla(other, kind)), **caps)
    assert false_claims > 3


def test_a_wrong_concept_is_found_false():
    found = sl.simplify(["f = a & b", "g = a | b"], certify=True)
    assert sl.verify(found, ["g = a | b", "f = a & b"])
    for other in ["f = a | b", "g = a & b"], ["f = a & b", "h = a | b"], ["f = a & b", "g = a ^ b"], "a & b":
        assert "false" in [claim.verdict for claim in sl.verify(found, other)]
    single = replace(found, concept=found.concept.outputs["f"], objectives=())
    assert not sl.verify(single, ["f = a & b", "g = a | b"])
