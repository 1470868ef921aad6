"""A start may save work, and can never change a verdict."""

import json
import pickle
import warnings
from dataclasses import replace
from pathlib import Path

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.classes.base import Route
from solverlearn.estimators import DNFClassifier
from solverlearn.proofs import evidence
from tests.commands import call, write_table
from tests.support import EVERY_CLASS, FORMAT_1, INSTANCES, sample_of, seeded, tiny_tables, truth_table, verdicts

GRAPH = INSTANCES / "mycielski-3.csv"
XOR = truth_table(2, lambda a, b: a ^ b)
NO_TIME = 1e-9
pytestmark = pytest.mark.filterwarnings("error:The start")


@pytest.fixture(scope="module")
def graph():
    sample = sl.read(GRAPH)
    return sample, sl.learn(sample, certify=True, time_limit=None)


@pytest.fixture
def no_search(monkeypatch):
    return lambda: monkeypatch.setattr(Route, "solve", lambda route, state: None)


def answer(outcome):
    """Under `max_cuts`, which witness comes first decides between a "none" and an undecided."""
    return [(each.value, each.lower_bound) for each in outcome.objectives] if isinstance(outcome, sl.Found) else None


@pytest.mark.parametrize("concept_class", EVERY_CLASS, ids=lambda each: each.title)
@seeded(8)
@given(data=st.data())
def test_a_start_from_other_rows_and_another_question_changes_no_answer(concept_class, data):
    whole = sample_of(data.draw(tiny_tables(numeric=concept_class.geometric)))
    goals = ["", "errors", "size", "errors,size", "literals"] if concept_class.has_size else ["", "errors"]
    caps = [None, None, 1, 2] if concept_class.has_size else [None]

    def question():
        kept = data.draw(st.just(range(len(whole))) | st.sets(st.sampled_from(range(len(whole) or 1))))
        asked = {"minimize": goals, "max_size": caps, "max_errors": [None, None, 1], "max_cuts": [None, None, 1]}
        drawn = {name: data.draw(st.sampled_from(values)) for name, values in asked.items()}
        return whole.take([row for row in sorted(kept) if row < len(whole)]), drawn | {"certify": True, "jobs": 1}

    (earlier, first), (sample, asked) = question(), question()
    start = sl.learn(earlier, concept_class, time_limit=None, **first)
    with warnings.catch_warnings(action="ignore"):
        started = sl.learn(sample, concept_class, start=start, time_limit=None, **asked)
    assert answer(started) == answer(sl.learn(sample, concept_class, time_limit=None, **asked))
    assert "false" not in verdicts(started, sample)


def test_a_certified_result_needs_no_search(graph, no_search):
    sample, found = graph
    no_search()
    again = sl.learn(sample, start=found, certify=True, time_limit=None)
    assert (again.concept.size, again.optimal, again.found_by, again.objectives[0].bound_by) == (
        4,
        True,
        "start",
        "start",
    )
    assert sl.verify(again, sample)


def test_the_start_is_the_answer_if_there_is_no_time(graph):
    sample, found = graph
    for start in (found, found.concept, [found], {"yes": found}):
        again = sl.learn(sample, start=start, time_limit=NO_TIME)
        assert (again.concept, again.objectives[0].lower_bound) == (found.concept, 0)


def test_a_poor_start_is_improved(graph):
    sample, _ = graph
    again = sl.learn(sample, start=sl.learn(sample, method="memorize"), time_limit=None)
    assert (again.concept.size, again.optimal) == (4, True)


def test_a_bound_without_a_certificate_is_not_believed(graph, no_search):
    sample, found = graph
    no_search()
    bare = replace(found, objectives=(replace(found.objectives[0], certificate=None),))
    assert sl.learn(sample, start=bare, time_limit=None).objectives[0].lower_bound == 0


def test_a_bound_that_its_certificate_does_not_show_is_not_believed(graph):
    sample, found = graph
    large = sl.learn(sample, method="memorize")
    forged = replace(large, objectives=(replace(found.objectives[0], value=11, lower_bound=11),))
    with pytest.warns(UserWarning, match="bound on the size is not used"):
        assert sl.learn(sample, start=forged, time_limit=None).concept.size == 4


