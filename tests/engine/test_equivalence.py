"""Two formulas are called the same exactly when they agree on every possible row."""

import json
from pathlib import Path

import pytest
import sympy
from hypothesis import given

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.domain import domain_of, possible_row
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Xor
from solverlearn.formulas.parser import parse
from solverlearn.formulas.possible_rows import difference, is_same
from solverlearn.formulas.rewriting import folded
from tests.commands import call
from tests.formulas.expressions import CELLS, TABLE, formulas, rows
from tests.support import INSTANCES, seeded


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@seeded(60)
@given(formulas, formulas)
def test_sat_and_the_table_agree_with_brute_force(first, second):
    row, same = difference(first, second, TABLE, Deadline()), rows(first) == rows(second)
    assert (row is None) == same == is_same(first, second, domain_of(TABLE, CELLS))
    assert same or evaluate(Xor((first, second)), possible_row(row, TABLE))
    assert difference(first, folded(first, TABLE), TABLE, Deadline()) is None


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x > 2 and x > 1", "not x <= 2"),
        ("ABC + ABC'", "AB"),
        ("rain + Cin' B + is_wet", "rain | ~Cin & B | is_wet"),
        ("x < 3", "not (x >= 3)"),
        ("x == 3", "3 <= x <= 3"),
        ("colour == red and colour == blue", "false"),
        ("a == 1 and b != 1", "a & ~b"),
        ("a + b + c > 1.5", "ab + bc + ac"),
        ("(a - 1)^2 + b^2 <= 0.5", "a & ~b"),
        ("2*x - 4*y > 6", "x/2 - y > 1.5"),
        ("2x > 3 and -y > 1 and x-y > 0", "x > 1.5 and y < -1 and y - x < 0"),
        ("F(A,B) = m(3) + d(1)", "B"),
        (" ^ ".join(f"x{i}" for i in range(60)), " ^ ".join(f"x{i * 7 % 60}" for i in range(60))),
        (sympy.Symbol("p") >> sympy.Symbol("q"), "~p | q"),
    ],
    ids=range(14),
)
def test_the_same(first, second):
    assert sl.equivalent(first, second) and sl.equivalent(second, first)


@pytest.mark.parametrize(
    ("first", "second", "row"),
    [
        ("x >= 3", "x > 3", {"x": "3"}),
        ("x <= 3 or x is missing", "x <= 3", {"x": None}),
        ("colour != red", "colour == blue", {"colour": "(another value)"}),
        ("F(A,B) = m(1,3) + d(0)", "A | B", {"A": "1", "B": "0"}),
    ],
)
def test_the_one_row_that_differs(first, second, row):
    answer = sl.equivalent(first, second)
    assert not answer and answer.row == row and answer.values[0] != answer.values[1]


def test_sums_of_numbers_get_a_real_row_or_no_verdict():
    row = sl.equivalent("x + y > 1", "x + 2*y > 1").row
    x, y = float(row["x"]), float(row["y"])
    assert (x + y > 1) != (x + 2 * y > 1)
    close = "x + y > 1", "x + y > 1.000000000001 or z > 1 and z < 1"
    with pytest.raises(sl.InputError, match="undecided"):
        sl.equivalent(*close)
    ended = call("equivalent", *close, "--json")
    assert (ended.code, json.loads(ended.out)["equivalent"]) == (4, None)


def test_no_time_is_no_verdict():
    with pytest.raises(sl.InputError, match="time ran out"):
        sl.equivalent("a", "b", time_limit=1e-12)


def test_a_wide_formula_is_checked_part_by_part():
    wide = " | ".join(f"a{i} & b{i} | a{i} & ~b{i}" for i in range(20))
    short = " | ".join(f"a{i}" for i in range(20))
    assert is_same(parse(short).expression, parse(wide).expression, None)
    assert not is_same(parse(short + " | b3").expression, parse(wide).expression, None)
    assert not is_same(parse(short.removesuffix(" | a19")).expression, parse(wide).expression, None)


def test_every_kind_of_source():
    table = INSTANCES / "or-of-ands.txt"
    call("learn", table, "--class", "decision-tree", "-o", "tree.json")
    Path("formula.txt").write_text("# Two terms\nx1 & x2\n  | x3 & x4\n")
    Path("tree.pla").write_text(call("export", "tree.json", "--format", "pla").out)
    for other in (table, "formula.txt", "tree.pla", "x1x2 + x3x4"):
        assert call("equivalent", "tree.json", other).code == call("equivalent", other, table).code == 0
        ended = call("equivalent", other, "x1x2 + x3x4 + x1'x2'x3'x4'", "--json")
        row = dict.fromkeys(["x1", "x2", "x3", "x4"], "0")
        assert (ended.code, json.loads(ended.out)) == (3, {"equivalent": False, "row": row, "values": [False, True]})


def test_several_outputs_are_paired_by_name():
    Path("one.txt").write_text("s = a ^ b\nc = a & b\n")
    Path("two.txt").write_text("c = b & a\ns = a'b + ab'\n")
    Path("bad.txt").write_text("c = a | b\ns = a ^ b\n")
    assert call("equivalent", "one.txt", "two.txt").code == 0
    assert call("equivalent", "one.txt", "bad.txt").out.startswith("Not equivalent for c:")


