"""The frozen CNF for a DNF or CNF under constraints on its rules, or with a price on its literals.

Certificates name it as encoding 3. Like `v1`, on which it builds, nothing here may change what it produces.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from solverlearn.core import limits
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Expression, Literal, Not, Or
from solverlearn.core.problem import CostCap, Grammar, Problem, slopes_of
from solverlearn.core.sample import Frame
from solverlearn.proofs.v1 import tables
from solverlearn.proofs.v1.formulas import Cnf

CLASSES = ("dnf", "cnf", "k-term-dnf", "k-clause-cnf", "k-dnf", "k-cnf")


def formula(problem: Problem, rows: Sequence[int], deadline: Deadline) -> Iterator[list[int]]:
    """Unsatisfiable only if no concept keeps the constraints, with errors counted on these rows alone.

    Support is always counted on the whole sample. Terms can be renumbered, so the i-th positive that needs a term has
    one of the first i. A term that is left out needs no literals, and so has any support.
    """
    grammar, caps, sample = problem.grammar, problem.constraints, problem.sample
    if grammar is None or problem.concept_class.name not in CLASSES:
        raise ValueError("this encoding does not know the class")
    if grammar.support > len(sample):
        raise ValueError("a term that is left out would lack the support")
    if not grammar.support:
        sample, rows = sample.take(rows), range(len(rows))
    table = tables.with_complements(tables.variables(sample, deadline, every_cut=True))
    table = tables.flipped(table) if grammar.clauses else table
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