@pytest.mark.parametrize("name,concept_class", [("terms-chain", sl.DNF()), ("weights-cnf", sl.CNF())])
def test_a_check_that_outlasts_its_share_leaves_the_search_its_time(monkeypatch, name, concept_class):
    """The time runs out once the table is rebuilt, so that it is the checker that must notice."""

    def late(certificate, problem, deadline):
        rebuilt = subject(certificate, problem, deadline)
        deadline.cancel()
        return rebuilt

    subject, saved = evidence._subject, FORMAT_1 / "evidence" / f"{name}.json"
    monkeypatch.setattr(evidence, "_subject", late)
    with pytest.warns(UserWarning, match="needs a longer time limit"):
        found = sl.learn(sl.read(saved.with_suffix(".csv")), concept_class, start=saved, time_limit=None)
    assert (found.optimal, found.objectives[0].bound_by == "start") == (True, False)


def test_a_none_is_a_bound_and_a_bound_is_a_none(graph, no_search):
    sample, found = graph
    none = sl.learn(sample, sl.KTermDNF(3), certify=True, time_limit=None)
    no_search()
    assert sl.learn(sample, start=none, time_limit=None).gap.lower_bound == 4
    refuted = sl.learn(sample, sl.KTermDNF(3), start=found, certify=True, time_limit=None)
    assert (refuted.refuted_by, bool(sl.verify(refuted, sample))) == ("start", True)


def numbers(values, labels):
    return sl.Sample([[value] for value in values], labels, positive=1)


@pytest.mark.parametrize(
    "earlier,sample,asked,why",
    [
        (XOR, truth_table(2, lambda a, b: a & b), {}, "it makes 3 errors on this data"),
        (XOR, XOR, {"minimize": "errors", "max_size": 1}, "it has 2 terms, more than allowed"),
        (XOR, XOR, {"concept_class": sl.KDNF(1), "minimize": "errors"}, "it is not a 1-DNF"),
        (numbers([0, 1], [0, 1]), numbers([2, 5], [0, 1]), {}, "column 'x1' is now of another kind"),
        (numbers([2, 90], [0, 1]), numbers([2, 5], [0, 1]), {"minimize": "errors"}, "its test x1 > .* is not among"),
        (sl.Sample([[2], [5]], [0, 1], positive=0), numbers([2, 5], [0, 1]), {}, "nothing about the label '1'"),
        (
            numbers(range(2, 10), [0, 1, 1, 1, 1, 1, 1, 1]),
            numbers(range(2, 10), [0, 1, 0, 1, 0, 1, 0, 1]),
            {"minimize": "errors", "max_cuts": 1},
            r"its test x1 > 2\.5 is not among",
        ),
    ],
)
def test_a_warning_says_why_a_concept_is_not_used(earlier, sample, asked, why):
    with pytest.warns(UserWarning, match=why):
        assert sl.learn(sample, start=sl.learn(earlier), **asked).found_by != "start"


def test_a_run_with_fewer_cuts_can_go_on_from_itself():
    sample, asked = numbers(range(2, 14), [0, 0, 1, 0, 0, 0, 1, 1, 0, 1, 1, 1]), {"minimize": "errors", "max_cuts": 1}
    again = sl.learn(sample, start=sl.learn(sample, certify=True, **asked), **asked)
    assert (again.found_by, again.objectives[0].bound_by, again.optimal) == ("start", "start", True)


def test_a_start_with_a_threshold_beyond_the_rows_changes_no_verdict():
    """There a threshold says only that the cell is not missing."""
    sample = numbers([5, 7, None], [1, 1, 0])
    start = sl.learn(numbers([2, 5], [0, 1]), sl.MonotoneConjunction()).concept
    with pytest.warns(UserWarning, match="is not among"):
        found = sl.learn(sample, sl.MonotoneConjunction(), start=start)
    assert found.concept.predict(sample).tolist() == [True, True, False]


