"""What a reduction is, and how two compose."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from solverlearn.core.board import Context
from solverlearn.core.expression import Expression
from solverlearn.core.outcome import Certificate

Source = TypeVar("Source")
Image = TypeVar("Image")
Final = TypeVar("Final")


@dataclass(frozen=True)
class Reduced(Generic[Image]):
    """The easier problem's data, and the way back for its hypotheses."""

    image: Image
    lift: Callable[[Expression], Expression] = lambda hypothesis: hypothesis


class Reduction(ABC, Generic[Source, Image]):
    """Maps a learning problem to another, and that one's concepts and refutations back.

    Every reduction keeps the rows in place, so a set of rows that admits no concept there admits none here. Unless
    it is an inclusion it also keeps size and membership, so that smallest concepts carry back too.
    """

    @abstractmethod
    def apply(self, source: Source, context: Context) -> Reduced[Image]: ...

    @property
    def preserves_membership(self) -> bool:
        return True

    def lift_refutation(self, certificate: Certificate) -> Certificate:
        return certificate

    def then(self, second: "Reduction[Image, Final]") -> "Reduction[Source, Final]":
        return Chain(self, second)


@dataclass(frozen=True)
class Chain(Reduction[Source, Image]):
    first: Reduction[Source, Any]
    second: Reduction[Any, Image]

    def apply(self, source: Source, context: Context) -> Reduced[Image]:
        outer = self.first.apply(source, context)
        inner = self.second.apply(outer.image, context)
        return Reduced(inner.image, lambda hypothesis: outer.lift(inner.lift(hypothesis)))

    @property
    def preserves_membership(self) -> bool:
        return self.first.preserves_membership and self.second.preserves_membership

    def lift_refutation(self, certificate: Certificate) -> Certificate:
        return self.first.lift_refutation(self.second.lift_refutation(certificate))
