"""An Espresso PLA: each concept as the cubes of one output."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Cases, Expression, Literal, Not, Op, Or, Xor, features
from solverlearn.core.outcome import Found
from solverlearn.core.phrases import listed, printable
from solverlearn.core.sample import Frame

PlaCube = tuple[int, int]
"""The inputs that must be 1, and those that must be 0, as bit sets."""

_CURE = "--format python and --format sql can write any concept"


def pla_text(outcomes: Sequence[Found]) -> str:
    kinds = outcomes[0].run.columns
    inputs = [name for name, kind in kinds.items() if kind == Kind.BOOLEAN]
    used = dict.fromkeys(name for outcome in outcomes for name in features(outcome.concept.expression))
    others = [repr(name) for name in used if kinds.get(name) != Kind.BOOLEAN]
    if others or not inputs:
        culprits = f"the concept tests {listed(others)}" if others else "the data has none"
        raise InputError(f"a PLA has only 0/1 columns, but {culprits}; {_CURE}")
    targets = [outcome.run.target for outcome in outcomes]
    one_column = len(targets) > 1 and len({target.name for target in targets}) == 1
    outputs = [target.positive if one_column else target.name for target in targets]
    expansion = _Expansion(inputs)
    marks: dict[PlaCube, list[str]] = {}
    for output, outcome in enumerate(outcomes):
        for cube in expansion.cubes(outcome.concept.expression, True):
            marks.setdefault(cube, ["0"] * len(outcomes))[output] = "1"
    marks = marks or {(0, 0): ["0"] * len(outcomes)}  # ABC crashes on a PLA without a cube.
    names = _words([*inputs, *outputs])
    return "\n".join(
        [
            f".i {len(inputs)}",
            f".o {len(outputs)}",
            f".ilb {' '.join(names[: len(inputs)])}",
            f".ob {' '.join(names[len(inputs) :])}",
            f".p {len(marks)}",
            *(f"{_cube_text(cube, len(inputs))} {''.join(row)}" for cube, row in marks.items()),
            ".e",
        ]
    )


class _Expansion:
    """Multiplies expressions out."""

    def __init__(self, inputs: Sequence[str]) -> None:
        self._bit = {name: 1 << index for index, name in enumerate(inputs)}

    def cubes(self, expression: Expression, value: bool) -> list[PlaCube]:
        """Cubes that cover just the rows on which the expression has this value."""
        product = self._product
        match expression:
            case Not(part):
                return self.cubes(part, not value)
            case And(parts) | Or(parts) if isinstance(expression, Or) == value:
                return self._union(self.cubes(part, value) for part in parts)
            case And(parts) | Or(parts):
                found = [(0, 0)]
                for part in parts:
                    found = product(found, self.cubes(part, value))
                return found
            case Xor(parts):
                even: list[PlaCube] = [(0, 0)]
                odd: list[PlaCube] = []
                for part in parts:
                    on, off = self.cubes(part, True), self.cubes(part, False)
                    even, odd = (
                        product(even, off) + product(odd, on),
                        product(even, on) + product(odd, off),
                    )
                return odd if value else even
            case Cases(branches, otherwise):
                found, waiting = [], [(0, 0)]
                for condition, result in branches:
                    found += product(product(self.cubes(condition, True), self.cubes(result, value)), waiting)
                    waiting = product(waiting, self.cubes(condition, False))
                return self._union([found, product(waiting, self.cubes(otherwise, value))])
            case Literal(feature, Op.EQ, int(bit)):
                return [(self._bit[feature], 0) if bool(bit) == value else (0, self._bit[feature])]
        return self._tabulated(expression, value)

    def _tabulated(self, expression: Expression, value: bool) -> list[PlaCube]:
        """One cube for each row of the truth table, over the inputs that the expression reads."""
        names = features(expression)
        limits.require(2 ** len(names), limits.PLA_CUBES, "cubes in a PLA", _CURE)
        rows = np.arange(2 ** len(names))
        frame = Frame(tuple(Column.of_bits(name, rows >> place & 1) for place, name in enumerate(names)), len(rows))
        everything = sum(self._bit[name] for name in names)
        chosen = rows[bits.unpack(evaluate(expression, frame), len(rows)) == value].tolist()
        ones = [sum(self._bit[names[place]] for place in bits.members(row)) for row in chosen]
        return [(each, everything ^ each) for each in ones]

    def _union(self, groups: Iterable[list[PlaCube]]) -> list[PlaCube]:
        cubes: dict[PlaCube, None] = {}
        for group in groups:
            cubes.update(dict.fromkeys(group))
            limits.require(len(cubes), limits.PLA_CUBES, "cubes in a PLA", _CURE)
        return list(cubes)

    def _product(self, left: list[PlaCube], right: list[PlaCube]) -> list[PlaCube]:
        limits.require(len(left) * len(right), 20 * limits.PLA_CUBES, "products of cubes", _CURE)
        return self._union([(a | c, b | d) for c, d in right if not (a & d or b & c)] for a, b in left)


def _cube_text(cube: PlaCube, inputs: int) -> str:
    ones, zeros = cube
    return "".join("1" if ones >> index & 1 else "0" if zeros >> index & 1 else "-" for index in range(inputs))


def _words(names: Sequence[str]) -> list[str]:
    """Names as distinct words: the format has no way to quote a space or a comment mark."""
    words: dict[str, None] = {}
    for name in names:
        word = re.sub(r"[\s#]", "_", printable(name)) or "_"
        while word in words:
            word += "_"
        words[word] = None
    return list(words)
