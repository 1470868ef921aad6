"""Truth tables as circuit editors save them."""

import pytest

from tests.data.files import cells, contents, sample_in, samples_in

ROWS = [(c, a, b, a ^ b ^ c, int(a + b + c > 1)) for c in (0, 1) for a in (0, 1) for b in (0, 1)]


def written(header, form):
    return header + "\n" + "".join(form.format(*row) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "text",
    [
        written("# Truth table\n# Exported today\n\nc n[1..0] | s[1..0]\n~~~~~~~~~~~", "{} {}{} | {}{}"),
        written("c n[1..0] | s[1] s[0]", "{} {}{} | {} {}"),
        written("c | n[1] | n[0] || s[1] | s[0]", "{} | {} | {} || {} | {}"),
        written("c,n[1],n[0],,s[1],s[0]", "{},{},{},,{},{}"),
        written("c,n[1..0],,s[1..0]", "{},{}{},,{}{}"),
        written('"c","n[1..0]",,"|","s[1..0]",', '{},{},{},"|",{},{}'),
    ],
)
def test_buses_and_outputs(text):
    plain = samples_in(written("c,n[1],n[0],s[1],s[0]", "{},{},{},{},{}"), target="s[1],s[0]")
    assert [(each.names, each.target.name) for each in plain] == [(("c", "n[1]", "n[0]"), s) for s in ("s[1]", "s[0]")]
    assert list(map(contents, samples_in(text))) == list(map(contents, plain))


def test_one_input():
    assert [(each.names, each.target.name) for each in samples_in("i | u v\n0 | 1 1\n1 | 0 1\n")] == [
        (("i",), "u"),
        (("i",), "v"),
    ]


def test_an_output_may_be_a_dont_care():
    u, v = samples_in("a b | u v\n0 0 | 0 -\n0 1 | X 1\n1 0 | 1 0\n1 1 | 1 0\n")
    assert (u.rows.tolist(), v.rows.tolist()) == ([1, 3, 4], [2, 3, 4])


def test_an_empty_column_in_another_table_is_only_a_gap():
    assert sample_in("age,,pay,y\n30,,5,0\n40,,7,1\n").names == ("age", "pay")


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("a,b,y\n0,X,0\n1,0,0\n1,1,1\n", "X"),
        ("a n[1..0] | y\n0 1- | 0\n1 00 | 1\n1 01 | 1\n", "-"),
        ("0-1 1\n100 0\n110 0\n", "-"),
    ],
)
def test_an_input_of_x_means_both_values(text, mark):
    notices = []
    sample = sample_in(text, notices=notices)
    assert len(sample) == 4 and {column.kind for column in sample.frame.columns} == {"boolean"}
    assert len(set(zip(*(cells(sample, name) for name in sample.names), strict=True))) == 4
    assert any(f"'{mark}' among bits means both 0 and 1" in notice for notice in notices)
    for cure, value in ({"missing": (mark,)}, None), ({"categorical": ("all",)}, mark):
        sample = sample_in(text, **cure)
        assert value in [cells(sample, name)[0] for name in sample.names]


@pytest.mark.parametrize("first", [["m", 0, 1, 2, 3], ["country", "Avia", "Boria", "Celia", "Doria", "Elia"]])
def test_a_column_that_names_the_rows_is_no_input(first):
    rows = ["a,b,y", "0,0,0", "0,1,0", "1,0,1", "1,1,1", "1,1,1"]
    assert sample_in("".join(f"{name},{row}\n" for name, row in zip(first, rows, strict=False))).names == ("a", "b")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("X,0,1\n0,1,0\n1,1,1\n", 4),
        ("- 0 1\n0 1 0\n1 1 1\n", 4),
        ("1,X,X,1\n0,1,X,1\n0,0,1,1\n0,0,0,0\n", 8),
        ("0 X | 0\n1 0 | 0\n1 1 | 1\n", 4),
        ("x0,x1,X\n0,1,0\n1,1,1\n", 2),
    ],
)
def test_a_first_line_with_an_x_among_bits_is_no_header(text, rows):
    assert len(sample_in(text)) == rows
