"""Which table and which formula a certificate about each class speaks of."""

from collections.abc import Callable
from typing import NamedTuple

from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Constraints, Problem
from solverlearn.core.tables import BitTable, Table
from solverlearn.proofs.v1 import formulas, tables

FormulaEncoder = Callable[[formulas.Cnf, BitTable, Constraints, int | None], formulas.RowEncoder]


class ClassEncoding(NamedTuple):
    """Without an encoder, the table is one of points. `kinds` are those of its evidence that needs no formula."""

    encoder: FormulaEncoder | None
    kinds: tuple[str, ...] = ()


_CONJUNCTIVE = ClassEncoding(formulas.conjunction, ("forced",))
BY_CLASS = {
    **dict.fromkeys(("monotone-conjunction", "conjunction", "monotone-disjunction", "disjunction"), _CONJUNCTIVE),
    **dict.fromkeys(("k-cnf", "k-dnf", "rectangle"), _CONJUNCTIVE),
    **dict.fromkeys(("dnf", "cnf", "k-term-dnf", "k-clause-cnf"), ClassEncoding(formulas.terms, ("clique", "weights"))),
    "decision-list": ClassEncoding(formulas.decision_list, ("stuck",)),
    "decision-tree": ClassEncoding(formulas.tree, ("leaves",)),
    "parity": ClassEncoding(formulas.parity, ("parity-sum",)),
    **dict.fromkeys(("halfspace", "ball"), ClassEncoding(None)),
}


def table_of(problem: Problem, deadline: Deadline) -> Table:
    name, k, sample = problem.concept_class.name, problem.concept_class.parameter or 0, problem.sample
    if name in ("halfspace", "ball"):
        return tables.points(sample, on_paraboloid=name == "ball")
    if name == "rectangle":
        return tables.sides(sample, deadline, tightest=problem.constraints.errors == 0)
    negates = name in ("decision-tree", "parity")
    table = tables.variables(sample, deadline, every_cut=negates or name == "decision-list")
    if not name.startswith("monotone"):
        table = tables.with_complements(table, only_new=negates)
    if name in ("monotone-disjunction", "disjunction", "k-dnf", "cnf", "k-clause-cnf"):
        table = tables.flipped(table)
    if name in ("k-cnf", "k-dnf", "decision-list"):
        table = tables.expanded(table, k, name != "decision-list", deadline)
    return table
