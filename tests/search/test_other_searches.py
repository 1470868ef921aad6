"""The searches for conjunctions, parities and halfspaces, each alone, against brute force on many rows."""

from itertools import combinations, product

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.solvers.highs import HittingSet
from solverlearn.solvers.sat import SolverLost
from tests import oracle
from tests.search.alone import named, optima, run_for, state_for, told

SUBSETS = np.array(list(product((0, 1), repeat=10)))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", ["set cover", "SAT"])
def test_the_shortest_conjunction(seed, name):
    negatives = (np.random.default_rng(seed).random((80, 10)) < 0.7).astype(int)
    negatives = negatives[negatives.sum(axis=1) < 9]
    shortest = min(subset.sum() for subset in SUBSETS if ((1 - negatives) @ subset).all())
    sample, kind = sl.Sample([[1] * 10, *negatives], [1] + [0] * len(negatives)), sl.MonotoneConjunction()
    assert optima(sample, kind, named(kind, name), minimize="size") == [shortest]


def parity_case(seed, flipped):
    matrix = np.random.default_rng(seed).integers(2, size=(70, 10))
    labels = matrix[:, :4].sum(axis=1) % 2
    labels[:flipped] ^= 1
    wrong = (matrix @ SUBSETS.T % 2 != labels[:, None]).sum(axis=0)
    return sl.Sample(matrix, labels, positive=1), int(np.minimum(wrong, 70 - wrong).min())


@pytest.mark.parametrize("seed,flipped", list(product(range(3), (0, 2))))
def test_parities(seed, flipped):
    (sample, fewest), kind = parity_case(seed, flipped), sl.Parity()
    assert optima(sample, kind, named(kind, "Gaussian elimination")) == (None if fewest else [])
    assert optima(sample, kind, named(kind, "MaxSAT"), minimize="errors") == [fewest]
    state = run_for(1, [told(fewest), *named(kind, "information sets")], state_for(sample, kind, minimize="errors"))
    assert state.incumbent.errors == fewest


@pytest.mark.parametrize("seed", range(4))
def test_halfspaces_with_errors(seed):
    points = np.random.default_rng(seed).integers(-20, 20, size=(16, 2))
    labels = (points @ [2, 3] > 4) ^ (np.arange(16) < 2)
    vectors = [
        tuple(int(x) if label else -int(x) for x in (*point, -1)) for point, label in zip(points, labels, strict=True)
    ]
    fewest = next(
        n for n in range(3) if any(oracle.strictly_feasible(set(kept)) for kept in combinations(vectors, 16 - n))
    )
    sample, kind = sl.Sample(points + 0.5, labels, positive=True), sl.Halfspace()
    assert optima(sample, kind, named(kind, "LP"), minimize="errors") == [fewest]
    state = run_for(1, named(kind, "regression"), state_for(sample, kind, minimize="errors"))
    assert fewest <= state.incumbent.errors <= fewest + 1


@pytest.mark.parametrize("minimize", ["errors", "errors,size", "size", "literals", ""])
def test_a_bound_on_the_size_is_no_bound_on_the_errors(minimize):
    """The greedy cover takes three variables, and two are enough."""
    rows = [[1, 1, 1, 1, 1], [0, 1, 1, 0, 1], [0, 1, 1, 1, 0], [1, 0, 1, 0, 1], [1, 1, 0, 1, 0]]
    sample, asked = sl.Sample(rows, [1, 0, 0, 0, 0]), {"minimize": minimize, "max_errors": 0, "certify": True}
    assert str(sl.learn(sample, sl.MonotoneConjunction(), max_size=2, **asked).concept) == "x4 and x5"
    refuted = sl.learn(sample, sl.MonotoneConjunction(), max_size=1, **asked)
    assert isinstance(refuted, sl.Refuted) and sl.verify(refuted, sample)


def test_a_milp_that_fails_gives_no_bound(monkeypatch):
    monkeypatch.setattr("solverlearn.solvers.highs.status", lambda highs: "kSolveError")
    milp = HittingSet([1, 1], Deadline())
    milp.require_one_of([0, 1])
    with pytest.raises(SolverLost, match="kSolveError"):
        milp.solve()


def test_a_witness_against_the_larger_class_is_not_called_minimal():
    sample = sl.Sample(list(product((0, 1), repeat=3)), [0, 1, 1, 0, 1, 0, 0, 1])
    assert not sl.learn(sample, sl.KTermDNF(2), method="reduction").certificate.minimal
