"""`verify` accepts true results and refuses altered ones."""

import json
from dataclasses import replace
from itertools import product

import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.expression import Literal, Op
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import Constraints, Problem
from solverlearn.output.summary import verdict
from solverlearn.proofs.certifying import certified
from solverlearn.proofs.evidence import holds
from tests.commands import call, call_after, write_table
from tests.support import INSTANCES, random_bits, verdicts

CUBE = list(product((0, 1), repeat=3))
XOR = CUBE, [a ^ b for a, b, _ in CUBE]
ODD = CUBE, [a ^ b ^ c for a, b, c in CUBE]
MAJORITY = CUBE, [sum(row) > 1 for row in CUBE]
CLASH = [*CUBE, CUBE[0]], [1] + [0] * 8
# Positives that conflict as the corners of a pentagon do: no three pairwise, yet three terms are needed.
PENTAGON = (
    [[int(j not in (i, (i + step) % 5)) for j in range(5)] for step in (0, 1) for i in range(5)],
    [1] * 5 + [0] * 5,
)
TRIANGLE = [(1, 1, 1), (0, 0, 1), (0, 1, 0), (1, 0, 0)], [1, 0, 0, 0]

WEIGHING = {"groups": [[0], [1], [2], [3], [4]], "weights": [1] * 5, "per_term": 2}
NO_WEIGHTS = {"groups": [], "weights": [], "per_term": 0, "leaf": True}
SLOW_TO_FIND = {
    "weights": {"weights": [1] * 5, "per_term": 2, "per_literal": 0},
    "branch-and-price": {"tree": [{"split": [0, 2]}, NO_WEIGHTS, WEIGHING, NO_WEIGHTS]},
    "listing": {
        "duals": {"weights": [1] * 5, "per_term": 3, "per_literal": 0},
        "rows": [0, 1, 2, 3, 4],
        "columns": [[0, 2], [1, 3], [2, 4], [0, 3], [1, 4]],
        "literals": [0] * 5,
        "per_term": 1,
        "per_literal": 0,
        "scale": 2,
        "blocks": [{"rows": 5, "bound": 3, "tree": [{"weights": [1] * 5}]}],
    },
}
"""The search turns to such evidence only on harder instances. Saved results depend on these shapes."""

REFUTATIONS = {
    "clash": (CLASH, "--class dnf"),
    "forced": (XOR, "--class conjunction"),
    "stuck": (XOR, "--class decision-list -k 1"),
    "parity-sum": (MAJORITY, "--class parity"),
    "farkas": (XOR, "--class halfspace"),
    "clique": (ODD, "--class k-term-dnf -k 3"),
    "clausal": (PENTAGON, "--class k-term-dnf -k 2"),
    "weights": (PENTAGON, "--class k-term-dnf -k 2"),
    "branch-and-price": (PENTAGON, "--class k-term-dnf -k 2"),
    "listing": (PENTAGON, "--class k-term-dnf -k 2"),
    "set-cover": (TRIANGLE, "--class conjunction --max-size 1"),
    "leaves": (ODD, "--class decision-tree --max-size 5"),
}


class Saved:
    def __init__(self, folder, table, flags=""):
        self.table, self.data, self.path = table, write_table(folder / "data.csv", *table), folder / "result.json"
        self.result = json.loads(call("learn", self.data, *flags.split(), "--certify", "--json", "--jobs", 1).out)

    def verify(self):
        self.path.write_text(json.dumps(self.result))
        return call("verify", self.path, self.data)

    def holds(self):
        ended = self.verify()
        return ended.code == 0 and "Every claim holds" in ended.out

    def name_rows(self, rows):
        self.result["certificate"]["rows"] = self.result["witness"]["rows"] = rows


def refutation(folder, kind):
    saved = Saved(folder, *REFUTATIONS[kind])
    if kind in SLOW_TO_FIND:
        saved.result["certificate"] |= {"kind": kind, "evidence": dict(SLOW_TO_FIND[kind])}
    assert saved.result["certificate"]["kind"] == kind
    assert saved.holds()
    return saved


@pytest.mark.parametrize("kind", REFUTATIONS)
def test_evidence_fails_without_any_one_of_its_rows(tmp_path, kind):
    saved = refutation(tmp_path, kind)
    rows = saved.result["witness"]["rows"]
    for altered in [[], [*rows, 99], [*rows, rows[0]], *([row for row in rows if row != gone] for gone in rows)]:
        saved.name_rows(altered)
        assert saved.verify().code == 3, altered


