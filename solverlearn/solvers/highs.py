"""What every use of HiGHS shares: one thread, no output, and a deadline."""

from typing import Any

from solverlearn.core.deadline import Deadline


def new_highs(deadline: Deadline) -> Any:
    import highspy

    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    obey(highs, deadline)
    return highs


def obey(highs: Any, deadline: Deadline) -> None:
    # `threads` is left alone: changing it within a process makes HiGHS return unsolved models without an error.
    def interrupt(event: Any) -> None:
        if deadline.passed:
            event.interrupt()

    for callback in (highs.cbSimplexInterrupt, highs.cbIpmInterrupt, highs.cbMipInterrupt):
        callback.subscribe(interrupt)


def status(highs: Any) -> str:
    """The model's status, such as "kOptimal". PuLP's own says "Optimal" even after a time-out."""
    return str(highs.getModelStatus().name)
