"""The textbook reductions between Boolean classes, and the one for a function that is given by cubes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from solverlearn.core import limits
from solverlearn.core.bits import Bits
from solverlearn.core.cubes import BooleanFunction
from solverlearn.core.expression import And, Expression, Literal, Not, Op, Or, negate
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.problem import Context
from solverlearn.core.sample import Sample
from solverlearn.core.tables import BitTable
from solverlearn.reductions.base import Lift, Reduced, Reduction, table_step
from solverlearn.reductions.literals import constant_tests, opposite


@dataclass(frozen=True)
class AppendComplements(Reduction[BitTable, BitTable]):
    """A formula over literals is a monotone formula over the variables followed by their complements.

    A class that can negate by itself wants `only_new` ones: `<= t` where a missing cell makes it more than `not > t`.
    """

    only_new: bool = False

    def apply(self, source: BitTable, context: Context) -> Reduced[BitTable]:
        frame = source.sample.frame
        variables, columns = list(source.variables), list(source.columns)
        for variable, rows in zip(source.variables, source.columns, strict=True):
            assert isinstance(variable, Literal)
            context.deadline.check()
            column = frame.column(variable.feature)
            three_valued = variable.op is Op.GT and column.may_be_missing
            if three_valued or not self.only_new:
                variables.append(opposite(variable, column))
                known = frame.passing(Literal(column.name, Op.PRESENT)) if three_valued else source.everything
                columns.append(known ^ rows)
        table = replace(source, variables=variables, columns=columns, noun="literal")
        context.problem_size["features"] = len(variables)
        if len(variables) == len(source.variables):
            return Reduced(table)
        context.explain(lambda: table_step("Append each variable's complement, so that no NOT is needed:", table))
        return Reduced(table, (Lift("read each appended variable as a NOT"),))


@dataclass(frozen=True)
class DeMorgan(Reduction[BitTable, BitTable]):
    """Flip every bit and every label: ANDs and ORs change places."""

    def apply(self, source: BitTable, context: Context) -> Reduced[BitTable]:
        table = replace(
            source,
            positives=source.negatives,
            variables=[Not(variable) for variable in source.variables],
            columns=[source.everything ^ column for column in source.columns],
            flipped=not source.flipped,
        )
        context.explain(lambda: table_step("Flip every bit and label (De Morgan), which swaps AND with OR:", table))
        return Reduced(table, (Lift("flip back, by De Morgan's law", negate, negate),))


@dataclass(frozen=True)
class Expand(Reduction[BitTable, BitTable]):
    """One new variable for each OR (or AND) of 1 to k literals, in a table whose second half complements its first."""

    k: int
    operator: type[Or] | type[And]
    instead: str
    """What to use if there are too many."""

    def apply(self, source: BitTable, context: Context) -> Reduced[BitTable]:
        pairs = len(source.columns) // 2
        part = "clause" if (self.operator is Or) != source.flipped else "term"
        count = 0
        for length in range(1, min(self.k, pairs) + 1):
            count += math.comb(pairs, length) << length
            what = f"{part}s of at most {length} literals"
            limits.require(count, limits.EXPANDED_FEATURES, what, self.instead)
            limits.require(count * source.count, limits.TABLE_BITS, f"bits for {count:,} {what}", self.instead)

        join: Callable[[Bits, Bits], Bits] = int.__or__ if self.operator is Or else int.__and__
        literals = [(source.variables[i], source.columns[i]) for j in range(pairs) for i in (j, j + pairs)]
        variables: list[Expression] = []
        columns: list[Bits] = []
        layer: list[tuple[tuple[Expression, ...], Bits, int]] = [((), 0 if self.operator is Or else -1, 0)]
        for _ in range(min(self.k, pairs)):
            longer = []
            for parts, rows, start in layer:
                context.deadline.check()
                for i, (literal, column) in enumerate(literals[start:], start):
                    longer.append(((*parts, literal), join(rows, column), (i | 1) + 1))
            layer = longer
            variables += [self.operator(parts) for parts, _, _ in layer]
            columns += [rows for _, rows, _ in layer]

        noun = f"{part} of at most {counted(self.k, 'literal')}"
        table = replace(source, variables=variables, columns=columns, noun=noun)
        context.problem_size["features"] = len(variables)
        new = "clause" if self.operator is Or else "term"
        text = f"Give each {new} of at most {counted(self.k, 'literal')} a variable; there are {len(variables):,}:"
        context.explain(lambda: table_step(text, table))
        return Reduced(table, (Lift(f"read each variable as its {new}"),))


@dataclass(frozen=True)
class AppendConstants(Reduction[BitTable, BitTable]):
    """A variable that is `value` on every row, for each column of numbers: a threshold at its end.

    Thresholds between the rows need two literals to make an AND false, or an OR true. These do it with one.
    """

    value: bool
    both_ways: bool = False
    """Whether a falling threshold comes beside each rising one, since a constraint may forbid either."""
    as_clauses: bool = False
    """Whether the table's variables are ORs, as they are after an expansion."""

    def apply(self, source: BitTable, context: Context) -> Reduced[BitTable]:
        each = (constant_tests(column, self.value != source.flipped) for column in source.sample.frame.columns)
        added: list[Expression] = [Not(x) if source.flipped else x for own in each for x in own[: 1 + self.both_ways]]
        variables = [*source.variables, *(Or((x,)) if self.as_clauses else x for x in added)]
        columns = [*source.columns, *[source.everything * self.value] * len(added)]
        context.problem_size["features"] = len(variables)
        return Reduced(replace(source, variables=variables, columns=columns))


@dataclass(frozen=True)
class Inclusion(Reduction[Sample, Sample]):
    """Learn a larger class instead. Its refutations carry back, but its concepts may lie outside the smaller one."""

    smaller: str
    larger: str

    def apply(self, source: Sample, context: Context) -> Reduced[Sample]:
        context.explain(lambda: f"Multiplied out, every {self.smaller} is a {self.larger}: learn that class instead.")
        return Reduced(source)

    def lift_refutation(self, certificate: Certificate) -> Certificate:
        conclusion = f"So no {self.larger} fits, and every {self.smaller} is one."
        return replace(certificate, reason=f"{certificate.reason} {conclusion}")


@dataclass(frozen=True)
class Polarity(Reduction[Sample, BooleanFunction]):
    """To the function whose 1s are the rows with this value. The clauses of a CNF are a cover of the 0s."""

    value: bool

    def apply(self, source: Sample, context: Context) -> Reduced[BooleanFunction]:
        assert isinstance(source, BooleanFunction)
        cubes = sum(len(cover or ()) for cover in (source.on, source.off, source.free))
        context.problem_size.update(inputs=len(source.names), outputs=len(source.outputs), cubes=cubes)
        if not self.value:
            context.explain(lambda: "The terms below cover the rows that are 0. Each becomes a clause by De Morgan.")
        return Reduced(source if self.value else source.complement())
