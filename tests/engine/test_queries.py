"""Identifying a black box, held to brute force; and no answer is lost however the asking ends."""

import json
import random
import sys
from itertools import product

import numpy as np
import pytest

import solverlearn as sl
from tests import oracle
from tests.commands import call
from tests.support import WITH_A_SOLVER, fuzz_count

ROWS = list(product((0, 1), repeat=4))
CLASSES = [each for each in WITH_A_SOLVER if not each.geometric]


def function_of(concept):
    return concept.predict(ROWS).tolist()


@pytest.mark.parametrize("concept_class", CLASSES, ids=lambda each: each.title)
@pytest.mark.parametrize("seed", range(fuzz_count(1)))
def test_it_ends_with_the_target_and_no_other_function_fits(concept_class, seed):
    _, target = sl.generate(concept_class, 4, seed=seed)
    wanted = dict(zip(ROWS, function_of(target), strict=True))
    result = sl.query(wanted.__getitem__, concept_class, 4, seed=seed)
    assert result.identified and function_of(result.concept) == function_of(target)
    asked = [ROWS.index(tuple(map(int, line[1:5]))) for line in result.transcript[1:]]
    assert len(set(asked)) == len(asked) == result.queries
    if len(asked) < len(ROWS):
        tiny = oracle.Tiny(tuple(zip(*ROWS, strict=True)), (0,) * len(ROWS))
        functions = {rows for rows, _, _ in oracle.concepts(tiny, concept_class.name, concept_class.parameter)}
        assert sum(all(f >> row & 1 == wanted[ROWS[row]] for row in asked) for f in functions) == 1
    taught = sl.query(target, concept_class, 4, seed=seed)
    assert taught.identified and taught.equivalence_queries and function_of(taught.concept) == function_of(target)


@pytest.mark.parametrize("seed", range(fuzz_count(3)))
def test_parities_and_monotone_conjunctions_take_the_fewest_queries(seed):
    chance = random.Random(seed)
    chosen = chance.sample(range(20), chance.randrange(20))
    parity = sl.query(lambda row: sum(row[i] for i in chosen) % 2, sl.Parity(), 20, seed=seed)
    assert (parity.identified, parity.queries, parity.concept.size) == (True, 21, len(chosen))
    term = sl.query(lambda row: all(row[i] for i in chosen), sl.MonotoneConjunction(), 30, seed=seed)
    assert (term.identified, term.queries, term.concept.size) == (True, 30, len(chosen))


def test_a_class_of_ones_own_and_a_cap_on_the_size():
    mine = sl.FiniteClass("mine", ["a", "a & b", "a | b", "a ^ c"])
    result = sl.query(lambda row: row["a"] or row["b"], mine, list("abc"))
    assert (result.identified, str(result.concept)) == (True, "a or b") and result.queries <= 3
    assert sl.query(lambda row: row[2], sl.DNF(), 6, max_size=1).queries < 20


def test_a_needle_is_not_called_identified_when_the_budget_ends():
    result = sl.query(lambda row: row == (1, 0, 1, 1, 0, 0, 1, 0, 1, 1), sl.Conjunction(), 10, max_queries=5)
    assert (result.identified, len(result.answers)) == (False, 5) and "budget" in result.reason
    assert result.report()[0].startswith("Not identified")


def test_a_teacher_outside_the_class_is_shown_to_be():
    result = sl.query("x1 ^ x2", sl.MonotoneConjunction(), 5)
    assert not result.identified and isinstance(result.outcome, sl.Refuted)
    assert isinstance(sl.learn(result.outcome.witness, sl.MonotoneConjunction()), sl.Refuted)


@pytest.mark.parametrize("failure", [ValueError("broken"), KeyboardInterrupt()])
def test_a_run_goes_on_after_a_failure_or_ctrl_c(failure):
    asked = []

    def box(row):
        asked.append(row)
        if len(asked) == 4:
            raise failure
        return row[0] ^ row[4]

    try:
        first = sl.query(box, sl.Parity(), 6)
    except sl.Interrupted as stop:
        first = stop.outcome
    assert (first.identified, len(first.answers)) == (False, 3)
    second = sl.query(box, sl.Parity(), 6, data=first.answers)
    assert (second.identified, second.queries, str(second.concept)) == (True, 4, "x1 xor x5")


def test_a_command_as_the_oracle(tmp_path, capfd):
    (box := tmp_path / "a box.py").write_text("import sys; sys.exit(0 if {'a=1', '$b=0'} <= {*sys.argv} else 1)")
    result, command = tmp_path / "result.json", f"{sys.executable} -S '{box}'"
    asked = ["query", "--class", "conjunction", "--oracle", command, "-o", result, "--json"]
    first = call(*asked, "--names", "a,$b,c", "--max-queries", 2)
    assert (first.code, json.loads(first.out)["identified"]) == (4, False)
    saved = json.loads(call(*asked, "--data", result).out)
    assert saved["identified"] and saved["answers"][:2] == json.loads(first.out)["answers"]
    assert str(sl.load(result).concept) == "a and ~$b"
    box.write_text("raise SystemExit(7)")
    failed = call(*asked, "-n", 3)
    assert failed.code == 2 and "exited with 7" in json.loads(failed.out)["ending"]
    assert json.loads(result.read_text()) == saved


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((bool, sl.Halfspace(), 3), "has none"),
        (("x9", sl.Parity(), 3), "'x9', but the variables"),
        (("x1 > 3", sl.Parity(), 3), "function of bits"),
        ((bool, sl.Parity(), ["a", "a"]), "different names"),
    ],
)
def test_bad_requests_are_named(arguments, cause):
    with pytest.raises(sl.InputError, match=cause):
        sl.query(*arguments)


def test_an_answer_that_is_no_truth_value_is_a_failure():
    assert "not 'no'" in sl.query(lambda row: "no", sl.Parity(), 2).reason
    assert sl.query(lambda row: np.bool_(row[0]), sl.Parity(), 2).identified
