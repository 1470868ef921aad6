"""XORs of variables, possibly negated."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from operator import ne
from typing import Any, Self

from solverlearn.classes.base import Capacity, ConceptClass, Quantity, Route, Seedbed
from solverlearn.classes.saved import literals_from, literals_json, typed
from solverlearn.core.concept import Concept
from solverlearn.core.expression import FALSE, TRUE, Expression, Literal, Not, Op, Xor, parts_of
from solverlearn.core.sample import Frame
from solverlearn.encodings.parity import ParityEncoding
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements
from solverlearn.search import parity
from solverlearn.search.sat import SatSolver


class ParityFormula(Concept):
    unit = "variable"

    @property
    def negated(self) -> bool:
        return isinstance(self.expression, Not)

    @property
    def variables(self) -> tuple[Expression, ...]:
        return parts_of(self.expression.part if isinstance(self.expression, Not) else self.expression)

    @property
    def size(self) -> int:
        return len(self.variables)

    def identity(self) -> Hashable:
        return frozenset(self.variables), self.negated

    @classmethod
    def written(cls, expression: Expression) -> Self | None:
        denied = isinstance(expression, Not) or expression == TRUE
        xor = expression.part if isinstance(expression, Not) else Xor(()) if expression in (TRUE, FALSE) else expression
        parts = xor.parts if isinstance(xor, Xor) else (xor,)
        variables = [
            replace(x, value=1) if x.value == 0 and x.op is Op.EQ else x for x in parts if isinstance(x, Literal)
        ]
        flips = sum(map(ne, parts, variables)) + denied
        return cls(_parity(variables, flips % 2 == 1)) if len(variables) == len(parts) else None

    def to_json(self) -> dict[str, Any]:
        return {"variables": literals_json(self.variables), "negated": self.negated}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(_parity(literals_from(data["variables"]), typed(data["negated"], bool)))


def _parity(variables: Iterable[Expression], negated: bool) -> Expression:
    xor = Xor(tuple(variables))
    return Not(xor) if negated else xor


class Parity(ConceptClass):
    """True when an odd (or, negated, an even) number of the chosen variables are."""

    name = "parity"
    summary = "XOR of variables, possibly negated"
    form = ParityFormula

    def constants(self, frame: Frame) -> Iterable[Concept]:
        return (ParityFormula(_parity((), negated)) for negated in (False, True))

    def capacity(self, n: int) -> Capacity:
        return Capacity(Quantity((n + 1) * math.log(2), "(n + 1) * log(2)"), Quantity(n + 1, "n + 1"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        return ParityFormula(_parity(bed.variables(size or (len(bed.names) + 1) // 2), negated=False))

    def routes(self) -> tuple[Route, ...]:
        variables = Binarise(every_cut=True).then(AppendComplements(only_new=True))
        solver = SatSolver(ParityEncoding)
        return Route("direct", variables, solver, parity.SEARCHES), Route("sat", variables, solver)
