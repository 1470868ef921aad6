"""What a concept class tells the engine. Minimising, noise, witnesses and verifying all follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from solverlearn.classes.capacity import Capacity
from solverlearn.classes.planting import Seedbed
from solverlearn.core.board import Board, Caps, Goal
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import listed
from solverlearn.core.sample import Frame, Sample
from solverlearn.encoding.cnf import Encoding
from solverlearn.encoding.linear import LinearEncoding
from solverlearn.reductions.base import Reduction

Search = Callable[[Any, Board], None]
"""Given a reduced table, puts what it finds on the board. It returns at once from a question it cannot help with."""

Check = Callable[[Any, Mapping[str, Any], Caps], bool]
"""Given the table of a certificate's rows and its evidence: is there surely no concept within the caps?"""


@dataclass(frozen=True)
class Problem:
    """What is left to solve at the end of a reduction."""

    encode: Callable[[Any, Caps], Encoding | LinearEncoding]
    checks: Mapping[str, Check] = field(default_factory=dict)
    """A checker for each kind of certificate that this problem's searches make."""
    enough_size: Callable[[int], int] | None = None
    """For an encoding that grows with the size cap: a size beyond which so many rows gain nothing."""


@dataclass(frozen=True)
class Route:
    """One way to learn a class: reduce, run the searches in turn, and hand what is still open to a solver."""

    name: str
    reduction: Reduction[Sample, Any]
    problem: Problem
    searches: Sequence[Search] = ()
    exact: bool = True
    """If not, only the searches run, and neither goals nor errors can be asked for."""
    lazy: bool = True
    """Whether the solver is given rows only as it gets them wrong."""
    outputs: "ConceptClass | None" = None
    """The larger class in which an improper route's concepts lie."""
    noisy_reduction: Reduction[Sample, Any] | None = None
    """Used instead where errors are allowed."""
    simplifies: bool = True

    def reduction_for(self, caps: Caps) -> Reduction[Sample, Any]:
        return self.noisy_reduction if self.noisy_reduction and caps.errors != 0 else self.reduction


@dataclass(frozen=True)
class ConceptClass(ABC):
    """A set of concepts, as a value such as `KCNF(3)`. A class with a parameter has it as the field `k`."""

    name: ClassVar[str]
    summary: ClassVar[str]
    form: ClassVar[type[Concept]]
    default_goals: ClassVar[tuple[Goal, ...]] = ()
    has_size: ClassVar[bool] = True
    size_step: ClassVar[int] = 1
    """From size 1, the step to the next size that a concept can have."""
    least_k: ClassVar[int] = 1
    geometric: ClassVar[bool] = False
    """Whether its examples are by nature points, not rows of bits."""

    def __post_init__(self) -> None:
        k = self.parameter
        if k is not None and (isinstance(k, bool) or not hasattr(k, "__index__") or k < self.least_k):
            raise InputError(f"{self.name} needs a whole number k of at least {self.least_k}, not {k!r}")
        if k is not None:
            object.__setattr__(self, "k", int(k))

    @property
    def parameter(self) -> int | None:
        return getattr(self, "k", None)

    @property
    def title(self) -> str:
        """The name of one concept in a sentence, such as "2-term DNF"."""
        words = self.name.replace("k-", f"{self.parameter}_", 1).replace("-", " ").replace("_", "-")
        return words.replace("dnf", "DNF").replace("cnf", "CNF")

    @property
    def size_limit(self) -> int | None:
        return None

    @abstractmethod
    def routes(self) -> tuple[Route, ...]:
        """The default comes first."""

    def contains(self, concept: Concept, frame: Frame) -> bool:
        return isinstance(concept, self.form) and (self.size_limit is None or concept.size <= self.size_limit)

    def simplify(self, concept: Concept, sample: Sample, deadline: Deadline) -> Concept:
        """The same function, no larger and still in the class. At the deadline it returns what it has."""
        return concept

    def capacity(self, n: int) -> Capacity:
        """How rich the class is on n features. Without it, only the bound for a concept's own size is known."""
        return Capacity()

    def plant(self, bed: Seedbed, size: int | None) -> Concept | None:
        """A random concept, of about this size if one is given. Without it, one is learned from random labels."""
        return None

    def route(self, name: str | None) -> Route:
        routes = {route.name: route for route in self.routes()}
        if name is not None and name not in routes:
            raise InputError(f"{self.name} has no method {name!r}; it has {listed(routes)}")
        return routes[name or next(iter(routes))]

    def output_class(self, method: str | None) -> "ConceptClass":
        """The class of what a method finds: this one, unless the method is improper."""
        return self.route(method).outputs or self

    def reference_route(self, name: str | None) -> Route:
        """The route whose reduction and encoding a certificate from the named one is about."""
        route = self.route(name)
        return self.route(None) if route.reduction.preserves_membership else route
