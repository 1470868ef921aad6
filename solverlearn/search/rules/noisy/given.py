"""What a problem's constraints settle before any search: the formula of the required rules alone, and its bounds."""

from solverlearn.core import bits
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Or
from solverlearn.core.problem import ERRORS, LITERALS, SIZE, Problem
from solverlearn.search.base import unproved
from solverlearn.search.state import SearchState

_MOST_RULES, _MOST_CONDITIONS = 3, 5


def begin_with_the_given(state: SearchState) -> None:
    """Offer the required rules, alone and beside one that always holds. No formula costs less than they force."""
    problem, grammar, sample = state.problem, state.problem.grammar, state.problem.sample
    assert grammar is not None
    for groups in [()] * (not grammar.single) + [((),)] * (not grammar.shortest):
        state.offer_concept(problem.concept_class.form(grammar.formula(groups)), state.searching)
    if not grammar.required:
        return
    reached = evaluate(Or(tuple(map(grammar.reach, grammar.required))), sample.frame)
    wrong = reached & (sample.positives if grammar.clauses else ~sample.positives)
    if problem.constraints.size == len(grammar.required):  # No other rule may put a row right.
        wrong = problem.concept_class.form(grammar.formula(())).mistakes(sample)
    errors, size, literals = sample.weights.total(wrong), len(grammar.required), sum(map(len, grammar.required))
    for cost in dict.fromkeys((ERRORS, SIZE, LITERALS, state.measure)):
        reason = "The required rules get these rows wrong." if cost.errors else "The required rules are too many."
        least = cost.errors * errors + cost.size * size + cost.literals * literals
        state.prove(cost, least, unproved(reason, bits.members(wrong) if cost.errors else ()))


def short_rules(problem: Problem) -> tuple[int, int] | None:
    """The most rules beside the required ones and the most conditions of each, if both are few enough to bound."""
    grammar, caps = problem.grammar, problem.constraints
    if grammar is None or caps.size is None:
        return None
    rules, longest = (1, caps.size) if grammar.single else (caps.size - len(grammar.required), grammar.longest)
    return (
        (rules, longest) if longest is not None and 0 < rules <= _MOST_RULES and longest <= _MOST_CONDITIONS else None
    )
