"""A formula gets one reading. Where two are plausible, it is refused with a way to write it."""

from pathlib import Path

import pytest

import solverlearn as sl
from solverlearn.core.phrases import phrase
from solverlearn.formulas.parser import parse
from tests.commands import call


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("xy + zw", "(x and y) or (z and w)"),
        ("fed + f'ed + fd'", "(f and e and d) or (~f and e and d) or (f and ~d)"),
        ("S1'S0A + S1B", "(~S1 and S0 and A) or (S1 and B)"),
        ("A' BC + A B' C", "(~A and B and C) or (A and ~B and C)"),
        ("OP1 OP2' + WrEn OP2", "(OP1 and ~OP2) or (WrEn and OP2)"),
        ("A B Cin + A' Cin", "(A and B and Cin) or (~A and Cin)"),
        ("F(A, Cin) = A'Cin + ACin'", "(~A and Cin) or (A and ~Cin)"),
        ("rain*wind + snow", "(rain and wind) or snow"),
        ("(a & 1'b1) | (b & 1'B0)", "a or (b and false)"),
        ("a == 1'b1", "a == 1"),
        ("ĒF + EG\u0305", "(~E and F) or (E and ~G)"),
        ("x\u0304₁x₂ + x₃", "(~x1 and x2) or x3"),
        ("Ō & Tōkyō", "~O and Tōkyō"),
        ("city == Ōi", "city == Ōi"),
        (r"x_3 \vee \bar{x}_{12} \vee \bar x_1", "x3 or ~x12 or ~x1"),
        (r"\overline{A + \overline{B}C}D", "not (A or (~B and C)) and D"),
        ("assign q = a ^ b;", "a xor b"),
    ],
)
def test_the_one_reading(text, reading):
    assert phrase(parse(text).expression) == reading


@pytest.mark.parametrize(
    "text", ["OP1 + OP2'", "rain + snow", "A'BCin + B", "EN CS + EN' CS'", "WrEn'Q + P", "a | b | ~ab"]
)
def test_a_name_that_may_be_a_product_is_refused(text):
    with pytest.raises(sl.InputError, match="may be one name or a product: write &"):
        parse(text)


def test_a_wide_literal_is_refused():
    with pytest.raises(sl.InputError, match="only the single bits"):
        parse("a & 4'b0001")


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [("PQ", "QP", "product"), ("~PQ | R", "~(P & Q) | R", "product"), ("a == b", "a <-> b", "put it in quotes")],
)
def test_two_formulas_that_read_differently_side_by_side_get_no_verdict(first, second, cause):
    for pair in (first, second), (second, first):
        with pytest.raises(sl.InputError, match=cause):
            sl.equivalent(*pair)


@pytest.mark.parametrize(
    ("first", "second"), [("PQ", "Q & P"), ("x_1 > 2 & y_3", "y3 & x1 > 2"), ("a == 'b' & b", "b & a == 'b'")]
)
def test_spellings_of_one_formula_are_equivalent(first, second):
    assert sl.equivalent(first, second) and sl.equivalent(second, first)


def test_a_path_is_read_as_a_file(tmp_path):
    (path := tmp_path / "f.txt").write_text("a & b\n")
    assert sl.equivalent(path, "b & a") and not sl.equivalent("a", str(path))
    with pytest.raises(sl.InputError, match="no such file"):
        sl.equivalent(Path("absent.txt"), "a")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("y(y' + z)", "y_ = y and z"),
        ("(n > 7 | m) & n > 7", "y = n > 7"),
        ("n > 7 & n > 2 | n > 7 & m", "y = n > 7"),
        ("k & (hue == red | hue != red) & (hue != blue | hue != red)", "y = k"),
        ("u = a | b;\nv = a & ~b;\nw = u & ~v & b;", "w = b"),
        ("assign u = a & b | a & ~b;\nassign v = c | c & a;", "v = c"),
    ],
)
def test_simplifying(text, line, tmp_path):
    (path := tmp_path / "f.txt").write_text(text)
    assert call("simplify", path).out.splitlines()[-1] == line


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("w = u & b\nu = a | b\n", "'u' is used before it is defined"),
        ("targets, factors\np, !q\nq, p & q\n", "a Boolean network"),
        (".i 1\n.o 2\n.phase 10\n1 11\n", ".phase asks for"),
    ],
)
def test_a_file_that_cannot_be_obeyed_is_refused(text, cause, tmp_path):
    (path := tmp_path / "f.txt").write_text(text)
    assert (ended := call("simplify", path)).code == 2 and cause in ended.err
