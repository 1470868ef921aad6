"""The steps of `--explain`: what they show is true, and they run to their end."""

import re
from fractions import Fraction
from operator import and_, xor

import pytest
from pysat.solvers import Glucose4

import solverlearn as sl
from solverlearn.core.evaluation import evaluate
from solverlearn.formulas.parser import parse
from tests.support import EVERY_CLASS, truth_table

XOR = sl.Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])


@pytest.mark.parametrize(
    "concept_class,cause",
    [
        (sl.KTermDNF(1), "No two of rows 2 and 3 fit in one term, so each needs its own."),
        (sl.DecisionList(1), "Each test takes different labels, or nothing, of the 4 rows left."),
    ],
)
def test_the_steps_of_a_none_end_in_its_cause(concept_class, cause):
    assert sl.learn(XOR, concept_class, explain=True).run.steps[-1].text == cause


def test_the_weights_that_make_two_averages_meet():
    line = sl.Sample([[0.5], [1.5], [4.5]], [1, 0, 1])
    assert table_with(steps_of(line, sl.Halfspace()), "weight") == (
        ("1", "+", "3/4"),
        ("2", "-", "1"),
        ("3", "+", "1/4"),
    )


def steps_of(sample, concept_class, **keywords):
    return sl.learn(sample, concept_class, explain=True, jobs=1, **keywords).run.steps


def table_with(steps, header):
    (table,) = [step.table for step in steps if step.table and header in step.table[0]]
    return table[1:]


def test_clauses_are_bracketed_and_the_negatives_tested():
    steps = steps_of(XOR, sl.KCNF(2))
    assert table_with(steps, "throws out") == (
        ("2", "x1, ~x2, (x1 or ~x2)"),
        ("3", "~x1, x2, (~x1 or x2)"),
        ("left", "(x1 or x2) and (~x1 or ~x2)"),
    )
    assert table_with(steps, "fails") == (("1", "(x1 or x2)"), ("4", "(~x1 or ~x2)"))


def test_the_negative_that_passes_is_named():
    last = steps_of(XOR, sl.Conjunction())[-1]
    assert "Row 1 passes" in last.text and last.table[1] == ("1", "nothing")


def test_de_morgan_is_undone():
    lines = steps_of(truth_table(2, lambda a, b: a or b), sl.MonotoneDisjunction())[-1].table[1:]
    assert [formula for _, formula in lines] == ["~x1 and ~x2", "x1 or x2"]


def test_the_inclusion_comes_before_the_larger_class_is_learned():
    assert "every 2-term DNF is a 2-CNF" in steps_of(XOR, sl.KTermDNF(2), method="reduction")[0].text


def test_a_box_comes_from_the_least_and_greatest_positives():
    points = sl.Sample([[1, 2], [2, 7], [3, 4], [5, 5], [2, 0]], [1, 1, 1, 0, 0])
    box, negatives = steps_of(points, sl.Rectangle())
    assert box.table[1:] == (("x1", "1", "3", "1 <= x1 <= 3"), ("x2", "2", "7", "2 <= x2 <= 7"))
    assert negatives.table[1:] == (("4", "x1 <= 3"), ("5", "x2 >= 2"))


def test_a_greedy_cover_does_not_hide_the_clauses():
    found = sl.learn(truth_table(2, lambda a, b: a and b), explain=True, jobs=1)
    assert found.found_by == "greedy cover"
    lines = table_with(found.run.steps, "clause")
    assert ("1 -", "v1 or v2", "term 1 has x1 or x2") in lines
    assert ("4 +", "~v5 or ~v3", "if term 1 covers row 4, then not (term 1 has ~x1)") in lines


@pytest.mark.parametrize("function", [and_, xor], ids=["and", "xor"])
@pytest.mark.parametrize(
    "concept_class", [c for c in EVERY_CLASS if "sat" in (r.name for r in c.routes())], ids=lambda each: each.title
)
def test_the_model_shown_satisfies_the_clauses_shown_and_decodes_to_a_fit(concept_class, function):
    sample = truth_table(2, function).take([0, 1, 2, 3] if function is xor else [0, 3])
    outcome = sl.learn(sample, concept_class, method="sat", explain=True, jobs=1)
    texts = [clause for _, clause, _ in table_with(outcome.run.steps, "clause")]
    clauses = [[int(f"{'-' * len(sign)}{v}") for sign, v in re.findall(r"(~?)v(\d+)", text)] for text in texts]
    if isinstance(outcome, sl.Refuted):
        with Glucose4() as solver:
            solver.append_formula(clauses)
            assert not solver.solve()
        return
    model = {int(name[1:]) for name, _ in table_with(outcome.run.steps, "variable")}
    whole = [clause for clause, text in zip(clauses, texts, strict=True) if "more" not in text and text]
    assert whole and all(any((abs(x) in model) == (x > 0) for x in clause) for clause in whole)
    lines = outcome.run.steps[-1].table[1:]
    assert lines[0][0] == "decoded"
    assert evaluate(parse(lines[-1][1]).expression, sample.frame) == sample.positives


@pytest.mark.parametrize("concept_class", [sl.Halfspace(), sl.Ball()], ids=str)
def test_the_solution_shown_keeps_the_inequalities_shown(concept_class):
    steps = steps_of(sl.Sample([[1, 1], [2, 0.5], [5, 5], [7, 1]], [1, 1, 0, 0]), concept_class)
    values = {name: Fraction(value) for name, _, value in table_with(steps, "unknown")}
    inequalities = [text for _, text in table_with(steps, "inequality")]
    assert len(inequalities) == 4 + (concept_class.name == "ball")
    assert inequalities[1].startswith("2*w1 + 0.5*w2")
    assert all(eval(text, values) for text in inequalities)


def test_a_large_table_is_not_spelled_out():
    steps = steps_of(truth_table(6, lambda *bits: bits[0]), sl.DNF())
    assert any("too large" in step.text for step in steps)
    assert steps[-1].table[-1][1] == "x1"
