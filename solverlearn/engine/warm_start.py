"""Beginning from an earlier result. Nothing in it is trusted, since the data or the question may have changed.

Its concept is measured again. A bound is used only if its certificate checks against the problem now being solved.
"""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.normal_forms import NormalForm
from solverlearn.classes.table import class_of_run
from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.column import Kind
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import BooleanFunction, Cube, cover_from
from solverlearn.core.deadline import OutOfTime
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.expression import Literal, Op, atoms, features
from solverlearn.core.outcome import Certificate, Found, Outcome, Refuted, Unknown, distinct
from solverlearn.core.phrases import counted, listed, phrase
from solverlearn.core.problem import ERRORS, SIZE, Candidate, Problem
from solverlearn.core.sample import Frame, Sample, Target
from solverlearn.engine.sources import resolve
from solverlearn.formulas.parser import ParsedFormula, formula_from
from solverlearn.formulas.sympy_terms import is_sympy
from solverlearn.output.files import StrPath
from solverlearn.proofs.evidence import VERSIONS, holds
from solverlearn.proofs.verifying import belongs, located
from solverlearn.search.state import START, SearchState

Earlier: TypeAlias = Outcome | Concept | ParsedFormula
StartSource: TypeAlias = Earlier | Sequence[Earlier] | Mapping[Any, Outcome] | StrPath | None

_CHECKING_SHARE = 0.5


def earlier_results(source: StartSource, names: Collection[str] = ()) -> tuple[Earlier, ...]:
    """`names` are the columns, which a formula may mention."""
    if source is None:
        return ()

    if isinstance(source, str | os.PathLike):
        held = resolve(source, names)
        if not (results := tuple(each for each in held if not isinstance(each, Sample))):
            raise InputError(f"{source} is a table, and not a result or a formula to start from")
        return results
    if is_sympy(source):
        return (formula_from(source, names),)
    if isinstance(source, Earlier):
        return (source,)
    several = distinct(source)
    if not (isinstance(several, Sequence) and all(isinstance(each, Earlier) for each in several)):
        raise InputError("start takes a result file's path, a formula, a concept, an outcome, or one for each label")
    return tuple(several)


class Start:
    """The part of some earlier results that is about one problem's label."""

    def __init__(
        self, results: Sequence[Earlier], problem: Problem, output_class: ConceptClass, notify: Callable[[str], None]
    ) -> None:
        """A mistake in any label's result is refused here, before the first label's search."""
        self._class, self._notify = output_class, notify
        self._takes_outputs = isinstance(problem.sample, BooleanFunction)
        for each in results:
            if (given := each if isinstance(each, ParsedFormula) else _concept_of(each)) is not None:
                self._require_usable(given, problem.sample.names)
        if isinstance(function := problem.sample, BooleanFunction) and function.outputs[1:]:
            self._earlier = self._joined(results, function) or self._about(results, function)
        else:
            self._earlier = self._about([own for each in results for own in _by_output(each)], problem.sample)
        if results and self._earlier is None:
            notify(f"The start is not used: it says nothing about the label {problem.sample.target.positive!r}.")
        self.candidate: Candidate | None = None
        """Its concept, if that keeps every constraint but perhaps the cap on what is minimised."""
        if (saved := _concept_of(self._earlier)) is not None:
            self._consider(saved, problem)

    def restricted_to(self, thinned: Problem) -> Candidate | None:
        """Bounds under `max_cuts` are about the open thresholds, and a concept with others might beat them."""
        if self.candidate is not None:
            self._consider(self.candidate.concept, thinned)
        return self.candidate

    def prove_bound(self, state: SearchState) -> None:
        """Checking may take longer than the search did, so it gets only a share of the time."""
        claim = _claim_about(self._earlier, state)
        if claim is None or state.closed:
            return

        lower, certificate = claim
        cap, here = state.constraints.cap(state.measure), located(certificate, state.problem.sample)
        lower = lower if cap is None else min(lower, cap + 1)
        below, deadline = state.problem.capped(state.measure, lower - 1), state.deadline
        try:
            time = deadline.within(_CHECKING_SHARE * deadline.remaining)
            if here is not None and here.encoding in VERSIONS and holds(here, below, time):
                # Its own reason and its word on minimality were not checked.
                checked = replace(here, reason="The start's certificate shows it.", minimal=False)
                state.searching = START
                state.prove(state.measure, lower, lambda: checked)
                return
            why = "its certificate does not show it for this data and question"
        except OutOfTime:
            why = "checking its certificate needs a longer time limit"
        except LimitError as error:
            why = error.with_flags
        self._notify(f"The start's bound on the {state.measure.name} is not used: {why}.")

    def _about(self, results: Sequence[Earlier], sample: Sample) -> Outcome | Concept | None:
        if isinstance(earlier := _for_target(results, sample.target), ParsedFormula):
            return self._class.concept_from(earlier, sample)
        return earlier

    def _joined(self, results: Sequence[Earlier], function: BooleanFunction) -> Concept | None:
        """One concept from a result or a formula for each output. A term that several have is shared."""
        if len(results) < len(function.outputs):
            return None
        pairs, form = list[tuple[Cube, Bits]](), self._class.form
        assert issubclass(form, NormalForm)
        for place, own in enumerate(function.by_output()):
            if not isinstance(concept := _concept_of(self._about(results, own)), form):
                return None
            try:
                pairs += ((cube, 1 << place) for cube in concept.cover(own))
            except KeyError:
                return None
        return form.from_cover(cover_from(pairs), function)

    def _require_usable(self, concept: Concept | ParsedFormula, names: Sequence[str]) -> None:
        if not isinstance(concept, self._class.form | ParsedFormula):
            raise InputError(f"the start does not have the form of a {self._class.title}; learn the class that it has")
        if absent := [repr(name) for name in features(concept.expression) if name not in names]:
            raise InputError(f"the start tests {listed(absent)}, which the data does not have as a feature")

    def _consider(self, concept: Concept, problem: Problem) -> None:
        self.candidate, flaw = None, self._flaw(concept, problem.sample)
        if flaw is None:
            candidate = problem.measured(concept, START)
            # Beyond the cap on what is minimised, it is still the concept to improve on.
            free = ERRORS if problem.cost == ERRORS else SIZE
            flaw = _excess(candidate, problem.capped(free, None))
            if flaw is None:
                self.candidate = candidate
                return
        self._notify(f"The start's concept is not used: {flaw}.")

    def _flaw(self, concept: Concept, sample: Sample) -> str | None:
        frame = sample.frame
        if not concept.speaks_of(sample.target):
            return "it has other labels"

        kinds = {} if self._earlier is None or isinstance(self._earlier, Concept) else self._earlier.run.columns
        for name in features(concept.expression):
            if kinds.get(name) not in (None, frame.column(name).kind.value):
                return f"column {name!r} is now of another kind"
        if concept.outputs and not self._takes_outputs:
            return "it has several outputs"
        if not belongs(concept, self._class, frame, any_size=True):
            return f"it is not a {self._class.title} over these columns"
        for literal in dict.fromkeys(atoms(concept.expression)):
            if isinstance(literal, Literal) and not _is_searched(literal, frame, self._class.geometric):
                return f"its test {phrase(literal)} is not among those that are tried on this data"
        return None