@pytest.mark.parametrize("kind", REFUTATIONS)
def test_evidence_fails_on_data_that_a_concept_fits(tmp_path, kind):
    saved = refutation(tmp_path, kind)
    rows, labels = saved.table
    write_table(saved.data, [[int(label), *row[1:]] for row, label in zip(rows, labels, strict=True)], labels)
    assert saved.verify().code == 3


@pytest.mark.parametrize("kind", REFUTATIONS)
@pytest.mark.parametrize(
    "wider", [{"max_errors": 4}, {"max_errors": None}, {"class": "dnf", "k": None, "method": "sat"}]
)
def test_evidence_does_not_stretch_to_a_wider_claim(tmp_path, kind, wider):
    saved = refutation(tmp_path, kind)
    saved.result |= {**wider, "max_size": None}
    assert saved.verify().code == (0 if kind == "clash" and "class" in wider else 3)


@pytest.mark.parametrize(
    "kind,evidence",
    [
        ("weights", {"per_term": 1}),
        ("weights", {"per_term": 3}),
        ("weights", {"per_term": 0, "per_literal": 1}),
        ("weights", {"weights": [3, 1, 1, 1, 1]}),
        ("weights", {"weights": [9, -9, 9, -9, 9]}),
        ("weights", {"weights": [1.0] * 5}),
        ("weights", {"weights": [2**62] * 5, "per_term": 1}),
        ("branch-and-price", {"tree": []}),
        ("branch-and-price", {"tree": [WEIGHING]}),
        ("branch-and-price", {"tree": [{"split": [0, 2]}, NO_WEIGHTS]}),
        ("branch-and-price", {"tree": [NO_WEIGHTS, NO_WEIGHTS]}),
        *(
            ("branch-and-price", {"tree": [{"split": group}, NO_WEIGHTS, NO_WEIGHTS]})
            for group in ([], [5], [-1], [True], [0.0], "0", None)
        ),
        *(
            ("branch-and-price", {"tree": [WEIGHING | {"leaf": True} | change]})
            for change in (
                {"per_term": 1},
                {"per_term": -1},
                {"per_term": 2.0},
                {"per_term": 2**64},
                {"weights": [1] * 4},
                {"weights": [1, 1, 1, 1, -1]},
                {"weights": [2**62] * 5},
                {"groups": [[0], [1], [2], [3], [0, 1]]},
                {"leaf": "yes"},
            )
        ),
        ("listing", {"columns": [[0, 2], [1, 3], [2, 4], [0, 3], [1]]}),
        ("listing", {"columns": [[0, 2], [1, 3], [2, 4], [0, 3], [1, 4, 5]]}),
        ("listing", {"columns": [[0, 2], [1, 3], [2, 4], [0, 3], [1, 4, -1]]}),
        ("listing", {"literals": [0, 0, 0, 0, 4]}),
        ("listing", {"literals": [0, 0, 0, 0, -1]}),
        ("listing", {"literals": []}),
        ("listing", {"rows": [0, 1, 2, 3, -1]}),
        ("listing", {"rows": [0, 1, 2, 4, 3]}),
        ("listing", {"per_term": 2}),
        ("listing", {"per_literal": 1}),
        ("listing", {"duals": {"weights": [9] * 5, "per_term": 2, "per_literal": 0}}),
        ("listing", {"duals": {"weights": [1] * 5, "per_term": 2, "per_literal": 1}}),
        ("set-cover", {"columns": [[0], [1], [2]]}),
        ("set-cover", {"literals": [2] * 3}),
        ("set-cover", {"blocks": []}),
        ("farkas", {"conflicts": []}),
        ("farkas", {"conflicts": [[]]}),
        ("farkas", {"conflicts": [[[row, "0"] for row in range(4)]]}),
        ("farkas", {"conflicts": [[[row, "-1"] for row in range(4)]]}),
        ("farkas", {"conflicts": [[[0, "1"], [1, "1"], [2, "1"], [3, "1.000000000000000000001"]]]}),
        ("farkas", {"conflicts": [[[0, "1"], [1, "1"]]]}),
        ("clausal", {"order": [0] * 10}),
        ("leaves", {"members": [0, 0, 0, 0]}),
    ],
)
def test_altered_evidence_fails(tmp_path, kind, evidence):
    saved = refutation(tmp_path, kind)
    saved.result["certificate"]["evidence"] |= evidence
    assert saved.verify().code == 3


