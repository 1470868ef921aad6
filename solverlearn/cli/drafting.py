"""Having an answer to give at once, even where the concept takes seconds to write out.

Such a concept is drafted now and then during the search. If the final one is not ready soon after the time limit or
Ctrl-C, the last draft stands in for it, or else the last concept that was short. A long proof is left out.
"""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from solverlearn.cli.terminal import notify, right_of_way
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Outcome
from solverlearn.core.phrases import counted
from solverlearn.engine.findings import Findings, cause_of_stop
from solverlearn.solvers.supervise import supervise

Written = TypeVar("Written")

_QUICK_SECONDS = 0.25
"""A final concept that takes no longer is written however late it is."""
_SHORT_SECONDS = 0.1
"""A concept that takes no longer can still be written after the overtime."""
_OVERTIME_SECONDS = 0.25
_PAUSE = 4
"""Between drafts, the search has so many times their length to itself."""
_MARGIN = 3
"""The factor by which `writing_seconds` may be wrong."""


def writing_seconds(findings: Findings) -> float:
    """A guess, which says when to draft."""
    best, others, rows = findings.best, findings.alternatives, len(findings.sample)
    each = (best.literals + 4 * best.size) * (8e-6 + 6e-11 * rows) if best else 0.0
    return each * (1 + (len(others.concepts) if others else 0)) + 4e-6 * findings.proof_lines


class Drafts(Generic[Written]):
    def __init__(
        self, findings: Findings, write: Callable[[Outcome], Written], deadline: Deadline, overhead: float = 0.0
    ) -> None:
        """`deadline` is the command's, and `overhead` the seconds that `write` takes besides for any concept."""
        self._findings, self._write, self._deadline, self._overhead = findings, write, deadline, overhead
        self._last_short: Findings | None = None
        self._last_draft: tuple[Findings, Written] | None = None
        self._drafting: tuple[Findings, threading.Thread] | None = None
        self._quiet_since = time.monotonic()

    def update(self) -> None:
        """Start a draft if one is due. Call it often during the search."""
        now = self._findings.snapshot()
        seconds = self._seconds(now)
        if now.best and seconds <= _SHORT_SECONDS:
            self._last_short, self._last_draft = now, None
        if seconds <= _QUICK_SECONDS or (self._drafting and self._drafting[1].is_alive()):
            self._quiet_since = time.monotonic()
            return
        rested = time.monotonic() - self._quiet_since > seconds * (_PAUSE if self._drafting else 1)
        last_chance = not now.boards[-1].closed and self._deadline.remaining < _MARGIN * seconds
        is_new = self._drafting is None or now.differs_from(self._drafting[0])
        if is_new and (rested or last_chance) and self._may_fit(seconds):
            self._drafting = now, threading.Thread(target=self._draft, args=(now,), name="solverlearn", daemon=True)
            self._drafting[1].start()

    @right_of_way()
    def final(self, interrupted: bool) -> Written:
        now = self._findings.snapshot()
        seconds = self._seconds(now)
        if seconds <= _QUICK_SECONDS:
            return self._write(now.outcome(interrupted))
        overdue = max(now.context.deadline.overdue, self._deadline.overdue)
        end = Deadline(self._deadline.remaining + _OVERTIME_SECONDS - overdue)
        if self._drafting and self._seconds(self._drafting[0]) < _MARGIN * seconds:  # Two at once would both be late.
            supervise(self._drafting[1].join, end)
        written: list[Written] = []
        if self._may_fit(seconds):
            supervise(lambda: written.append(self._write(now.outcome())), end)
        return written[0] if written else self._stand_in(now, interrupted)

    def _stand_in(self, now: Findings, interrupted: bool) -> Written:
        bare = now.without_proofs()
        if now.best is None or self._seconds(bare) <= _SHORT_SECONDS:
            return self._write(bare.outcome())
        length = counted(now.best.literals, "literal")
        reason = f"{cause_of_stop(interrupted)} before a candidate of {length} could be written out"
        if self._last_draft is not None:
            earlier, written = self._last_draft
        elif (short := self._last_short) is not None:
            earlier, written = short, self._write(short.outcome())
        else:
            return self._write(now.unknown(reason))
        if earlier.best is not now.best:
            notify(f"{reason.capitalize()}; an earlier concept stands in for it.")
        return written

    def _seconds(self, findings: Findings) -> float:
        return writing_seconds(findings) + (self._overhead if findings.best else 0.0)

    def _may_fit(self, seconds: float) -> bool:
        return seconds < _MARGIN * (self._deadline.remaining + _OVERTIME_SECONDS)

    def _draft(self, findings: Findings) -> None:
        with self._findings.context.deadline.pausing_work():
            self._last_draft = findings, self._write(findings.outcome())
