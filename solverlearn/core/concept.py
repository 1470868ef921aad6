"""What a learner returns, and its length in bits under one prefix-free code for all expressions.

Every choice in that code is paid for with -log2 of a probability that is fixed before any row is seen. The lengths
therefore meet Kraft's inequality, which is all that the Occam bound needs.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import above, bits
from solverlearn.core.bits import Bits
from solverlearn.core.column import Kind
from solverlearn.core.domain import Domain
from solverlearn.core.evaluation import evaluate, first_of, first_reached
from solverlearn.core.expression import (
    TRUE,
    And,
    Cases,
    Coordinate,
    Expression,
    Label,
    Linear,
    Literal,
    Not,
    Op,
    Or,
    Ruling,
    Sphere,
    Xor,
    atoms,
)
from solverlearn.core.phrases import phrase
from solverlearn.core.sample import Frame, Sample, Target


class Layout(Enum):
    """How a concept's rules combine."""

    ANY = auto()
    ALL = auto()
    STEPS = auto()


@dataclass(frozen=True)
class Rule:
    """One printed line of a concept: `lead`, then the condition if there is one.

    It gives `verdict` to the rows in `reach`; of several rules that reach a row, the first one fires.
    A line without a verdict only opens a nested block.
    """

    condition: Expression | None
    reach: Expression
    verdict: Ruling | None
    lead: str = ""
    depth: int = 0


@dataclass(frozen=True)
class Concept(ABC):
    """A formula in one of the standard forms. The form says how it is measured, shown and saved."""

    expression: Expression
    domain: Domain | None = field(default=None, kw_only=True, compare=False)
    """What the columns that it reads could hold, in the data that it was learned from."""
    shortest: Expression | None = field(default=None, kw_only=True, compare=False)
    """Its simplified formula, once that has been worked out."""

    unit: ClassVar[str]
    """What `size` counts, in the singular."""
    layout: ClassVar[Layout] = Layout.ANY

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    def literals(self) -> int:
        return sum(1 for _ in atoms(self.expression))

    @property
    def outputs(self) -> dict[str, "Concept"]:
        """By name, where it stands for several that share their parts; otherwise nothing."""
        return {}

    def bits(self, sample: Sample) -> int:
        """The length under a prefix-free code, for a reader who knows the sample's rows but not their labels."""
        return math.ceil(describe(self.expression, sample.frame).bits)

    @property
    def names_labels(self) -> bool:
        """Whether it is a tree or a list for three labels or more."""
        return self.layout is Layout.STEPS and isinstance(self.cases()[0].verdict, str)

    def predict(self, data: Any) -> NDArray[Any]:
        """True for each positive row of a sample, or of a matrix or data frame with the same feature names.

        A concept for three labels or more gives each row's label, as text.
        """
        frame = above("data.frames").frame_to_predict(data, self.expression)
        if not self.names_labels:
            return bits.unpack(evaluate(self.expression, frame), frame.count)
        return np.array([case.verdict for case in self.cases()])[first_of([x.reach for x in self.cases()], frame)]

    def mistakes(self, sample: Sample) -> Bits:
        if not sample.target.many:
            return evaluate(self.expression, sample.frame) ^ sample.positives
        cases = self.cases()
        decided = zip(cases, first_reached((case.reach for case in cases), sample.frame), strict=True)
        return sum(rows & ~sample.rows_of[case.verdict or ""] for case, rows in decided)

    def speaks_of(self, target: Target) -> bool:
        """Whether its verdicts are the target's labels."""
        return all(case.verdict in target.rulings for case in self.cases())

    def rules(self) -> tuple[Rule, ...]:
        return (Rule(self.expression, self.expression, True),)

    def cases(self) -> tuple[Rule, ...]:
        """The rules that give a verdict, and one for the rows that they leave. The first to reach a row decides it."""
        deciding = tuple(rule for rule in self.rules() if rule.verdict is not None)
        return deciding if self.layout is Layout.STEPS else (*deciding, Rule(None, TRUE, self.layout is Layout.ALL))

    def counts(self, sample: Sample) -> tuple[tuple[int | Fraction, ...], ...]:
        """For each case, the weight of the positive and of the negative rows that it decides; or of each of many."""

        def weight(rows: Bits) -> int | Fraction:
            return sample.weights.amount(sample.weights.total(rows)) if rows else 0

        decided = first_reached((case.reach for case in self.cases()), sample.frame)
        labels = [sample.rows_of[each] for each in sample.target.listed]
        return tuple(tuple(weight(rows & own) for own in labels) for rows in decided)

    def identity(self) -> Hashable:
        """Equal for two concepts that differ only in an order that does not matter."""
        return self.expression

    def to_sympy(self) -> Any:
        expression = above("formulas.rewriting").with_presence(self.expression, self.domain)
        return above("formulas.sympy_terms").to_sympy(expression)

    def _sympy_(self) -> Any:
        return self.to_sympy()

    def simplified(self) -> Any:
        """The same function as a short sympy formula, which need not be in the concept's class."""
        return above("output.shortest").simplified_sympy(self)

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @classmethod
    @abstractmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Raises InputError, KeyError, TypeError or ValueError on malformed data."""

    @classmethod
    def written(cls, expression: Expression) -> Self | None:
        """The concept that a user's formula spells, if that has this form's shape."""
        return None

    def __str__(self) -> str:
        return phrase(self.expression)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}>"

    def _repr_html_(self) -> str | None:
        return above("output.notebook").concept_html(self)  # type: ignore[no-any-return]

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {above('formulas.latex').to_latex(self.expression, any_script=True)}$"


_LITERAL_NODE = 1.0
_OTHER_NODE = 1 + math.log2(7)
_OPERATOR = {Kind.BOOLEAN: 8.0, Kind.CATEGORY: math.log2(7), Kind.NUMBER: math.log2(7)}
"""Of the eight operators, no kind of column takes more than seven."""
_BIT_TEST = -math.log2((1 - 7 / 2**8) / 2)
"""`x` or `~x`, which share all that a 0/1 column's seven operators leave."""
_VALUE_TYPE = math.log2(3)


