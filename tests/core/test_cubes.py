"""Cubes, the exact check of a cover, and multiplying out, each against listed rows."""

import random
from itertools import product

import pytest

import solverlearn as sl
from solverlearn.core.cubes import Expansion, cover_from, cube_from, from_line, line_of, marks_of, opposite
from solverlearn.core.evaluation import evaluate
from solverlearn.formulas.parser import parse
from tests.functions import TYPES, function_of, pla, random_lines, rows_of, table_of


@pytest.mark.parametrize("marks", ["", "-", "0", "1", "10-", "--1", "0-" * 100 + "1"])
def test_marks_come_back(marks):
    assert marks_of(cube_from(marks), len(marks)) == marks
    assert marks_of(opposite(cube_from(marks)), len(marks)) == marks.translate(str.maketrans("01", "10"))
    assert line_of(*from_line(f"{marks} 100", len(marks), 3), len(marks), 3) == f"{marks} 100"


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("value", [False, True])
def test_the_faults_of_a_cover_are_its_wrong_outputs(kind, value):
    verdicts = set()
    for seed in range(40):
        rng, lines = random.Random(seed), random_lines(seed, 5, 2, 8, kind)
        table = table_of(lines, kind)
        right = [(row, output) for (row, output), each in table.items() if each == value]
        listed = right[rng.randrange(2) :] + [("".join(rng.choices("01-", k=5)), 1)] * rng.randrange(2)
        covered = {(row, output) for cube, output in listed for row in rows_of(cube)}
        wrong = {point for point, each in table.items() if (point in covered) != (each == value)}
        cover = cover_from((cube_from(cube), 1 << output) for cube, output in listed)
        faults = list(function_of(pla(lines, kind)).faults(cover, value))
        assert {output for _, output in faults} == {output for _, output in wrong}
        assert all((row, output) in wrong for part, output in faults for row in rows_of(marks_of(part, 5)))
        verdicts.add(bool(wrong))
    assert verdicts == {False, True}


@pytest.mark.parametrize("text", ["a ^ b ^ ~c", "(a | b) & (a | ~c) & ~(b & d)", "ITE(a, b ^ d, ~c)", "a & ~a", "true"])
@pytest.mark.parametrize("value", [False, True])
def test_the_cubes_of_a_formula_hold_just_its_rows(text, value):
    rows, expression = list(product((0, 1), repeat=4)), parse(text).expression
    true = evaluate(expression, sl.Sample(rows, [0, 1] * 8, names=list("abcd")).frame)
    cubes = Expansion("abcd", "").cubes(expression, value)
    covered = {int(row, 2) for cube in cubes for row in rows_of(marks_of(cube, 4))}
    assert covered == {number for number in range(16) if true >> number & 1 == value}
