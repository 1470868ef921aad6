"""What a job has found so far, and the outcome that this amounts to."""

import copy
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from solverlearn.classes.base import ConceptClass, Route
from solverlearn.classes.table import own
from solverlearn.core import bits
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import BooleanFunction
from solverlearn.core.domain import domain_of
from solverlearn.core.expression import features
from solverlearn.core.outcome import (
    Alternatives,
    Certificate,
    Found,
    Gap,
    Objective,
    Obstacle,
    Outcome,
    Refuted,
    Run,
    Unknown,
)
from solverlearn.core.phrases import counted
from solverlearn.core.problem import PENALISED, SIZE, Candidate, Context, Cost, Problem
from solverlearn.core.sample import ClassWeight, Sample
from solverlearn.data.recipe import without_values
from solverlearn.engine.options import AUTO, Options
from solverlearn.engine.validation import Fold
from solverlearn.engine.witness import among
from solverlearn.pac.guarantee import promised
from solverlearn.proofs.certifying import checkable
from solverlearn.proofs.evidence import version_for
from solverlearn.search.state import SearchState


@dataclass
class Findings:
    """The job's thread only ever replaces whole fields, so another may ask for the outcome at any moment."""

    problem: Problem
    concept_class: ConceptClass
    """The one that was asked for. An improper method's problem is about a larger one."""
    options: Options
    context: Context
    states: tuple[SearchState, ...] = ()
    """One for each cost of the objective that the search has got to."""
    tidied: Candidate | None = None
    witness: Certificate | None = None
    obstacle: Obstacle | None = None
    certificates: dict[Cost, tuple[int, Certificate]] = field(default_factory=dict)
    alternatives: Alternatives | None = None
    max_cuts: int | None = None
    undecided: str | None = None
    start: Candidate | None = None
    searched_until: float | None = None
    seconds_back: float | None = None
    class_weight: ClassWeight | None = None
    folds: Mapping[Fold, Concept] = field(default_factory=dict)
    """Those that chose the penalty, each with what it learned under it."""
    reduced_at: int = 0
    """Where the reductions' own steps of `explain` end."""
    stand_ins: tuple[Candidate, ...] = ()
    """What cross-validation learned in its folds."""

    def stand_by(self, candidate: Candidate) -> None:
        self.stand_ins += (candidate,)

    @property
    def sample(self) -> Sample:
        return self.problem.sample

    @property
    def route(self) -> Route:
        return self.concept_class.route(self.options["method"])

    @property
    def incumbent(self) -> Candidate | None:
        return self.tidied or next((state.incumbent for state in reversed(self.states) if state.incumbent), None)

    @property
    def undecided_state(self) -> SearchState | None:
        """While there is no concept, the state that is looking for one."""
        state = self.states[0] if self.states else None
        return None if state is None or state.closed else state.prerequisite or state

    @property
    def best(self) -> Candidate | None:
        """The start stands in until the search has begun; where errors come first, so may a constant or a fold's."""
        problem, incumbent = self.problem, self.incumbent
        if incumbent is None and self.start is not None and problem.admits(self.start):
            incumbent = self.start
        if problem.cost is None or not problem.cost.errors or (self.states and self.states[0].closed):
            return incumbent
        constants = self.concept_class.output_class(self.options["method"]).stand_ins(problem.sample)
        candidates = [incumbent, *(problem.measured(each, "constant") for each in constants), *self.stand_ins]
        return next(filter(problem.admits, sorted(filter(None, candidates), key=problem.cost)), None)

    def snapshot(self) -> "Findings":
        """A copy that the search does not change."""
        now = replace(self, context=replace(self.context, history=self.context.history.copy()))
        now.states = tuple(map(copy.copy, now.states))
        return now

    def outcome(self, interrupted: bool = False) -> Outcome:
        now = self.snapshot()
        if best := now.best:
            return now.found(best)
        if now.witness is not None:
            search = now.states[0].refutation and now.states[0].refutation.search
            run = replace(now._run(), max_cuts=None)
            rows = None if run.is_of_a_function else now.sample.take(now.witness.rows)
            return Refuted(now._numbered(now.witness), run=run, refuted_by=search or None, witness=rows)
        return now._unknown("interrupted" if interrupted else "time ran out")

    def found(self, best: Candidate) -> Found:
        problem, sample, concept = self.problem, self.sample, best.concept
        output_class = self.concept_class.output_class(self.options["method"])
        proper = self.concept_class.contains(concept, sample.frame)
        if not problem.admits(best) or not (proper or output_class.contains(concept, sample.frame)):
            raise AssertionError("the concept failed its final check")
        objectives = tuple(self._objective(cost, best) for cost in problem.objective)
        is_function, others = isinstance(sample, BooleanFunction), self.alternatives
        tested = _tested([concept, *(others.concepts if others else ())])
        return Found(
            replace(concept, domain=domain_of(sample.frame, features(concept.expression))),
            objectives,
            sample.weights.amount(best.errors),
            tuple(sample.rows[bits.members(best.wrong)].tolist()),
            None if proper else output_class.title,
            others,
            counts=() if is_function else concept.counts(sample),
            guarantee=None if is_function else promised(best, problem, output_class, self.options["max_size"]),
            found_by=best.search,
            obstacle=self.obstacle,
            run=self._run(tested),
        )

    def _objective(self, cost: Cost, best: Candidate) -> Objective:
        gap = self._gap(cost, next((state for state in self.states if state.cost == cost), None), best)
        value = cost.amount(cost(best), self.sample)
        return Objective(cost.name, value, gap.lower_bound, gap.certificate, gap.certified_bound, gap.bound_by)

    def _gap(self, cost: Cost, state: SearchState | None, best: Candidate | None) -> Gap:
        bound, sample = state.bounds[-1] if state is not None and state.bounds else None, self.sample
        lower, search = (0, None) if bound is None else (bound.value or 0, bound.search)
        if best is not None and lower > cost(best):
            raise AssertionError("a proved bound is above the concept that was found")
        upper = None if best is None else cost.amount(cost(best), sample)
        gap = Gap(cost.name, cost.amount(lower, sample), upper, bound_by=search)
        if cost not in self.certificates:
            return gap
        certified, certificate = self.certificates[cost]
        weaker = cost.amount(certified, sample) if certified < lower else None
        return replace(gap, certificate=self._numbered(certificate), certified_bound=weaker)

    def _unknown(self, cause: str) -> Unknown:
        state = copy.copy(self.undecided_state)
        measure = SIZE if state is None else state.measure
        known = filter(None, (None if state is None else state.closest, self.start))
        beyond_the_cap = (each for each in known if self.problem.capped(measure, None).admits(each))
        closest = min(beyond_the_cap, key=measure, default=None)
        gap = self._gap(measure, state, closest)
        if closest is None and not gap.lower_bound:
            return Unknown(self.undecided or cause, run=self._run())
        if closest is not None and measure == SIZE:
            nearest = counted(closest.size, closest.concept.unit)
            cause += f"; the smallest found has {nearest}, and at least {gap.lower_bound:,} are needed"
        concept = None if closest is None else closest.concept
        return Unknown(self.undecided or cause, gap=gap, closest=concept, run=self._run(_tested([concept])))

    def _numbered(self, certificate: Certificate) -> Certificate:
        """The certificate as a result holds it, with the sample's own row numbers."""
        numbered = among(certificate, self.sample.rows.tolist())
        if (certificate := checkable(certificate, self.problem)).kind is None:
            return replace(numbered, kind=None, evidence={})
        if certificate.kind != "clash":
            return numbered

        return replace(numbered, encoding=version_for(self.problem, certificate.kind))

    def _run(self, tested: Collection[str] = ()) -> Run:
        options, context, errors = self.options, self.context, self.problem.constraints.errors
        cost, target = self.problem.cost, self.sample.target
        names_every_label = target.negative is not None or options["labels"]
        shown = {*tested, target.name} if names_every_label else tested
        return replace(
            run_of(self.sample, self.concept_class, self.route.name, shown),
            max_errors=None if errors is None else self.sample.weights.amount(errors),
            max_size=options["max_size"],
            max_cuts=self.max_cuts,
            seconds=context.deadline.elapsed,
            seconds_to_decide=self.searched_until,
            seconds_back=self.seconds_back,
            problem_size=dict(context.problem_size),
            history=tuple(context.history),
            steps=tuple(context.steps),
            searches=tuple(context.searches),
            constraints=tuple((each.name, each.value) for each in self.problem.constraints.further),
            penalty=None if cost is None or cost.name != PENALISED else cost.amount(cost.literals, self.sample),
            penalty_folds=len(self.folds) if options["penalty"] == AUTO else None,
            class_weight=self.class_weight,
        )


def run_of(sample: Sample, concept_class: ConceptClass, method: str, shown: Collection[str] = ()) -> Run:
    """The record of a run with no caps, before any search. It quotes values only from the columns that are `shown`."""
    kinds = {column.name: column.kind.value for column in sample.frame.columns}
    counts, reading = (len(sample), sample.positives.bit_count()), without_values(sample.reading, shown)
    name, k = concept_class.name, concept_class.parameter
    return Run(name, k, method, sample.target, *counts, kinds, reading, own_class=own(concept_class))


def _tested(concepts: Iterable[Concept | None]) -> set[str]:
    return {name for concept in concepts if concept is not None for name in features(concept.expression)}
