"""The constraints on rules. Each holds its value as a result stores it."""

from dataclasses import replace
from functools import cached_property

from solverlearn.classes.saved import literals_from, typed
from solverlearn.core.concept import Layout
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import first_reached
from solverlearn.core.phrases import counted, listed, printable
from solverlearn.core.problem import Candidate, Grammar, Group, RuleConstraint
from solverlearn.core.sample import Sample


class _Count(RuleConstraint):
    def check(self) -> None:
        if type(self.value) is not int or self.value < 1:
            raise InputError(f"{self.flag} must be a whole number of at least 1, not {self.value!r}")


class MaxConditions(_Count):
    name = "max_conditions"

    def narrowed(self, grammar: Grammar) -> Grammar:
        return replace(grammar, longest=min(self.value, grammar.longest or self.value))

    def __str__(self) -> str:
        return f"at most {counted(self.value, 'condition')} a rule"


class MinSupport(_Count):
    """In a list or a tree, each line that gives a label must decide so many rows, the last "else" too."""

    name = "min_support"
    for_cases = True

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
    def check(self) -> None:
        if type(self.value) is not list or not all(type(name) is str for name in self.value):
            raise InputError(f"{self.flag} must list columns by name, not {self.value!r}")

    def __str__(self) -> str:
        return f"rules {self.name} in {printable(listed(self.value, 6))}"


class Increasing(_Direction):
    name = "increasing"

    def narrowed(self, grammar: Grammar) -> Grammar:
        return replace(grammar, increasing=frozenset(self.value))


class Decreasing(_Direction):
    name = "decreasing"

    def narrowed(self, grammar: Grammar) -> Grammar:
        return replace(grammar, decreasing=frozenset(self.value))


class Require(RuleConstraint):
    name = "require"

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        return tuple(map(literals_from, typed(self.value, list)))

    def check(self) -> None:
        if len(set(map(frozenset, self.groups))) < len(self.groups):
            raise InputError("a rule is required twice")

    def narrowed(self, grammar: Grammar) -> Grammar:
        return replace(grammar, required=self.groups)

    def __str__(self) -> str:
        return counted(len(self.value), "required rule")
