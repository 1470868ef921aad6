"""The kinds and roles of a file's columns."""

import logging
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from solverlearn import learn
from solverlearn.core.column import Kind
from solverlearn.core.errors import InputError
from solverlearn.core.sample import Target
from solverlearn.data.samples import read, read_all
from tests.data.files import cells, contents, notices_on, sample_in, samples_in, saved

PETS = "id,legs,fur,w,kind\n7,4,1,2,cat\n8,2,0,0,bird\n9,0,0,0.5,fish\n5,4,1,1,cat\n"


def column_of(*texts, title="v"):
    return f"{title}\tother\ty\n" + "".join(f"{text}\t0\t{row % 2}\n" for row, text in enumerate(texts))


@pytest.mark.parametrize(
    ("texts", "kind", "expected"),
    [
        (["0", "1.0", "+1"], Kind.BOOLEAN, [0, 1, 1]),
        (["0", "1.0", ""], Kind.CATEGORY, ["0", "1", None]),
        (["Yes", "no", "YES", "Yes", "y"], Kind.CATEGORY, ["Yes", "no", "Yes", "Yes", "Yes"]),
        (["TRUE", "FALSE", "TRUE"], Kind.CATEGORY, ["TRUE", "FALSE", "TRUE"]),
        (["None", "mild", "None"], Kind.CATEGORY, ["None", "mild", "None"]),
        (["None", "2", "3.5"], Kind.NUMBER, [None, 2, 3.5]),
        (["2", "4", "more", "more"], Kind.CATEGORY, ["2", "4", "more", "more"]),
        (["$1,200.50", "-$3", "−2"], Kind.NUMBER, [1200.5, -3, -2]),
        (["($1,200.50)", "$3", "-"], Kind.NUMBER, [-1200.5, 3, None]),
        (["$1,200.00", "($300.00)", "$ -", "$   (2.50)"], Kind.NUMBER, [1200, -300, 0, -2.5]),
        (["1,50 €", "- €", "(2,00) €"], Kind.NUMBER, [1.5, 0, -2]),
        (["ja", "Ja", "nein", "ja"], Kind.CATEGORY, ["ja", "ja", "nein", "ja"]),
        (["0,5-", "3", "2-"], Kind.NUMBER, [-0.5, 3, -2]),
        (["(1)", "(2)", "(1)"], Kind.CATEGORY, ["(1)", "(2)", "(1)"]),
        (["2", "2.0", "2", "more", "more"], Kind.CATEGORY, ["2", "2.0", "2", "more", "more"]),
        (["5%", "12.5 %", "0"], Kind.NUMBER, [5, 12.5, 0]),
        (["$5", "£5", "$5"], Kind.CATEGORY, ["$5", "£5", "$5"]),
        (["1.234", "950", "2"], Kind.NUMBER, [1.234, 950, 2]),
        (["1,234", "0,5", "2"], Kind.NUMBER, [1.234, 0.5, 2]),
        (["\uff11\uff12", "3", "3"], Kind.NUMBER, [12, 3, 3]),
    ],
)
def test_kinds(texts, kind, expected):
    sample = sample_in(column_of(*texts))
    assert (sample.frame.column("v").kind, cells(sample, "v")) == (kind, expected)


def test_numbers_keep_every_digit():
    texts = ["9007199254740993", "9007199254740992", "0.10000000000000000001", "0.1"]
    assert contents(sample_in(column_of(*texts)))[0][0][2] == list(map(Decimal, texts))


def test_another_column_settles_the_decimal_mark():
    assert cells(sample_in("a;b;y\n1.234;0,5;0\n950;2;1\n"), "a") == [1234, 950]
    assert cells(sample_in("a;b;y\n1.234;0.5;0\n950;2;1\n"), "a") == [1.234, 950]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("about 5", "is not a number"),
        ("inf", "is not a number"),
        ("2,5", "decimal mark"),
        ("1e-999", "past the limits"),
    ],
)
def test_a_slip_among_numbers_is_refused(cell, message):
    with pytest.raises(InputError, match=rf"row 3 \(line 4\), column 'v': '{cell}'.* {message}"):
        sample_in(column_of("1.5", "2", cell, "7"))