@pytest.mark.parametrize("proof", [[], ["0"], ["1 0", "-1 0"], ["d 1 0"], ["words"], None])
def test_altered_proofs_fail(tmp_path, proof):
    saved = Saved(tmp_path, random_bits(24, 6, seed=1), "--method sat-plain")  # Too hard for propagation alone.
    assert saved.holds()
    saved.result["objectives"][0]["certificate"]["evidence"]["proof"] = proof
    assert saved.verify().code == 3


def test_a_chart_with_a_price_on_its_cap_holds_only_under_that_cap():
    """One clause of three literals rejects both negatives, and so do two of one literal each."""
    sample = sl.Sample([[int(i == j) for j in range(5)] for i in range(5)], [0, 0, 1, 1, 1])
    chart = {"rows": [0, 1], "columns": [[0], [1], [0, 1]], "literals": [1, 1, 3], "capped": "size"}
    tree = {"scale": 1, "blocks": [{"rows": 2, "bound": 3, "tree": [{"weights": [2, 2], "price": 1}]}]}
    certificate = Certificate(tuple(range(5)), "", "set-cover", chart | tree | {"per_term": 0, "per_literal": 1})
    problems = (Problem(sample, sl.KCNF(3), Constraints(size, 2, 0)) for size in (1, 2, None))
    assert [holds(certificate, problem, Deadline()) for problem in problems] == [True, False, False]


def test_a_none_under_caps_states_them(tmp_path):
    saved = Saved(tmp_path, ODD, "--max-size 1 --max-errors 1")
    assert "given at most 1 term and at most 1 error" in saved.verify().out


def test_a_bound_on_clauses_does_not_pass_for_one_on_terms(tmp_path):
    table = CUBE, [a and b and c for a, b, c in CUBE]
    saved = Saved(tmp_path, table, "--class k-cnf -k 2 --max-size 1")
    assert saved.holds()
    saved.result |= {"class": "k-term-dnf", "method": "reduction"}  # One term fits.
    assert saved.verify().code == 3


ALTERATIONS = {
    "literal": lambda result: result["concept"]["terms"][0][0].update(value=0),
    "lost term": lambda result: result["concept"]["terms"].pop(),
    "formula": lambda result: result.update(formula="x1"),
    "size": lambda result: result.update(size=2),
    "literals": lambda result: result.update(literals=5),
    "errors": lambda result: result.update(errors=1),
    "misclassified": lambda result: result.update(misclassified=[1]),
    "optimal": lambda result: result["objectives"][0].update(lower_bound=2),
    "value": lambda result: result["objectives"][0].update(value=2, lower_bound=2),
    "bound": lambda result: result["objectives"][0].update(lower_bound=4),
    "class": lambda result: result.update({"class": "k-term-dnf", "k": 2}),
    "width": lambda result: result.update({"class": "k-dnf", "k": 1}),
    "found in": lambda result: result.update(proper=False, found_in="1-CNF"),
    "cap": lambda result: result.update(max_size=2),
    "examples": lambda result: result.update(examples=800),
    "epsilon": lambda result: result["guarantee"].update(epsilon=result["guarantee"]["epsilon"] * 0.999),
    "delta": lambda result: result["guarantee"].update(delta=0.01),
    "vacuous": lambda result: result["guarantee"].update(vacuous=True),
}


@pytest.mark.parametrize("name", ALTERATIONS)
def test_an_altered_concept_bound_or_summary_fails(tmp_path, name):
    saved = Saved(tmp_path, (MAJORITY[0] * 20, MAJORITY[1] * 20))
    assert saved.holds()
    ALTERATIONS[name](saved.result)
    assert saved.verify().code == 3


def test_a_larger_concept_cannot_borrow_the_proof_of_a_smaller_bound(tmp_path):
    saved = Saved(tmp_path, MAJORITY)
    proved = saved.result["objectives"][0]
    saved = Saved(tmp_path, MAJORITY, "--method memorize")
    saved.result |= {"method": "sat", "optimal": True, "objectives": [proved | {"value": 4, "lower_bound": 4}]}
    ended = saved.verify()
    assert ended.code == 3
    assert "false          every DNF has at least 4 terms" in ended.out


def test_a_bound_without_evidence_is_not_certified(tmp_path):
    saved = Saved(tmp_path, MAJORITY)
    del saved.result["objectives"][0]["certificate"]
    ended = saved.verify()
    assert ended.code == 0
    assert "not certified  every DNF has at least 3 terms" in ended.out


