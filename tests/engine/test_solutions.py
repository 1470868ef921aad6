"""Lists of equally small concepts, and the row that tells two of them apart."""

from itertools import combinations, product

import numpy as np
import pytest

import solverlearn as sl
from tests.support import WITH_A_SOLVER, random_bits, verdicts

LITERALS = list(product(range(3), (0, 1)))
TERMS = [term for n in range(4) for term in combinations(LITERALS, n) if len(dict(term)) == n]


def smallest_dnfs(rows, labels, terms, most):
    for size in range(most + 1):
        fitting = {
            frozenset(map(frozenset, chosen))
            for chosen in combinations(terms, size)
            if [any(all(row[j] == bit for j, bit in term) for term in chosen) for row in rows] == list(labels)
        }
        if fitting:
            return fitting
    return set()


def is_prime(term, negatives):
    shorter = combinations(term, len(term) - 1) if term else ()
    return all(any(all(row[j] == bit for j, bit in part) for row in negatives) for part in shorter)


def listed(found):
    return [found.concept, *found.alternatives.concepts]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("concept_class,width", [(sl.DNF(), 3), (sl.KDNF(2), 2), (sl.CNF(), 3)], ids=str)
def test_a_complete_list_is_the_one_that_brute_force_gives(concept_class, width, seed):
    rows, labels = random_bits(6, 3, seed)
    labels[:2] = 0, 1
    dual = concept_class.name == "cnf"
    terms = [term for term in TERMS if len(term) <= width]
    if concept_class.name != "k-dnf":  # These leave out formulas that are only padded with needless literals.
        terms = [term for term in terms if is_prime(term, rows[labels == dual])]
    expected = smallest_dnfs(rows.tolist(), labels ^ dual, terms, 3)
    found = sl.learn(sl.Sample(rows, labels), concept_class, solutions=10_000, jobs=1)
    concepts = listed(found) if isinstance(found, sl.Found) else []
    spelled = [
        frozenset(frozenset((int(x.feature[1]) - 1, x.value ^ dual) for x in group) for group in concept.groups)
        for concept in concepts
    ]
    assert (set(spelled), len(spelled)) == (expected, len(expected))
    assert not concepts or found.alternatives.complete


@pytest.mark.parametrize("concept_class", [c for c in WITH_A_SOLVER if c.has_size], ids=lambda each: each.title)
def test_the_disagreement_is_a_possible_row_that_separates_two_concepts(concept_class):
    rows = [[1, 7.5, "red"], [0, 2.5, "blue"], [0, 3, "green"]]
    sample = sl.Sample(np.array(rows, object), [1, 0, 0], names=["bit", "size", "colour"])
    found = sl.learn(sample, concept_class, solutions=4, certify=True, jobs=1)
    row = found.alternatives.disagreement
    assert row["bit"] in ("0", "1")
    assert row["colour"] in ("red", "blue", "green")
    asked = np.array([*rows, [int(row["bit"]), float(row["size"]), row["colour"]]], object)
    extended = sl.Sample(asked, [1, 0, 0, 0], names=sample.names)
    assert {bool(concept.predict(extended)[-1]) for concept in listed(found)} == {True, False}
    assert "false" not in verdicts(found, sample)


def test_a_disagreement_may_lie_beyond_numbers_of_many_digits():
    sample = sl.Sample([[1e40, 2e40], [3e40, 4e40], [5e40, 6e40]], [0, 0, 1])
    found = sl.learn(sample, sl.Rectangle(), solutions=2, certify=True)
    assert found.alternatives.disagreement
    assert "false" not in verdicts(found, sample)


def test_a_disagreement_on_a_category_that_was_never_seen_verifies():
    sample = sl.Sample(np.array([["dry", "calm"]], object), [0])
    found = sl.learn(sample, sl.Conjunction(), solutions=2, jobs=1)
    assert set(map(str, listed(found))) == {"x1 != dry", "x2 != calm"}
    assert None in found.alternatives.disagreement.values()
    assert "false" not in verdicts(found, sample)


def test_one_set_of_categories_is_one_solution():
    sample = sl.Sample({"A": list("012210"), "B": [0, 0, 0, 1, 1, 1]}, [0, 0, 1, 1, 0, 0], categorical=["A"])
    for concept_class in (sl.DNF(), sl.CNF()):
        others = sl.learn(sample, concept_class, solutions=5).alternatives
        assert (others.concepts, others.complete) == ((), True)
