"""`query`: identify a black box on bits by asking it about rows.

Membership and equivalence queries are those of Angluin, "Queries and concept learning", Machine Learning 2, 1988.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import class_of_run
from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.column import Kind
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import FALSE, Expression, Literal, atoms, features
from solverlearn.core.outcome import Found, Interrupted, Outcome, Refuted, Reported, Unknown
from solverlearn.core.phrases import counted, listed, printable, quoted
from solverlearn.core.sample import Sample, require_two_labels
from solverlearn.engine.findings import run_of
from solverlearn.engine.learn import learn
from solverlearn.engine.open_rows import LabelledRow, OpenRows, row_of, sample_of
from solverlearn.engine.options import problem_of, require_seconds, require_whole
from solverlearn.formulas.parser import formula_from
from solverlearn.formulas.possible_rows import difference
from solverlearn.formulas.rewriting import conformed
from solverlearn.formulas.sympy_terms import is_sympy
from solverlearn.output.summary import Report, TextTable, row_table, witness_caption
from solverlearn.solvers.supervise import supervise

MAX_QUERIES = 1000
_TELLING = 0.25
"""A teacher is asked about a row only if it splits the concepts this evenly, and else for a counterexample."""
_SHORTENING_SECONDS = 2
_Result = TypeVar("_Result")


class Bitrow(tuple[int, ...]):
    """What an oracle gets: a tuple of 0 and 1, in which a variable's name serves as an index too."""

    names: Sequence[str]

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self.names.index(key) if isinstance(key, str) else key)


@dataclass(frozen=True)
class Identification(Reported):
    """What was asked, and what that shows. `outcome` is what `learn` makes of the `answers`.

    It is `identified` if every concept of the class that fits the answers is the same function, or if a teacher has
    agreed with the concept. If not, `reason` says why the asking ended, and any concept is only a guess.
    """

    identified: bool
    queries: int
    equivalence_queries: int
    outcome: Outcome
    answers: Sample = field(repr=False)
    reason: str = ""
    sources: tuple[str, ...] = field(default=(), repr=False)
    """How each answer came: it was "given", "asked", or a "counterexample"."""
    failure: Exception | None = field(default=None, repr=False)
    """What the oracle raised."""

    @property
    def concept(self) -> Concept | None:
        return self.outcome.concept if isinstance(self.outcome, Found) else None

    def report(self) -> Report:
        title, outcome = class_of_run(self.outcome.run).title, self.outcome
        counts = [counted(self.queries, "membership query"), counted(self.equivalence_queries, "equivalence query")]
        cost = listed(counts[: 1 + bool(self.equivalence_queries)])
        if isinstance(outcome, Refuted):
            lead = f"No {title} fits the {counted(len(self.answers), 'answer')}."
            return [lead, "", witness_caption(outcome), "", row_table([self.answers], outcome.certificate.rows)]
        if not self.identified:
            guess = ["", "The best guess so far:", f"  {self.concept}"] * bool(self.concept and len(self.answers))
            return [f"Not identified after {cost}: {printable(self.reason)}.", *guess]
        proof = f"If the black box is a {title}, it is this one: no other function fits the answers."
        lead = f"Identified after {cost}:"
        return [lead, "", f"  {self.concept}", "", "The teacher agrees." if self.equivalence_queries else proof]

    @property
    def transcript(self) -> TextTable:
        """Each answer, in order."""
        cells = np.column_stack([column.codes for column in self.answers.frame.columns]).astype(str).tolist()
        answers = zip(cells, self.answers.labels, self.sources, strict=True)
        lines = ((str(row), *own, "yes" if x else "no", how) for row, (own, x, how) in enumerate(answers, 1))
        return ("row", *map(printable, self.answers.names), "answer", ""), *lines


def query(
    oracle: Any,
    concept_class: ConceptClass,
    n: int | Sequence[str],
    *,
    data: Sample | None = None,
    max_queries: int = MAX_QUERIES,
    max_size: int | None = None,
    time_limit: float | None = 60,
    seed: int = 0,
    progress: Callable[[Identification], None] | None = None,
) -> Identification:
    """Ask about rows until only one function of the class fits the answers. `n` counts the variables, or names them.

    The oracle is a function of a row that returns true or false. Or it is a formula, which then answers as a teacher:
    it also gives counterexamples. `data` holds answers that are known already, such as an earlier run's `answers`.
    `time_limit` is for choosing each row. `progress` gets the state after each answer. If the oracle raises, the
    answers so far are returned; Ctrl-C raises `Interrupted`, whose `outcome` has them.

    >>> from solverlearn import Parity
    >>> result = query(lambda row: row["x1"] ^ row["x3"], Parity(), 4)
    >>> result.identified, result.queries, str(result.concept)
    (True, 5, 'x1 xor x3')
    """
    require_whole("--max-queries", max_queries, 0)
    require_seconds(time_limit)
    asking = _Interview(oracle, concept_class, names_of(n), max_size, time_limit, seed)
    for answer in () if data is None else _answers_in(data, asking.names):
        asking.add(answer, "given")
    try:
        return asking.run(max_queries, progress or (lambda _: None))
    except KeyboardInterrupt:
        raise Interrupted(asking.ended("it was interrupted")) from None


def names_of(n: int | Sequence[str]) -> list[str]:
    if hasattr(n, "__index__"):
        require_whole("-n", n, 1)
        limits.require(n.__index__(), limits.COLUMNS, "variables")
        return [f"x{place + 1}" for place in range(n.__index__())]
    if isinstance(n, str) or not (n and all(isinstance(name, str) and name for name in n) and len({*n}) == len(n)):
        raise InputError(f"the variables are a count, or a list of different names, and not {n!r}")
    return list(n)


