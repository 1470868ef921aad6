"""Version 3 of the frozen encodings, for constraints on rules and for penalties. Nothing here may change its output."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from solverlearn.core import limits
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Expression, Literal, Not, Or, atoms
from solverlearn.core.problem import CostCap, Grammar, Problem, slopes_of
from solverlearn.core.sample import Frame
from solverlearn.core.tables import BitTable
from solverlearn.proofs import frozen
from solverlearn.proofs.frozen import Clauses, Cnf, table_of

CONSTRAINTS = ("cap", "max_conditions", "min_support", "increasing", "decreasing", "require")
"""Those that these formulas know."""
RULE_CLASSES = ("dnf", "cnf", "k-term-dnf", "k-clause-cnf", "k-dnf", "k-cnf")


def rules_formula(problem: Problem, rows: Sequence[int], deadline: Deadline) -> Iterator[list[int]]:
    """Unsatisfiable only if no concept keeps the constraints, with errors counted on these rows alone.

    Support is always counted on the whole sample. Terms can be renumbered, so the i-th positive that needs a term has
    one of the first i. A term that is left out needs no literals, and so has any support.
    """
    grammar, caps, sample = problem.grammar, problem.constraints, problem.sample
    if grammar is None or problem.concept_class.name not in RULE_CLASSES:
        raise ValueError("this encoding does not know the class")
    if grammar.support > len(sample):
        raise ValueError("a term that is left out would lack the support")
    if not grammar.support:
        sample, rows = sample.take(rows), range(len(rows))
    table = frozen.with_complements(frozen.variables(sample, deadline, every_cut=True))
    table = frozen.flipped(table) if grammar.clauses else table
    reached = evaluate(Or(tuple(map(grammar.reach, grammar.required))), sample.frame)
    spent, weights = sum(map(len, grammar.required)), sample.weights.array(len(sample)).tolist()
    mixed = [each for each in caps.further if isinstance(each, CostCap)]
    most = [sum(bool(table.labels[row]) for row in rows)]
    most += [] if caps.size is None else [caps.size - len(grammar.required)]
    most += [] if caps.literals is None else [1 + caps.literals]
    most += [1 + cap.value // cap.cost.literals for cap in mixed if cap.cost.literals]
    slots, width = min(most), len(table.columns)
    if slots < 0:
        yield []
        return
    spoken_of = len(rows) * width + bool(grammar.support) * table.count * (width + min(table.count, 3_000))
    limits.require(slots * spoken_of, limits.ENCODING_LITERALS, "literals in the CNF")

    cnf = Cnf()
    has, spare = [cnf.several(width) for _ in range(slots)], cnf.several(slots)
    every = [x for term in has for x in term]
    yield from cnf.at_most(every, None, None if caps.literals is None else caps.literals - spent)
    against = [v for v, variable in enumerate(table.variables) if _is_against(variable, grammar, sample.frame)]
    for term, left_out in zip(has, spare, strict=True):
        yield from ([-term[v]] for v in against)
        yield from [[left_out, *term]] * grammar.shortest
        yield from cnf.at_most(term, None, grammar.longest)
        if grammar.support:
            misses = cnf.several(table.count)
            for row, missed in enumerate(misses):
                yield from ([-term[v], missed] for v in np.flatnonzero(~table.row(row)))
            yield from cnf.at_most(misses, None, table.count - grammar.support)

    wrong, positives = cnf.several(len(rows)), 0
    for row, is_wrong in zip(rows, wrong, strict=True):
        false = np.flatnonzero(~table.row(row)).tolist()
        rejecting = [[left_out, *(term[v] for v in false)] for term, left_out in zip(has, spare, strict=True)]
        if reached >> row & 1:
            yield from [[is_wrong]] * (not table.labels[row])
        elif not table.labels[row]:
            yield from ([is_wrong, *some] for some in rejecting)
        else:
            positives += 1
            covers = cnf.several(min(slots, positives))
            yield from ([-cover, -x] for cover, some in zip(covers, rejecting, strict=False) for x in some)
            yield [is_wrong, *covers]
    yield from cnf.at_most(wrong, [weights[row] for row in rows], caps.errors)
    for cap in mixed:
        prices = [cap.cost.literals] * len(every) + [cap.cost.errors * weights[row] for row in rows]
        yield from cnf.at_most(every + wrong, prices, cap.value - cap.cost.literals * spent)


def _is_against(variable: Expression, grammar: Grammar, frame: Frame) -> bool:
    test = variable.part if isinstance(variable, Not) else variable
    assert isinstance(test, Literal)
    rises = (up == (test is variable) for up in slopes_of(test, frame.column(test.feature)))
    return any(test.feature in (grammar.decreasing if up else grammar.increasing) for up in rises)


CASE_CLASSES = ("decision-list", "decision-tree")


def cases_formula(problem: Problem, rows: Sequence[int], deadline: Deadline) -> Iterator[list[int]]:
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
        frozen.tree if is_tree else frozen.decision_list,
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