@pytest.mark.parametrize("start", [3, ["result.json"], sl.DNF()])
def test_what_is_no_start_is_refused(start):
    with pytest.raises(sl.InputError, match="start takes"):
        sl.learn(XOR, start=start)


@pytest.mark.parametrize(
    "flags,cause",
    [
        ("--start absent.json", "cannot read absent.json"),
        ("--start d.csv", "not a result"),
        ("--start r.json --class decision-tree", "does not have the form of a decision tree"),
        ("--start r.json --ignore x2", "the start tests 'x2'"),
        ("--start r.json -o r.json", "would be overwritten"),
    ],
)
def test_the_command_refuses_a_wrong_start(tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    call("learn", write_table(Path("d.csv"), [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]), "-o", "r.json")
    ended = call("learn", "d.csv", *flags.split())
    assert (ended.code, ended.out, cause in ended.err) == (2, "", True)


@pytest.mark.parametrize("data", ["files/truth-table.txt", "files/adder.pla", "evidence/terms-literals.csv"])
def test_each_output_and_goal_starts_from_what_the_first_release_saved(no_search, data):
    no_search()
    goals = "size,literals" if "literals" in data else "size"
    ended = call(
        "learn", FORMAT_1 / data, "--start", (FORMAT_1 / data).with_suffix(".json"), "--minimize", goals, "--json"
    )
    assert (ended.code, json.loads(ended.out)["optimal"], "start" in ended.err) == (0, True, False)


def test_the_command_says_that_a_bare_bound_is_proved_afresh(tmp_path):
    call("learn", GRAPH, "-o", tmp_path / "r.json")
    assert "has no certificate" in call("learn", GRAPH, "--start", tmp_path / "r.json").err


def test_an_estimator_starts_each_label_from_anothers_rules(no_search):
    rows, labels = [[2], [3], [5], [6], [8], [9]], list("aabbcc")
    first = DNFClassifier().fit(rows, labels)
    no_search()
    second = DNFClassifier(start=first.outcomes_)
    assert b"Found" not in pickle.dumps(second)
    with warnings.catch_warnings(action="error"):
        for model in (second, pickle.loads(pickle.dumps(second))):
            assert model.fit(rows, labels).rules_ == first.rules_
    with pytest.raises(sl.InputError, match="start unset"):
        second.set_params(max_size="cv").fit(rows, labels)


@seeded(40)
@given(tiny_tables(), st.sampled_from([each for each in EVERY_CLASS if not each.geometric]))
def test_a_concept_as_it_is_printed_is_a_start(tiny, concept_class):
    sample = sample_of(tiny)
    if isinstance(found := sl.learn(sample, concept_class), sl.Found):
        again = sl.learn(sample, concept_class, start=str(found.concept), time_limit=NO_TIME)
        assert sl.equivalent(found, again)


def test_formulas_as_starts(tmp_path):
    x1, x2 = sympy.symbols("x1 x2")
    assert sl.learn(XOR, sl.Parity(), start=~(x1 ^ ~x2), time_limit=NO_TIME).concept.to_sympy() == x1 ^ x2
    assert sl.learn(XOR, start="x1'x2 + x1x2'", time_limit=NO_TIME).concept.size == 2
    ages = sl.Sample({"age (years)": [20, 29, 30, 50], "a or b": [1, 1, 1, 0]}, [1, 1, 0, 0])
    found = sl.learn(ages, start="age (years) < 30 and a or b", time_limit=NO_TIME)
    assert str(found.concept) == "age (years) < 30 and a or b"
    points = sl.Sample({"u": [1.5, 2, 7], "v": [3, 2.5, 2]}, [0, 0, 1])
    assert str(sl.learn(points, sl.Halfspace(), start="u - v > 1", time_limit=NO_TIME).concept) == "u - v > 1"
    for start, complaint in [("(x1 | x2) & ~x1", "form of a DNF"), ("x1 & z", "tests 'z'"), (GRAPH, "is a table")]:
        ended = call("learn", INSTANCES / "xor.txt", "--start", start)
        assert ended.code == 2 and complaint in ended.err
