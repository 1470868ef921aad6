"""What every use of HiGHS shares: one thread, no output, and a deadline."""

import threading
from typing import Any

from solverlearn.core.deadline import Deadline

_THIS_THREAD = threading.local()


def new_highs(deadline: Deadline) -> Any:
    import highspy

    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    obey(highs, deadline)
    return highs


def obey(highs: Any, deadline: Deadline) -> None:
    highs.setOptionValue("threads", _threads(type(highs)))
    if highs.version() == "1.14.0":  # Its presolve can call a worse solution optimal.
        highs.setOptionValue("presolve", "off")

    def interrupt(event: Any) -> None:
        if deadline.passed:
            event.interrupt()

    for callback in (highs.cbSimplexInterrupt, highs.cbIpmInterrupt, highs.cbMipInterrupt):
        callback.subscribe(interrupt)


def _threads(make_highs: Any) -> int:
    """One, unless it is too late for that; 0 then takes the pool as it is.

    HiGHS sizes a pool for each calling thread on first use, and leaves a model unsolved if it asks for another size.
    The searches run on a thread of their own, so they neither meet nor disturb a caller's own use of HiGHS.
    """
    if not hasattr(_THIS_THREAD, "threads"):
        probe = make_highs()
        probe.setOptionValue("output_flag", False)
        probe.setOptionValue("threads", 1)
        _THIS_THREAD.threads = int(probe.run().name != "kError")
    return int(_THIS_THREAD.threads)


def status(highs: Any) -> str:
    """The model's status, such as "kOptimal". PuLP's own says "Optimal" even after a time-out."""
    return str(highs.getModelStatus().name)
