"""Iterative deepening: two ways to make a search that takes turns out of an exact procedure.

`ascend` deepens the cap. It asks a decision procedure for as little as the lower bound allows, so a concept is optimal
and a failure raises the bound.

`Budget` deepens the work, for a recursive search, which cannot pause. It is cut off and restarted with an ever larger
budget. It remembers what it has settled, so it soon gets back to where it was, and prunes with the newest incumbent.
"""

from collections.abc import Callable
from contextlib import suppress

from solverlearn.core import bits
from solverlearn.core.problem import Constraints
from solverlearn.core.sample import Sample
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.state import SearchState

Decider = Callable[[Constraints], Sliced[bool]]
"""It offers a concept within the constraints or rules them out; or else it returns False, for giving up."""

MEMORY_BYTES = 300_000_000
"""Roughly what one recursive search may remember."""

_CHEAP_EFFORT = 0.002
_FIRST_BUDGET = 20_000
_SECONDS_PER_STEP = 1e-6


def ascend(state: SearchState, decide: Decider) -> Slices:
    """Decide one cap after another, and drop a question as soon as another search settles it.

    A cap on errors rises by a stride, which is adjusted so that each question takes a few times the effort of the last.
    """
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
        if spent < max(_CHEAP_EFFORT, 1.6 * last):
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


class _CutOff(Exception):
    pass


class Budget:
    """Steps of about a microsecond. Searches that share a memory share one, by `state.shared(Budget)`."""

    def __init__(self, state: SearchState) -> None:
        self._state = state
        self.deadline = state.deadline
        self.left = 0
        self.spent = 0
        state.listeners.append(self._end_if_closed)

    def spend(self, steps: int) -> None:
        self.deadline.check()
        if self.left < 0:
            raise _CutOff
        self.left -= steps
        self.spent += steps

    def slices(self, attempt: Callable[[], bool], share: float = 1) -> Slices:
        """Repeat an attempt until it returns False. It gets `share` times the work of another search."""
        budget = _FIRST_BUDGET
        while True:
            self.left = int(budget * share)
            with suppress(_CutOff):
                while not self._state.closed:
                    if not attempt():
                        return
            yield budget * _SECONDS_PER_STEP
            budget += budget // 2

    def _end_if_closed(self, news: object) -> None:
        if self._state.closed:
            self.left = -1
