"""Espresso's small covers without a bound, and the list of all searches for a function's smallest formula."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import and_

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.cubes import BooleanFunction, Cover, Cube
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.problem import LITERALS, SIZE, Candidate, Problem
from solverlearn.search.base import Search, Sliced, Slices, Solver, finished
from solverlearn.search.cubes.algebra import Covers, Implicants, Index
from solverlearn.search.cubes.prime_chart import cover_by_all_primes, cover_by_some_primes, covers_within
from solverlearn.search.cubes.primes import Listing
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.state import SearchState

_NEIGHBOURS_TRIED = 40
_FIRST_OFFER = 0.5
_TIDYING_EFFORT = 3.0

_Change = Callable[[Implicants, Cube, Index, Bits], Cube | None]


def merge_neighbours(state: SearchState) -> Slices:
    """The function's own cubes, but for those within another; then with any two that differ in one input made one."""
    implicants = state.shared(Covers)
    space, given = implicants.space, implicants.on.members
    implicants.offer(given)
    terms = set(given)
    for zero in (1 << literal for literal in range(0, space.first_output, 2)):
        both = 3 * zero
        pairs = [term for term in terms if term & zero and term ^ both in terms]
        terms.difference_update(pairs, map(both.__xor__, pairs))
        terms.update(map(zero.__xor__, pairs))
        yield 5e-8 * len(terms)
    if 10 * len(terms) < 9 * len(given):
        implicants.offer(sorted(terms))


def expand_and_reduce(state: SearchState) -> Slices:
    implicants, rng = state.shared(Covers), random.Random(state.context.seed)
    terms: list[Cube] = []
    while state.closest is not None:
        if not terms or state.closest.size < len(terms):
            terms = implicants.terms_of(state.closest.concept)
        rng.shuffle(terms)
        primes = yield from _expanded(implicants, terms, rng)
        needed = yield from _replaced(implicants, sorted(primes, key=int.bit_count, reverse=True), _if_needed)
        implicants.offer_if_better(needed)
        rng.shuffle(needed)
        terms = yield from _replaced(implicants, needed, _reduced)
        yield 1e-4 + implicants.space.effort()


def _expanded(implicants: Covers, terms: list[Cube], rng: random.Random) -> Sliced[list[Cube]]:
    space, index, primes = implicants.space, Index(implicants.space, terms), []
    left, spent, patience = index.everything, 0.0, _FIRST_OFFER + 1e-4 * len(terms)
    for place in sorted(range(len(terms)), key=lambda place: terms[place].bit_count()):
        if not left >> place & 1:
            continue
        term, left = terms[place], left ^ 1 << place
        near = index.with_all(implicants.forced(term)) & left
        for other in sorted(index.at(near), key=lambda other: (term & ~other).bit_count())[:_NEIGHBOURS_TRIED]:
            if term & other != term and implicants.implies(term & other):
                term &= other
        wishes = {literal: (near & index.holding[literal]).bit_count() + rng.random() for literal in bits.members(term)}
        primes.append(implicants.prime(term, wishes.__getitem__))
        left &= ~index.with_all(primes[-1])
        spent += (effort := space.effort())
        if spent > patience:  # A long pass must have something to show if time runs out.
            implicants.offer_if_better(primes + index.at(left))
            patience *= 2
        yield effort
    return primes


def shorten(state: SearchState) -> None:
    """Give each term few literals round the points that only it covers."""
    if state.incumbent is not None and not state.deadline.passed:
        implicants = state.shared(Covers)
        terms = sorted(implicants.terms_of(state.incumbent.concept), key=implicants.space.length, reverse=True)
        shorter = _in_time(implicants, terms, _shortened, state.deadline.within(state.deadline.remaining / 2))
        if sum(map(implicants.space.length, shorter)) < state.incumbent.literals:
            implicants.offer(shorter)


def made_sparse(function: BooleanFunction, cover: Cover, deadline: Deadline) -> Cover:
    """With each term for only the outputs that need it, as far as time allows."""
    implicants, deadline = Implicants(function, deadline), deadline.within(deadline.remaining / 2)
    return implicants.space.cover(_in_time(implicants, implicants.space.terms(cover), _for_fewer_outputs, deadline))


