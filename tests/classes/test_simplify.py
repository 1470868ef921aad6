"""Simplifying keeps the meaning on rows that the sample never showed, and leaves no group that could go."""

import random
from decimal import Decimal
from itertools import product

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import Literal, Op

POSSIBLE = np.array(list(product((0, 1), (0, 1), (2, 4, 6, None), ("a", "b", "c", None))), object)
LITERALS = [
    *(Literal(name, Op.EQ, bit) for name in ("x1", "x2") for bit in (0, 1)),
    *(Literal("x3", op, Decimal(cut)) for op in (Op.LE, Op.GT) for cut in (3, 5)),
    *(Literal("x4", op, value) for op in (Op.EQ, Op.NE) for value in "ab"),
    *(Literal(name, op) for name in ("x3", "x4") for op in (Op.MISSING, Op.PRESENT)),
]


@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.CNF()], ids=str)
def test_the_meaning_stays_and_nothing_is_redundant(concept_class):
    everything = sl.Sample(POSSIBLE, np.arange(len(POSSIBLE)) % 2)
    seen, form, rng = everything.take([0, 21, 42, 63]), concept_class.form, random.Random(0)

    def meaning(groups):
        return form.of(groups).predict(everything).tolist()

    for _ in range(150):
        groups = [tuple(rng.sample(LITERALS, rng.randint(1, 4))) for _ in range(rng.randint(0, 10))]
        kept = concept_class.simplify(form.of(groups), seen, Deadline()).groups
        assert meaning(kept) == meaning(groups)
        assert all(meaning(kept[:i] + kept[i + 1 :]) != meaning(kept) for i in range(len(kept)))
        assert meaning(concept_class.simplify(form.of(groups), seen, Deadline(0)).groups) == meaning(groups)


def test_implied_clauses_go_beyond_the_eight_variables_at_which_sympy_gives_up():
    chain = np.tri(13, 12, -1, int)
    found = sl.learn(sl.Sample(chain, [1] * 13), sl.KCNF(2))
    assert str(found.concept).count(" or ") == found.concept.size == 11


def test_subsumed_clauses_go_even_when_time_is_up():
    """Printing them would take longer than dropping them."""
    a, _, b, *_ = LITERALS
    cnf = sl.CNF.form.of([(a, b), (a,), (b, a)])
    assert sl.CNF().simplify(cnf, sl.Sample([[0, 0]], [1]), Deadline(0)).groups == ((a,),)


@pytest.mark.parametrize("concept_class", [sl.MonotoneConjunction(), sl.Conjunction(), sl.KCNF(2), sl.Rectangle()])
def test_the_most_specific_concept_keeps_a_category_that_every_row_has(concept_class):
    sample = sl.Sample(np.array([[1, "dry"], [0, "dry"]], object), [1, 0])
    concept = sl.learn(sample, concept_class).concept
    assert str(concept) in ("x1 and x2 == dry", "x2 == dry and x1")
    assert concept.predict({"x1": [1, 1], "x2": ["dry", "wet"]}).tolist() == [True, False]
