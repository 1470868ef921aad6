"""Multiplying an expression over bits out into cubes."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.column import Column
from solverlearn.core.cubes import Cube, opposite
from solverlearn.core.errors import LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Cases, Expression, Literal, Not, Op, Or, Xor, features
from solverlearn.core.sample import Frame


class Expansion:
    """Past the limit on cubes it raises LimitError, with this `cure`."""

    def __init__(self, inputs: Sequence[str], cure: str) -> None:
        self._zero = {name: 1 << 2 * index for index, name in enumerate(inputs)}
        self._cure = cure

    def cubes(self, expression: Expression, value: bool) -> list[Cube]:
        """Cubes that cover just the rows on which the expression has this value."""
        try:
            return self._multiplied(expression, value)
        except LimitError:
            if 2 ** len(features(expression)) > limits.PLA_CUBES:
                raise
        return self._tabulated(expression, value)

    def _multiplied(self, expression: Expression, value: bool) -> list[Cube]:
        cubes, product = self._multiplied, self._product
        match expression:
            case Literal(feature, Op.EQ | Op.NE as op, 0 | 1 | "0" | "1" as bit):
                return [self._zero[feature] << (int(bit) ^ (op is Op.NE) ^ (not value))]
            case Not(part):
                return cubes(part, not value)
            case And(parts) | Or(parts) if isinstance(expression, Or) == value:
                return self._union(cubes(part, value) for part in parts)
            case And(parts) | Or(parts):
                factors = [cubes(part, value) for part in parts]
                term = reduce(or_, (factor[0] for factor in factors if len(factor) == 1), 0)
                start = [] if term & opposite(term) else [term]
                return reduce(product, (factor for factor in factors if len(factor) != 1), start)
            case Xor(parts):
                even, odd = [0], list[Cube]()
                for part in parts:
                    on, off = cubes(part, True), cubes(part, False)
                    even, odd = (
                        self._union([product(even, off), product(odd, on)]),
                        self._union([product(even, on), product(odd, off)]),
                    )
                return odd if value else even
            case Cases(branches, otherwise):
                found, waiting = [], [0]
                for condition, result in branches:
                    found += product(product(cubes(condition, True), cubes(result, value)), waiting)
                    waiting = product(waiting, cubes(condition, False))
                return self._union([found, product(waiting, cubes(otherwise, value))])
        return self._tabulated(expression, value)

    def _tabulated(self, expression: Expression, value: bool) -> list[Cube]:
        """One cube for each row of the truth table, over the inputs that the expression reads."""
        names = features(expression)
        self._require(2 ** len(names))
        rows, minterms = np.arange(2 ** len(names)), [0]
        frame = Frame(tuple(Column.of_bits(name, rows >> place & 1) for place, name in enumerate(names)), len(rows))
        for name in names:
            minterms = [cube | self._zero[name] << bit for bit in (0, 1) for cube in minterms]
        return [minterms[row] for row in rows[bits.unpack(evaluate(expression, frame), len(rows)) == value].tolist()]

    def _union(self, groups: Iterable[list[Cube]]) -> list[Cube]:
        cubes: dict[Cube, None] = {}
        for group in groups:
            cubes.update(dict.fromkeys(group))
            self._require(len(cubes))
        return list(cubes)

    def _product(self, left: list[Cube], right: list[Cube]) -> list[Cube]:
        """A cube that lies within one on the right stays as it is, and absorbs its other products."""
        limits.require(len(left) * len(right), 20 * limits.PLA_CUBES, "products of cubes", self._cure)
        denied = [(other, opposite(other)) for other in right]
        if len(denied) == 1:
            return [cube | other for other, contrary in denied for cube in left if not cube & contrary]
        products = ([cube | other for other, contrary in denied if not cube & contrary] for cube in left)
        return self._union([cube] if cube in own else own for cube, own in zip(left, products, strict=True))

    def _require(self, cubes: int) -> None:
        limits.require(cubes, limits.PLA_CUBES, "cubes in the normal form", self._cure)
