"""Raising the lower bound with a procedure that decides one set of constraints at a time.

It asks for as little as the bound allows: a concept is then optimal, and a failure raises the bound.
"""

from collections.abc import Callable

from solverlearn.core import bits
from solverlearn.core.problem import Constraints
from solverlearn.core.sample import Sample
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.state import SearchState

Decider = Callable[[Constraints], Sliced[bool]]
"""It offers a concept within the constraints or rules them out; or else it returns False, for giving up."""

_CHEAP = 0.002


def ascend(state: SearchState, decide: Decider) -> Slices:
    """A question that another search settles is dropped. On errors, each should cost a few times the last."""
    unit = typical_weight(state.problem.sample) * max(1, state.measure.errors)
    stride, last = unit, 0.0
    while not state.closed:
        question, spent = _question(state, stride), 0.0
        decision = decide(question)
        while _is_open(state, question):
            try:
                effort = next(decision)
            except StopIteration as end:
                if not end.value:
                    return
                if _is_open(state, question):
                    raise AssertionError("a search's concept breaks the constraints that it was given") from None
            else:
                spent += effort
                yield effort
        if spent < max(_CHEAP, 1.6 * last):
            stride = min(2 * stride, max(1, state.upper or 0))
        elif spent > 5 * last:
            stride = max(unit, stride // 2)
        last = spent


def _question(state: SearchState, stride: int) -> Constraints:
    if state.cost is None:
        return state.constraints
    if state.cost.errors and (most := state.wanted.cap(state.cost)) is not None:
        return state.constraints.capped(state.cost, min(most, state.lower + stride - 1))
    return state.constraints.capped(state.cost, state.lower)


def _is_open(state: SearchState, question: Constraints) -> bool:
    cap, most = question.cap(state.measure), state.wanted.cap(state.measure)
    return not state.closed and (cap is None or (state.lower <= cap and (most is None or cap <= most)))


def typical_weight(sample: Sample) -> int:
    """The weight of an average row."""
    return max(1, sample.weights.total(bits.everything(len(sample))) // max(1, len(sample)))
