"""Boosting the best single literal."""

import math

import pytest

import solverlearn as sl
from solverlearn.cli.main import run
from tests.support import truth_table, verdicts


def boosted(sample):
    return sl.learn(sample, sl.Halfspace(), method="boosting", explain=True)


def edges(outcome):
    header, *lines = outcome.run.steps[-1].table
    return [float(line[header.index("edge")]) for line in lines]


def test_majority_comes_back_as_a_proper_halfspace_with_weights_of_one():
    sample = truth_table(5, lambda *row: sum(row) >= 3)
    found = boosted(sample)
    assert (str(found.concept), found.proper) == ("x1 + x2 + x3 + x4 + x5 > 2.5", True)
    assert verdicts(found, sample) == {"checked"}
    assert edges(found)[0] == 22 / 32 - 1 / 2
    assert len(edges(found)) == found.run.problem_size["rounds"]


def test_the_edges_bound_the_errors_as_in_adaboosts_theorem():
    sample = truth_table(6, lambda *row: sum(w * x for w, x in zip((5, -4, 3, 2, -1, 1), row, strict=True)) > 2)
    found, bound = boosted(sample), 1.0
    assert found.errors == 0
    for edge, line in zip(edges(found), found.run.steps[-1].table[1:], strict=True):
        bound *= math.sqrt(1 - 4 * edge**2)
        assert int(line[-1]) <= bound * len(sample)


def test_a_vote_of_thresholds_is_improper():
    sample = sl.Sample([[1.5], [2.5], [3.5], [4.5]], [0, 1, 1, 0])
    found = boosted(sample)
    assert (found.errors, found.found_in) == (0, "halfspace of literals")
    assert verdicts(found, sample) == {"checked"}
    assert isinstance(sl.learn(sample, sl.Halfspace()), sl.Refuted)


@pytest.mark.parametrize("function", [lambda a, b, c: a ^ b, lambda a, b, c: b if a else c])
def test_failure_is_undecided_and_never_none(function):
    assert isinstance(boosted(truth_table(3, function)), sl.Unknown)


def test_there_is_nothing_to_encode(tmp_path, capsys):
    (data := tmp_path / "or.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n")
    assert run(["encode", str(data), "--class", "halfspace", "--method", "boosting", "-o", f"{data}.lp"]) == 2
    assert "--method lp" in capsys.readouterr().err
