"""The one entry point for learning."""

import os
from collections.abc import Callable
from dataclasses import replace

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF
from solverlearn.core.board import Context
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Bounds, Interrupted, Outcome
from solverlearn.core.sample import Sample
from solverlearn.engine.job import Extras, Job
from solverlearn.engine.request import ErrorCap, Goals, request_for, require_seconds, require_whole
from solverlearn.solvers.child import stop_overdue
from solverlearn.solvers.supervise import supervise


def learn(
    sample: Sample,
    concept_class: ConceptClass | None = None,
    *,
    method: str | None = None,
    minimize: Goals = None,
    max_errors: ErrorCap = None,
    max_size: int | None = None,
    max_cuts: int | None = None,
    solutions: int = 1,
    explain: bool = False,
    certify: bool = False,
    time_limit: float | None = 60,
    jobs: int | None = None,
    seed: int = 0,
    progress: Callable[[Bounds], None] | None = None,
) -> Outcome:
    """Find a concept of the class that fits the sample (`Found`), or a reason why none does (`Refuted`).

    The default class is `DNF()`, with the fewest terms. When time runs out, the answer is the best concept so far
    with its bounds, or `Unknown`. Ctrl-C raises `Interrupted`, a KeyboardInterrupt that carries that same answer.

    `minimize` lists goals, most important first, of "size", "literals" and "errors". `max_errors` is a count, or a
    share such as "5%". `progress` is called on the calling thread, some twenty times a second, with the bounds.

    >>> print(learn(Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])).concept)
    (~x1 and x2) or (x1 and ~x2)
    """
    request = request_for(sample, concept_class or DNF(), method, minimize, max_errors, max_size, solutions)
    require_seconds(time_limit)
    for flag, value, least in (("--max-cuts", max_cuts, 1), ("--jobs", jobs, 1), ("--seed", seed, 0)):
        require_whole(flag, value, least)
    context = Context(Deadline(time_limit), int(seed), int(jobs or available_cores()), explain)
    job = Job(sample, request, Extras(max_cuts and int(max_cuts), solutions, certify), context)

    def tick() -> None:
        if context.deadline.remaining < job.writing_seconds:
            context.deadline.cancel()
        if progress is not None:
            latest = context.history[-1] if context.history else Bounds(0, "size", 0, None)
            progress(replace(latest, seconds=context.deadline.elapsed))

    try:
        supervise(job.work, context.deadline, tick)
        return job.outcome()
    except KeyboardInterrupt:
        raise Interrupted(job.outcome(interrupted=True)) from None
    finally:
        context.deadline.cancel()
        stop_overdue()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
