"""The outcomes of `learn` in every form that was asked for. Each is written out first, and delivered later."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from solverlearn.cli.showing import show, show_verdict
from solverlearn.cli.terminal import held_back, notify, right_of_way, say, write_data
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Found, Outcome
from solverlearn.core.phrases import printable
from solverlearn.core.sample import Sample
from solverlearn.io.exports import Language, exported
from solverlearn.io.results.writing import joined, json_text, written_result
from solverlearn.io.saving import write_atomically
from solverlearn.io.summary import label_caption

if TYPE_CHECKING:
    from solverlearn.report.sections import Section

_EXPORTING_SECONDS = 0.35


@dataclass(frozen=True)
class Answer:
    """One label's outcome, of which only the copying to a file or the screen is left to do."""

    outcome: Outcome
    prints: Sequence[Callable[[], object]]
    result: dict[str, Any]
    section: "Section | None"
    export: str | InputError | None
    """The last label's answer holds that of all labels, or why there is none."""


@dataclass
class Answers:
    data: str
    samples: Sequence[Sample]
    language: Language | None
    as_json: bool
    output: str | None
    html: str | None
    deadline: Deadline
    ready: list[Answer] = field(default_factory=list)
    interrupted: bool = False

    def write(self, position: int, outcome: Outcome) -> Answer:
        """There are no samples if time ran out before the data was read."""
        sample = self.samples[position] if self.samples else None
        caption = label_caption(self.samples[position]) if len(self.samples) > 1 else ""
        with held_back() as prints:
            if not self.as_json:
                self._show(outcome, sample, "\n" * bool(position and not self.language) + caption)
        section = None
        if self.html is not None:
            from solverlearn.report.sections import outcome_section

            section = outcome_section(caption, outcome, sample, self.deadline)
        outcomes = [*(answer.outcome for answer in self.ready[:position]), outcome]
        export = self._export(outcomes) if len(outcomes) == len(self.samples) else None
        result = written_result(outcome) if self.as_json or self.output is not None else {}
        return Answer(outcome, prints, result, section, export)

    @right_of_way()
    def deliver(self) -> None:
        """Files come first, since a pipe may close; and the screen gets its part even if a file fails."""
        text = json_text(joined([answer.result for answer in self.ready])) if self.ready[0].result else ""
        try:
            if self.output is not None:
                write_atomically(self.output, text)
            if self.html is not None:
                from solverlearn.report.pages import write_data_page

                write_data_page(self.html, "learn", self.data, [each.section for each in self.ready if each.section])
        finally:
            if self.as_json:
                sys.stdout.write(text)
            for answer in self.ready:
                for printing in answer.prints:
                    printing()
            self._deliver_export(self.ready[-1].export)

    def _show(self, outcome: Outcome, sample: Sample | None, caption: str) -> None:
        if caption:
            say((caption, "bold underline"), stderr=self.language is not None)
        if self.language is None:
            show(outcome, sample)
        else:
            show_verdict(outcome, stderr=True)

    def _export(self, outcomes: Sequence[Outcome]) -> str | InputError | None:
        found = [outcome for outcome in outcomes if isinstance(outcome, Found)]
        if self.language is None or len(found) < len(outcomes):
            return None
        try:
            return exported(found, self.language, Deadline(self.deadline.remaining + _EXPORTING_SECONDS))
        except OutOfTime:
            return InputError(f"no time was left to write the concept as {self.language}; raise --time-limit")
        except MemoryError:
            return InputError(f"out of memory while writing the concept as {self.language}")
        except InputError as error:
            return error

    def _deliver_export(self, export: str | InputError | None) -> None:
        if isinstance(export, str):
            write_data(export + "\n")
            if self.language == "sql":
                notify("The query reads a table `data`, in which numbers must be plain and missing cells NULL.")
        elif self.language is not None:
            for answer in self.ready:  # What a long search found is not lost for want of an export.
                if isinstance(found := answer.outcome, Found):
                    target = found.run.target
                    notify(printable(f"Not exported: {target.name} is {target.positive} when {found.concept}"))
            if export is not None and not self.interrupted:
                raise export
