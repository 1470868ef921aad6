"""Learning one label after another within the command's time, whenever Ctrl-C may come."""

from collections.abc import Callable
from functools import partial

from solverlearn.classes.base import ConceptClass
from solverlearn.cli.answers import Answer, Answers
from solverlearn.cli.drafting import Drafts, writing_seconds
from solverlearn.cli.terminal import live_status
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Bounds
from solverlearn.engine.job import Job, Settings
from solverlearn.io.summary import bounds_text, label_caption

_LAST_CALL_SECONDS = 0.3
"""After Ctrl-C the other labels still share a moment, since rules for only some labels predict nothing."""


class LabelByLabel:
    def __init__(self, answers: Answers, concept_class: ConceptClass, settings: Settings, searching: Deadline) -> None:
        """Each label gets an even share of what is left of `searching`."""
        self._answers, self._class, self._settings, self._searching = answers, concept_class, settings, searching
        self._current: tuple[int, Job, Drafts[Answer]] | None = None
        self._exporting_seconds = 0.0

    def learn(self) -> None:
        answers = self._answers
        with live_status() as show:
            while len(answers.ready) < len(answers.samples):
                try:
                    self._advance(show)
                except KeyboardInterrupt:
                    answers.deadline.cancel()
                    waited = self._current[1].findings.context.deadline.overdue if self._current else 0.0
                    self._searching = Deadline(0 if answers.interrupted else _LAST_CALL_SECONDS - waited)
                    answers.interrupted = True

    def _advance(self, show: Callable[[float, str], None]) -> None:
        """Add the next label's answer. After Ctrl-C, another call goes on from what this one found."""
        answers, done = self._answers, len(self._answers.ready)
        if self._current is None or self._current[0] < done:
            self._current = done, *self._start(done)
        _, job, drafts = self._current
        label = f"{label_caption(answers.samples[done])}: " if len(answers.samples) > 1 else ""

        def progress(bounds: Bounds) -> None:
            drafts.update()
            show(answers.deadline.elapsed, label + bounds_text(bounds, self._class.form.unit))

        job.run(progress)
        answers.ready.append(drafts.final(answers.interrupted))
        self._exporting_seconds += writing_seconds(job.findings) if answers.language else 0.0

    def _start(self, position: int) -> tuple[Job, Drafts[Answer]]:
        answers, left = self._answers, len(self._answers.samples) - position
        share = self._searching.within(self._searching.remaining / left)
        job = Job(answers.samples[position], self._class, self._settings, share)
        overhead = self._exporting_seconds if left == 1 else 0.0
        return job, Drafts(job.findings, partial(answers.write, position), answers.deadline, overhead)