def test_altered_data_fails(tmp_path):
    saved = Saved(tmp_path, MAJORITY)
    rows, labels = MAJORITY
    for table in [(rows[1:], labels[1:]), (rows, labels[::-1]), ([(1, 1, 0), *rows[1:]], labels)]:
        write_table(saved.data, *table)
        assert saved.verify().code == 3


@pytest.mark.parametrize("kind", ["clausal", "farkas", "weights", "branch-and-price", "listing", "set-cover"])
def test_no_solver_is_involved(tmp_path, kind):
    saved = refutation(tmp_path, kind)
    barred = "import sys; sys.modules.update(dict.fromkeys(['pysat', 'pysolvers', 'pulp', 'highspy', 'numba']))"
    ended = call_after(barred, "verify", saved.path, saved.data)
    assert (ended.code, ended.out.splitlines()[-1]) == (0, "Every claim holds.")


@pytest.mark.parametrize(
    "cells", [{"x1": "1", "x2": "1"}, {"x1": "0", "x2": "2"}, {"x1": None, "x2": "1"}, {"x1": "0"}]
)
def test_the_row_of_disagreement_must_be_possible_and_tell_two_apart(tmp_path, cells):
    saved = Saved(tmp_path, ([(0, 0), (1, 1)], [0, 1]), "--solutions 2")
    assert "checked        the row given is a possible one" in saved.verify().out
    saved.result["disagreement"] = cells
    assert "false          the row given" in saved.verify().out


def test_a_test_that_its_column_does_not_offer_is_outside_the_class():
    sample = sl.Sample([[2], [3], [4]], [0, 1, 0])
    found = sl.learn(sample, sl.Conjunction())
    forged = replace(found, concept=type(found.concept).of([(Literal("x1", Op.EQ, "3"),)]), guarantee=None)
    claims = {claim.statement: claim.verdict for claim in sl.verify(forged, sample)}
    assert (claims["the concept is a conjunction"], claims["it makes 0 errors"]) == ("false", "checked")


def test_a_coordinate_counted_twice_makes_no_ball():
    sample = sl.Sample([[2], [3], [4]], [0, 1, 0])
    ball = sl.learn(sample, sl.Ball()).concept
    stretched = replace(ball, expression=replace(ball.expression, centre=ball.expression.centre * 2))
    assert [sl.Ball().contains(concept, sample.frame) for concept in (ball, stretched)] == [True, False]


def test_a_cap_on_the_weights_of_a_lifted_ball_refutes_no_ball():
    sample = sl.Sample([[2], [3], [4]], [0, 1, 0])
    found = sl.learn(sample, sl.Ball())
    conflicts = [[[-1, "1"]], [[0, "1"], [1, "1"], [-1, "5"]]]
    certificate = Certificate((1, 2, 3), "", "clausal", {"conflicts": conflicts, "proof": []})
    assert "false" in verdicts(sl.Refuted(certificate, run=replace(found.run, max_size=1)), sample)


@pytest.mark.parametrize("reach,kind", [(2, "clique"), (3, "clausal")])
def test_a_weaker_bound_is_certified_where_the_best_is_out_of_reach(tmp_path, monkeypatch, reach, kind):
    def within_reach(certificate, problem, deadline):
        if problem.constraints.size >= reach:
            raise OutOfTime
        return certified(certificate, problem, deadline)

    monkeypatch.setattr("solverlearn.proofs.certifying.certified", within_reach)
    sample = sl.read(INSTANCES / "mycielski-3.csv")
    sl.save(sl.learn(sample, certify=True, jobs=1), path := tmp_path / "result.json")
    found = sl.load(path)
    claims = {claim.statement: claim.verdict for claim in sl.verify(found, sample)}
    assert claims["every DNF has at least 4 terms"] == "not certified"
    assert claims[f"every DNF has at least {reach} terms ({kind} evidence)"] == "checked"
    assert verdict(found)[1:] == ["Proved smallest: 3 terms cannot do it.", f"Certified: at least {reach} terms."]
    boasting = replace(found, objectives=(replace(found.objectives[0], certified_bound=reach + 1),))
    assert "false" in verdicts(boasting, sample)


def test_only_a_checked_claim_is_true():
    sample = sl.Sample(*PENTAGON)
    assert all(sl.verify(sl.learn(sample, certify=True), sample))
    assert not all(sl.verify(sl.learn(sample), sample))
    assert not all(sl.verify(sl.learn(sample, certify=True), sample.take(range(7))))
    with pytest.raises(sl.InputError, match="an outcome and a sample"):
        sl.verify("result.json", "data.csv")
