"""The constraints on rules: each from a user's words to its stored value, and what it means on a sample."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import CNF, DNF
from solverlearn.classes.saved import literals_from, literals_json, typed
from solverlearn.core.concept import Layout
from solverlearn.core.domain import can_all_be
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import first_reached
from solverlearn.core.expression import features
from solverlearn.core.numbers import parse_fraction
from solverlearn.core.phrases import counted, listed, phrase, printable
from solverlearn.core.problem import (
    Candidate,
    Constraint,
    Grammar,
    Group,
    HypothesisClass,
    Problem,
    RuleConstraint,
    groups_of,
)
from solverlearn.core.sample import Sample
from solverlearn.formulas.parser import formula_from
from solverlearn.reductions.literals import has_order, suits

_ALL = "all"


def quantity(flag: str, value: object, whole: Fraction | int, example: str) -> Fraction:
    """A number that is not negative, or a share of the whole such as "5%"."""
    text = str(value).strip()
    number = parse_fraction(text.removesuffix("%").strip())
    if number is None or number < 0:
        raise InputError(f"{flag} must be {example}, not {text!r}")
    return number * whole / 100 if text.endswith("%") else number


class _Count(RuleConstraint):
    def check(self) -> None:
        if type(self.value) is not int or self.value < 1:
            raise InputError(f"{self.flag} must be a whole number of at least 1, not {self.value!r}")


class MaxConditions(_Count):
    name = "max_conditions"

    @classmethod
    def stated(cls, given: Mapping[str, Any], sample: Sample, concept_class: HypothesisClass) -> Any:
        value = given[cls.name]
        return int(value) if hasattr(value, "__index__") and not isinstance(value, bool) else value

    def narrowed(self, grammar: Grammar) -> Grammar:
        return replace(grammar, longest=min(self.value, grammar.longest or self.value))

    def __str__(self) -> str:
        return f"at most {counted(self.value, 'condition')} a rule"


class MinSupport(_Count):
    """In a list or a tree, each line that gives a label must decide so many rows, the last "else" too."""

    name = "min_support"
    for_cases = True

    @classmethod
    def stated(cls, given: Mapping[str, Any], sample: Sample, concept_class: HypothesisClass) -> int | None:
        value = given[cls.name]
        support = quantity("--min-support", value, len(sample), "a count of rows such as 20, or a share such as 1%")
        if support.denominator > 1 and not str(value).strip().endswith("%"):
            raise InputError(f"--min-support {value} is not a number of rows; for a share, write it as in 1%")
        return math.ceil(support) or None

    def check_in(self, problem: Problem) -> None:
        if self.value > len(problem.sample):
            raise InputError(f"{self.flag} {self.value} is more than the {len(problem.sample):,} rows")

    def admits(self, candidate: Candidate, sample: Sample) -> bool:
        if candidate.concept.layout is not Layout.STEPS:
            return super().admits(candidate, sample)
        decided = first_reached((case.reach for case in candidate.concept.cases()), sample.frame)
        return all(rows.bit_count() >= self.value for rows in decided)

    def narrowed(self, grammar: Grammar) -> Grammar:
        return replace(grammar, support=self.value)

    def __str__(self) -> str:
        return f"at least {counted(self.value, 'row')} a rule"


class _Direction(RuleConstraint):
    @classmethod
    def stated(cls, given: Mapping[str, Any], sample: Sample, concept_class: HypothesisClass) -> list[str] | None:
        """`all` is each column that has an order, unless the other direction names it."""
        named = {name: _names(given.get(name, ()), sample) for name in (Increasing.name, Decreasing.name)}
        own, chosen = named[cls.name], {name for names in named.values() for name in names}
        if _ALL not in own or _ALL in sample.names:
            return own or None
        if not (ordered := [column.name for column in sample.frame.columns if has_order(column)]):
            raise InputError(f"--{cls.name} all finds no column with an order: numbers, dates, or yes and no")
        return [name for name in own if name != _ALL] + [name for name in ordered if name not in chosen] or None

    def check(self) -> None:
        if type(self.value) is not list or not all(type(name) is str for name in self.value):
            raise InputError(f"{self.flag} must list columns by name, not {self.value!r}")

    def check_in(self, problem: Problem) -> None:
        sample, grammar = problem.sample, problem.constraints.narrowed(Grammar())
        names = set(sample.names)
        for name in self.value:
            if name not in names:
                raise InputError(f"{self.flag} names {name!r}, but the features are {listed(sample.names)}")
            if (column := sample.frame.column(name)).ranked and len(column.levels) > 3:
                raise InputError(f"{self.flag} needs thresholds on the many ranks of {name!r}; pass its .cat.codes")
            if not has_order(column):
                cure = "code them as numbers"
                raise InputError(f"{self.flag} needs an order, but column {name!r} holds categories; {cure}")
        if both := sorted(grammar.increasing & grammar.decreasing):
            raise InputError(f"--increasing and --decreasing both name {listed(both)}; --ignore leaves a column out")

    def __str__(self) -> str:
        return f"rules {self.name} in {printable(listed(self.value, 6))}"


def _names(value: object, sample: Sample) -> list[str]:
    """A comma separates names, unless the whole text is one."""
    texts = [str(value)] if isinstance(value, str) or not isinstance(value, Iterable) else list(map(str, value))
    parts = ([text] if text in sample.names else map(str.strip, text.split(",")) for text in texts)
    return list(dict.fromkeys(name for names in parts for name in names))


class Increasing(_Direction):
    name = "increasing"

    def narrowed(self, grammar: Grammar) -> Grammar:
        return replace(grammar, increasing=frozenset(self.value))


class Decreasing(_Direction):
    name = "decreasing"

    def narrowed(self, grammar: Grammar) -> Grammar:
        return replace(grammar, decreasing=frozenset(self.value))


class Require(RuleConstraint):
    """Its value lists the literals of each rule."""

    name = "require"

    @classmethod
    def stated(cls, given: Mapping[str, Any], sample: Sample, concept_class: HypothesisClass) -> list[Any] | None:
        value, grammar = given[cls.name], concept_class.grammar
        written_as = CNF() if grammar and grammar.clauses else DNF()
        groups: dict[frozenset[Any], Group] = {}
        for text in value if isinstance(value, list | tuple) else [value]:
            for group in _rules_in(text, written_as, sample):
                groups.setdefault(frozenset(group), tuple(dict.fromkeys(group)))
        return list(map(literals_json, groups.values())) or None

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        return tuple(map(literals_from, typed(self.value, list)))

    def check(self) -> None:
        if len(set(map(frozenset, self.groups))) < len(self.groups):
            raise InputError("a rule is required twice")
        if any(len(set(group)) < len(group) for group in self.groups):
            raise InputError("a required rule has a condition twice")

    def check_in(self, problem: Problem) -> None:
        """A required rule that breaks another constraint is a slip, and not a finding about the data."""
        plain, frame = problem.concept_class.grammar, problem.sample.frame
        assert plain is not None
        for group in self.groups:
            alone = problem.concept_class.form(plain.formula((group,)))
            what = f"the required rule {str(alone)!r}"
            if odd := [literal for literal in group if not suits(literal, frame.column(literal.feature))]:
                raise InputError(f"{what} tests {phrase(odd[0])}, which does not suit that column's cells")
            if not can_all_be(not plain.clauses, group, frame):
                raise InputError(_idle(what, plain))
            if not plain.shortest <= len(group) <= (plain.longest or len(group)):
                raise InputError(f"{what} cannot be part of a {problem.concept_class.title}")
            for other in problem.constraints.further:
                if other is not self and not other.narrowed(plain).admits(alone, frame):
                    raise InputError(f"{what} breaks {other.flag}, which asks for {other}")

    def narrowed(self, grammar: Grammar) -> Grammar:
        return replace(grammar, required=self.groups)

    def __str__(self) -> str:
        return counted(len(self.value), "required rule")


def _rules_in(text: Any, written_as: DNF | CNF, sample: Sample) -> list[Group]:

    what = f"the required rule {str(text)!r}"
    try:
        formula = formula_from(text, sample.names)
    except InputError as fault:
        raise InputError(f"{what} cannot be read: {fault.with_flags}") from None
    if absent := [repr(name) for name in features(formula.expression) if name not in sample.names]:
        raise InputError(f"{what} tests {listed(absent)}, which the data does not have as a feature")
    if not (rules := groups_of(written_as.concept_from(formula, sample, what))):
        raise InputError(_idle(what, written_as.grammar))
    return rules


def _idle(what: str, grammar: Grammar) -> str:
    return f"{what} {'always holds, so it rules nothing out' if grammar.clauses else 'can never hold'}"


CONSTRAINTS: dict[str, type[Constraint]] = {
    kind.name: kind for kind in (MaxConditions, MinSupport, Increasing, Decreasing, Require)
}
"""Each constraint beyond the caps on size and errors, by its keyword of `learn`."""


def stated(given: Iterable[tuple[str, Any]], sample: Sample, concept_class: ConceptClass) -> list[Constraint]:
    """The constraints that a user gave by keyword, for one sample. One that asks nothing is left out."""
    asked = {name: value for name, value in given if value is not None}
    values = ((name, _kind(name).stated(asked, sample, concept_class)) for name in asked)
    return constraints_named((name, value) for name, value in values if value is not None)


def constraints_named(values: Iterable[tuple[str, Any]]) -> list[Constraint]:
    """The constraints that a result stores."""
    return [_kind(name)(value) for name, value in values]


def _kind(name: str) -> type[Constraint]:
    if name not in CONSTRAINTS:
        raise InputError(f"there is no constraint {name!r}")
    return CONSTRAINTS[name]
