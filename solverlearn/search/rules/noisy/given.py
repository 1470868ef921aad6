"""What a problem's constraints settle before any search: the formula of the required rules alone, and its bounds."""

from functools import reduce
from operator import or_

from solverlearn.core import bits
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Or
from solverlearn.core.problem import ERRORS, LITERALS, SIZE, Cost, Problem
from solverlearn.search.base import error_free, unproved
from solverlearn.search.state import SearchState

_MOST_RULES, _MOST_CONDITIONS = 3, 5


def begin_with_the_given(state: SearchState) -> None:
    """Offer the formulas that take no search: the required rules, alone and beside a rule that always holds.

    Every formula costs what the required rules force, and any but these has at least one more condition.
    """
    problem, grammar, sample = state.problem, state.problem.grammar, state.problem.sample
    assert grammar is not None
    bare = [()] * (not grammar.single) + [((),)] * (not grammar.shortest)
    given = [state.offer_concept(problem.concept_class.form(grammar.formula(each)), state.searching) for each in bare]
    reached = evaluate(Or(tuple(map(grammar.reach, grammar.required))), sample.frame)
    wrong = reached & (sample.positives if grammar.clauses else ~sample.positives)
    if grammar.required and problem.constraints.size == len(grammar.required):  # No other rule may put a row right.
        wrong = given[0].wrong
    errors, size, literals = sample.weights.total(wrong), len(grammar.required), sum(map(len, grammar.required))

    def forced(cost: Cost) -> int:
        return cost.errors * errors + cost.size * size + cost.literals * literals

    for cost in dict.fromkeys((ERRORS, SIZE, LITERALS, state.measure)):
        reason = "The required rules get these rows wrong." if cost.errors else "The required rules are too many."
        state.prove(cost, forced(cost), unproved(reason, bits.members(wrong) if cost.errors else ()))
    measure = state.measure
    least = min([forced(measure) + measure.size + measure.literals, *map(measure, filter(problem.admits, given))])
    blamed = reduce(or_, (each.wrong & -each.wrong if error_free(problem) else each.wrong for each in given), wrong)
    state.prove(
        measure, least, unproved("Without a further condition, too many of these rows are wrong.", bits.members(blamed))
    )


def short_rules(problem: Problem) -> tuple[int, int] | None:
    """The most rules beside the required ones and the most conditions of each, if both are few enough to bound."""
    grammar, caps = problem.grammar, problem.constraints
    if grammar is None or caps.size is None:
        return None
    rules, longest = (1, caps.size) if grammar.single else (caps.size - len(grammar.required), grammar.longest)
    return (
        (rules, longest) if longest is not None and 0 < rules <= _MOST_RULES and longest <= _MOST_CONDITIONS else None
    )
