"""A class that is defined by its SAT variables, its clauses for a row, and how a model reads as a formula.

The user's code sees literals as text, and writes its formula as text. Every model is checked against the clauses that
it satisfies, so a faulty class raises `BrokenClass` and never gives a wrong concept.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np

from solverlearn.classes.saved import AnyFormula
from solverlearn.core import bits, limits
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.domain import possible_row, text_row
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Expression, Linear, Literal, Op, Sphere
from solverlearn.core.phrases import counted, phrase
from solverlearn.core.problem import Constraints, Context
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.core.tables import BitTable
from solverlearn.encodings.cnf import Encoding, RowClauses
from solverlearn.encodings.counting import at_most
from solverlearn.encodings.variables import Model, SatClause, Variables
from solverlearn.formulas.parser import formula_from
from solverlearn.formulas.possible_rows import difference
from solverlearn.formulas.rewriting import literal_count, substituted, with_plain_leaves
from solverlearn.reductions.base import Reduced, Reduction
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements
from solverlearn.solvers.sat import Sat

_Result = TypeVar("_Result")


class BrokenClass(InputError, AssertionError):
    """A user's class contradicts itself. As a failed check, it ends the whole search. `sample` shows the fault."""

    sample: Sample | None = None


class ClauseWriter:
    """What a user's class writes its clauses to. A variable is a whole number, and its negative is its denial."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self.made: list[int] = []
        self.clauses: list[SatClause] = []

    def variable(self, *meaning: object) -> int:
        """A new one. `--explain` and `encode` describe it by these words."""
        self.made.append(self._variables.new(*map(str, meaning)))
        return self.made[-1]

    def add(self, clause: Iterable[int]) -> None:
        """At least one of these is true."""
        self.clauses.append(self._checked(clause))

    def at_most(self, literals: Iterable[int], count: int | None) -> None:
        """At most so many of these are true. None is no limit."""
        self.clauses += at_most(((each, 1) for each in self._checked(literals)), count, self._variables)

    def at_least(self, literals: Iterable[int], count: int) -> None:
        denials = [-each for each in self._checked(literals)]
        self.at_most(denials, len(denials) - count)

    def _checked(self, literals: Iterable[int]) -> SatClause:
        clause = list(literals)
        for each in (each for each in clause if type(each) is not int or not 0 < abs(each) <= self._variables.count):
            raise ValueError(f"{each!r} is not a variable from cnf.variable(), nor the negative of one")
        return clause


class Definition(Protocol):
    """The three methods that `ConceptClass` describes."""

    name: ClassVar[str]

    def variables(self, cnf: ClauseWriter, literals: Sequence[str], size: int | None) -> Any: ...

    def clauses(self, cnf: ClauseWriter, variables: Any, row: Mapping[str, bool], label: bool) -> None: ...

    def formula(self, variables: Any, model: Model) -> Any: ...


@dataclass(frozen=True)
class EveryLiteral(Reduction[Sample, BitTable]):
    """The literals of all the values that the columns have. They stay the same on any of the rows.

    To a class that counts, two thresholds are not one just because a witness has no row between them.
    """

    def apply(self, source: Sample, context: Context) -> Reduced[BitTable]:
        frame, rows = source.frame, max(len(column.levels) for column in source.frame.columns)
        cells = (
            replace(each, codes=np.arange(rows) % len(each.levels) if len(each.levels) else np.full(rows, -1))
            for each in frame.columns
        )
        values = assemble(Frame(tuple(cells), rows), np.zeros(rows, np.bool_), source.target)
        literals = Binarise(every_cut=True).then(AppendComplements()).apply(values, context.aside()).image.variables
        return Reduced(table_of(source, literals, context))


def table_of(sample: Sample, variables: Sequence[Expression], context: Context) -> BitTable:
    limits.require(len(variables) * len(sample), limits.TABLE_BITS, "bits in the table of literals by rows")
    context.problem_size["features"] = len(variables)
    columns = [evaluate(each, sample.frame) for each in variables]
    return BitTable(sample, sample.positives, variables, columns, "literal", every_cut=True)


class UserEncoding(Encoding):
    """Any of a row's clauses may be broken by an error, so they are all its demands."""

    def __init__(self, definition: Definition, table: BitTable, constraints: Constraints) -> None:
        super().__init__(table, constraints)
        self._definition, self._size = definition, constraints.single_literals
        self._literals = {phrase(each): each for each in table.variables}
        self._rows: dict[int, list[SatClause]] = {}
        cnf, size = ClauseWriter(self.variables), None if self._size is None else max(0, self._size)
        self._own = self._called(definition.variables, cnf, [*self._literals], size)
        self.fixed, self.choices = cnf.clauses + [[]] * (size != self._size), cnf.made

    def group(self, row: int) -> RowClauses:
        self._rows[row] = self.clauses_for(self.table.row(row).tolist(), bool(self.table.labels[row]))
        return RowClauses(self._rows[row])

    def clauses_for(self, values: Sequence[bool], label: bool) -> list[SatClause]:
        cnf = ClauseWriter(self.variables)
        self._called(self._definition.clauses, cnf, self._own, dict(zip(self._literals, values, strict=True)), label)
        return cnf.clauses

    def decode(self, model: Model) -> Expression:
        true, sample = frozenset(model), self.table.sample
        formula = substituted(self._called(self._read, self._own, true), self._meaning)
        if self._size is not None and literal_count(formula) > self._size:
            length = counted(literal_count(formula), "literal")
            raise self.broken(f"with size={self._size}, its variables allow {phrase(formula)!r}, which has {length}")
        for row in bits.members(evaluate(formula, sample.frame) ^ sample.positives):
            clauses = self._rows.get(row)
            if clauses is not None and all(any((x > 0) == (abs(x) in true) for x in clause) for clause in clauses):
                raise self.broken(f"its clauses allow {phrase(formula)!r}, which is wrong", row)
        return formula

    def broken(self, fault: str, row: int | None = None) -> BrokenClass:
        sample = None if row is None else self.table.sample.take([row])
        if sample is not None:
            cells = ", ".join(f"{name} = {cell}" for name, cell in text_row(sample.frame, 0).items())
            fault += f" on the {'positive' if sample.labels[0] else 'negative'} row {cells}"
        error = BrokenClass(f"the class {self._definition.name!r} is faulty: {fault}")
        error.sample = sample
        return error

    def _read(self, variables: Any, model: Model) -> Expression:
        return formula_from(self._definition.formula(variables, model), self._literals).expression

    def _meaning(self, test: Any) -> Any:
        """The parser takes each literal's text for the name of a bit."""
        if isinstance(test, Linear | Sphere):
            pairs, bound = (getattr(test, part) for part in test.__match_args__)
            meant = ((self._meaning(Literal(x, Op.EQ, 1) if isinstance(x, str) else x), weight) for x, weight in pairs)
            return type(test)(tuple(meant), bound)
        if test.feature not in self._literals or test.op is not Op.EQ or test.value not in (0, 1):
            raise self.broken(f"its formula has {phrase(test)!r}, which is not among the literals that it was given")
        literal = self._literals[test.feature]
        return literal if test.value else with_plain_leaves(literal, self.table.sample.frame, negated=True)

    def _called(self, method: Callable[..., _Result], *arguments: Any) -> _Result:
        try:
            return method(*arguments)
        except (OutOfTime, LimitError, MemoryError):
            raise
        except Exception as error:
            name = "formula" if method == self._read else method.__name__
            raise self.broken(f"{name}() raised {type(error).__name__}: {error}") from error


def is_member(definition: Definition, formula: Expression, frame: Frame) -> bool:
    """Whether a concept of the class, with no more literals, is the same function on every possible row.

    SAT proposes one, and gets a row on which the two differ, until there is no such row or no concept.
    """
    deadline, no_rows = Deadline(), assemble(frame.take(np.zeros(0, np.intp)), np.zeros(0, np.bool_), Target())
    table = EveryLiteral().apply(no_rows, Context(deadline)).image
    encoding, sat = UserEncoding(definition, table, Constraints(literal_count(formula))), Sat(deadline)
    sat.add(encoding.fixed)
    while sat.satisfiable():
        proposed = encoding.decode(sat.model())
        cells = (
            None
            if AnyFormula(proposed).identity() == AnyFormula(formula).identity()
            else difference(proposed, formula, frame, deadline)
        )
        if cells is None or (row := possible_row(cells, frame)) is None:
            return cells is None
        model, label = sat.model(), bool(evaluate(formula, row))
        sat.add(encoding.clauses_for([bool(evaluate(each, row)) for each in table.variables], label))
        sat.add(encoding.exclude(model))  # Even faulty clauses must not bring it back.
    return False
