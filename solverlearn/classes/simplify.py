"""Drop what is redundant from a DNF or CNF, keeping its meaning on every possible row.

sympy's own simplifier gives up above 8 variables, so this uses subsumption and SAT. It speaks of terms throughout:
a clause is handled as the term on which it is false.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from typing import cast

from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.domain import Regions, regions_of
from solverlearn.core.errors import LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Expression, Literal, Not, Op, Or
from solverlearn.core.sample import Frame, Sample
from solverlearn.encodings.circuit import Circuit
from solverlearn.solvers.sat import Sat

_Product = tuple[Literal, ...]
_TERMS_A_LOOK = 1_000


def irredundant(
    groups: Sequence[Sequence[Expression]],
    inner: type[And] | type[Or],
    sample: Sample,
    deadline: Deadline,
    keep_empty: bool = False,
) -> list[_Product]:
    """The terms (`inner` is And) or clauses that are needed, the ones that decide the most rows first.

    A term that no row could satisfy is dropped, or with `keep_empty` cut down to its contradiction.
    """
    frame, dual = sample.frame, inner is Or
    terms = _not_subsumed(cast(Sequence[_Product], groups), deadline)
    with suppress(OutOfTime, LimitError):
        deadline.check()
        regions = regions_of(frame, {literal for term in terms for literal in term})
        position = {column.name: index for index, column in enumerate(frame.columns)}
        tightened = []
        for term in terms:
            deadline.check()
            literals, possible = _tightened(term, regions, dual)
            if not literals and not keep_empty:  # A k-DNF's term has at least one literal, even if it always holds.
                literals = list(term[:1])
            if possible or keep_empty:
                literals.sort(key=lambda x: (position[x.feature], x.op in (Op.LT, Op.LE), x.value == 0, str(x.value)))
                tightened.append(tuple(literals))
        terms = list(dict.fromkeys(tightened))
        rows = {}
        for term in terms:
            deadline.check()
            rows[term] = evaluate(Not(Or(term)) if dual else And(term), frame)
        terms.sort(key=lambda term: (-rows[term].bit_count(), len(term), [position[x.feature] for x in term]))
        once = twice = 0
        for covered in rows.values():
            once, twice = once | covered, twice | once & covered
        needed = {term for term, covered in rows.items() if covered & ~twice}
        if len(terms) > max(1, len(needed)):
            _drop_implied(terms, needed, frame, dual, deadline)
    return terms


def _not_subsumed(terms: Sequence[_Product], deadline: Deadline) -> list[_Product]:
    """A first cut for the thousands of short groups that a k-CNF learner returns."""
    numbers: dict[Literal, int] = {}
    kept: dict[tuple[int, ...], _Product] = {}
    terms = sorted(terms, key=len)
    for seen, term in enumerate(terms):
        if seen % _TERMS_A_LOOK == _TERMS_A_LOOK - 1 and deadline.passed:
            return [*kept.values(), *terms[seen:]]
        key = tuple(sorted({numbers.setdefault(literal, len(numbers)) for literal in term}))
        lengths = range(len(key) if len(key) <= 5 else 0)
        if all(kept.keys().isdisjoint(combinations(key, n)) for n in lengths):
            kept[key] = term
    return list(kept.values())


def _tightened(term: _Product, regions: dict[str, Regions], dual: bool) -> tuple[list[Literal], bool]:
    """The literals that the others on their column do not imply, and whether all can hold together."""
    by_feature: dict[str, dict[Literal, int]] = {}
    for literal in term:
        mask = regions[literal.feature].mask(literal)
        by_feature.setdefault(literal.feature, {})[literal] = ~mask if dual else mask
    tight: list[Literal] = []
    for feature, masks in by_feature.items():
        anything = allowed = (1 << regions[feature].count) - 1
        kept = []
        for literal in sorted(masks, key=lambda x: (masks[x] & anything).bit_count()):
            if allowed & ~masks[literal]:
                kept.append(literal)
                allowed &= masks[literal]
        for literal in kept[:-1]:
            without = anything
            for other in kept:
                without &= anything if other is literal else masks[other]
            if without == allowed:
                kept.remove(literal)
        if not allowed:
            return kept, False
        tight += kept
    return tight, True


def _drop_implied(terms: list[_Product], needed: set[_Product], frame: Frame, dual: bool, deadline: Deadline) -> None:
    """Remove, in place, the terms that the others cover. `needed` ones are known to cover a row alone."""
    circuit = Circuit(frame, {literal for term in terms for literal in term})
    wires = {term: [-circuit.wire(x) if dual else circuit.wire(x) for x in term] for term in terms}
    axioms = circuit.take_clauses()

    # Forwards, shortest first, which is cheap and removes most.
    sat, kept = Sat(deadline), []
    sat.add(axioms)
    for term in sorted(terms, key=len):
        if term in needed or sat.satisfiable(wires[term]):
            sat.add([[-wire for wire in wires[term]]])
            kept.append(term)
    survivors = set(kept)
    terms[:] = [term for term in terms if term in survivors]

    # Backwards: one assumption switches on all the terms before the one in question.
    sat = Sat(deadline)
    sat.add(axioms)
    before = [circuit.variables.new() for _ in range(len(kept) + 1)]
    for i, term in enumerate(kept):
        sat.add([[-before[i + 1], before[i]], [-before[i + 1], *(-wire for wire in wires[term])]])
    for i, term in reversed(list(enumerate(kept))):
        sat.add([[-before[i + 1]]])
        if term in needed or sat.satisfiable([before[i], *wires[term]]):
            sat.add([[-wire for wire in wires[term]]])
        else:
            terms.remove(term)
