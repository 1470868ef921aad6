"""Constraints on rules, the penalty and class weights, held to brute force and to `verify`."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.classes import rule_route
from solverlearn.classes.base import Route
from solverlearn.classes.constraints import MinSupport
from solverlearn.core import limits
from solverlearn.core.cubes import BooleanFunction
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import Constraints, Problem
from solverlearn.encodings.terms import RulesEncoding
from solverlearn.proofs.evidence import CLAUSAL, RULES, holds
from solverlearn.search.base import Search
from solverlearn.search.rules.column_bounds import find_an_uncovered_row
from tests import rule_oracle
from tests.commands import call, write_table
from tests.search.alone import run_for, state_for
from tests.support import sample_of, truth_table, verdicts

OPTIONS = {
    "max_conditions": 2,
    "min_support": 3,
    "increasing": ["x1"],
    "decreasing": ["x2"],
    "require": None,
    "penalty": Fraction(3, 4),
    "class_weight": {1: 3, 0: 0.5},
}
CLASSES = [sl.DNF(), sl.CNF(), sl.KDNF(2), sl.KClauseCNF(2), sl.KCNF(3), sl.KTermDNF(2)]
QUESTIONS = [(("size",), 0, None), (("errors", "literals"), None, 2), (("size", "errors"), 2, None), ((), 1, 3)]


def check(tiny, concept_class, names, goals, max_errors, max_size, certify):
    asked = {name: OPTIONS[name] for name in names}
    clauses, sample = "cnf" in concept_class.name, sample_of(tiny)
    narrow = {name: asked[name] for name in asked.keys() - {"require", "penalty", "class_weight"}}
    if concept_class.name in ("k-dnf", "k-cnf"):
        narrow |= {"shortest": 1, "max_conditions": min(concept_class.k, narrow.get("max_conditions", 9))}
    required = []
    if "require" in asked:
        by_text = {literal.text: literal for literal in rule_oracle.literals(tiny)}
        rule = [by_text["x1"], by_text["x2 <= 6.0"]]
        if rule_oracle.reach(tiny, rule, clauses).bit_count() < narrow.get("min_support", 0):
            rule.pop()
        required, asked["require"] = [rule], (" or " if clauses else " and ").join(x.text for x in rule)
    if "penalty" in asked:
        goals, max_errors = ("cost", *goals[1:]), max_errors or None
    most = min((cap for cap in (max_size, concept_class.size_limit) if cap is not None), default=None)
    reachable = rule_oracle.formulas(tiny, clauses, rule_oracle.allowed_rules(tiny, clauses, **narrow), required, most)
    weight = (Fraction(1, 2), 3) if "class_weight" in asked else (1, 1)
    expected = rule_oracle.least(tiny, reachable, goals, max_errors, asked.get("penalty", 0), weight)
    caps = {"minimize": goals, "max_errors": max_errors, "max_size": max_size}
    sl.save(sl.learn(sample, concept_class, certify=certify, jobs=1, time_limit=None, **caps, **asked), "result.json")
    outcome = sl.load("result.json")
    assert isinstance(outcome, sl.Refuted if expected is None else sl.Found)
    assert expected is None or [(o.value, o.lower_bound) for o in outcome.objectives] == [(v, v) for v in expected]
    assert verdicts(outcome, sample) <= ({"checked"} if certify else {"checked", "not certified"})


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("number,names", list(enumerate(rule_oracle.option_sets(OPTIONS))), ids=str)
def test_each_option_and_each_pair_agree_with_brute_force(number, names):
    for turn, question in enumerate(QUESTIONS):
        tiny = rule_oracle.mixed_table(4 * number + turn + number // 2, rows=9)
        check(tiny, CLASSES[(number + turn) % len(CLASSES)], names, *question, certify=True)
    tiny = rule_oracle.mixed_table(number, rows=26)  # Enough rows for the searches that take turns.
    check(tiny, CLASSES[number % len(CLASSES)], names, *[((), 0, 3), (("errors",), None, 2)][number % 2], certify=False)


def test_support_may_need_a_threshold_inside_a_run_of_negatives():
    sample = sl.Sample([[x] for x in range(2, 12)], [0] * 8 + [1] * 2)
    found = sl.learn(sample, minimize="errors", min_support=3, certify=True)
    assert (str(found.concept), found.errors, found.optimal) == ("x1 > 8.5", 1, True)
    none = sl.learn(sample, min_support="30%", certify=True)
    assert isinstance(none, sl.Refuted)
    assert verdicts(found, sample) == verdicts(none, sample) == {"checked"}


def test_a_required_rule_stays_although_another_implies_it():
    sample = truth_table(4, lambda a, b, c, d: a)
    found = sl.learn(sample, require=["x1 and x2", "x1 and x3", "x1 and x4"], solutions=3)
    assert (found.concept.size, found.concept.literals, found.optimal) == (4, 7, True)
    assert verdicts(found, sample) == {"checked", "not certified"}


def test_a_required_threshold_may_part_rows_that_the_cuts_do_not():
    sample = sl.Sample([[x] for x in range(2, 32)], [x > 29 or x in (3, 6, 9) for x in range(2, 32)])
    found = sl.learn(sample, minimize="errors", max_size=1, max_cuts=1, require="x1 > 29", certify=True)
    assert (found.errors, found.optimal, verdicts(found, sample)) == (3, True, {"checked"})


@pytest.mark.parametrize(
    "field,forged",
    [
        ("constraints", {"max_conditions": 1}),
        ("constraints", {"min_support": 3}),
        ("constraints", {"increasing": ["x3"]}),
        ("constraints", {"decreasing": ["x1"]}),
        ("constraints", {"require": [[{"feature": "x2", "op": "==", "value": 1}]]}),
        ("penalty", "1/2"),
        ("penalty", None),
        ("class_weight", {"negative": "1", "positive": "2"}),
    ],
)
def test_an_altered_result_fails_verify(field, forged, tmp_path):
    sample = truth_table(3, lambda a, b, c: (a and not c) or (b and c and not a))
    sl.save(sl.learn(sample, max_conditions=2, penalty=0.25, certify=True), "result.json")
    saved = json.loads((tmp_path / "result.json").read_text())
    assert (saved["errors"], saved["objectives"][0]["name"]) == (1, "cost")
    assert verdicts(sl.load("result.json"), sample) == {"checked"}
    (tmp_path / "result.json").write_text(json.dumps(saved | {field: forged}))
    assert "false" in verdicts(sl.load("result.json"), sample)


def test_a_none_does_not_survive_looser_constraints(tmp_path):
    sample = truth_table(3, lambda a, b, c: a and b and c)
    sl.save(sl.learn(sample, max_conditions=2, certify=True), "result.json")
    saved = json.loads((tmp_path / "result.json").read_text())
    (tmp_path / "result.json").write_text(json.dumps(saved | {"constraints": {"max_conditions": 3}}))
    assert "false" in verdicts(sl.load("result.json"), sample)


def test_for_lists_and_trees_the_conditions_of_a_rule_are_k():
    sample = truth_table(3, lambda a, b, c: a ^ b ^ c)
    for concept_class in (sl.DecisionTree(), sl.DecisionList(3)):
        none = sl.learn(sample, concept_class, max_conditions=2)
        assert (type(none), none.run.k) == (sl.Refuted, 2)


@pytest.mark.parametrize(
    "flags,cause",
    [
        (["--max-conditions", 0], "at least 1"),
        (["--min-support", 0.5], "as in 1%"),
        (["--min-support", 9], "more than the 4 rows"),
        (["--increasing", "height"], "the features are age and town"),
        (["--increasing", "town"], "holds categories"),
        (["--increasing", "all", "--decreasing", "all"], "both name"),
        (["--require", "age > 3 and"], "age > 3 and"),
        (["--require", "false"], "can never hold"),
        (["--require", "age > 5 and age <= 3"], "can never hold"),
        (["--require", "town == Oslo and town == Lima"], "can never hold"),
        (["--require", "true", "--class", "cnf"], "rules nothing out"),
        (["--require", "height > 3"], "'height'"),
        (["--require", "town == Rome"], "Rome"),
        (["--require", "age > 3", "--decreasing", "age"], "breaks --decreasing"),
        (["--require", "age > 3", "--class", "decision-tree"], "depends on the tests before it"),
        (["--increasing", "age", "--class", "decision-list"], "depends on the tests before it"),
        (["--penalty", "-1"], "--penalty must be"),
        (["--penalty", 1, "--minimize", "size"], "leave out --minimize"),
        (["--penalty", 1, "--class", "halfspace"], "a halfspace has none"),
        (["--min-support", 1, "--class", "conjunction"], "--class dnf --max-size 1"),
        (["--min-support", 1, "--method", "sat-plain"], "leave out --method"),
        (["--class-weight", "maybe=2"], "the labels are '0' and '1'"),
        (["--class-weight", "1=0"], "above 0"),
    ],
)
def test_what_has_no_meaning_is_refused_with_the_cause(flags, cause, tmp_path):
    rows = [[2, "Oslo"], [4, "Lima"], [6, "Oslo"], [7, "Lima"]]
    ended = call("learn", write_table(tmp_path / "t.csv", rows, [0, 0, 1, 1], ["age", "town"]), *flags)
    assert ended.code == 2 and cause in " ".join(ended.err.split())


def planted(rows, flipped):
    matrix = np.random.default_rng(0).random((rows, 5)).round(4)
    labels = (matrix[:, 0] > 0.7) & (matrix[:, 1] <= 0.6) | (matrix[:, 2] > 0.8)
    return matrix, labels ^ (np.arange(rows) < flipped)


@pytest.fixture
def briefly(monkeypatch):
    """Each search stops after a counted effort, as it would at a time limit."""
    monkeypatch.setattr(Route, "solve", lambda route, state: run_for(0.15, route.portfolio, state))


@pytest.mark.usefixtures("briefly")
def test_cross_validation_keeps_the_planted_rules_and_leaves_the_noise():
    sample = sl.Sample(*planted(1000, 50))
    found = sl.learn(sample, penalty="auto", jobs=2, time_limit=None)
    assert found.concept.literals == 3 and found.errors <= 50
    assert (found.run.penalty_folds, found.guarantee.bound) == (5, "occam")
    assert found.objectives[0].value == found.errors + 3 * found.run.penalty
    assert "false" not in verdicts(found, sample)


@pytest.mark.usefixtures("briefly")
@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.KDNF(4), sl.CNF()], ids=str)
@pytest.mark.parametrize("flipped", [0, 30])
def test_a_table_too_large_for_bits_is_searched_by_its_columns(concept_class, flipped, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BITS", 0)
    asked = {"minimize": "errors", "max_size": 2} if flipped or concept_class.parameter else {}
    found = sl.learn(sl.Sample(*planted(3000, flipped)), concept_class, explain=True, time_limit=None, **asked)
    assert found.concept.size == 2 and found.errors <= flipped


@pytest.mark.usefixtures("briefly")
def test_noise_that_was_memorised_or_has_no_fit_brings_the_advice(tmp_path):
    rng = np.random.default_rng(0)
    matrix, labels = np.unique(rng.integers(2, size=(90, 9)), axis=0)[:70], rng.integers(2, size=70)
    assert "--penalty auto" in call("learn", write_table(tmp_path / "a.csv", matrix, labels), "--jobs", 1).out
    clash = write_table(tmp_path / "b.csv", [*matrix, matrix[0]], [*labels, 1 - labels[0]])
    assert "--penalty auto" in call("learn", clash).out
    assert "--penalty" not in call("learn", write_table(tmp_path / "c.csv", matrix, matrix[:, 0] & matrix[:, 1])).out


def test_the_frontier_and_the_estimators_take_the_same_keywords():
    from solverlearn.estimators import DNFClassifier

    sample = truth_table(4, lambda a, b, c, d: a or (b and c and d))
    points = sl.frontier(sample, max_conditions=2, min_support=4, class_weight={1: 3}, folds=2, time_limit=None).points
    assert [point.errors for point in points] == [3, 1]
    assert sl.frontier(sample, penalty=1, folds=0, max_size=2, time_limit=None).recommended.outcome.concept.size == 1
    matrix = np.column_stack([column.codes for column in sample.frame.columns])
    fitted = DNFClassifier(penalty=0.1, increasing="all", require="x2 and x3").fit(matrix, sample.labels)
    assert str(pickle.loads(pickle.dumps(fitted)).to_sympy()) == "x1 | (x2 & x3)"


@pytest.mark.usefixtures("briefly")
def test_a_wide_k_dnf_with_errors_is_neither_expanded_to_learn_nor_to_verify():
    matrix = np.random.default_rng(0).integers(2, size=(60, 60))
    labels = matrix[:, :4].any(axis=1)
    sample = sl.Sample([*matrix, matrix[0]], [*labels, not labels[0]])
    found = sl.learn(sample, sl.KCNF(5), minimize="errors", certify=True, time_limit=None)
    assert (found.errors, found.optimal, verdicts(found, sample)) == (1, True, {"checked"})


@pytest.mark.parametrize("name,value", [("class_weight", "1=2"), ("min_support", "10%"), ("penalty", 1)])
def test_cubes_refuse_what_needs_rows(name, value):
    with pytest.raises(sl.InputError, match="needs rows"):
        sl.learn(BooleanFunction(["a", "b"], ["f"], on={0b1010: 1}), **{name: value})


def test_a_support_beyond_the_rows_proves_nothing_about_the_formula_without_rules():
    sample = truth_table(2, lambda a, b: a and b)
    problem = Problem(sample, sl.DNF(), Constraints(errors=1, further=(MinSupport(5),)))
    assert problem.admits(problem.measured(sl.DNF().form.of([])))
    assert not holds(Certificate((0, 1, 2, 3), "", CLAUSAL, {"proof": [[]]}, encoding=RULES), problem, Deadline())


def test_a_required_rule_needs_its_support_on_all_rows_and_not_in_each_fold():
    sample = truth_table(4, lambda a, b, c, d: (a and b and c) or d)
    result = sl.frontier(sample, require="x1 and x2 and x3", min_support=2, time_limit=None)
    assert [(point.errors, point.held_out is None) for point in result.points] == [(7, False), (0, False)]


def test_a_none_under_few_cuts_stays_undecided_where_all_thresholds_are_too_many(monkeypatch):
    monkeypatch.setattr(limits, "LITERALS", 20)
    sample = sl.Sample([[x] for x in range(2, 42)], [x % 4 < 2 for x in range(40)])
    assert "raise --max-cuts" in sl.learn(sample, min_support=2, max_cuts=2, time_limit=None).reason


@pytest.mark.usefixtures("briefly")
def test_required_rules_that_use_up_the_size_are_proved_best_on_a_large_table(monkeypatch):
    monkeypatch.setattr(rule_route, "NOISY_BITS", 0)
    sample = sl.Sample(*planted(300, 30))
    found = sl.learn(sample, penalty=1, max_size=1, require="x3 > 0.8", certify=True, time_limit=None)
    assert found.optimal and verdicts(found, sample) == {"checked"}


@pytest.mark.usefixtures("briefly")
def test_a_large_cnf_for_support_does_not_hold_up_the_search_on_columns(monkeypatch):
    monkeypatch.setattr(RulesEncoding, "_supported", lambda _: pytest.fail("the CNF came first"))
    found = sl.learn(sl.Sample(*planted(1000, 0)), minimize=(), min_support=20, time_limit=None)
    assert found.errors == 0


@pytest.mark.usefixtures("briefly")
def test_a_penalty_finds_the_rule_in_a_few_rows_with_awkward_weights():
    matrix = np.random.default_rng(0).random((24, 8)).round(5)
    sample = sl.Sample(matrix, matrix[:, 0] > 0.6, weights=matrix[:, 7] + 0.1)
    found = sl.learn(sample, penalty=1 / 3, time_limit=None)
    assert (found.errors, found.concept.literals) == (0, 1)


@pytest.mark.parametrize("rows", [10, 30])
@pytest.mark.parametrize("goal", [{"penalty": 1}, {"minimize": "literals"}], ids=str)
def test_a_cap_on_errors_that_the_constraints_cannot_meet_is_refuted_whatever_the_goal(rows, goal):
    sample = sl.Sample([[x] for x in range(2, 2 + rows)], [x < 5 for x in range(rows)])
    none = sl.learn(sample, increasing="x1", max_errors=2, certify=True, time_limit=30, **goal)
    assert (type(none), verdicts(none, sample)) == (sl.Refuted, {"checked"})


@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.CNF()], ids=str)
@pytest.mark.parametrize(
    "asked",
    [{"max_conditions": 1}, {"max_conditions": 2}, {"increasing": ["x1", "x2"]}, {"decreasing": ["x2"]}],
    ids=str,
)
def test_a_row_is_called_uncovered_just_if_brute_force_finds_no_rule_for_it(concept_class, asked):
    clauses, search = concept_class.name == "cnf", Search("alone", find_an_uncovered_row, honours=lambda _: True)
    for seed in range(24):
        tiny = rule_oracle.mixed_table(seed, rows=9)
        wanted = tiny.mask(label != clauses for label in tiny.labels)
        rules = rule_oracle.allowed_rules(tiny, clauses, **asked)

        def fits(rows, wanted=wanted, rules=rules):
            pure = [rule for rule in rules if not rule & rows & ~wanted]
            return all(any(rule >> row & 1 for rule in pure) for row in range(9) if (rows & wanted) >> row & 1)

        state = run_for(1, [search], state_for(sample_of(tiny), concept_class, **asked))
        assert (state.refutation is None) == fits(tiny.everything)
        assert state.refutation is None or not fits(sum(1 << row for row in state.refutation.certificate().rows))


@pytest.mark.usefixtures("briefly")
@pytest.mark.parametrize("asked", [{"max_conditions": 1}, {"increasing": "all"}, {"min_support": "50%"}], ids=str)
def test_a_noisy_table_too_large_for_bits_gets_its_none(asked, monkeypatch):
    monkeypatch.setattr(limits, "LITERALS", 2000)
    monkeypatch.setattr("solverlearn.engine.steps.smaller_witnesses", lambda *_: ())
    sample = sl.Sample(*planted(300, 15))
    none = sl.learn(sample, certify="min_support" not in asked, time_limit=None, **asked)
    assert (type(none), none.refuted_by) == (sl.Refuted, "uncovered row")
    assert verdicts(none, sample) == ({"checked", "not certified"} if "min_support" in asked else {"checked"})


def test_equal_rows_with_different_labels_refute_beside_a_required_rule():
    matrix, labels = planted(300, 0)
    row = int(np.flatnonzero(matrix[:, 2] <= 0.8)[0])
    sample = sl.Sample([*matrix, matrix[row]], [*labels, not labels[row]])
    none = sl.learn(sample, require="x3 > 0.8", time_limit=None)
    assert (none.refuted_by, none.certificate.rows) == ("contradictions", (row + 1, 301))
    assert verdicts(none, sample) == {"checked"}


def test_a_float_that_rounds_a_simple_fraction_is_that_penalty():
    sample = truth_table(3, lambda a, b, c: a or (b and c))
    found = sl.learn(sample, penalty=1 / 3)
    assert (found.run.penalty, found.objectives[0].lower_bound, found.optimal) == (Fraction(1, 3), 1, True)
    assert sl.learn(sample, penalty=0.3333).run.penalty == Fraction(3333, 10_000)


def test_with_several_labels_a_class_weight_counts_in_its_own_label(tmp_path):
    data = write_table(tmp_path / "t.csv", [[0]] * 3 + [[1]] * 3, [4, 3, 3, 2, 2, 4])
    ended = call("learn", data, "--class-weight", "4=3", "--minimize", "errors", "--certify", "-o", "result.json")
    results = json.loads((tmp_path / "result.json").read_text())["results"]
    assert [each["errors"] for each in results] == [1, 1, 4] and "An error on 4 weighs 3" in ended.out
    assert call("verify", "result.json", data).code == 0
    assert "are '2', '3' and '4'" in call("learn", data, "--class-weight", "y=3").err


def test_a_frontier_with_a_penalty_shows_the_cost_and_its_bound(tmp_path):
    rows = [[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    data = write_table(tmp_path / "t.csv", rows, [a | b & c for a, b, c in rows])
    lines = [line.split()[:4] for line in call("frontier", data, "--penalty", 0.25, "--folds", 0).out.splitlines()]
    start = lines.index(["terms", "errors", "cost", "bound"])
    assert lines[start + 1 : start + 3] == [["1", "1", "1.25", "proved"], ["2", "0", "0.75", "proved"]]
