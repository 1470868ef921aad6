"""Exercises of a course, posed as a lecturer would."""

import json
from itertools import product

import pytest
import sympy

import solverlearn as sl
from tests.commands import call
from tests.support import EVERY_CLASS, INSTANCES, LINEAR


@pytest.mark.parametrize(
    ("flags", "samples"),
    [
        ("--hypotheses 59,049", 140),
        ("--hypotheses 3^10", 140),
        ("--class rectangle -n 2", 176),
        ("--class rectangle -n 2 --vc", sl.samples_needed(vc_dimension=4, epsilon=0.1, delta=0.05)),
    ],
)
def test_sample_sizes(flags, samples):
    assert json.loads(call("pac", *flags.split(), "--epsilon", 0.1, "--json").out)["samples"] == samples


def test_sauers_bound():
    assert json.loads(call("pac", "--vc-dimension", 2, "--samples", 5, "--json").out)["labellings"] == 1 + 5 + 10
    assert "such as 3^10" in call("pac", "--hypotheses", "many", "--epsilon", 0.1).err


@pytest.mark.parametrize("concept_class", [each for each in EVERY_CLASS if each.name not in LINEAR[1:]], ids=str)
@pytest.mark.parametrize("names", ["A B C", "x1 x2 x3", "rain if wet.grass"])
def test_a_textbook_formula_and_plain_python_are_the_same_function(concept_class, names):
    rows = list(product((0, 1), repeat=3))
    labels = sl.generate(concept_class, 3)[1].predict(rows)
    found = sl.learn(sl.Sample(rows, labels, names=names.split()), concept_class, minimize="errors")
    head = f"F({', '.join(names.split())}) = " * (names[0] != "r")
    assert sl.equivalent(head + sl.export(found, "textbook"), found)
    exec(sl.export(found, "python"), module := {})
    predicted = found.concept.predict(dict(zip(names.split(), zip(*rows, strict=True), strict=True))).tolist()
    assert [module["predict"](dict(zip(names.split(), map(str, row), strict=True))) for row in rows] == predicted


def test_the_notations_of_a_lecture():
    found = sl.learn(sl.Sample.from_formula("A'B + AC"))
    assert sorted(sl.export(found, "textbook").split(" + ")) == ["A'B", "AC"]
    assert sl.export(found, "python").startswith("def y(A, B, C):\n    return bool(")
    assert sympy.satisfiable(sympy.sympify(found.concept) ^ sympy.sympify("~A & B | A & C")) is False


def test_parity_shows_its_elimination_down_to_the_contradiction():
    refuted = sl.learn(sl.Sample.from_formula("a & b"), sl.Parity(), explain=True)
    assert refuted.run.steps[-1].table[-1] == ("4", "a1 + a2 + c = 1", "1, 2, 3", "0 = 1")
    assert "0 = 1</td>" in refuted._repr_html_() and "<th" in refuted.run.steps[-1]._repr_html_()


def test_a_comparison_shows_improper_concepts_and_the_way_back_apart():
    files = INSTANCES / "and-of-ors.txt", INSTANCES / "fano.csv"
    lines = call("compare", *files, "--class", "k-term-dnf", "-k", 2, "--method", "reduction", "--jobs", 1).out
    assert "2 improper" in lines and "0 decided" not in lines and "way back" in lines
    (entry,) = entries = sl.compare(sl.read(files[0]), sl.KTermDNF(2), method="reduction")
    assert entry.seconds + entry.outcome.run.seconds_back <= entry.outcome.run.seconds
    assert "improper</td>" in entries._repr_html_()
    header, line = str(entries).splitlines()[:2]
    assert header.index("verdict") == line.index("improper")


def test_the_experiment_times_the_k_that_was_asked_and_marks_time_outs():
    trials = sl.experiment("proper-vs-improper", k=3, n=4, vertices=[8, 9], trials=1, jobs=1)
    timed = [row for row in trials.rows if row["instance"] == "colouring"]
    assert {row["method"] for row in timed} == {"sat", "sat-plain", "reduction"}
    timed[0] |= {"verdict": "unknown", "seconds": 10}
    examples, times = trials.settings.charts(trials.rows)
    assert [each.cut_off for each in times.series] == [{8}, set(), set()] and times.table()[1][1] == ">10.000"
    assert [each.style for each in examples.series].count("bound") == 2
