"""Concepts that are ANDs and ORs of literals, one or two levels deep, and dropping what is redundant from them.

sympy's own simplifier gives up above 8 variables, so this uses subsumption and SAT. It speaks of terms throughout:
a clause is handled as the term on which it is false.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations, islice
from operator import or_
from typing import Any, ClassVar, Self, cast

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.saved import literals_from, literals_json, typed
from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags
from solverlearn.core.concept import Concept, Layout, Rule
from solverlearn.core.cubes import BooleanFunction, Cover, cover_from, marks_of, opposite
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.domain import Regions, regions_of
from solverlearn.core.errors import LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Expression, Literal, Not, Op, Or, parts_of
from solverlearn.core.phrases import printable
from solverlearn.core.problem import Grammar
from solverlearn.core.sample import Frame, Sample
from solverlearn.encodings.circuit import Circuit
from solverlearn.formulas.rewriting import dual, operands
from solverlearn.reductions.literals import constant_tests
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


Literals = tuple[Expression, ...]


class NormalForm(Concept):
    """Groups of literals: the terms of a DNF, or the clauses of a CNF."""

    inner: ClassVar[type[And] | type[Or]]

    @property
    def groups(self) -> tuple[Literals, ...]:
        return tuple(map(parts_of, parts_of(self.expression)))

    @classmethod
    def of(cls, groups: Iterable[Literals]) -> Self:
        return cls((Or if cls.inner is And else And)(tuple(map(cls.inner, groups))))

    @classmethod
    def written(cls, expression: Expression) -> Self | None:
        groups = [operands(part, cls.inner) for part in operands(expression, dual(cls.inner))]
        return cls.of(groups) if all(isinstance(part, Literal) for group in groups for part in group) else None

    @property
    def size(self) -> int:
        return len(parts_of(self.expression))

    @property
    def literals(self) -> int:
        return sum(map(len, self.groups))

    def rules(self) -> tuple[Rule, ...]:
        conditions: list[Expression] = [self.inner(group) for group in self.groups]
        return tuple(Rule(c, c, True) if self.layout is Layout.ANY else Rule(c, Not(c), False) for c in conditions)

    def identity(self) -> Hashable:
        return frozenset(map(frozenset, self.groups))

    def irredundant(self, sample: Sample, deadline: Deadline) -> Self:
        return self.of(irredundant(self.groups, self.inner, sample, deadline))

    @classmethod
    def from_cover(cls, cover: Cover, function: BooleanFunction) -> "NormalForm":
        """Each cube is a term; or for a CNF, the rows that a clause rules out."""
        listed = sorted(cover, key=lambda cube: marks_of(cube, len(function.names)), reverse=True)
        cubes = listed if cls.inner is And else map(opposite, listed)
        whole = cls.of(tuple(map(function.literals.__getitem__, bits.members(cube))) for cube in cubes)
        if len(function.outputs) == 1:
            return replace(whole, shortest=whole.expression)
        used = bits.transpose([cover[cube] for cube in listed], len(function.outputs))
        return whole.shared({name: bits.members(own) for name, own in zip(function.outputs, used, strict=True)})

    def shared(self, places: Mapping[str, Iterable[int]]) -> "NormalForm":
        """As several outputs, each with the groups at some places."""
        form = SharedTerms if self.inner is And else SharedClauses
        return form(
            self.expression, tuple((name, tuple(own)) for name, own in places.items()), shortest=self.expression
        )

    def cover(self, function: BooleanFunction) -> Cover:
        """The reverse of `from_cover`. KeyError if it has a literal or an output that the function lacks."""
        number = {literal: 1 << (place ^ (self.inner is Or)) for place, literal in enumerate(function.literals)}
        cubes = (reduce(or_, map(number.__getitem__, group), 0) for group in self.groups)
        pairs = zip(cubes, self._outputs_of_groups(function.outputs), strict=True)
        return cover_from((cube, outputs) for cube, outputs in pairs if not cube & opposite(cube))

    def _outputs_of_groups(self, names: Sequence[str]) -> list[Bits]:
        if len(names) > 1:
            raise KeyError(names)
        return [1] * self.size

    def mistakes(self, sample: Sample) -> Bits:
        """A function has no rows to name, so for one this says only whether there is a mistake."""
        if not isinstance(sample, BooleanFunction):
            return super().mistakes(sample)
        try:
            return int(any(sample.faults(self.cover(sample), self.inner is And)))
        except KeyError:
            return 1

    def to_json(self) -> dict[str, Any]:
        return {"terms" if self.inner is And else "clauses": list(map(literals_json, self.groups))}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        whole: Any = cls.of(map(literals_from, typed(data["terms" if cls.inner is And else "clauses"], list)))
        if "outputs" in data:
            places = {name: [typed(place, int) for place in own] for name, own in data["outputs"].items()}
            if set().union(*places.values()) != set(range(whole.size)) or len(places) < 2:
                raise ValueError("the outputs do not share the groups that are listed")
            whole = whole.shared(places)
        return cast(Self, whole)


class OrOfTerms(NormalForm):
    unit = "term"
    inner = And


class AndOfClauses(NormalForm):
    unit = "clause"
    inner = Or
    layout = Layout.ALL


@dataclass(frozen=True, repr=False)
class _Shared(NormalForm):
    """Several outputs that share groups. The expression lists each group once, so that it is counted once."""

    places: tuple[tuple[str, tuple[int, ...]], ...]
    """Each output's name, and the places of its groups."""

    @classmethod
    def of(cls, groups: Iterable[Literals]) -> Any:
        """As one output."""
        return (OrOfTerms if cls.inner is And else AndOfClauses).of(groups)

    @cached_property
    def outputs(self) -> dict[str, Concept]:
        groups = self.groups
        apart = {name: self.of(map(groups.__getitem__, own)) for name, own in self.places}
        return {name: replace(each, shortest=each.expression) for name, each in apart.items()}

    def _outputs_of_groups(self, names: Sequence[str]) -> list[Bits]:
        places, outputs = dict(self.places), [0] * self.size
        if len(places) != len(names):
            raise KeyError(names)
        for output, name in enumerate(names):
            for place in places[name]:
                outputs[place] |= 1 << output
        return outputs

    def predict(self, data: Any) -> Flags:
        """A column for each output."""
        return np.column_stack([each.predict(data) for each in self.outputs.values()])

    def to_sympy(self) -> Any:
        return {name: each.to_sympy() for name, each in self.outputs.items()}

    def simplified(self) -> Any:
        return self.to_sympy()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"outputs": {name: list(own) for name, own in self.places}}

    def __str__(self) -> str:
        return "; ".join(f"{printable(name)} = {each}" for name, each in self.outputs.items())

    def _repr_latex_(self) -> str:
        return "\n\n".join(each._repr_latex_() for each in self.outputs.values())


