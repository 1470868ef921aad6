"""Bit strings, workbooks, ARFF, LIBSVM and PLA."""

import datetime
import io

import openpyxl
import pytest

from solverlearn.core.errors import InputError
from solverlearn.core.sample import Target
from tests.data.files import cells, contents, notices_on, sample_in, samples_in

ARFF = """\
% a comment
@RELATION weather
@attribute 'sky today' {sunny, 'it\\'s wet', NA}
@attribute heat REAL % degrees
@attribute zone {1,2,3}
@attribute play {yes, no}
@data
"""


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def labelled_points(sample):
    points = ("".join(str(column.codes[row]) for column in sample.frame.columns) for row in range(len(sample)))
    return " ".join(point + "-+"[label] for point, label in zip(points, sample.labels.tolist(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "011 +\n110 -\n",
        "0 1 1 +\n1 1 0 −\n",
        "# sample A\n011+\n\n110\t-  # odd\n",
        "(011, +)\n(110, -)\n",
        "011 1\n110 0\n",
        "011,yes\n110,no\n",
        "0111\n1100\n",
        "bits label\n011 +\n110 -\n",
        "x1 x2 x3 y\n0 1 1 +\n1 1 0 -\n",
    ],
)
def test_lecture_notation(text):
    sample = sample_in(text)
    assert (sample.names, labelled_points(sample)) == (("x1", "x2", "x3"), "011+ 110-")


def test_bit_strings_without_a_leading_zero():
    assert labelled_points(sample_in("101 1\n110 0\n")) == "101+ 110-"


def test_numbers_that_happen_to_look_like_bits():
    assert cells(sample_in("10,0\n100,1\n11,0\n"), "x1") == [10, 100, 11]


def test_a_workbook():
    day = datetime.date(2024, 1, 2)
    rows = [
        [],
        [None, "Title"],
        [None, "n", "ok", "day", "y"],
        [None, 1.234, True, day, 1],
        [None, None, False, day, 0],
    ]
    data = workbook(empty=[], first=rows, second=[["a", "y"], [5, "p"], [6, "q"]])
    expected = sample_in("n,ok,day,y\n1.234,TRUE,2024-01-02,1\n,FALSE,2024-01-02,0\n")
    assert contents(sample_in(data)) == contents(expected)
    assert "--sheet" in notices_on(data)
    assert sample_in(data, sheet="second").names == sample_in(data, sheet="3").names == ("a",)


def test_a_workbook_error_gives_the_row_of_the_sheet():
    with pytest.raises(InputError, match=r"row 2 \(line 5\), column 'y'"):
        sample_in(workbook(only=[[], [], ["a", "y"], [5, 1], [6, None]]))


def test_a_far_cell_is_refused_before_the_sheet_is_built():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(stream := io.BytesIO())
    with pytest.raises(InputError, match="cells in a sheet"):
        sample_in(stream.getvalue())


@pytest.mark.parametrize(
    ("style", "expected"),
    [("0%", [7, 12.5, 1.234]), ("0.0 %;[Red]-0.0 %", [7, 12.5, 1.234]), ('0.00"%"', [0.07, 0.125, 0.01234])],
)
@pytest.mark.parametrize(("top", "left"), [(1, 1), (3, 2)])
def test_a_workbook_s_percentages_are_read_as_shown(style, expected, top, left):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("cuts")
    for row, line in enumerate([["a", "cut", "y"], [0.5, 0.07, 1], [0.2, 0.125, 0], [0.5, 0.01234, 1]], top):
        for column, value in enumerate(line, left):
            sheet.cell(row, column, value)
        sheet.cell(row, left + 1).number_format = style
    book.save(stream := io.BytesIO())
    sample = sample_in(stream.getvalue())
    assert (cells(sample, "a"), cells(sample, "cut")) == ([0.5, 0.2, 0.5], expected)


def test_dense_and_sparse_arff():
    dense = sample_in(ARFF + "sunny,0,1,yes\n'it\\'s wet', ?, 3, no, {2}\nNA 1.5 1 yes\n")
    sparse = sample_in(ARFF + '{}\n{0 "it\'s wet", 1 ?, 2 3, 3 no}, {2}\n{0 NA,1 1.5}\n')
    assert contents(dense) == contents(sparse)
    assert [cells(dense, name) for name in dense.names] == [["sunny", "it's wet", "NA"], [0, None, 1.5], list("131")]
    assert contents(dense)[2:] == (Target("play", "yes", "no"), [1, 2, 3], [1, 2, 1])


def test_libsvm():
    sample = sample_in("+1 1:0.5 3:1 # first\n-1\n-1 qid:4 3:1 1:-2\n")
    assert [cells(sample, name) for name in ("x1", "x2", "x3")] == [[0.5, 0, -2], [0, 0, 0], [1, 0, 1]]
    assert sample.target == Target("y", "+1", "-1")
    assert sample_in("1 0:1 1:1\n0 1:1\n").names == ("x0", "x1")


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (".type f", "00- 01- 10+ 11+"),
        (".type fd", "00- 01- 10+"),
        ("", "00- 01- 10+"),
        (".type fr", "10+ 11+ 00-"),
        (".type fdr", "10+ 00-"),
    ],
)
def test_pla_types(kind, expected):
    assert labelled_points(sample_in(f".i 2\n.o 1\n{kind}\n1- 1\n00|0\n1 1 -\n01 ~\n.e\nignored")) == expected