class Description(NamedTuple):
    """`rows` is how many rows the code points at to name a category. Those are no longer fresh evidence."""

    bits: float
    rows: int


def describe(expression: Expression, frame: Frame) -> Description:
    """The length of the expression for a reader who knows the frame's rows, without their labels."""
    column_bits, pointer_bits = math.log2(len(frame.columns)), math.log2(max(1, frame.count))
    pointed: set[tuple[str, str]] = set()

    @cache
    def literal(test: Literal) -> float:
        kind = frame.column(test.feature).kind
        if kind is Kind.BOOLEAN and test.op is Op.EQ and isinstance(test.value, int):
            return column_bits + _BIT_TEST
        head = column_bits + _OPERATOR[kind]
        if test.value is None:
            return head
        if not isinstance(test.value, str):
            return head + _VALUE_TYPE + _decimal(Decimal(test.value))
        spelled = _text(test.value)
        if pointer_bits < spelled and frame.passing(Literal(test.feature, Op.EQ, test.value)):
            pointed.add((test.feature, test.value))
            return head + _VALUE_TYPE + pointer_bits
        return head + _VALUE_TYPE + spelled

    def coordinate(axis: Coordinate) -> float:
        return 1 + (column_bits if isinstance(axis, str) else literal(axis))

    def node(part: Expression) -> float:
        match part:
            case Label():  # Where there are labels there is no XOR, whose code they take.
                return _OTHER_NODE + _text(part.value)
            case Literal():
                return _LITERAL_NODE + literal(part)
            case Not(inner):
                return _OTHER_NODE + node(inner)
            case And(parts) | Or(parts) | Xor(parts):
                return _OTHER_NODE + _unordered(map(node, parts), parts)
            case Cases(branches, otherwise):
                steps = sum(node(condition) + node(result) for condition, result in branches)
                return _OTHER_NODE + _count(len(branches)) + steps + node(otherwise)
            case Linear(pairs, number) | Sphere(pairs, number):
                summands = (coordinate(axis) + _fraction(value) for axis, value in pairs)
                return _OTHER_NODE + _unordered(summands, pairs) + _fraction(number)

    return Description(node(expression), len(pointed))


def _count(number: int) -> float:
    """A whole number from 0, with probability 1 / ((number + 1) (number + 2))."""
    return math.log2(number + 1) + math.log2(number + 2)


def _text(text: str) -> float:
    octets = len(text.encode(errors="surrogatepass"))
    return _count(octets) + 8 * octets


def _signed(number: int) -> float:
    return _count(abs(number)) + (number != 0)


def _decimal(number: Decimal) -> float:
    """The count of significant digits, the digits, the sign, and the place of the first digit."""
    digits = len("".join(map(str, number.as_tuple().digits)).strip("0"))
    return _count(digits) + (digits and digits * math.log2(10) + 1 + _signed(number.adjusted()))


def _fraction(number: Fraction) -> float:
    return _signed(number.numerator) + _count(number.denominator - 1)


def _unordered(lengths: Iterable[float], parts: Iterable[object]) -> float:
    """All orders of the parts mean the same, so their probabilities add up."""
    repeats = Counter(parts)
    orders = math.lgamma(repeats.total() + 1) - sum(math.lgamma(times + 1) for times in repeats.values())
    return _count(repeats.total()) + sum(lengths) - orders / math.log(2)