class SharedTerms(_Shared, OrOfTerms):
    pass


class SharedClauses(_Shared, AndOfClauses):
    pass


class _OneGroup(NormalForm):
    unit = "literal"

    @property
    def groups(self) -> tuple[Literals, ...]:
        return (parts_of(self.expression),)

    @classmethod
    def of(cls, groups: Iterable[Literals]) -> Self:
        (only,) = groups
        return cls(cls.inner(only))

    @classmethod
    def written(cls, expression: Expression) -> Self | None:
        return super().written(expression) if len(operands(expression, dual(cls.inner))) == 1 else None

    def rules(self) -> tuple[Rule, ...]:
        return (Rule(self.expression, self.expression, True),)

    def irredundant(self, sample: Sample, deadline: Deadline) -> Self:
        return self.of(irredundant(self.groups, self.inner, sample, deadline, keep_empty=True))


class Term(_OneGroup):
    inner = And


class Clause(_OneGroup):
    inner = Or


class NormalFormClass(ConceptClass):
    @property
    def grammar(self) -> Grammar:
        assert issubclass(self.form, NormalForm)
        return Grammar(clauses=self.form.inner is Or, single=issubclass(self.form, _OneGroup))

    def simplify(self, concept: Concept, sample: Sample, deadline: Deadline) -> Concept:
        assert isinstance(concept, NormalForm)
        return concept.irredundant(sample, deadline)

    def constants(self, frame: Frame) -> Iterable[Concept]:
        """No group at all, one without a literal, or one with a threshold beyond all the rows."""
        grammar = self.grammar
        value = grammar.single == grammar.clauses
        beyond = (test for column in frame.columns for test in constant_tests(column, value))
        groups: list[list[Literals]] = [[()]] if grammar.single else [[], [()]]
        groups += [[(test,)] for test in islice(beyond, 2 if grammar.single or grammar.shortest else 0)]
        return map(self._concept, groups)

    def _concept(self, groups: Iterable[Literals]) -> Concept:
        assert issubclass(self.form, NormalForm)
        return self.form.of(groups)
