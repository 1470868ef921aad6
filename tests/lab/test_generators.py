"""Planted concepts, typed formulas, and samples as CSV."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.classes.base import ConceptClass
from solverlearn.cli.main import run
from solverlearn.core import limits
from solverlearn.formulas.parser import parse
from solverlearn.lab.generators import natural_distribution, planted_concept, truth_table
from solverlearn.output.markup import write_csv
from tests.support import EVERY_CLASS, seeded


@dataclass(frozen=True)
class Unplantable(sl.KDNF):
    plant = ConceptClass.plant


@pytest.mark.parametrize("concept_class", [*EVERY_CLASS, Unplantable(2)], ids=repr)
def test_a_planted_concept_is_in_its_class_and_can_be_learned(concept_class):
    rng = np.random.default_rng(3)
    for n, size in ((1, None), (3, 1 if concept_class.has_size else None), (7, None)):
        source = natural_distribution(concept_class, n)
        concept = planted_concept(concept_class, source, rng, size)
        sample = source.draw(concept.expression, 60, rng)
        assert concept_class.contains(concept, sample.frame) and not concept.mistakes(sample)
        assert size is None or concept.size <= size
    assert 0 < sample.labels.sum() < 60
    assert isinstance(sl.learn(sample, concept_class, minimize=(), jobs=1), sl.Found)


def generated(capsys, line):
    assert run(["generate", *line.split()]) == 0
    output = capsys.readouterr().out
    return np.array([row.split(",") for row in output.splitlines()[1:]], float)


def test_seed_bias_and_noise(capsys):
    line = "planted --class parity -n 6 --size 6 --samples 4000 --bias 0.8"
    clean, noisy = generated(capsys, line), generated(capsys, line + " --noise 0.1")
    assert (clean == generated(capsys, line)).all() and (clean != generated(capsys, line + " --seed 1")).any()
    assert (clean.sum(axis=1) % 2 == 0).all() and clean[:, :-1].mean() == pytest.approx(0.8, abs=0.02)
    assert (noisy[:, :-1] == clean[:, :-1]).all() and (noisy != clean)[:, -1].mean() == pytest.approx(0.1, abs=0.02)


def test_the_unit_ball_and_its_test_file(tmp_path, capsys):
    generated(capsys, f"planted --class ball -n 5 --noise 0.3 -o {tmp_path}/a.csv --test {tmp_path}/b.csv")
    rows = np.loadtxt(tmp_path / "b.csv", delimiter=",", skiprows=1)
    assert (((rows[:, :-1] ** 2).sum(axis=1) <= 1) == rows[:, -1]).all() and 0.4 < rows[:, -1].mean() < 0.6


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("a | b & ~c", lambda a, b, c: a or (b and not c)),
        ("NOT (a or b) and c", lambda a, b, c: not (a or b) and c),
        ("a ⊕ b ∧ c ∨ false", lambda a, b, c: a ^ (b & c)),
        ("a -> b -> c", lambda a, b, c: not a or not b or c),
        ("a <-> b <-> !!c", lambda a, b, c: (a == b) == c),
        ("x10 & 1 => x9 <=> x2", lambda x2, x9, x10: (not x10 or x9) == x2),
        ("(" * limits.FORMULA_NESTING + "y && b || a" + ")" * limits.FORMULA_NESTING, lambda a, b, y: (y & b) | a),
        ("~(" * 198 + "a & b & c" + ")" * 198, lambda a, b, c: a & b & c),
    ],
    ids=range(8),
)
def test_truth_tables(text, function):
    table = truth_table(parse(text))
    assert table.labels.tolist() == [bool(function(*row)) for row in product((0, 1), repeat=3)]
    assert table.target.name not in table.names


@seeded(200)
@given(st.lists(st.sampled_from([*"ab01~&|^()<->", " or ", "é", "\0", "²", "."]), max_size=12).map("".join))
def test_any_text_gives_a_table_or_a_refusal(text):
    try:
        table = truth_table(parse(text))
    except sl.InputError as error:
        assert "formula" in str(error)
    else:
        assert len(table) == 2 ** len(table.names)


def test_a_formula_is_never_run(tmp_path, capsys):
    assert run(["generate", "formula", f"open('{tmp_path}/ran', 'w')"]) == 2
    assert "at character 5" in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["formula", "(" * 100_000], "past the limit of 200"),
        (["formula", "~(a | b & " * 100 + "c" + ")" * 100], "past the limit of 200"),
        (["formula", "x1", "-n", "21"], "past the limit of 20"),
        (["formula", "(a"], "closing bracket"),
        (["formula", "true"], "no variable"),
        (["planted", "--samples", "1000000000"], "past the limit"),
        (["planted", "-n", "1000000000"], "past the limit"),
        (["planted", "--size", "1000000000"], "past the limit"),
        (["planted", "--noise", "1.5"], "--noise"),
        (["planted", "--bias", "nan"], "--bias"),
        (["planted", "--seed", "-1"], "--seed"),
        (["planted", "--class", "ball", "--size", "2"], "no size"),
        (["planted", "--class", "k-term-dnf", "-k", "2", "--size", "3"], "at most 2 terms"),
    ],
    ids=range(13),
)
def test_bad_requests_are_refused(capsys, arguments, complaint):
    assert run(["generate", *arguments]) == 2
    assert complaint in capsys.readouterr().err


def test_csv_keeps_cells_and_keeps_text_from_running(tmp_path):
    sample = sl.Sample([[0.1, "a,b", 1], [None, "=1+1", 0], [-2, 'q"', 1]], ["no", "yes", "no"], names=["n", "@t", "b"])
    write_csv(sample, path := tmp_path / "sample.csv")
    assert path.read_text() == 'n,\'@t,b,y\n0.1,"a,b",1,no\n?,\'=1+1,0,yes\n-2,"q""",1,no\n'
