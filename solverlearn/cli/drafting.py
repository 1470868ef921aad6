"""Having an answer to give at once, even where the concept takes seconds to write out.

Such a concept is drafted on a spare thread while the search goes on. If the final one is not ready soon after the
time limit or Ctrl-C, the last draft stands in for it.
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

_QUICK_SECONDS = 0.3
_OVERTIME_SECONDS = 0.45
_PAUSE = 4
"""Between drafts, the search has so many times their length to itself."""


def writing_seconds(findings: Findings) -> float:
    """A generous guess. It only says when to draft: no deadline rests on it but that of a quick concept."""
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
        self._latest: Written | None = None
        self._drafted: object = None
        self._thread: threading.Thread | None = None
        self._quiet_since = time.monotonic()

    def update(self) -> None:
        """Start a draft if one is due. Call it often during the search."""
        findings, seconds, now = self._findings, self._seconds(), time.monotonic()
        if seconds <= _QUICK_SECONDS or (self._thread is not None and self._thread.is_alive()):
            self._quiet_since = now
            return
        state = len(findings.context.history), id(findings.best), findings.certificates, id(findings.alternatives)
        rested = now - self._quiet_since > seconds * (1 if self._latest is None else _PAUSE)
        if state != self._drafted and (rested or self._deadline.remaining < 3 * seconds):
            self._drafted = state
            self._thread = threading.Thread(target=self._draft, name="solverlearn", daemon=True)
            self._thread.start()

    def final(self, outcome: Outcome, interrupted: bool) -> Written:
        if not isinstance(outcome, Found) or self._seconds() <= _QUICK_SECONDS:
            return self._write(outcome)
        written: list[Written] = []
        overtime = _OVERTIME_SECONDS - max(self._deadline.overdue, self._findings.context.deadline.overdue)
        supervise(lambda: written.append(self._write(outcome)), Deadline(self._deadline.remaining + overtime))
        return written[0] if written else self.stand_in(outcome, interrupted)

    def stand_in(self, outcome: Outcome, interrupted: bool) -> Written:
        """What can be given without delay."""
        if not isinstance(outcome, Found) or self._seconds() <= _QUICK_SECONDS:
            return self._write(outcome)
        length = counted(outcome.concept.literals, "literal")
        reason = f"{cause_of_stop(interrupted)} while a candidate of {length} was being written out"
        return self._latest or self._write(Unknown(reason, run=outcome.run))

    def _seconds(self) -> float:
        return writing_seconds(self._findings) + self._overhead

    def _draft(self) -> None:
        self._latest = self._write(self._findings.outcome())
