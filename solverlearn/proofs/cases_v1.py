"""The frozen CNF for a list or a tree whose rules need support, or whose literals have a price.

Certificates name it as encoding 3. Like `v1`, on which it builds, nothing here may change what it produces.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from solverlearn.core import limits
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import atoms
from solverlearn.core.problem import Problem
from solverlearn.core.tables import BitTable
from solverlearn.proofs.v1 import formulas
from solverlearn.proofs.v1.classes import table_of
from solverlearn.proofs.v1.formulas import Clauses, Cnf

CLASSES = ("decision-list", "decision-tree")


def formula(problem: Problem, rows: Sequence[int], deadline: Deadline) -> Iterator[list[int]]:
    """Unsatisfiable only if no concept keeps the constraints, with errors counted on these rows alone.

    Support is always counted on the whole sample.
    """
    caps, is_tree = problem.constraints, problem.concept_class.name == "decision-tree"
    if not caps.support:
        problem, rows = replace(problem, sample=problem.sample.take(rows)), range(len(rows))
    table, cnf = table_of(problem, deadline), Cnf()
    assert isinstance(table, BitTable)
    most = [cap.value // cap.cost.literals for cap in caps.cost_caps if cap.cost.literals]
    most += [] if caps.literals is None else [caps.literals]
    if caps.errors == 0:  # A test that parts none of these rows can go.
        most.append(len(rows) * (1 if is_tree else problem.concept_class.parameter or 1))
    encoder, caps = (
        formulas.tree if is_tree else formulas.decision_list,
        replace(caps, literals=min(most, default=None)),
    )
    encode_row = encoder(cnf, table, caps, problem.concept_class.parameter)
    yield from cnf.fixed

    wrong, weights = cnf.several(len(rows)), table.sample.weights.array(table.count)[list(rows)].tolist()
    for row, is_wrong in zip(rows, wrong, strict=True):
        definitions, demands = encode_row(row)
        yield from (*definitions, *([*demand, is_wrong] for demand in demands))
    yield from cnf.at_most(wrong, weights, caps.errors)
    widths = [len(list(atoms(variable))) for variable in table.variables] * len(cnf.tests)
    for cap in caps.cost_caps:
        prices = [cap.cost.literals * width for width in widths] + [cap.cost.errors * weight for weight in weights]
        yield from cnf.at_most([x for tests in cnf.tests for x in tests] + wrong, prices, cap.value)
    if caps.support:
        spoken_of = table.count * 2 * (len(table.columns) + min(table.count, 3_000))
        limits.require(len(cnf.tests) * spoken_of, limits.ENCODING_LITERALS, "literals in the CNF")
        misses = []
        for row in range(table.count):
            missed, clauses = (_missed_places if is_tree else _missed_rules)(cnf, table, row)
            misses.append(missed)
            yield from clauses
        for own in zip(*misses, strict=True):
            yield from cnf.at_most(own, None, table.count - caps.support)


def _missed_rules(cnf: Cnf, table: BitTable, row: int) -> tuple[list[int], Clauses]:
    """A rule misses the row if its test fails or an earlier one holds. One without a test misses nothing."""
    values, clauses = table.row(row).tolist(), []
    missed, gone = cnf.several(len(cnf.tests)), cnf.several(len(cnf.tests) + 1)
    for j, tests in enumerate(cnf.tests):
        used = cnf.new()
        clauses += [[-gone[j], gone[j + 1]], [-gone[j], -used, missed[j]], *([-x, used] for x in tests)]
        clauses += [[-x, gone[j + 1] if value else missed[j]] for x, value in zip(tests, values, strict=True)]
    return [*missed, gone[-1]], clauses


def _missed_places(cnf: Cnf, table: BitTable, row: int) -> tuple[list[int], Clauses]:
    """A place misses the row if its split does, or sends it the other way. An unused split's places miss nothing."""
    values, missed, clauses = table.row(row).tolist(), cnf.several(2 * len(cnf.tests) + 1), []
    for j, (tests, homes) in enumerate(zip(cnf.tests, cnf.homes, strict=True)):
        yes, no = missed[2 * j + 1], missed[2 * j + 2]
        clauses += [[-sits, -missed[place], side] for place, sits in homes.items() for side in (yes, no)]
        clauses += [[-x, no if value else yes] for x, value in zip(tests, values, strict=True)]
    return missed[1:], clauses