def _concept_of(earlier: Earlier | None) -> Concept | None:
    match earlier:
        case Found():
            return earlier.concept
        case Unknown():
            return earlier.closest
    return earlier if isinstance(earlier, Concept) else None


def _by_output(earlier: Earlier) -> Sequence[Earlier]:
    return earlier.by_output() if isinstance(earlier, Found) else [earlier]


def _for_target(results: Sequence[Earlier], target: Target) -> Earlier | None:
    """A column's name matters only among several outputs: an array's labels have none of their own."""
    name = f"{target.name} = {target.positive}"

    def fits(each: Earlier, by_column: bool) -> bool:
        if isinstance(each, ParsedFormula):
            return len(results) == 1 or each.name in (name, target.name, target.positive)
        own = None if isinstance(each, Concept) else each.run.target
        return own is None or (own.name == target.name if by_column else own.positive == target.positive)

    alike = [each for each in results if fits(each, False)]
    if len(alike) > 1:
        alike = [each for each in alike if fits(each, True)]
    return alike[0] if alike else None


def _excess(candidate: Candidate, problem: Problem) -> str | None:
    size, errors = problem.constraints.size, problem.constraints.errors
    if errors is not None and candidate.errors > errors:
        if isinstance(problem.sample, BooleanFunction):
            return "it is another function"
        return f"it makes {counted(ERRORS.amount(candidate.errors, problem.sample), 'error')} on this data"
    if size is not None and candidate.size > size:
        return f"it has {counted(candidate.size, candidate.concept.unit)}, more than allowed"
    return None if problem.admits(candidate) else "it does not keep the constraints"


def _is_searched(literal: Literal, frame: Frame, geometric: bool) -> bool:
    """Whether it splits the rows as a literal of the searches does. Their bounds say nothing about any other."""
    column = frame.column(literal.feature)
    if literal.value is None:
        return True
    if literal.op in (Op.EQ, Op.NE):
        if column.kind is Kind.BOOLEAN:
            return isinstance(literal.value, int)
        return isinstance(column.levels, tuple) and literal.value in column.levels
    present, passing = frame.passing(Literal(column.name, Op.PRESENT)), frame.passing(literal)
    below = passing if literal.op in (Op.LT, Op.LE) else present ^ passing
    if below in (0, present):  # Only a box has sides beyond the rows, and a constant column its one threshold.
        return geometric or (len(column.levels) == 1 and below == present)
    return column.cuts is None or column.codes[bits.members(below)].max() in column.cuts


def _claim_about(earlier: Outcome | Concept | None, state: SearchState) -> tuple[int, Certificate] | None:
    """The certified bound that a result has on the state's measure. A "none" is one, just above its cap."""
    name, unit = state.measure.name, state.measure.amount(1, state.problem.sample)
    if isinstance(earlier, Refuted):
        run = earlier.run
        sizes = [cap for cap in (run.max_size, class_of_run(run).size_limit) if cap is not None]
        cap = {SIZE.name: min(sizes, default=None), ERRORS.name: run.max_errors}.get(name)
        return None if cap is None or earlier.certificate.kind is None else (cap // unit + 1, earlier.certificate)
    for bound in () if earlier is None or isinstance(earlier, Concept) else earlier.bounds:
        lower = bound.lower_bound if bound.certified_bound is None else bound.certified_bound
        if bound.name == name and bound.certificate is not None and lower:
            return -(-lower // unit), bound.certificate
    return None