def test_each_output_of_a_pla_is_a_sample():
    text = "# adder\n.i 2\n.o 2\n.ilb a|b c\n.ob sum carry\n.p 3\n01 10\n10 1\n-\n11 01\n"
    total, carry = samples_in(text)
    assert (total.names, total.target.name, labelled_points(total)) == (("a|b", "c"), "sum", "00- 01+ 10+ 11-")
    assert (labelled_points(carry), carry.rows.tolist()) == ("00- 01- 11+", [1, 2, 4])
    assert contents(sample_in(text, target="carry")) == contents(carry)


def test_listed_rows_need_no_truth_table():
    assert len(sample_in(f".i 99\n.o 1\n.type fr\n{'0' * 99} 0\n{'1' * 98}- 1\n")) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("011 +\n11 -\n", r"row 2 \(line 2\) has 2 bits, but row 1 has 3"),
        ("011 +\n110 -\n120 -\n", r"row 3 \(line 3\), column 2"),
        ("011 +\n110\n", "row 2 .* has no label"),
        (ARFF + "snow,1,1,yes\n", r"row 1 \(line 8\), column 'sky today': 'snow' is not among"),
        (ARFF + "sunny,hot,1,yes\n", "column 'heat': 'hot' is not a number"),
        (ARFF + "sunny,1,yes\n", "3 values, but the file declares 4"),
        (ARFF + "{4 1}\n", "from 0 to 3"),
        ("@relation r\n@attribute bag relational\n", "line 2"),
        ("@relation r\n", "no @data"),
        ("1 1:1\n0 2:1 3\n", "row 2 .* expected index:value"),
        ("1 1:1 1:2\n", "feature 1 twice"),
        ("1 1:x\n", "column 'x1': 'x' is not a number"),
        ("1 999999999999:1\n", "past the limit"),
        (".i 21\n.o 1\n", "21 inputs is past the limit of 20"),
        (f".i 60\n.o 1\n.type fr\n{'-' * 60} 1\n", "past the limit"),
        (".i 2\n.o 1\n0x 1\n", "line 3, column 2"),
        (".i 2\n.o 1\n0 1\n11 1\n", "line 3: the cube does not have 2 inputs"),
        (".i 2\n.o 1\n.ilb a\n", "1 name for 2 columns"),
        (".i 1\n.o 99999\n", "outputs is past the limit"),
        (".mv 3 2 4\n", "binary inputs"),
    ],
)
def test_refusals(content, message):
    with pytest.raises(InputError, match=message):
        sample_in(content)


@pytest.mark.parametrize(
    "text",
    ["1 1:2\n0 2:3\n", ".i 1\n.o 1\n1 1\n", "01 +\n10 -\n", "@attribute a real\n@attribute y {p,q}\n@data\n2,p\n3,q\n"],
)
def test_lines_can_be_skipped_in_every_format(text):
    assert contents(sample_in("Title\n2024\n" + text, skip=2)) == contents(sample_in(text))


def test_declared_values_are_what_they_say():
    text = "@attribute g {yes,Yes,no}\n@attribute y {Bb,BB,bb}\n@data\nyes,Bb\nYes,BB\nno,bb\n"
    samples = samples_in(text)
    assert ([each.target.positive for each in samples], cells(samples[0], "g")) == (
        ["BB", "Bb", "bb"],
        ["yes", "Yes", "no"],
    )


def test_an_arff_date_is_ordered():
    sample = sample_in("@attribute day date yyyy-MM-dd\n@attribute y {0,1}\n@data\n1970-01-02,0\n1970-01-03,1\n")
    assert cells(sample, "day") == [86400, 172800]


def test_a_pla_as_espresso_reads_it():
    sample = sample_in(".i 3\n.o 1\n.name gate\n.ilb ce# # chip\n  oe#\n  d\n110 1\n")
    assert (sample.names, sample.labels.tolist().index(True)) == (("ce#", "oe#", "d"), 6)


def test_libsvm_may_start_with_a_query_alone():
    assert cells(sample_in("0 qid:7\n1 qid:7 1:5\n"), "x1") == [0, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0 1:1\n2,5 1:1 4:2\n", "several labels a row"),
        ("n\tok\ncontinuous\tdiscrete\n\tclass\n1\tno\n", "Orange.*delete the second and the third"),
        ("110110 +\n1101101 -\n", "has 7 bits, but row 1 has 6"),
        ("a y\n0 0\n1 1\n2 ?\n3 ?\n", "leave them out with missing='\\?'"),
    ],
)
def test_the_cause_is_named(content, message):
    with pytest.raises(InputError, match=message):
        sample_in(content)
