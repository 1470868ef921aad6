"""Random expressions over columns of every kind, and a table of all their cases."""

from decimal import Decimal
from fractions import Fraction
from itertools import product

from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Cases, Linear, Literal, Not, Op, Or, Sphere, Xor, feature_of
from solverlearn.formulas.rewriting import conformed

BITS, NUMBER, CATEGORY = ["E", "x10", "has wings"], "petal width (cm)", "top-left"
VALUES = ["it's", "2", "R & D", "a)"]
CELLS = {**dict.fromkeys(BITS, (0, 1)), NUMBER: (None, -2, -1, 0, 2.5, 3), CATEGORY: (None, "other", *VALUES)}
TABLE = sl.Sample(
    dict(zip(CELLS, map(list, zip(*product(*CELLS.values()), strict=True)), strict=True)), [1] * 288
).frame


def rows(expression):
    return evaluate(conformed(expression, TABLE), TABLE)


def _literals(names, ops, values):
    return st.builds(Literal, *map(st.sampled_from, (names, ops, values)))


def _compounds(inner):
    parts = st.lists(inner, max_size=3).map(tuple)
    cases = st.builds(Cases, st.lists(st.tuples(inner, inner), max_size=2).map(tuple), inner)
    return st.one_of(st.builds(Not, inner), *(st.builds(kind, parts) for kind in (And, Or, Xor)), cases)


tests = st.one_of(
    _literals(BITS, [Op.EQ], [0, 1]),
    _literals([NUMBER], [Op.LE, Op.GT, Op.GE], [Decimal("2.5"), Decimal(-1)]),
    _literals([CATEGORY], [Op.EQ, Op.NE], VALUES),
    _literals([NUMBER, CATEGORY], [Op.MISSING, Op.PRESENT], [None]),
)
_numbers = st.builds(Fraction, st.integers(-7, 7), st.sampled_from([1, 2, 3]))
_pairs = st.lists(
    st.tuples(st.sampled_from(BITS) | tests, _numbers), max_size=3, unique_by=lambda pair: feature_of(pair[0])
).map(tuple)
sums = st.builds(Linear, _pairs, _numbers) | st.builds(Sphere, _pairs, _numbers.map(abs))
boolean_formulas = st.recursive(tests, _compounds, max_leaves=8)
formulas = boolean_formulas | sums