@pytest.mark.parametrize(
    ("first", "second", "complaint"),
    [
        ("absent.json", "a", "absent.json: no such file"),
        ("a", "a == red", "'a' is true or false"),
        ("a &", "a", "ends at character 4"),
        (INSTANCES / "xor.txt", "x1 & z", "no column 'z'"),
        (INSTANCES / "xor.txt", "words.csv", "no row in common"),
    ],
)
def test_bad_sources(first, second, complaint):
    Path("words.csv").write_text("x1,x2,y\nred,up,1\nred,down,0\nblue,up,0\n")
    ended = call("equivalent", first, second)
    assert ended.code == 2 and complaint in ended.err


def test_outputs_that_share_a_name_are_paired_even_if_the_others_do_not():
    Path("one.txt").write_text("s = a ^ b\nc = a & b\n")
    Path("two.txt").write_text("c = a ^ b\nt = a & b\n")
    assert call("equivalent", "one.txt", "two.txt").code == 3


def test_labels_are_compared_whichever_is_positive():
    Path("pets.csv").write_text("a,b,y\n0,0,cat\n0,1,dog\n1,0,dog\n1,1,dog\n")
    Path("swapped.csv").write_text("a,b,y\n0,0,dog\n0,1,cat\n1,0,cat\n1,1,cat\n")
    for label in "cat", "dog":
        call("learn", "pets.csv", "--positive", label, "-o", f"{label}.json")
    for other in "pets.csv", "cat.json", "dog.json":
        assert call("equivalent", "dog.json", other).code == 0
        assert call("equivalent", "swapped.csv", other).code == 3


def test_a_table_is_read_as_the_result_beside_it_was():
    Path("first.csv").write_text("y,a,b\n0,0,0\n0,0,1\n0,1,0\n1,1,1\n")
    call("learn", "first.csv", "--target", "y", "-o", "and.json")
    assert call("equivalent", "first.csv", "and.json").code == 0
    Path("cubes.csv").write_text("a,b,y\n0,0,0\n1,-,0\n")
    assert call("equivalent", "and.json", "cubes.csv").code == 3


@pytest.mark.parametrize(("cells", "labels"), [([0, 1, 2], [0, 1, 0]), ([0, 1, None], [0, 1, 1])])
def test_a_column_of_bits_does_not_hide_the_other_sides_values(cells, labels):
    bit, wider = sl.learn(sl.Sample({"x": [0, 1]}, [0, 1])), sl.learn(sl.Sample({"x": cells}, labels))
    with pytest.raises(sl.InputError, match="'x' is of the kind boolean in the first"):
        sl.equivalent(bit, wider)


@pytest.mark.parametrize("other", ["day > 2020", "day > 10:00"])
def test_a_date_is_compared_with_no_year_or_duration(other):
    sample = sl.Sample({"day": ["2019-01-01", "2021-01-01"]}, [0, 1])
    for dated in sample, "day > 2020-01-01":
        with pytest.raises(sl.InputError, match="mixes numbers, dates or durations"):
            sl.equivalent(dated, other)


def test_latex_in_a_file_may_begin_with_a_brace():
    Path("formula.txt").write_text(r"{\mu} \wedge x_{1}")
    assert call("equivalent", "formula.txt", "x1 & µ").code == 0


def test_a_halfspace_of_one_bit_is_a_start():
    assert str(sl.learn(sl.Sample({"x": [0, 1]}, [0, 1]), sl.Halfspace(), start="x > 0.5").concept) == "x > 0.5"


def test_a_number_is_one_value_however_it_is_spelled():
    assert sl.equivalent("x == 1", "x == 1.0") and sl.equivalent("x in {2, a}", "x == a or x == +2")
    assert not sl.equivalent("x == 1", "x == 1.5")
    codes = sl.Sample([["1"], ["2"], ["3"]], [1, 0, 0], names=["x"], categorical="all")
    assert sl.equivalent(codes, "x == 1.0") and sl.equivalent("x == 1.0", sl.learn(codes))


@pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")
def test_spellings_that_the_data_tells_apart_stay_apart():
    versions = sl.Sample([["1.1"], ["1.10"], ["1.2"]], [1, 0, 0], names=["x"], categorical="all")
    for side in versions, sl.learn(versions):
        assert sl.equivalent(side, "x == 1.1") and not sl.equivalent(side, "x == 1.10")


@pytest.mark.parametrize("concept_class", [sl.DecisionTree(), sl.DecisionList(1)], ids=str)
@pytest.mark.parametrize("labels", [[1, 0, 1], [0, 1, 1], [1, 0, 0], [0, 1, 0]])
def test_sympy_keeps_the_answer_for_a_missing_cell(concept_class, labels):
    found = sl.learn(sl.Sample([[1.0], [5.0], [float("nan")]], labels, names=["x"]), concept_class, jobs=1)
    assert sympy.sympify(sl.export(found, "sympy")) == found.concept.to_sympy()
    assert sl.equivalent(found, found.concept.to_sympy())