def _in_time(implicants: Implicants, terms: Sequence[Cube], change: _Change, deadline: Deadline) -> list[Cube]:
    """The terms that there is no time or patience for stay as they are."""
    stop = implicants.space.spent + _TIDYING_EFFORT

    def unless_late(implicants: Implicants, term: Cube, others: Index, among: Bits) -> Cube | None:
        with suppress(OutOfTime):
            if not deadline.passed and implicants.space.spent < stop:
                return change(implicants, term, others, among)
        return term

    return finished(_replaced(implicants, terms, unless_late), Deadline())


def _replaced(implicants: Implicants, terms: Sequence[Cube], change: _Change) -> Sliced[list[Cube]]:
    """Each term in turn gives way to what `change` makes of it, given the others as they then are."""
    index = Index(implicants.space, terms)
    alive = index.everything
    for place, term in enumerate(terms):
        changed = change(implicants, term, index, alive ^ 1 << place)
        if changed != term:
            alive ^= 1 << place
            if changed is not None:
                alive |= 1 << len(index.members)
                index.add(changed)
        yield from implicants.space.pause()
    return index.at(alive)


def _if_needed(implicants: Implicants, term: Cube, others: Index, among: Bits) -> Cube | None:
    return term if implicants.is_needed(term, others, among) else None


def _for_fewer_outputs(implicants: Implicants, term: Cube, others: Index, among: Bits) -> Cube | None:
    space = implicants.space
    needed = [cube for cube, taken in implicants.missed(term, others, among) if space.gap(cube, taken) is not None]
    return term | reduce(and_, needed) & space.outputs if needed else None


def _shortened(implicants: Implicants, term: Cube, others: Index, among: Bits) -> Cube | None:
    space, rejected = implicants.space, implicants.negatives.holding
    if (core := _reduced(implicants, term, others, among)) is None:
        return None
    outputs = core & space.outputs

    def reluctance(literal: int) -> float:
        return rejected[literal].bit_count() if literal < space.first_output else math.inf

    return min((implicants.prime(each, reluctance) for each in (term | outputs, core)), key=space.length) | outputs


def _reduced(implicants: Implicants, term: Cube, others: Index, among: Bits) -> Cube | None:
    """The smallest term round the points that only this one covers, if there are any."""
    space, hull = implicants.space, -1
    for cube, taken in implicants.missed(term, others, among):
        if hull & ~cube and (gap := space.gap(cube, taken)) is not None:
            hull &= gap
            for literal in bits.members(hull & ~cube):
                if hull >> literal & 1 and (gap := space.gap(cube | 1 << (literal ^ 1), taken)) is not None:
                    hull &= gap
    return None if hull < 0 else hull


_FEW_PRIMES = 1_000
_EXACT_POLISHING = 0.1
_ALL_PRIMES = Search("all primes", cover_by_all_primes)


def _shorten_exactly(state: SearchState) -> None:
    """Among few primes, the fewest literals are worth a short search even where they are no goal."""
    primes = state.shared(Listing).primes if state.closed else None
    if state.incumbent is None or primes is None or len(primes) > _FEW_PRIMES:
        return
    shorter = state.subproblem(replace(state.problem.held_at(state.lower), objective=(LITERALS,)), state.table)
    shorter.receive(state.incumbent)
    shorter.shared(Listing).primes = primes
    with suppress(OutOfTime):
        run_portfolio([_ALL_PRIMES], shorter, _EXACT_POLISHING)
    state.receive(shorter.incumbent or state.incumbent)


def _beside_all_primes(state: SearchState) -> float:
    return 1 if state.shared(Listing).primes is None else 6


def _may_have_many_primes(problem: Problem) -> bool:
    return bool(3 ** len(problem.sample.names) > limits.PRIMES)


class CubeSolver(Solver):
    """The prime chart, which decides any problem on a function."""

    @property
    def searches(self) -> Sequence[Search]:
        return (
            _ALL_PRIMES,
            Search("some primes", cover_by_some_primes, _may_have_many_primes, after=0.4),
        )

    def solutions(self, state: SearchState) -> Iterator[Candidate]:
        return covers_within(state)


CUBE_SEARCHES = (
    Search("merging", merge_neighbours),
    Search("expand and reduce", expand_and_reduce, after=0.2, patience=0.05, handicap=_beside_all_primes),
    Search("polishing", shorten, polishes=True),
    Search("polishing", _shorten_exactly, lambda problem: problem.objective == (SIZE,), polishes=True),
)