def test_missing_marks_can_be_chosen():
    assert cells(sample_in(column_of("NA", "EU", "none", ""), missing=("none",)), "v") == ["NA", "EU", None, None]
    assert cells(sample_in(column_of("-999", "5", "-999.0"), missing=("-999",)), "v") == [None, 5, None]


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (column_of("Paris", "paris", "Paris"), "both 'Paris' and 'paris'"),
        (column_of("01234", "90210", "90210"), "'01234' looks like a code"),
        (column_of("(5)", "7", "8"), "negative numbers written as '(5)'"),
        (column_of("1.1", "1.10", "1.2"), "'1.1' and '1.10' would be one number"),
        (column_of("Yes", "no", "Y", "Yes"), "'Y' read as 'Yes'"),
        (column_of("12 kg", "7.5 kg", "9kg"), "holds amounts in 'kg'"),
        ("a,y\n0,0\n0,0\n1,1\n1,1\n1,l\n", "the third label, 'l'"),
        ("a,y\n" + "0,done\n" * 5, "every row has the same label"),
    ],
)
def test_what_may_be_a_slip_is_pointed_out(text, notice):
    assert notice in notices_on(text)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("+ + -", ("+", "-")),
        ("+1 1 -1", ("1", "-1")),
        ("YES yes No", ("YES", "No")),
        ("p e e", ("p", "e")),
        ("ja Ja ja nein Nein nein nein", ("ja", "nein")),
        ("a A A", ("a", "A")),
    ],
)
def test_labels_keep_their_spelling(labels, expected):
    assert sample_in("a,y\n" + "".join(f"5,{label}\n" for label in labels.split())).target == Target("y", *expected)


def test_taking_the_rarer_label_is_announced():
    assert "'p', the rarer label" in notices_on("a,y\n0,p\n1,e\n1,e\n")


def test_three_labels_give_a_sample_each():
    samples = samples_in(PETS)
    assert [sample.target for sample in samples] == [Target("kind", label, None) for label in ("bird", "cat", "fish")]
    assert sample_in(PETS, positive="CAT").labels.tolist() == [True, False, False, True]


def test_a_measurement_is_refused_as_labels():
    with pytest.raises(InputError, match=r"too many for labels.*target="):
        sample_in("a,price\n" + "".join(f"1,{number}.5\n" for number in range(30)))


def test_weights():
    sample = sample_in(PETS, weight="w")
    assert sample.names == ("legs", "fur")
    assert contents(sample)[2:] == (Target("kind", "fish", "cat"), [1, 3, 4], [2, Fraction(1, 2), 1])
    with pytest.raises(InputError, match=r"row 2 \(line 3\), column 'w': a weight"):
        sample_in(PETS.replace("0,bird", "-1,bird"), weight="w")


@pytest.mark.parametrize("ignore", [("id,w,kind",), ("1", "4-5"), (1, "W", "kind")])
def test_columns_by_name_position_list_or_range(ignore):
    sample = sample_in(PETS, ignore=ignore)
    assert (sample.names, sample.target.name) == (("legs",), "fur")


