"""What a reduction is, and how two compose."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from solverlearn.core.context import Context
from solverlearn.core.expression import Expression
from solverlearn.core.outcome import Certificate

Original = TypeVar("Original")
Image = TypeVar("Image")
Final = TypeVar("Final")


@dataclass(frozen=True)
class Reduced(Generic[Image]):
    """The easier problem's data, and the steps that lead back from its hypotheses."""

    image: Image
    way_back: tuple[Callable[[Expression], Expression], ...] = ()

    def lift(self, hypothesis: Expression) -> Expression:
        for step in self.way_back:
            hypothesis = step(hypothesis)
        return hypothesis


class Reduction(ABC, Generic[Original, Image]):
    """Maps a learning problem to another, and that one's concepts and refutations back.

    Every reduction keeps the rows in place, so a set of rows that admits no concept there admits none here. Unless
    it is an inclusion it also keeps size and membership, so that smallest concepts carry back too.
    """

    @abstractmethod
    def apply(self, source: Original, context: Context) -> Reduced[Image]: ...

    def lift_refutation(self, certificate: Certificate) -> Certificate:
        return certificate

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

    def lift_refutation(self, certificate: Certificate) -> Certificate:
        return self.first.lift_refutation(self.second.lift_refutation(certificate))
