"""Problems as objects of python-sat and PuLP, for a caller who solves them."""

from typing import Any

from solverlearn.core.errors import InputError
from solverlearn.encodings.linear import CnfProblem, LinearSum, Programme


def pysat_formula(cnf: CnfProblem, weighted: bool) -> Any:
    from pysat.formula import CNF, WCNF

    formula = WCNF() if weighted else CNF()
    (formula.hard if weighted else formula.clauses).extend(map(list, cnf.clauses))  # `append` fails on an empty clause.
    for variable, weight in cnf.costs:
        formula.append([-variable], weight=weight)
    formula.nv = cnf.variables
    formula.comments = [f"c {variable}: {meaning}" for variable, meaning in cnf.legend]
    return formula


def pulp_problem(programme: Programme) -> Any:
    import pulp

    problem = pulp.LpProblem("solverlearn", pulp.LpMinimize)
    kind = (0, 1, pulp.LpInteger) if programme.binary else ()
    unknowns = [problem.add_variable(f"v{j + 1}", *kind) for j in range(max(1, programme.variables))]

    def total(terms: LinearSum) -> Any:
        return pulp_sum([(unknowns[variable - 1], float(a)) for variable, a in terms or [(1, 0)]])

    problem += total(programme.costs)
    for number, (terms, bound) in enumerate(programme.rows, 1):
        problem += total(terms) >= bound, f"c{number}"
    return problem


def pulp_sum(pairs: list[tuple[Any, float]]) -> Any:
    """Pairs are ten times faster than lpSum. PuLP 3 takes them in the constructor, and PuLP 4 in `from_list`."""
    import pulp

    return getattr(pulp.LpAffineExpression, "from_list", pulp.LpAffineExpression)(pairs)


def pulp_values(problem: Any) -> dict[str, float]:
    """By name. Its status is not read, since PuLP's own may say "Optimal" without a solution."""
    values = {each.name: each.value() for each in problem.variables() if not each.name.startswith("__")}
    if all(value is None for value in values.values()):
        raise InputError("the PuLP problem holds no solution: it is not solved yet, or its solver found none")
    return {name: value for name, value in values.items() if value is not None}
