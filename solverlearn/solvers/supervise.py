"""Run work so that a deadline or Ctrl-C takes effect without the work's help, once it lets other threads run."""

import threading
from collections.abc import Callable

from solverlearn.core.deadline import Deadline, OutOfTime

_TICK_SECONDS = 0.05
_GRACE_SECONDS = 0.25


def supervise(work: Callable[[], object], deadline: Deadline, tick: Callable[[], None] = lambda: None) -> None:
    """Return when the work ends, or just after the deadline; on Ctrl-C, stop the work and raise KeyboardInterrupt.

    The work gets a thread of its own, because Ctrl-C inside a main-thread solve corrupts python-sat. Work that
    cannot look at its deadline, such as a large import, is left behind and stops at its next look.
    """
    if deadline.passed:
        return
    failures: list[BaseException] = []
    finished = threading.Event()

    def guarded() -> None:
        try:
            work()
        except OutOfTime:
            pass
        except BaseException as failure:
            failures.append(failure)
        finally:
            finished.set()

    try:
        threading.Thread(target=guarded, name="solverlearn", daemon=True).start()
        while not finished.wait(min(_TICK_SECONDS, deadline.remaining)) and not deadline.passed:
            tick()
    except BaseException:
        deadline.cancel()
        raise
    finally:
        finished.wait(_GRACE_SECONDS)
    if failures:
        raise failures[0]
