"""A formula as a function of its distinct tests, and what that shows at a glance about its shortest forms."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Flags
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Expression, Literal, Not, Or, Xor
from solverlearn.core.sample import Frame
from solverlearn.encodings.circuit import literals_in
from solverlearn.formulas.possible_rows import MOST_ROWS, every_row
from solverlearn.formulas.rewriting import complement, folded, joined, natural_order

SYMPY_TESTS = 8
"""Beyond so many variables sympy's simplifier takes seconds, and by default declines."""


class Implicant(NamedTuple):
    """The rows whose numbers have the bits `values` in the places `fixed`."""

    fixed: int
    values: int


class Estimate(NamedTuple):
    """No cover has fewer than `literals`. Where `cover` is given, it has just so many."""

    literals: int
    cover: list[Implicant] | None


@dataclass(frozen=True, eq=False)
class TruthTable:
    """Bit i of a row's number says whether test i holds. A row that cannot occur is in neither of `where`."""

    tests: list[tuple[Expression, Expression]]
    """Each after its complement."""
    where: tuple[Flags, Flags]
    """The rows on which the formula is false, and those on which it is true."""
    frame: Frame

    @staticmethod
    def of(expression: Expression, frame: Frame) -> "TruthTable | None":
        """None if it would be too large."""
        if (rows := every_row([expression], frame)) is None:
            return None
        tests: dict[int, list[Expression]] = {}
        for test in sorted(literals_in(expression, frame), key=_order):
            passing, column = rows.passing(test), frame.column(test.feature)
            if (failing := passing ^ bits.everything(rows.count)) in tests:
                tests[failing][0] = test
            elif passing and failing and passing not in tests:
                is_zero = isinstance(test.value, int) and not test.value
                pair = [complement(test, column), test]
                tests[failing if is_zero else passing] = pair[::-1] if is_zero else pair
        if 1 << len(tests) > MOST_ROWS:
            return None
        numbers = np.zeros(rows.count, np.intp)
        for place, passing in enumerate(tests):
            numbers |= bits.unpack(passing, rows.count).astype(np.intp) << place
        where = np.zeros((2, 1 << len(tests)), np.bool_)
        where[bits.unpack(evaluate(expression, rows), rows.count).astype(np.intp), numbers] = True
        return TruthTable([(no, yes) for no, yes in tests.values()], (where[0], where[1]), frame)

    @cached_property
    def _numbers(self) -> np.ndarray:
        return np.arange(1 << len(self.tests))

    def rows_of(self, implicant: Implicant) -> Flags:
        rows: Flags = self._numbers & implicant.fixed == implicant.values
        return rows

    def formula(self, cover: list[Implicant], value: bool) -> Expression:
        """The DNF of a cover of the true rows, or the CNF of a cover of the false ones."""
        outer, inner = (Or, And) if value else (And, Or)
        groups = [[(i, x.values >> i & 1 == value) for i in bits.members(x.fixed)] for x in cover]
        groups.sort(key=lambda group: (len(group), [(i, not holds) for i, holds in group]))
        return joined(outer, [joined(inner, [self.tests[i][holds] for i, holds in group]) for group in groups])

    def parity(self) -> Expression | None:
        """The formula as an XOR of tests, if flipping each either always changes it or never does."""
        true = self.where[True]
        places = [i for i in range(len(self.tests)) if true[1 << i] != true[0]]
        odd = np.bitwise_count(self._numbers & sum(1 << i for i in places)) % 2 == 1
        if self.where[False][odd != true[0]].any() or true[odd == true[0]].any():
            return None
        xor = Xor(tuple(self.tests[i][True] for i in places))
        return folded(Not(xor) if true[0] else xor, self.frame)

    def estimate(self, value: bool, enough: int, deadline: Deadline) -> Estimate:
        """A bound on the literals of a cover of the rows with this value. It stops rising at `enough`.

        A term that holds on a row must test each bit whose flip would give the other value. So these counts add up,
        over rows of which no two fit in one term. Where those bits alone make a term, it is an essential prime.
        """
        own, other = self.where[value], self.where[not value]
        needed = np.zeros_like(self._numbers)
        for place in range(len(self.tests)):
            needed |= other[self._numbers ^ 1 << place].astype(np.intp) << place
        rows = np.flatnonzero(own)
        rows = rows[np.argsort(-np.bitwise_count(needed[rows]).astype(np.intp), kind="stable")]
        total, cover, uncovered, forbidden = 0, [], own.copy(), np.flatnonzero(other)
        while len(rows) and total < enough:
            deadline.check()
            row = int(rows[0])
            term = Implicant(int(needed[row]), row & int(needed[row]))
            total += term.fixed.bit_count()
            if not (forbidden & term.fixed == term.values).any():
                cover.append(term)
                uncovered &= ~self.rows_of(term)
            rows = rows[self._apart(row, rows, term, forbidden)]
        return Estimate(total, None if uncovered.any() else cover)

    def _apart(self, row: int, rows: np.ndarray, term: Implicant, forbidden: np.ndarray) -> Flags:
        """Which rows share no term with this one, since a forbidden row lies between the two."""
        between = np.zeros(len(self._numbers), np.bool_)
        between[forbidden[forbidden & term.fixed == term.values] ^ row] = True
        for place in bits.members(len(between) - 1 & ~term.fixed) if between.any() else ():
            halves = between.reshape(-1, 2, 1 << place)
            halves[:, 1] |= halves[:, 0]
        apart: Flags = (rows & term.fixed != term.values) | between[rows ^ row]
        return apart


def _order(test: Literal) -> tuple[object, ...]:
    value = test.value
    return natural_order(test.feature), isinstance(value, str), value is None, value or 0, test.op
