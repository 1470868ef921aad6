import pickle
from decimal import Decimal
from fractions import Fraction
from warnings import catch_warnings, simplefilter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.sparse import dok_matrix

import solverlearn as sl
from solverlearn.core.column import Kind
from solverlearn.core.errors import InputError
from solverlearn.core.sample import Sample, Target
from solverlearn.estimators import DNFClassifier
from tests.data.files import cells, contents, saved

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
@pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")
def test_which_label_is_positive(labels, positive, expected):
    assert Sample([[0]] * 3, labels, positive=positive).target == Target("y", *expected)


@pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")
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
        ([[0]] * 300, list(range(300)), {}, "300 labels.*positive="),
        ([[0]] * 2, ["a", "b"], {"positive": "c"}, "no row has the label 'c'"),
        ([[0]] * 2, [0, 1], {"weights": [1, -1]}, "row 2: a weight"),
        ([[0]] * 2, [0, 1], {"categorical": ["z"]}, "'z'"),
    ],
)
def test_refusals(X, y, keywords, message):
    with pytest.raises(InputError, match=message):
        Sample(X, y, **keywords)


@pytest.mark.parametrize(
    "texts",
    [
        ["5", " ", "20.5"],
        ["$5", "$7", "?"],
        ["Yes", "no", "yes"],
        ["T", "t", "T"],
        ["5 kg", "7 kg", "9 kg"],
        ["0", "1", ""],
    ],
)
def test_a_frame_is_typed_as_its_file_with_the_same_notices(texts):
    with saved("v,w,y\n" + "".join(f"{text},0,1\n" for text in texts)) as path, catch_warnings(record=True) as of_file:
        simplefilter("always")
        expected = contents(sl.read(path))
    with catch_warnings(record=True) as of_frame:
        simplefilter("always")
        assert contents(Sample({"v": texts, "w": [0] * 3}, [1] * 3)) == expected
    notices = [str(each.message).removeprefix(f"{path}: ") for each in of_file]
    assert notices == [text for each in of_frame if "read as missing" not in (text := str(each.message))]
    assert all(each.category is sl.DataWarning and each.filename == __file__ for each in of_file + of_frame)


@pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")
def test_text_that_numbers_would_merge_stays_text():
    with pytest.warns(sl.DataWarning, match="'1.1' and '1.10' would be one number"):
        model = DNFClassifier().fit(pd.DataFrame({"v": ["1.1", "1.10", "1.2"]}), [0, 1, 0])
    for predict in model.predict, pickle.loads(pickle.dumps(model)).predict, model.outcomes_[1].concept.predict:
        assert [predict(pd.DataFrame({"v": [text]}))[0] for text in ("1.1", "1.10")] == [0, 1]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["1", "2", "3", "about 4"], "'about 4' is not a number.*read as categories"),
        (["01/02/2024", "02/02/2024", "01/02/2024"], "day-first or month-first.*read as categories"),
        ([f"C{number}" for number in range(20)], "'v' may be an identifier"),
        (range(500_100, 500_300, 10), "'v' may be an identifier"),
    ],
)
def test_a_doubt_about_a_frame_is_a_warning(values, message):
    with pytest.warns(sl.DataWarning, match=message):
        assert Sample({"v": list(values), "w": [0] * len(values)}, [1] * len(values)).names == ("v", "w")


def test_columns_named_by_numbers_are_found_by_name():
    frame = pd.DataFrame({10: [0, 1, 0, 1], 20: [0, 0, 1, 1]})
    model = DNFClassifier().fit(frame, [0, 1, 0, 1])
    assert model.predict(frame[[20, 10]]).tolist() == [0, 1, 0, 1]
    assert sl.learn(Sample(frame, [0, 1, 0, 1])).concept.predict(frame[[20, 10]]).tolist() == [0, 1, 0, 1]


def test_other_containers():
    expected = contents(Sample(MIXED, [0, 1, 0]))
    assert contents(Sample(pa.table(MIXED), [0, 1, 0])) == expected
    assert (
        contents(Sample(pa.table(MIXED | {"colour": pa.array(MIXED["colour"]).dictionary_encode()}), [0, 1, 0]))
        == expected
    )
    assert contents(Sample(dok_matrix(np.eye(2)), [0, 1])) == contents(Sample(np.eye(2), [0, 1]))
    for use in Sample, DNFClassifier().fit:
        with pytest.raises(InputError, match="collect"):
            use(pl.LazyFrame(MIXED), [0, 1, 0])


def test_messages_name_keywords_but_leave_the_users_text():
    with pytest.raises(InputError, match=r"^max_size= must be .* not '--max-size 3'$"):
        sl.learn(Sample([[0]], [1]), max_size="--max-size 3")