def test_without_a_header_the_features_are_numbered_in_order():
    sample = sample_in("1,9,5,7\n0,8,6,7\n", target=1, ignore=(2,), categorical=("3",))
    assert [cells(sample, name) for name in ("x1", "x2")] == [["5", "6"], [7, 7]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "colour"}, "target='colour' is not one column.*'legs'"),
        ({"ignore": ("6",)}, "ignore='6'"),
        ({"target": "fur", "ignore": ("fur",)}, "cannot be the target"),
        ({"ignore": ("1-4",)}, "no feature column"),
        ({"positive": "dog"}, "no row has the label 'dog'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        sample_in(PETS, **options)


@pytest.mark.parametrize(
    ("title", "texts", "stays", "notice"),
    [
        ("v", [f"case {n}" for n in range(12)], False, "left out column 'v'"),
        ("PassengerId", [5, 9, 2], False, "left out"),
        ("", [0, 1, 2], False, "left out column 1"),
        ("v", range(1, 13), True, "may be an identifier"),
        ("v", range(100_000, 100_120, 10), True, "may be an identifier"),
        ("i", [1, 2, 3], False, "left out"),
        ("n", [0, 1, 2], False, "left out"),
        ("Kunden-Nr", [7, 8, 9], False, "left out"),
        ("Order No.", [5, 9, 2, 17, 40, 3, 8, 12, 77, 6], False, "left out"),
        ("v", [10_001, 10_002, 10_003], False, "left out"),
        ("v", [1, 2, 3, 4], True, "may be an identifier"),
        ("year", [2001, 2002, 2003], True, None),
        ("paid", [5, 9, 2], True, None),
        ("v", [n + 0.5 for n in range(12)], True, None),
        ("id", [0, 1], True, None),
    ],
)
def test_identifiers(title, texts, stays, notice):
    text = column_of(*texts, title=title)
    assert len(sample_in(text).names) == 1 + stays
    assert notice in notices_on(text) if notice else "identifier" not in notices_on(text)
    assert len(sample_in(text, keep=(1,)).names) == 2


@pytest.mark.parametrize(
    ("text", "names", "warned"),
    [
        ("x,y\n1,0\n2,0\n3,1\n4,1\n", ("x",), False),
        ("i,x,y\n1,1,0\n2,2,0\n3,3,1\n", ("x",), False),
        ("1 0 0 -\n2 0 1 +\n3 1 0 +\n", ("x1", "x2"), False),
        ("# a b y\n1 2.5 0 -\n2 7 1 +\n3 1 0 +\n", ("a", "b"), False),
        ("1 5 -\n2 3 +\n3 8 +\n", ("x1", "x2"), True),
    ],
)
def test_a_count_that_may_be_a_coordinate_stays(text, names, warned):
    assert (sample_in(text).names, "may be an identifier" in notices_on(text)) == (names, warned)


def test_a_few_rows_without_a_label_are_left_out():
    text, more = "a,y\n5,no\n7,\n2,yes\n", "3,no\n" * 20
    assert sample_in(text + more).rows.tolist()[:3] == [1, 3, 4]
    assert "left out row 2 (line 3), column 'y': the label is missing" in notices_on(text + more)
    assert "left out rows 2 and 4:" in notices_on(text + "8,?\n" + more)


@pytest.mark.parametrize("text", ["a,y\n5,no\n7,\n2,yes\n", "a,y\n5,x\n7,\n" + "2,x\n" * 20])
def test_many_gaps_or_a_gap_that_may_mean_no_are_refused(text):
    with pytest.raises(InputError, match=r"row 2 .*the label is missing.*fill in or delete"):
        sample_in(text)


@pytest.mark.parametrize("yes,no", [("Ja", "Nein"), ("WAHR", "FALSCH"), ("oui", "non"), ("VRAI", "FAUX")])
def test_yes_is_positive_in_other_languages(yes, no):
    assert sample_in(f"a,y\n5,{no}\n7,{yes}\n9,{yes}\n").labels.tolist() == [False, True, True]


def test_latex_is_named():
    with pytest.raises(InputError, match="this is LaTeX"):
        sample_in("a & y \\\\ \\hline\n0 & + \\\\\n1 & - \\\\\n")


def test_a_text_file_has_no_sheets():
    with pytest.raises(InputError, match=r"sheet= .* this is a text file"):
        sample_in(PETS, sheet="2")


@pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")
def test_the_python_calls(caplog):
    with saved(PETS) as path, caplog.at_level(logging.WARNING):
        assert read(path, target="legs", positive=4, ignore="kind", categorical="all").names == ("fur", "w")
        assert "left out column 'id'" in caplog.text
        assert len(read_all(path)) == 3
        assert len(read(path).target.many) == 3
        with pytest.raises(InputError, match=r"positive=.*read_all"):
            learn(read(path))


def test_python_keywords_may_be_numbers():
    with saved("id,v,y\n1,-999,0\n2,5,1\n3,6,1\n") as path:
        sample = read(path, missing=-999, ignore=np.array([1]), target=np.int64(3))
        assert (sample.names, cells(sample, "v")) == (("v",), [None, 5, 6])


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"header": 0}, InputError, "True or False"),
        ({"skip": "1"}, InputError, "lines"),
        ({"sep": ";"}, TypeError, "delimiter"),
    ],
)
def test_the_habits_of_pandas_are_not_misread(keywords, error, message):
    with saved(PETS) as path, pytest.raises(error, match=message):
        read(path, **keywords)


def test_data_in_memory_is_pointed_to_sample():
    with pytest.raises(InputError, match=r"Sample\(X, y\)"):
        read(np.eye(2))


def test_some_row_must_have_weight():
    with pytest.raises(InputError, match="every row has the weight 0"):
        sample_in("a,w,y\n1,0,p\n2,0,q\n", weight="w")


DONT_CARES = "A B C F\n0 0 0 0\n0 0 1 1\n0 1 0 X\n0 1 1 1\n1 0 0 0\n1 0 1 X\n1 1 0 1\n1 1 1 1\n"


def test_dont_cares_are_pointed_out_and_left_out_when_named():
    assert "pass --missing 'X'" in notices_on(DONT_CARES)
    assert sample_in(DONT_CARES, missing=("X",)).rows.tolist() == [1, 2, 4, 5, 7, 8]


def test_empty_labels_do_not_pass_for_a_named_mark():
    with pytest.raises(InputError, match="the label is missing"):
        sample_in("a,y\n0,0\n1,1\n2,\n3,X\n", missing=("X",))


def test_an_empty_last_column_is_not_a_matter_of_filling_in_rows():
    with pytest.raises(InputError, match="'Notes' holds no labels; choose another column with target="):
        sample_in("a,y,Notes\n0,0,\n1,1,\n")
