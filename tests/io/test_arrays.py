from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

from solverlearn.core.column import Kind
from solverlearn.core.errors import InputError
from solverlearn.core.sample import Sample, Target
from tests.io.files import cells, contents

MIXED = {"bit": [0, 1, 1], "size": [1.5, None, 2.0], "colour": ["red", None, "blue"], "gappy": [1, None, 0]}


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, lambda d: pd.DataFrame(d).convert_dtypes()])
def test_frames_and_lists_give_the_same_sample(make):
    from_lists = Sample(list(zip(*MIXED.values(), strict=True)), [0, 1, 0], names=list(MIXED))
    assert contents(Sample(make(MIXED), [0, 1, 0])) == contents(from_lists)
    assert [c.kind for c in from_lists.frame.columns] == [Kind.BOOLEAN, Kind.NUMBER, Kind.CATEGORY, Kind.CATEGORY]
    assert cells(from_lists, "gappy") == ["1", None, "0"]


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32, float, object])
def test_a_matrix_of_bits_is_boolean_and_is_copied(dtype):
    bits = np.random.default_rng(0).integers(0, 2, (3000, 70))
    X = bits.astype(dtype)
    sample = Sample(X, bits[:, 0])
    X[:] = 0
    assert {column.kind for column in sample.frame.columns} == {Kind.BOOLEAN}
    assert (bits == np.array([column.codes for column in sample.frame.columns]).T).all()
    assert sample.names[:2] == ("x1", "x2")


def test_numbers_are_exact():
    big = 2**53
    sample = Sample([[big + 1, Decimal("0.10000000000000000001")], [big, 0.1]], [1, 0])
    assert [column.cell(0) for column in sample.frame.columns] == [big + 1, Decimal("0.10000000000000000001")]
    assert Sample(pl.DataFrame({"n": [big + 1, None]}), [1, 0]).frame.column("n").cell(0) == big + 1


def test_a_float32_is_its_shortest_decimal():
    random = np.random.default_rng(0)
    singles = (random.normal(size=5000) * 10.0 ** random.integers(-30, 30, 5000)).astype(np.float32)
    singles[:3] = 0.1, 1000, 0
    assert cells(Sample(singles[:, None], singles > 0), "x1") == [float(str(single)) for single in singles]


@pytest.mark.parametrize("levels", [("no", "yes"), ("off", "on"), ("-", "+"), ("no", "Yes"), ("cat", "dog")])
def test_the_second_category_is_on_whatever_the_row_order(levels):
    for rows in (levels, levels[::-1]):
        assert Sample([[level] for level in rows], [0, 1]).frame.column("x1").levels == levels


def test_declared_categories_stay_categories():
    X = pd.DataFrame({"zone": pd.Categorical([10, 2, 3]), "floor": [10, 2, 3], "age": [10, 2, 3]})
    zone, floor, age = Sample(X, [0, 1, 1], categorical=["floor"]).frame.columns
    assert zone.levels == floor.levels == ("2", "3", "10")
    assert age.kind is Kind.NUMBER


@pytest.mark.parametrize(
    ("labels", "positive", "expected"),
    [
        ([1, 1, 0], None, ("1", "0")),
        ([1, 1, -1], None, ("1", "-1")),
        ([True, True, False], None, ("1", "0")),
        (["Yes", "Yes", "No"], None, ("Yes", "No")),
        (["cat", "dog", "dog"], None, ("cat", "dog")),
        (["no", "no", "no"], None, ("yes", "no")),
        (["cat", "cat", "cat"], None, ("cat", None)),
        ([1.0, 2.0, 3.0], 2, ("2", None)),
        ([True, True, False], False, ("0", "1")),
    ],
)
def test_which_label_is_positive(labels, positive, expected):
    assert Sample([[0]] * 3, labels, positive=positive).target == Target("y", *expected)


def test_rows_of_weight_zero_go_and_the_others_keep_their_numbers():
    sample = Sample([[0], [1], [1]], ["a", "c", "b"], weights=[0.5, 0, 2])
    assert sample.rows.tolist() == [1, 3]
    assert contents(sample)[-1] == [Fraction(1, 2), 2]


def test_an_empty_sample_is_boolean():
    assert [c.kind for c in Sample(np.empty((0, 2)), []).frame.columns] == [Kind.BOOLEAN] * 2
    assert Sample([], [], names=["a"]).names == ("a",)


@pytest.mark.parametrize(
    ("X", "y", "keywords", "message"),
    [
        ([[], []], [0, 1], {}, "no feature column"),
        ([[0, 1]], [1], {"names": ["a", "a"]}, "'a' is used more than once"),
        ([[0, 1]], [1], {"names": ["a"]}, "2 columns"),
        ([[0, 1], [1]], [0, 1], {}, "equal length"),
        ([0, 1], [0, 1], {}, "must be a table"),
        ([[np.inf]], [1], {}, "finite"),
        ([[0], [1]], [1], {}, "2 rows"),
        ([[0], [1]], [1, None], {}, "row 2 has no label"),
        ([[0]] * 3, ["a", "b", "c"], {}, "positive="),
        ([[0]] * 2, ["a", "b"], {"positive": "c"}, "no row has the label 'c'"),
        ([[0]] * 2, [0, 1], {"weights": [1, -1]}, "row 2: a weight"),
        ([[0]] * 2, [0, 1], {"categorical": ["z"]}, "'z'"),
    ],
)
def test_refusals(X, y, keywords, message):
    with pytest.raises(InputError, match=message):
        Sample(X, y, **keywords)
