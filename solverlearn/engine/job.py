"""One call of `learn`: its stages in order, and the best outcome that can be given at any moment."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace

from solverlearn.core import bits
from solverlearn.core.board import Board, Candidate, Context, Goal
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import SECONDS_A_LITERAL, Deadline, OutOfTime
from solverlearn.core.errors import LimitError
from solverlearn.core.outcome import Alternatives, Certificate, Found, Objective, Outcome, Refuted, Run, Unknown
from solverlearn.core.phrases import counted
from solverlearn.core.sample import Sample
from solverlearn.engine.attempt import Attempt, refute
from solverlearn.engine.certifying import certified, certified_bounds
from solverlearn.engine.request import Request, run_of
from solverlearn.engine.witness import among, smaller_witnesses
from solverlearn.reductions.literals import with_fewer_cuts

_LEAST_SHRINKING_SECONDS = 1.5
_SEARCH_SHARE = 0.75
_LATE_TIDYING_SECONDS = 0.15


@dataclass(frozen=True)
class Extras:
    max_cuts: int | None = None
    solutions: int = 1
    certify: bool = False


class Job:
    """`work` runs on a thread of its own and only ever replaces whole fields, so `outcome` need not wait for it."""

    def __init__(self, sample: Sample, request: Request, extras: Extras, context: Context) -> None:
        self._sample, self._request, self._extras, self._context = sample, request, extras, context
        self._max_cuts: int | None = None
        self._boards: list[Board] = []
        self._simplified: Concept | None = None
        self._simplifying = threading.Lock()
        self._witness: Certificate | None = None
        self._certificates: dict[Goal, tuple[int, Certificate]] = {}
        self._alternatives = Alternatives((), False) if extras.solutions > 1 else None
        self._undecided: str | None = None

    def work(self) -> None:
        sample, request, extras = self._sample, self._request, self._extras
        if extras.max_cuts is not None:
            sample = with_fewer_cuts(sample, extras.max_cuts)
            self._max_cuts = None if sample is self._sample else extras.max_cuts
        context = self._context
        if extras.certify and request.goals:  # Or a search that never closes would leave no time to certify its bound.
            context = replace(context, deadline=context.deadline.within(_SEARCH_SHARE * context.deadline.remaining))
        attempt = Attempt(sample, request, context)
        try:
            with suppress(OutOfTime):
                self._search(attempt)
        except LimitError:
            if self._best() is None:
                raise
        if best := self._best():
            self._finish(attempt, best)
        elif self._boards and (witness := attempt.refutation(self._boards[0])):
            self._explain_refutation(witness)

    def outcome(self, interrupted: bool = False) -> Outcome:
        run, best = self._run(), self._best()
        if best is not None:
            return self._found(self._tidy(best.concept, Deadline(0)), run)
        if self._witness is not None:
            return Refuted(self._numbered(self._witness), run=replace(run, max_cuts=None))
        return Unknown(self._undecided or self._stopped("interrupted" if interrupted else "time ran out"), run=run)

    @property
    def writing_seconds(self) -> float:
        """About how long the best concept would take to check and write out, were the search stopped now."""
        best = self._best()
        return 0.0 if best is None or self._boards[-1].closed else best.literals * SECONDS_A_LITERAL

    def _search(self, attempt: Attempt) -> None:
        """Each goal in turn, with the ones before it held at their minima."""
        caps = self._request.caps(self._sample)
        for goal in self._request.goals or (None,):
            board = attempt.board(caps, goal)
            if best := self._best():
                board.offer(best)
            self._boards = [*self._boards, board]
            attempt.solve(board)
            if board.best is None:
                if not board.closed:
                    method = self._request.route.name
                    self._undecided = f"{method} found no consistent concept, and cannot show that there is none"
                return
            if goal is not None:
                caps = caps.at(goal, board.best[goal])

    def _best(self) -> Candidate | None:
        return next((board.best for board in reversed(self._boards) if board.best), None)

    def _tidy(self, concept: Concept, deadline: Deadline) -> Concept:
        """Done once, by whichever thread comes first: even with no time left, it may spare seconds of printing."""
        with self._simplifying:
            if self._simplified is None and self._request.route.simplifies:
                self._simplified = self._request.output_class.simplify(concept, self._sample, deadline)
        return self._simplified or concept

    def _finish(self, attempt: Attempt, best: Candidate) -> None:
        request, deadline = self._request, self._context.deadline
        concept = self._tidy(best.concept, Deadline(_LATE_TIDYING_SECONDS) if deadline.passed else deadline)
        for board in self._boards if self._extras.certify else ():
            if board.goal is not None:
                for proved in certified_bounds(board, request, deadline):
                    self._certificates = {**self._certificates, board.goal: proved}
        last = self._boards[-1]
        if self._alternatives and last.goal is not None and last.closed and len(self._boards) == len(request.goals):
            from solverlearn.engine.alternatives import growing_alternatives

            caps = last.caps.at(last.goal, last.lower)
            with suppress(LimitError):
                for alternatives in growing_alternatives(attempt, concept, caps, self._extras.solutions):
                    self._alternatives = alternatives

    def _explain_refutation(self, witness: Certificate) -> None:
        sample, request, context = self._sample, self._request, self._context
        if self._max_cuts is not None:
            # Only a refutation that survives with every threshold open is a "none".
            self._undecided = f"nothing fits with at most {counted(self._max_cuts, 'cut')} a column; raise --max-cuts"
            confirmed = refute(sample.take(witness.rows), request, context.aside())
            if confirmed is None:
                return
            witness = among(confirmed, witness.rows)
        self._witness = witness
        budget = min(max(_LEAST_SHRINKING_SECONDS, context.deadline.elapsed), context.deadline.remaining / 2)
        with suppress(OutOfTime, LimitError):
            for smaller in smaller_witnesses(witness, sample, request, context.aside(budget)):
                witness = self._witness = smaller
        if self._extras.certify:
            with suppress(LimitError):
                self._witness = certified(witness, sample, request, request.caps(sample), context.deadline)

    def _found(self, concept: Concept, run: Run) -> Found:
        sample, request = self._sample, self._request
        wrong = concept.mistakes(sample)
        final = Candidate(
            concept.expression, concept, wrong, concept.size, concept.literals, sample.weights.total(wrong)
        )
        if not request.caps(sample).admit(final) or not request.output_class.contains(concept, sample.frame):
            raise AssertionError("the concept failed its final check")
        lower = {board.goal: board.lower for board in self._boards}
        if any(goal is not None and bound > final[goal] for goal, bound in lower.items()):
            raise AssertionError("a proved bound is above the concept that was found")
        objectives = []
        for goal in request.goals:
            amount = sample.weights.amount if goal is Goal.ERRORS else int
            objective = Objective(goal.value, amount(final[goal]), amount(lower.get(goal, 0)))
            if goal in self._certificates:
                bound, certificate = self._certificates[goal]
                weaker = amount(bound) if bound < lower[goal] else None
                objective = replace(objective, certificate=self._numbered(certificate), certified_bound=weaker)
            objectives.append(objective)
        proper = request.route.outputs is None or request.concept_class.contains(concept, sample.frame)
        return Found(
            concept,
            tuple(objectives),
            sample.weights.amount(final.errors),
            tuple(sample.rows[bits.members(wrong)].tolist()),
            None if proper else request.output_class.title,
            self._alternatives,
            guarantee=request.guarantee(concept, sample, wrong.bit_count()),
            run=run,
        )

    def _stopped(self, cause: str) -> str:
        board = self._boards[0] if self._boards else None
        if board is None or board.measure is not Goal.SIZE or board.upper is None:
            return cause
        nearest = counted(board.upper, self._request.output_class.form.unit)
        return f"{cause}; the smallest found has {nearest}, and at least {board.lower:,} are needed"

    def _numbered(self, certificate: Certificate) -> Certificate:
        numbered = among(certificate, self._sample.rows.tolist())
        return numbered if certificate.kind else replace(numbered, evidence={})

    def _run(self) -> Run:
        sample, request, context = self._sample, self._request, self._context
        return replace(
            run_of(sample, request.concept_class, request.route.name),
            max_errors=request.max_errors,
            max_size=request.max_size,
            max_cuts=self._max_cuts,
            seconds=context.deadline.elapsed,
            problem_size=dict(context.problem_size),
            history=tuple(context.history),
            steps=tuple(context.steps),
        )
