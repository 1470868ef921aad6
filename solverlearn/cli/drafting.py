"""Having an answer to give at once, even where the concept takes seconds to write out.

Such a concept is drafted now and then during the search. If the final one is not ready soon after the time limit or
Ctrl-C, the last draft stands in for it, or else the last concept that was short.
"""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Found, Outcome, Unknown
from solverlearn.core.phrases import counted
from solverlearn.engine.findings import Findings, cause_of_stop
from solverlearn.solvers.supervise import supervise

Written = TypeVar("Written")

_SHORT_SECONDS = 0.1
_QUICK_SECONDS = 0.25
"""A concept that takes no longer is written however late it is."""
_OVERTIME_SECONDS = 0.25
_MOST_OVERESTIMATE = 4
_PAUSE = 4
"""Between drafts, the search has so many times their length to itself."""


def writing_seconds(findings: Findings) -> float:
    """A guess, which says when to draft."""
    best, others, rows = findings.best, findings.alternatives, len(findings.sample)
    if best is None:
        return 0.0
    each = (best.literals + 4 * best.size) * (8e-6 + 6e-11 * rows)
    return each * (1 + (len(others.concepts) if others else 0))


class Drafts(Generic[Written]):
    def __init__(
        self, findings: Findings, write: Callable[[Outcome], Written], deadline: Deadline, overhead: float = 0.0
    ) -> None:
        """`deadline` is the command's, and `overhead` the seconds that `write` takes besides for any concept."""
        self._findings, self._write, self._deadline, self._overhead = findings, write, deadline, overhead
        self._last_short: Findings | None = None
        self._latest: Written | None = None
        self._drafted: object = None
        self._drafted_seconds = 0.0
        self._thread: threading.Thread | None = None
        self._quiet_since = time.monotonic()

    def update(self) -> None:
        """Start a draft if one is due. Call it often during the search."""
        findings, now = self._findings.snapshot(), time.monotonic()
        seconds = self._seconds(findings) if findings.settled else 0.0
        if findings.settled and seconds <= _SHORT_SECONDS:
            self._last_short = findings
        if seconds <= _QUICK_SECONDS or (self._thread and self._thread.is_alive()):
            self._quiet_since = now
            return
        state = len(findings.context.history), id(findings.best), id(findings.certificates), id(findings.alternatives)
        rested = now - self._quiet_since > seconds * (_PAUSE if self._thread else 1)
        last_chance = not findings.boards[-1].closed and self._deadline.remaining < 3 * seconds
        if state != self._drafted and (rested or last_chance) and self._is_worth_trying(seconds):
            self._drafted, self._drafted_seconds = state, seconds
            self._thread = threading.Thread(target=self._draft, args=(findings,), name="solverlearn", daemon=True)
            self._thread.start()

    def final(self, outcome: Outcome, interrupted: bool) -> Written:
        seconds = self._seconds(self._findings)
        if not isinstance(outcome, Found) or seconds <= _QUICK_SECONDS:
            return self._write(outcome)
        overtime = _OVERTIME_SECONDS - self._findings.context.deadline.overdue
        end = Deadline(self._deadline.remaining + overtime)
        if self._thread and self._drafted_seconds < 2 * seconds:  # Two at once would both be late.
            supervise(self._thread.join, end)
        written: list[Written] = []
        if self._is_worth_trying(seconds):
            supervise(lambda: written.append(self._write(outcome)), end)
        return written[0] if written else self.stand_in(outcome, interrupted)

    def stand_in(self, outcome: Outcome, interrupted: bool) -> Written:
        """The best that can be given without delay."""
        if not isinstance(outcome, Found) or self._seconds(self._findings) <= _QUICK_SECONDS:
            return self._write(outcome)
        if self._latest is not None:
            return self._latest
        if self._last_short is not None:
            return self._write(self._last_short.outcome())
        length = counted(outcome.concept.literals, "literal")
        reason = f"{cause_of_stop(interrupted)} before a candidate of {length} could be written out"
        return self._write(Unknown(reason, run=outcome.run))

    def _seconds(self, findings: Findings) -> float:
        return writing_seconds(findings) + self._overhead

    def _is_worth_trying(self, seconds: float) -> bool:
        return seconds < _MOST_OVERESTIMATE * (self._deadline.remaining + _OVERTIME_SECONDS)

    def _draft(self, findings: Findings) -> None:
        with findings.context.deadline.pausing_work():
            self._latest = self._write(findings.outcome())
