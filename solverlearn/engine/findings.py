"""What a job has found so far, and the outcome that this amounts to."""

import copy
from dataclasses import dataclass, field, replace

from solverlearn.core import bits
from solverlearn.core.board import Board, Candidate, Context, Goal
from solverlearn.core.outcome import Alternatives, Certificate, Found, Objective, Outcome, Refuted, Run, Unknown
from solverlearn.core.phrases import counted
from solverlearn.core.sample import Sample
from solverlearn.engine.request import Request, run_of
from solverlearn.engine.witness import among


@dataclass
class Findings:
    """The job's thread only ever replaces whole fields, so another may ask for the outcome at any moment."""

    sample: Sample
    request: Request
    context: Context
    boards: tuple[Board, ...] = ()
    tidied: Candidate | None = None
    witness: Certificate | None = None
    certificates: dict[Goal, tuple[int, Certificate]] = field(default_factory=dict)
    alternatives: Alternatives | None = None
    max_cuts: int | None = None
    undecided: str | None = None

    @property
    def best(self) -> Candidate | None:
        return self.tidied or next((board.best for board in reversed(self.boards) if board.best), None)

    def snapshot(self) -> "Findings":
        """A copy that the search does not change."""
        now = replace(self, context=replace(self.context, history=self.context.history.copy()))
        now.boards = tuple(map(copy.copy, now.boards))
        return now

    def outcome(self, interrupted: bool = False) -> Outcome:
        now = self.snapshot()
        if best := now.best:
            return now._found(best)
        if now.witness is not None:
            return Refuted(now._numbered(now.witness), run=replace(now._run(), max_cuts=None))
        return Unknown(now.undecided or now._stopped("interrupted" if interrupted else "time ran out"), run=now._run())

    def _found(self, best: Candidate) -> Found:
        sample, request, concept = self.sample, self.request, best.concept
        if not request.caps(sample).admit(best) or not request.output_class.contains(concept, sample.frame):
            raise AssertionError("the concept failed its final check")
        lower = {board.goal: board.lower for board in self.boards}
        if any(goal is not None and bound > best[goal] for goal, bound in lower.items()):
            raise AssertionError("a proved bound is above the concept that was found")
        objectives = []
        for goal in request.goals:
            amount = sample.weights.amount if goal is Goal.ERRORS else int
            objective = Objective(goal.value, amount(best[goal]), amount(lower.get(goal, 0)))
            if goal in self.certificates:
                bound, certificate = self.certificates[goal]
                weaker = amount(bound) if bound < lower.get(goal, 0) else None
                objective = replace(objective, certificate=self._numbered(certificate), certified_bound=weaker)
            objectives.append(objective)
        proper = request.route.outputs is None or request.concept_class.contains(concept, sample.frame)
        return Found(
            concept,
            tuple(objectives),
            sample.weights.amount(best.errors),
            tuple(sample.rows[bits.members(best.wrong)].tolist()),
            None if proper else request.output_class.title,
            self.alternatives,
            guarantee=request.guarantee(concept, sample, best.wrong.bit_count()),
            run=self._run(),
        )

    def _stopped(self, cause: str) -> str:
        board = self.boards[0] if self.boards else None
        if board is None or board.measure is not Goal.SIZE or board.upper is None:
            return cause
        nearest = counted(board.upper, self.request.output_class.form.unit)
        return f"{cause}; the smallest found has {nearest}, and at least {board.lower:,} are needed"

    def _numbered(self, certificate: Certificate) -> Certificate:
        numbered = among(certificate, self.sample.rows.tolist())
        return numbered if certificate.kind else replace(numbered, evidence={})

    def _run(self) -> Run:
        sample, request, context = self.sample, self.request, self.context
        return replace(
            run_of(sample, request.concept_class, request.route.name),
            max_errors=request.max_errors,
            max_size=request.max_size,
            max_cuts=self.max_cuts,
            seconds=context.deadline.elapsed,
            problem_size=dict(context.problem_size),
            history=tuple(context.history),
            steps=tuple(context.steps),
        )
