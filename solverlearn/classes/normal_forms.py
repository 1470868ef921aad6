"""Concepts that are ANDs and ORs of literals, one or two levels deep."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, ClassVar, Self

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.saved import literals_from, literals_json, typed
from solverlearn.classes.simplify import irredundant
from solverlearn.core.concept import Concept, Layout, Rule
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import And, Expression, Literal, Not, Or, parts_of
from solverlearn.core.sample import Frame, Sample
from solverlearn.symbolic.rewriting import dual, operands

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

    def to_json(self) -> dict[str, Any]:
        return {"terms" if self.inner is And else "clauses": list(map(literals_json, self.groups))}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls.of(map(literals_from, typed(data["terms" if cls.inner is And else "clauses"], list)))


class OrOfTerms(NormalForm):
    unit = "term"
    inner = And


class AndOfClauses(NormalForm):
    unit = "clause"
    inner = Or
    layout = Layout.ALL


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
    def simplify(self, concept: Concept, sample: Sample, deadline: Deadline) -> Concept:
        assert isinstance(concept, NormalForm)
        return concept.irredundant(sample, deadline)

    def constants(self, frame: Frame) -> Iterable[Concept]:
        """No group at all, or one without a literal."""
        return map(self._concept, [[()]] if issubclass(self.form, _OneGroup) else [[], [()]])

    def _concept(self, groups: Iterable[Literals]) -> Concept:
        assert issubclass(self.form, NormalForm)
        return self.form.of(groups)
