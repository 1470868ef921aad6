"""New rows that are unlike the training rows get the label that their user would expect, and a notice."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sympy

import solverlearn as sl
from solverlearn.estimators import DNFClassifier
from tests.commands import call
from tests.support import verdicts


def predicted(tmp_path, training, new):
    (tmp_path / "old.csv").write_text(training)
    (tmp_path / "new.csv").write_text(new)
    assert call("learn", tmp_path / "old.csv", "-o", tmp_path / "r.json").code == 0
    ended = call("predict", tmp_path / "r.json", tmp_path / "new.csv")
    return [line.split(",")[0] for line in ended.out.splitlines()[1:]], ended.err


@pytest.mark.parametrize("gap", ["", ",no\n"])
def test_a_column_of_0_and_1_splits_other_numbers_at_a_half(tmp_path, gap):
    labels, said = predicted(tmp_path, "falls,y\n0,no\n1,yes\n" + gap, "falls\n3\n0.2\n1\n")
    assert labels == ["yes", "no", "yes"] and "but had only 0 and 1 in training" in said and " 3" in said
    exec(call("export", tmp_path / "r.json", "--format", "python").out, module := {})
    assert [module["predict"]({"falls": cell}) for cell in (3, 0.2, 1)] == labels


def test_a_first_blank_is_pointed_out(tmp_path):
    _, said = predicted(tmp_path, "load,k,y\n4,1,no\n9,1,yes\n", "load,k\n,1\n5,\n")
    assert "'load' is missing in 1 row, where training recorded no gap" in said and "'k'" not in said


@pytest.mark.parametrize(("cell", "notice"), [(None, "missing in 1 row"), ("teal", "'teal' in 1 row, never seen")])
def test_an_estimator_warns(cell, notice):
    model = DNFClassifier().fit(pd.DataFrame({"hue": ["red", "blue", "grey"]}), [1, 0, 0])
    with pytest.warns(sl.DataWarning, match=notice):
        assert model.predict(pd.DataFrame({"hue": ["red", cell]})).tolist() == [1, 0]


@pytest.mark.parametrize(
    "column",
    [
        lambda cells: pa.array(cells, pa.float32()),
        lambda cells: pa.chunked_array([cells], pa.float32()),
        lambda cells: pd.array(cells, "Float32"),
        lambda cells: pd.array(cells, "float32[pyarrow]"),
        lambda cells: np.ma.masked_invalid(np.array(cells, np.float32)),
    ],
)
def test_a_gap_does_not_change_a_float32(column):
    concept = sl.learn(sl.Sample({"v": [0.7, 0.9, 0.5]}, [1, 1, 0]), sl.Rectangle()).concept
    assert concept.predict({"v": column([0.7])})[0] and concept.predict({"v": column([0.7, None])})[0]


@pytest.mark.parametrize("ratio", [Fraction, sympy.Rational])
def test_a_fraction_is_not_rounded(ratio, tmp_path):
    in_line = sl.Sample([[0, 0], [7, 2], [1, ratio(2, 7)]], [1, 1, 0])
    none = sl.learn(in_line, sl.Halfspace(), certify=True)
    assert isinstance(none, sl.Refuted) and verdicts(none, in_line) == {"checked"}
    sample = sl.Sample([[ratio(1, 7)], [ratio(1, 3)], [ratio(2, 3)], [0]], [1, 1, 0, 0])
    sl.save(sl.learn(sample, sl.Rectangle()), tmp_path / "box.json")
    assert str((box := sl.load(tmp_path / "box.json")).concept) == "1/7 <= x1 <= 1/3"
    assert verdicts(box, sample) == {"checked"}


@pytest.mark.parametrize("name", ["collect", "toarray", "column_names", "iter_columns"])
def test_a_column_may_have_the_name_of_a_method(name):
    for table in pd.DataFrame, dict:
        assert str(DNFClassifier().fit(table({name: [0, 1]}), [0, 1]).to_sympy()) == name


@pytest.mark.parametrize("rows", [1, 40])
def test_an_ordered_categorical_has_a_direction(rows):
    def sample(labels, ranks=("low", "mid", "high")):
        return sl.Sample(pd.DataFrame({"risk": pd.Categorical([*ranks] * rows, ranks, ordered=True)}), labels * rows)

    assert str(sl.learn(sample([0, 1, 1]), increasing="risk").concept) == "risk != low"
    assert str(sl.learn(sample([1, 1, 0]), decreasing="risk").concept) == "risk != high"
    none = sl.learn(sample([0, 1, 0]), increasing="risk", certify=True)
    assert isinstance(none, sl.Refuted) and verdicts(none, sample([0, 1, 0])) == {"checked"}
    with pytest.raises(sl.InputError, match=r"\.cat\.codes"):
        sl.learn(sample([0, 0, 1, 1], [*"abcd"]), increasing="risk")
