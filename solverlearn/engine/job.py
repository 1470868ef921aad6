"""One call of `learn`: its stages in order, under supervision."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from solverlearn.classes.base import ConceptClass
from solverlearn.core.board import Candidate, Context
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import LimitError
from solverlearn.core.outcome import Alternatives, Bounds, Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.sample import Sample
from solverlearn.engine.attempt import Attempt, refute
from solverlearn.engine.certifying import certified, certified_bounds
from solverlearn.engine.findings import Findings
from solverlearn.engine.request import ErrorCap, Goals, request_for, require_whole
from solverlearn.engine.witness import among, smaller_witnesses
from solverlearn.reductions.literals import with_fewer_cuts
from solverlearn.solvers.child import stop_overdue
from solverlearn.solvers.sat import SolverLost
from solverlearn.solvers.supervise import supervise

_LEAST_SHRINKING_SECONDS = 1.5
_SEARCH_SHARE = 0.75
_LATE_TIDYING_SECONDS = 0.15


@dataclass(frozen=True)
class Settings:
    """The keywords of `learn`, unchecked."""

    method: str | None
    minimize: Goals
    max_errors: ErrorCap
    max_size: int | None
    max_cuts: int | None
    solutions: int
    explain: bool
    certify: bool
    jobs: int | None
    seed: int


class Job:
    def __init__(self, sample: Sample, concept_class: ConceptClass, settings: Settings, deadline: Deadline) -> None:
        """The deadline is the job's own: it is cancelled when the job ends."""
        asked = settings.method, settings.minimize, settings.max_errors, settings.max_size, settings.solutions
        self._sample, self._request, self._settings = sample, request_for(sample, concept_class, *asked), settings
        require_whole("--max-cuts", settings.max_cuts, 1)
        require_whole("--jobs", settings.jobs, 1)
        require_whole("--seed", settings.seed, 0)
        self._context = Context(deadline, int(settings.seed), int(settings.jobs or available_cores()), settings.explain)
        self.findings = Findings(sample, self._request, self._context)
        if settings.solutions > 1:
            self.findings.alternatives = Alternatives((), False)

    def run(self, progress: Callable[[Bounds], None] | None = None) -> None:
        """Fill in the findings, until the work is done, the deadline passes or Ctrl-C is raised. It runs once."""
        deadline, history = self._context.deadline, self._context.history

        def tick() -> None:
            if progress is not None:
                progress(replace(history[-1] if history else Bounds(0, "size", 0, None), seconds=deadline.elapsed))

        try:
            supervise(self._work, deadline, tick)
        finally:
            deadline.cancel()
            stop_overdue()

    def _work(self) -> None:
        sample, request, settings, findings = self._sample, self._request, self._settings, self.findings
        if settings.max_cuts is not None:
            sample = with_fewer_cuts(sample, int(settings.max_cuts))
            findings.max_cuts = None if sample is self._sample else int(settings.max_cuts)
        context = self._context
        if settings.certify and request.goals:  # Or a search that never closes leaves no time to certify its bound.
            context = replace(context, deadline=context.deadline.within(_SEARCH_SHARE * context.deadline.remaining))
        attempt = Attempt(sample, request, context)
        try:
            with suppress(OutOfTime):
                self._search(attempt)
        except SolverLost as loss:
            findings.undecided = str(loss)
        except LimitError:
            if findings.best is None:
                raise
        if best := findings.best:
            self._finish(attempt, best)
        elif findings.boards and (witness := attempt.refutation(findings.boards[0])):
            self._explain_refutation(witness)

    def _search(self, attempt: Attempt) -> None:
        """Each goal in turn, with the ones before it held at their minima."""
        caps, findings = self._request.caps(self._sample), self.findings
        for goal in self._request.goals or (None,):
            board = attempt.board(caps, goal)
            if best := findings.best:
                board.offer(best)
            findings.boards += (board,)
            attempt.solve(board)
            if board.best is None:
                if not board.closed:
                    method = self._request.route.name
                    findings.undecided = f"{method} found no consistent concept, and cannot show that there is none"
                return
            if goal is not None:
                caps = caps.at(goal, board.best[goal])

    def _finish(self, attempt: Attempt, best: Candidate) -> None:
        request, deadline, findings = self._request, self._context.deadline, self.findings
        concept = best.concept
        if request.route.simplifies:
            time = Deadline(_LATE_TIDYING_SECONDS) if deadline.passed else deadline
            concept = request.output_class.simplify(concept, self._sample, time)
        if concept is not best.concept:
            findings.tidied = Candidate.measured(concept.expression, concept, self._sample)
        for board in findings.boards if self._settings.certify else ():
            if board.goal is not None:
                for proved in certified_bounds(board, request, deadline):
                    findings.certificates = {**findings.certificates, board.goal: proved}
        last, reached = findings.boards[-1], len(findings.boards) == len(request.goals)
        if findings.alternatives and last.goal is not None and last.closed and reached:
            from solverlearn.engine.alternatives import growing_alternatives

            caps = last.caps.at(last.goal, last.lower)
            with suppress(LimitError):
                for alternatives in growing_alternatives(attempt, concept, caps, self._settings.solutions):
                    findings.alternatives = alternatives

    def _explain_refutation(self, witness: Certificate) -> None:
        sample, request, context, findings = self._sample, self._request, self._context, self.findings
        if findings.max_cuts is not None:
            # Only a refutation that survives with every threshold open is a "none".
            cuts = counted(findings.max_cuts, "cut")
            findings.undecided = f"nothing fits with at most {cuts} a column; raise --max-cuts"
            confirmed = refute(sample.take(witness.rows), request, context.aside())
            if confirmed is None:
                return
            witness = among(confirmed, witness.rows)
        findings.witness = witness
        budget = min(max(_LEAST_SHRINKING_SECONDS, context.deadline.elapsed), context.deadline.remaining / 2)
        with suppress(OutOfTime, LimitError):
            for smaller in smaller_witnesses(witness, sample, request, context.aside(budget)):
                witness = findings.witness = smaller
        if self._settings.certify:
            with suppress(LimitError):
                findings.witness = certified(witness, sample, request, request.caps(sample), context.deadline)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
