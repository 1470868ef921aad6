"""Expressions as clauses over one possible row, to reason about what formulas mean beyond the sample."""

from collections.abc import Iterable
from functools import reduce
from itertools import pairwise

from solverlearn.core.domain import regions_of
from solverlearn.core.expression import And, Cases, Expression, Literal, Not, Or, Xor
from solverlearn.core.sample import Frame
from solverlearn.encodings.variables import Model, SatClause, Variables


def xor_gate(output: int, a: int, b: int) -> list[SatClause]:
    return [[-output, a, b], [-output, -a, -b], [output, -a, b], [output, a, -b]]


class Circuit:
    """Each column takes exactly one of its regions; `wire` gives a SAT literal that equals an expression."""

    def __init__(self, frame: Frame, literals: Iterable[Literal]) -> None:
        self.variables = Variables()
        self.regions = regions_of(frame, literals)
        self._true = self.variables.new()
        self._pending: list[SatClause] = [[self._true]]
        self._wires: dict[Literal, int] = {}
        self._from_region = {
            name: [self._true, *(self.variables.new() for _ in range(regions.count - 1)), -self._true]
            for name, regions in self.regions.items()
        }
        for ladder in self._from_region.values():
            self._pending += [[lower, -higher] for lower, higher in pairwise(ladder[1:-1])]

    def take_clauses(self) -> list[SatClause]:
        """The clauses made since the last call."""
        clauses, self._pending = self._pending, []
        return clauses

    def wire(self, expression: Expression) -> int:
        match expression:
            case Literal():
                if expression not in self._wires:
                    span = self.regions[expression.feature].span(expression)
                    ladder = self._from_region[expression.feature]
                    inside = self._all([ladder[span.start], -ladder[span.stop]])
                    self._wires[expression] = -inside if span.outside else inside
                return self._wires[expression]
            case Not(part):
                return -self.wire(part)
            case And(parts):
                return self._all([self.wire(part) for part in parts])
            case Or(parts):
                return -self._all([-self.wire(part) for part in parts])
            case Xor(parts):
                return reduce(self._xor, map(self.wire, parts), -self._true)
            case Cases(branches, otherwise):
                result = self.wire(otherwise)
                for condition, then in reversed(branches):
                    test = self.wire(condition)
                    result = -self._all([-self._all([test, self.wire(then)]), -self._all([-test, result])])
                return result
        raise TypeError(f"{type(expression).__name__} is not a Boolean formula")

    def row(self, model: Model) -> dict[str, str | None]:
        """The cells of the row that a model describes, for the columns that the literals mention."""
        return {
            name: self.regions[name].example(sum(step in model for step in ladder[1:-1]))
            for name, ladder in self._from_region.items()
        }

    def _all(self, inputs: list[int]) -> int:
        inputs = [wire for wire in inputs if wire != self._true]
        if len(inputs) <= 1:
            return inputs[0] if inputs else self._true
        output = self.variables.new()
        self._pending += [[output, *(-wire for wire in inputs)], *([-output, wire] for wire in inputs)]
        return output

    def _xor(self, a: int, b: int) -> int:
        output = self.variables.new()
        self._pending += xor_gate(output, a, b)
        return output
