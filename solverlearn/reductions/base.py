"""What a reduction is, and how two compose."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from solverlearn.core.expression import Expression
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import Context

Original = TypeVar("Original")
Image = TypeVar("Image")
Final = TypeVar("Final")


def _unchanged(expression: Expression) -> Expression:
    return expression


@dataclass(frozen=True)
class Lift:
    """One reduction's way `back` for a hypothesis, with its inverse, and the `text` by which `--explain` names it.

    A variable is an expression over the user's columns, so a reduction that only adds variables has nothing to undo.
    """

    text: str
    back: Callable[[Expression], Expression] = _unchanged
    forth: Callable[[Expression], Expression] = _unchanged


@dataclass(frozen=True)
class Reduced(Generic[Image]):
    """The easier problem's data, and the steps that lead back from its hypotheses."""

    image: Image
    way_back: tuple[Lift, ...] = ()

    def lift(self, hypothesis: Expression) -> Expression:
        for step in self.way_back:
            hypothesis = step.back(hypothesis)
        return hypothesis

    def lowered(self, expression: Expression) -> Expression:
        """A hypothesis that lifts to this expression."""
        for step in reversed(self.way_back):
            expression = step.forth(expression)
        return expression


class Reduction(ABC, Generic[Original, Image]):
    """Maps a learning problem to another, and that one's concepts and refutations back.

    Every reduction keeps the rows in place, so a set of rows that admits no concept there admits none here. Unless
    it is an inclusion it also keeps size and membership, so that smallest concepts carry back too.
    """

    @abstractmethod
    def apply(self, source: Original, context: Context) -> Reduced[Image]: ...

    def lift_refutation(self, certificate: Certificate) -> Certificate:
        return certificate

    def with_every_cut(self) -> "Reduction[Original, Image]":
        """The same reduction, but keeping the thresholds that only lead to further concepts as good as the best."""
        return self

    def then(self, second: "Reduction[Image, Final]") -> "Reduction[Original, Final]":
        return Chain(self, second)


@dataclass(frozen=True)
class Chain(Reduction[Original, Image]):
    first: Reduction[Original, Any]
    second: Reduction[Any, Image]

    def apply(self, source: Original, context: Context) -> Reduced[Image]:
        outer = self.first.apply(source, context)
        inner = self.second.apply(outer.image, context)
        return Reduced(inner.image, inner.way_back + outer.way_back)

    def with_every_cut(self) -> Reduction[Original, Image]:
        return Chain(self.first.with_every_cut(), self.second)

    def lift_refutation(self, certificate: Certificate) -> Certificate:
        return self.first.lift_refutation(self.second.lift_refutation(certificate))
