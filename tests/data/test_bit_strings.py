"""Examples as lectures write them."""

import pytest

from solverlearn.core.errors import InputError
from tests.data.files import cells, contents, sample_in, samples_in

EXAMPLES = [("0110", True), ("1110", True), ("0010", False), ("1101", False)]


def written(form, labels=("-", "+")):
    return "".join(
        form.format(n=n, b=bits, c=",".join(bits), s=" ".join(bits), y=labels[label]) + "\n"
        for n, (bits, label) in enumerate(EXAMPLES, 1)
    )


def points(sample):
    columns, labels, *_ = contents(sample)
    return columns, labels


@pytest.mark.parametrize("labels", [("-", "+"), ("0", "1"), ("-1", "1"), ("−1", "+1")])
@pytest.mark.parametrize("title", ["", "Homework 2, problem 1\n"])
@pytest.mark.parametrize(
    "form",
    [
        *(f"{{b}} {arrow} {{y}}" for arrow in ("->", "=>", "→", "↦", "=", "-->", "|")),
        *("{b}->{y}", "{s} -> {y}", "{c} → {y}", "f({c}) = {y}", "x{n} = ({c}), {y}"),
        *("(({c}), {y})", "({c}) {y}", "[{s}] {y}", "<{b}, {y}>", "({c},{y}),"),
        *("{y} {b}", "{n}. {b} {y}", "({n}) {b} {y}", "{n})\t{b}\t{y}", "{n}. {s} {y}"),
    ],
)
def test_notations(form, title, labels):
    assert points(sample_in(title + written(form, labels))) == points(sample_in(written("{b} {y}")))


@pytest.mark.parametrize(
    "text",
    [
        written("{y} {s}"),
        written("{s} | {y}", "01"),
        "S = {(0110,+), (1110,+), (0010,-), (1101,-)}",
        "x1 x2 x3 x4 | y\n" + written("{s} | {y}", "01"),
        "x1 x2 x3 x4 | y\n------------+--\n" + written("{s} | {y}"),
        "x1 x2 x3 x4 | f(x1, x2, x3, x4)\n-----|-----\n" + written("{s} | {y}", "FT"),
        "| x1 x2 x3 x4 | y |\n+------+---+\n" + written("| {s} | {y} |", "01"),
        "x1,x2,x3,x4 || y\n" + written("{c} || {y}", "01"),
        "y | x1 x2 x3 x4\n" + written("{y} | {s}", "01"),
        "x1 x2 x3 x4 │ y\n────┼──\n" + written("{s} │ {y}", "01"),
        "x | y\n" + written("{s} | {y}", "01"),
        "x1 x2 x3 x4\ty\n" + written("{s}\t{y}", "01"),
        "x1 x2 x3 x4 y\n-----+--\n" + written("{s} {y}", "01"),
        "i | x1 x2 x3 x4 | y\n" + written("{n} | {s} | {y}", "01"),
        "# x1 x2 x3 x4 y\n" + written("{n} {s} {y}"),
    ],
)
def test_truth_tables(text):
    assert points(sample_in(text)) == points(sample_in(written("{b} {y}")))


@pytest.mark.parametrize(
    "text",
    [
        *map(written, ["{b} ~> {y}", "{n} {b} {y}", "{b} is {y}", "(({c}), {y}", "{b} -> {y} !"]),
        "((1.5, 2), +)\n((0, 3), -)\n",
        "1,2 -> +\n3,4 -> -\n",
        written("{b} -> {y}") + "0120 -> +\n",
    ],
)
def test_what_is_near_is_refused(text):
    with pytest.raises(InputError, match=r"write it as 0110 \+"):
        sample_in(text)


def test_several_outputs_beyond_the_bar():
    samples = samples_in("| a b | sum carry |\n| 0 0 | 0 0 |\n| 0 1 | 1 0 |\n| 1 1 | 0 1 |\n")
    assert [(each.names, each.target.name) for each in samples] == [(("a", "b"), "sum"), (("a", "b"), "carry")]


def test_cells_with_spaces_stay_whole():
    assert cells(sample_in("home town | y\nNew York | 1\nLos Angeles | 0\n"), "home town") == [
        "New York",
        "Los Angeles",
    ]
    assert cells(sample_in("net pay | y\n1 200 | 1\n3 400 | 0\n"), "net pay") == [1200, 3400]


def test_a_target_is_not_counted_among_bits_that_follow_the_label():
    with pytest.raises(InputError, match="leave out target="):
        sample_in(written("{y} {b}"), target=1)
