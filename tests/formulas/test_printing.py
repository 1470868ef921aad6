"""LaTeX that compiles, and rewriting that keeps the function."""

import shutil
import subprocess
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given

from solverlearn.core.expression import FALSE, TRUE, And, Cases, Linear, Literal, Not, Op, Or, Sphere, Xor
from solverlearn.core.phrases import phrase
from solverlearn.formulas.latex import to_latex
from solverlearn.formulas.parser import parse
from solverlearn.formulas.rewriting import factored, folded, literal_count
from solverlearn.formulas.sympy_terms import sympy_text
from tests.formulas.expressions import TABLE, boolean_formulas, rows
from tests.support import seeded

ODD = ["a_b", "50%", "R&D $", r"\input{x}", "x^2 ~ #1", "größe", "ą þ", "温度", "Δt (µs) °C", '"q" <|>', "😀", "a\nb"]


def odd_formulas():
    bits = [Literal(name, Op.EQ, 1) for name in ODD]
    pairs = (ODD[0], Fraction(-7, 3)), (Literal(ODD[1], Op.EQ, ODD[2]), Fraction(5, 2))
    return [
        *(Or((And((a, Not(b))), Literal(c, Op.NE, c + "!"))) for a, b, c in zip(bits, bits[1:], ODD[2:], strict=False)),
        Cases(((Literal(ODD[8], Op.LE, Decimal("2.45")), Cases(((bits[0], TRUE),), FALSE)),), Xor(tuple(bits[:2]))),
        Linear(pairs, Fraction(1, 10**17)),
        Sphere(pairs, Fraction(4)),
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_odd_names_compile(tmp_path):
    body = "\n".join(rf"\[{to_latex(each, copies)}\]" for each in odd_formulas() for copies in (1, 1000))
    head = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "odd.tex").write_text(head + body + r"\end{document}", "utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "odd.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0 and (tmp_path / "odd.pdf").stat().st_size, done.stdout[-800:]


@pytest.mark.parametrize("name", ODD[:-1])
def test_an_odd_name_reads_back_from_latex(name):
    assert set(parse(to_latex(And((Literal(name, Op.EQ, 0), Literal("x1", Op.EQ, 1))))).variables) == {name, "x1"}


def test_a_long_formula_is_printed_without_sorting():
    long = parse(" | ".join(f"x{i} & ~y" for i in range(300, 0, -1))).expression
    assert parse(to_latex(long)).expression == parse(sympy_text(long)).expression == long


@seeded(60)
@given(boolean_formulas)
def test_folding_and_factoring_keep_the_function(expression):
    plain = folded(expression, TABLE)
    assert rows(factored(plain)) == rows(plain) == rows(expression)
    assert literal_count(factored(plain)) <= literal_count(plain)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("abc + abd + abe", "a and b and (c or d or e)"),
        ("ac + ad + bc + bd + e", "((a or b) and (c or d)) or e"),
        ("(a + b)(a + c)", "a or (b and c)"),
    ],
)
def test_factors(text, expected):
    assert phrase(factored(parse(text).expression)) == expected


def test_a_tree_keeps_its_answer_for_a_missing_cell():
    tree = Cases(((Literal("x", Op.GT, Decimal("1.5")), FALSE),), TRUE)
    assert sympy_text(tree) == "ITE(x > Rational('1.5'), false, true)"
