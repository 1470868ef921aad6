"""The two numbers that the methods share, with what they rest on."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from solverlearn.cover.instance import Term

Method = Iterator[float]
"""Works in slices, and after each yields its effort in nominal seconds. Effort is counted, never timed, so that
the order in which methods take turns is the same on every run."""


def reluctant(method: Method, factor: float) -> Method:
    """A method with little hope overstates its effort, and so gets fewer turns."""
    return (effort * factor for effort in method)


class Clique(NamedTuple):
    """Positives of which no two fit in one term."""

    positives: list[int]


class Weighting(NamedTuple):
    """Whole weights on positives, of which no term covers more than `per_term + per_literal * length`."""

    weights: dict[int, int]
    per_term: int
    per_literal: int = 0


class Exhaustion(NamedTuple):
    """A complete search failed on these positives, the first `pinned` of them a clique, and these negatives."""

    positives: list[int]
    negatives: list[int] | None
    pinned: int = 0


Proof = Clique | Weighting | Exhaustion


class Cover(NamedTuple):
    terms: Sequence[Term]


class Bound(NamedTuple):
    lower: int
    proof: Proof


Group = tuple[int, ...]
"""Positives. A branch demands one term that covers them all, or forbids any."""
Path = tuple[tuple[Group, bool], ...]


class Branch(NamedTuple):
    """In the search for a cover by `target` terms, a node is split on a group; or with None, has no cover below it."""

    target: int
    path: Path
    split: Group | None


News = Cover | Bound | Branch


class Ledger:
    """The best cover and the best bound on its cost, which is its terms or, if `counts_literals`, its literals.

    `wanted` is a cost that settles the question as soon as a cover reaches it, or the bound passes it.
    """

    publish: Callable[[News], None] = staticmethod(lambda news: None)

    def __init__(
        self, terms: Sequence[Term], counts_literals: bool, most_terms: int | None, wanted: int | None, cap: int | None
    ) -> None:
        self.counts_literals = counts_literals
        self.most_terms = most_terms
        self.wanted = wanted
        self.cap = cap
        self.terms = list(terms)
        self.upper = self.cost(terms)
        self.lower = 0
        self.clique: list[int] = []
        self.splits: dict[tuple[int, Path], Group] = {}
        self.backwards = False
        """Whether this process takes the second branch first."""
        self._closed: set[tuple[int, Path]] = set()

    def cost(self, terms: Sequence[Term]) -> int:
        return sum(term.bit_count() for term in terms) if self.counts_literals else len(terms)

    @property
    def settled(self) -> bool:
        enough = self.wanted is not None and self.upper <= self.wanted
        return enough or self.lower >= self.upper or (self.cap is not None and self.lower > self.cap)

    def is_closed(self, target: int, path: Path) -> bool:
        return any((target, path[:depth]) in self._closed for depth in range(len(path) + 1))

    def offer(self, terms: Sequence[Term]) -> None:
        self.record(Cover(terms))

    def prove(self, lower: int, proof: Proof) -> None:
        self.record(Bound(lower, proof))

    def record(self, news: News, publish: bool = True) -> None:
        if isinstance(news, Branch):
            if news.split is None:
                self._closed.add((news.target, news.path))
            else:  # If two processes split a node at once, each goes on with its own.
                self.splits.setdefault((news.target, news.path), news.split)
        elif isinstance(news, Cover):
            too_many = self.most_terms is not None and len(news.terms) > self.most_terms
            if too_many or self.cost(news.terms) >= self.upper:
                return
            self.terms, self.upper = list(news.terms), self.cost(news.terms)
        else:
            if isinstance(news.proof, Clique) and len(news.proof.positives) > len(self.clique):
                self.clique = news.proof.positives
            if news.lower <= self.lower:
                return
            self.lower = news.lower
        if publish:
            self.publish(news)
