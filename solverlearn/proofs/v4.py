"""Version 4 of the frozen encodings, for monotone conjunctions and disjunctions: version 1's formula on a wider table.

Version 1 lacks two kinds of variable. Of two categories that are not yes and no, it has only the one that sorts last;
and it cannot ask whether a number is present, as a threshold below all the rows does.
"""

from dataclasses import replace

from solverlearn.core.categories import truth
from solverlearn.core.column import Kind
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import Literal, Op
from solverlearn.core.problem import Problem
from solverlearn.core.tables import BitTable
from solverlearn.proofs.v1 import tables

CLASSES = ("monotone-conjunction", "monotone-disjunction")


def table_of(problem: Problem, deadline: Deadline) -> BitTable:
    frame, added = problem.sample.frame, []
    for column in frame.columns:
        if column.kind is Kind.NUMBER and column.may_be_missing:
            added.append(Literal(column.name, Op.PRESENT))
        elif column.kind is Kind.CATEGORY and len(column.levels) == 2 and not column.may_be_missing:
            first, second = column.level_texts()
            if (truth(first), truth(second)) != (False, True):
                added.append(Literal(column.name, Op.EQ, first))
    table = tables.variables(problem.sample, deadline)
    table = replace(table, variables=[*table.variables, *added], columns=[*table.columns, *map(frame.passing, added)])
    return tables.flipped(table) if problem.concept_class.name == "monotone-disjunction" else table