def _answers_in(data: Sample, names: Sequence[str]) -> list[LabelledRow]:
    if not isinstance(data, Sample) or set(data.names) != set(names):
        raise InputError(f"the known answers must be a sample with the columns {listed(map(quoted, names))}")
    columns = [require_two_labels(data, "query").frame.column(name) for name in names]
    for column in (column for column in columns if column.kind is not Kind.BOOLEAN):
        raise InputError(f"column {quoted(column.name)} of the known answers must hold only 0 and 1")
    rows = map(bits.pack, np.column_stack([column.codes for column in columns]))
    return list(zip(rows, data.labels.tolist(), strict=True))


def _teacher(formula: Any, names: Sequence[str]) -> Expression:
    parsed = formula_from(formula, names)
    if strays := [quoted(name) for name in features(parsed.expression) if name not in names]:
        raise InputError(f"the teacher's formula has {listed(strays)}, but the variables are {listed(names)}")
    tests = (atom for atom in atoms(parsed.expression) if isinstance(atom, Literal))
    if parsed.dont_care != FALSE or not all(each.value in (0, 1) for each in tests):
        raise InputError("the teacher's formula must be a function of bits, with no don't-cares")
    return conformed(parsed.expression, sample_of([], names).frame)


class _Interview:
    def __init__(
        self,
        oracle: Any,
        concept_class: ConceptClass,
        names: list[str],
        max_size: int | None,
        seconds: float | None,
        seed: int,
    ) -> None:
        self.names, self._oracle, self._class, self._seconds = names, oracle, concept_class, seconds
        self._options: dict[str, Any] = {"max_size": max_size, "seed": seed, "jobs": 1}
        problem_of(sample_of([], names), concept_class, self._options)
        self._teacher = None if callable(oracle) and not is_sympy(oracle) else _teacher(oracle, names)
        self._open = OpenRows(concept_class, names, max_size, seed)
        self._answers: list[LabelledRow] = []
        self._sources: list[str] = []
        self._equivalences = 0

    def add(self, answer: LabelledRow, source: str) -> None:
        self._answers, self._sources = [*self._answers, answer], [*self._sources, source]

    def run(self, budget: int, progress: Callable[[Identification], None]) -> Identification:
        spent = f"the budget of {counted(budget, 'query')} is spent"
        while True:
            has_budget = self._sources.count("asked") + self._equivalences < budget
            try:
                row, share = self._in_time(lambda time: self._open.dividing(self._answers, time))
                if share < (1e-9 if self._teacher is None else _TELLING):
                    if not isinstance(guess := self._guess(shortest=self._teacher is not None), Found):
                        return self._state(
                            guess,
                            "no concept of the class fits the answers"
                            if isinstance(guess, Refuted)
                            else "time ran out",
                        )
                    if self._teacher is not None and not has_budget:
                        return self._state(guess, spent)
                    if (telling := self._telling_row(guess.concept.expression)) is None:
                        return self._state(guess if self._teacher is not None else self._guess(), "")
                    row = telling
            except OutOfTime:
                return self.ended("time ran out before another open row was found, or none was proved to be left")
            except LimitError as error:
                return self.ended(error.with_flags)
            if not has_budget:
                return self.ended(spent)
            try:
                self.add(
                    (row, self._ask(row)),
                    "counterexample" if self._teacher is not None and share < _TELLING else "asked",
                )
            except Exception as failure:
                return self.ended(f"the oracle failed: {failure}", failure)
            run = run_of(sample_of(self._answers, self.names), self._class, self._class.route(None).name)
            progress(self._state(Unknown("it is still asking", run=run), "it was still asking"))

    def ended(self, reason: str, failure: Exception | None = None) -> Identification:
        return self._state(self._guess(), reason, failure)

    def _telling_row(self, guess: Expression) -> Bits | None:
        """A counterexample from the teacher, or else an open row."""
        if (teacher := self._teacher) is None:
            return self._in_time(lambda time: self._open.any_open(self._answers, guess, time))
        self._equivalences += 1
        cells = self._in_time(lambda time: difference(guess, teacher, sample_of([], self.names).frame, time))
        return None if cells is None else row_of(dict(cells), self.names)

    def _ask(self, row: Bits) -> bool:
        if self._teacher is not None:
            return bool(evaluate(self._teacher, sample_of([(row, True)], self.names).frame))
        cells = Bitrow(row >> place & 1 for place in range(len(self.names)))
        cells.names = self.names
        if (answer := self._oracle(cells)) not in (0, 1):
            raise InputError(f"it must return true or false, not {answer!r}")
        return bool(answer)

    def _guess(self, shortest: bool = True) -> Outcome:
        """Any concept that fits will do, so a smallest one is sought only briefly."""
        sample = sample_of(self._answers, self.names)
        try:
            found = learn(sample, self._class, minimize=(), time_limit=self._seconds, **self._options)
            if shortest and isinstance(found, Found):
                return learn(
                    sample,
                    self._class,
                    minimize="size,literals",
                    start=found,
                    time_limit=_SHORTENING_SECONDS,
                    **self._options,
                )
        except Interrupted:
            raise KeyboardInterrupt from None
        return found

    def _in_time(self, work: Callable[[Deadline], _Result]) -> _Result:
        deadline, results = Deadline(self._seconds), list[_Result]()
        supervise(lambda: results.append(work(deadline)), deadline)
        if not results:
            raise OutOfTime
        return results[0]

    def _state(self, outcome: Outcome, reason: str, failure: Exception | None = None) -> Identification:
        counts, answers = (self._sources.count("asked"), self._equivalences), sample_of(self._answers, self.names)
        return Identification(not reason, *counts, outcome, answers, reason, tuple(self._sources), failure)
