"""Expressions as clauses over one possible row, to reason about what formulas mean beyond the sample."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from solverlearn.core.column import Kind
from solverlearn.core.domain import regions_of
from solverlearn.core.expression import And, Cases, Expression, Linear, Literal, Not, Op, Or, Sphere, Xor, atoms
from solverlearn.core.sample import Frame
from solverlearn.encodings.variables import Model, SatClause, Variables

_MOST_DIAGRAM_NODES = 50_000


def literals_in(expression: Expression, frame: Frame) -> set[Literal]:
    """Its tests, among them each column of bits that a sum weighs."""
    found = set(atoms(expression))
    weighed = (atom for atom in found if isinstance(atom, str) and frame.column(atom).kind is Kind.BOOLEAN)
    return {*(atom for atom in found if isinstance(atom, Literal)), *(Literal(name, Op.EQ, 1) for name in weighed)}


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
        self._gates: dict[Hashable, int] = {}
        """By their inputs, so that what two formulas share needs no proof."""
        self._frame = frame
        self.opaque = False
        """Whether some sum is only a free variable, so that a model may describe no real row."""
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
                return reduce(self._xor, sorted(map(self.wire, parts), key=abs), -self._true)
            case Cases(branches, otherwise):
                result = self.wire(otherwise)
                for condition, then in reversed(branches):
                    result = self._choice(self.wire(condition), self.wire(then), result)
                return result
            case Linear() | Sphere():
                return self._sum(expression)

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
        if (key := frozenset(inputs)) not in self._gates:
            output = self._gates[key] = self.variables.new()
            self._pending += [[output, *(-wire for wire in inputs)], *([-output, wire] for wire in inputs)]
        return self._gates[key]

    def _xor(self, a: int, b: int) -> int:
        if (key := (abs(a), abs(b))) not in self._gates:
            self._gates[key] = self.variables.new()
            self._pending += xor_gate(self._gates[key], *key)
        return self._gates[key] if a * b > 0 else -self._gates[key]

    def _choice(self, test: int, yes: int, no: int) -> int:
        return yes if yes == no else -self._all([-self._all([test, yes]), -self._all([-test, no])])

    def _sum(self, test: Linear | Sphere) -> int:
        """Its terms are the wires of bits, and the names of numbers with their centres, if any."""
        is_ball = isinstance(test, Sphere)
        pairs, bound = (
            (test.weights, test.threshold) if isinstance(test, Linear) else (test.centre, test.radius_squared)
        )
        weights: dict[Hashable, Fraction] = defaultdict(Fraction)
        for coordinate, number in pairs:
            if isinstance(coordinate, str) and self._frame.column(coordinate).kind is not Kind.BOOLEAN:
                weights[(coordinate, number) if is_ball else coordinate] += 1 if is_ball else number
                continue
            wire = self.wire(Literal(coordinate, Op.EQ, 1) if isinstance(coordinate, str) else coordinate)
            at_zero, at_one = ((number**2, (1 - number) ** 2) if is_ball else (Fraction(0), number))[
                :: 1 if wire > 0 else -1
            ]
            weights[abs(wire)] += at_one - at_zero
            bound -= at_zero
        scale = max(map(abs, weights.values()), default=0) or 1
        above = self._above({term: weight / scale for term, weight in weights.items() if weight}, bound / scale)
        return -above if is_ball else above

    def _above(self, weights: dict[Hashable, Fraction], bound: Fraction) -> int:
        if (key := (frozenset(weights.items()), bound)) not in self._gates:
            scale = math.lcm(bound.denominator, *(weight.denominator for weight in weights.values()))
            terms = [(int(weight * scale), wire) for wire, weight in weights.items() if isinstance(wire, int)]
            wire = self._diagram(terms, int(bound * scale)) if len(terms) == len(weights) else None
            self.opaque |= wire is None
            self._gates[key] = wire or self.variables.new()
        return self._gates[key]

    def _diagram(self, terms: list[tuple[int, int]], bound: int) -> int | None:
        """A decision diagram, with a node for each amount that the later terms may have left to exceed."""
        bound -= sum(weight for weight, _ in terms if weight < 0)
        terms = sorted(((abs(weight), wire if weight > 0 else -wire) for weight, wire in terms), reverse=True)
        rest, levels = sum(weight for weight, _ in terms), []
        amounts, room = {bound}, _MOST_DIAGRAM_NODES
        for weight, _ in terms:
            levels.append([amount for amount in amounts if 0 <= amount < rest])
            amounts, rest = {left for amount in levels[-1] for left in (amount, amount - weight)}, rest - weight
            if (room := room - len(amounts)) < 0:
                return None
        nodes: dict[int, int] = {}

        def node(amount: int) -> int:
            return nodes.get(amount) or (self._true if amount < 0 else -self._true)

        for (weight, wire), level in zip(reversed(terms), reversed(levels), strict=True):
            nodes = {amount: self._choice(wire, node(amount - weight), node(amount)) for amount in level}
        return node(bound)
