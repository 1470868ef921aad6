"""The checkers' search for heavy terms, against every subset of the variables."""

import random
from itertools import combinations

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.tables import BitTable
from solverlearn.proofs.heavy_terms import LARGEST, TermSpace


def terms_of(true, labels):
    columns = [bits.pack(column) for column in true.T]
    table = BitTable(sl.Sample(true, labels), bits.pack(labels), [None] * len(columns), columns)
    terms = TermSpace(table, Deadline())
    assert terms.variables == len(columns)
    return terms


def random_table(rng, rows, variables):
    """Each variable is false on a negative of its own, so that none is useless."""
    true = rng.random((rows, variables)) < 0.65
    labels = (rng.random(rows) < 1 - 8 / rows) | (true.sum(axis=1) > 6)
    own = (rng.random((variables, variables)) < 0.55) & ~np.eye(variables, dtype=bool)
    return np.vstack([true, own]), np.append(labels, [False] * variables)


@pytest.mark.parametrize("seed", range(16))
def test_it_lists_exactly_the_heavy_maximal_terms_or_those_with_no_idle_variable(seed, tier):
    rng, pick = np.random.default_rng(seed), random.Random(seed)
    true, labels = random_table(rng, (20, 90)[seed % 2], 9)
    terms, negatives = terms_of(true, labels), [bits.pack(row) for row in true[~labels]]
    groups = [pick.sample(range(len(terms.positives)), pick.choice([1, 1, 2])) for _ in terms.positives]
    weighted = [(terms.shared_by(group), pick.randrange(9)) for group in groups]
    forbidden = [terms.shared_by(pick.sample(range(len(terms.positives)), 3)) for _ in range(seed % 3)]

    def cover(term):
        return frozenset(i for i, row in enumerate(terms.positives) if not term & ~row)

    def load(term):
        return sum(weight for row, weight in weighted if not term & ~row)

    valid = {term for term in range(2**9) if all(term & ~row for row in negatives)}
    covers = set(map(cover, valid))
    maximal = [term for term in valid if not any(cover(term) < other for other in covers)]
    minimal = [term for term in valid if all(term ^ 1 << v not in valid for v in bits.members(term))]
    assert len(minimal) > 3
    for allowance in (-3, *np.quantile(list(map(load, maximal)), [0.5, 1]).astype(int).tolist()):
        expected = {cover(t) for t in maximal if load(t) > allowance and all(t & ~row for row in forbidden)}
        listed = list(map(cover, terms.heavier_than(allowance, weighted, forbidden=forbidden)))
        assert (set(listed), len(listed)) == (expected, len(expected))
        for price in (0, 2):
            expected = [term for term in minimal if load(term) > allowance + price * term.bit_count()]
            assert sorted(terms.heavier_than(allowance, weighted, price)) == sorted(expected)


def test_it_lists_the_maximal_independent_sets_of_a_graph_wider_than_a_word(tier):
    parts = [range(start, start + 14) for start in range(0, 70, 14)]
    edges = [(a, b) for one, other in combinations(parts, 2) for a in one for b in other][::-1]
    true = np.array([[v not in zeros for v in range(70)] for zeros in [*((v,) for v in range(70)), *edges]])
    terms = terms_of(true, np.arange(len(true)) < 70)
    listed = terms.heavier_than(14, [(row, 1 + (v % 28 == 0)) for v, row in enumerate(terms.positives)])
    assert sorted(bits.members(bits.everything(70) ^ term) for term in listed) == [list(part) for part in parts[::2]]


def test_numbers_that_could_overflow_or_point_nowhere_are_refused():
    terms = terms_of(*random_table(np.random.default_rng(0), 20, 9))
    one, other = terms.positives[:2]
    for weighted, price in (([(one, LARGEST), (other, 1)], None), ([(one, -1)], None), ([(one, 1)], LARGEST), ([], -1)):
        with pytest.raises(ValueError, match="out of range"):
            next(terms.heavier_than(0, weighted, price))
    assert set(terms.heavier_than(-(10**30), [])) == set(terms.heavier_than(-1, []))
    assert not list(terms.heavier_than(10**30, [(one, LARGEST)]))
    for group in ([], [-1], [len(terms.positives)]):
        with pytest.raises(ValueError, match="not of positives"):
            terms.shared_by(group)
