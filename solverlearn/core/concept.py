"""What a learner returns."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from importlib import import_module
from typing import Any, ClassVar, Self

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags
from solverlearn.core.description_length import describe
from solverlearn.core.evaluation import evaluate, first_reached
from solverlearn.core.expression import TRUE, Expression, atoms, tested_categories
from solverlearn.core.phrases import phrase
from solverlearn.core.sample import Frame, Sample
from solverlearn.core.tabular.arrays import table_of
from solverlearn.core.tabular.frames import aligned, new_features
from solverlearn.core.values import Domain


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
    verdict: bool | None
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

    def predict(self, data: Any) -> Flags:
        """True for each positive row of a sample, or of a matrix or data frame with the same feature names."""
        if isinstance(data, Sample | Frame):
            given, tested = data.frame if isinstance(data, Sample) else data, tested_categories([self.expression])
            frame = Frame(tuple(aligned(each, tested.get(each.name, ())) for each in given.columns), given.count)
        else:
            table = table_of(data)
            frame = Frame(new_features(table, [self.expression]), table.count)
        return bits.unpack(evaluate(self.expression, frame), frame.count)

    def mistakes(self, sample: Sample) -> Bits:
        return evaluate(self.expression, sample.frame) ^ sample.positives

    def rules(self) -> tuple[Rule, ...]:
        return (Rule(self.expression, self.expression, True),)

    def cases(self) -> tuple[Rule, ...]:
        """The rules that give a verdict, and one for the rows that they leave. The first to reach a row decides it."""
        deciding = tuple(rule for rule in self.rules() if rule.verdict is not None)
        return deciding if self.layout is Layout.STEPS else (*deciding, Rule(None, TRUE, self.layout is Layout.ALL))

    def counts(self, sample: Sample) -> tuple[tuple[int | Fraction, int | Fraction], ...]:
        """For each of the cases, the weight of the positive and of the negative rows that it decides."""

        def weight(rows: Bits) -> int | Fraction:
            return sample.weights.amount(sample.weights.total(rows)) if rows else 0

        decided = first_reached((case.reach for case in self.cases()), sample.frame)
        return tuple((weight(rows & sample.positives), weight(rows & ~sample.positives)) for rows in decided)

    def identity(self) -> Hashable:
        """Equal for two concepts that differ only in an order that does not matter."""
        return self.expression

    def to_sympy(self) -> Any:
        expression = above("symbolic.rewriting").with_presence(self.expression, self.domain)
        return above("symbolic.conversion").to_sympy(expression)

    def simplified(self) -> Any:
        """The same function as a short sympy formula, which need not be in the concept's class."""
        return above("logic.shortest").simplified_sympy(self)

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
        return above("io.notebook").concept_html(self)  # type: ignore[no-any-return]

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {above('symbolic.printing').to_latex(self.expression, any_script=True)}$"


def above(module: str) -> Any:
    """The one way up the layers, for the methods that are there only for a user's convenience."""
    return import_module(f"solverlearn.{module}")
