"""One call of `learn`: search, tidy, certify and list other solutions, under supervision."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from solverlearn.classes.base import ConceptClass
from solverlearn.core.cubes import CUBES, BooleanFunction
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import LimitError
from solverlearn.core.outcome import Alternatives, Bounds, Certificate, Obstacle
from solverlearn.core.phrases import abridged, counted, worded
from solverlearn.core.problem import Candidate, Context, Problem
from solverlearn.core.sample import Sample
from solverlearn.engine.findings import Findings
from solverlearn.engine.options import AUTO, Settings
from solverlearn.engine.warm_start import Start
from solverlearn.engine.witness import among, needs_all_rows, refutation_of, refute, smaller_witnesses
from solverlearn.reductions.literals import with_fewer_cuts
from solverlearn.search.state import SearchState
from solverlearn.solvers.child import available_cores, stop_overdue
from solverlearn.solvers.sat import SolverLost
from solverlearn.solvers.supervise import supervise

_LEAST_SHRINKING_SECONDS = 1.5
_LEAST_RETURNING_SECONDS = 3
_LEAST_PENALISED_SECONDS = 3
_SEARCH_SHARE = 0.75
_FINISHING_SHARE, _SECONDS_A_MARK = 0.1, 3e-5
_LATE_TIDYING_SECONDS = 0.15


class Job:
    def __init__(
        self,
        sample: Sample,
        concept_class: ConceptClass,
        settings: Settings,
        deadline: Deadline,
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        """The deadline is the job's own: it is cancelled when the job ends. `notify` may be called on any thread."""
        settings, concept_class = settings.narrowed(concept_class)
        if isinstance(sample, BooleanFunction) and settings.method is None and concept_class.route_for_cubes():
            settings = replace(settings, method=CUBES, max_cuts=None)
        self._problem = settings.problem(sample, concept_class)
        self._route, self._settings = concept_class.route(settings.method), settings
        self._context = Context(deadline, int(settings.seed), int(settings.jobs or available_cores()), settings.explain)
        self._notify, self._unlisted = notify, "the run ended first; raise --time-limit"
        self._start = Start(settings.start, self._problem, concept_class.output_class(settings.method), notify)
        self.findings = Findings(self._problem, concept_class, settings, self._context, start=self._start.candidate)
        self.findings.class_weight = settings.weights_for(sample)
        self.findings.penalty_folds = 0 if settings.penalty == AUTO else None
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
        if self._settings.primes and self.findings.primes is None:
            self._notify(f"The primes are not listed: {self._unlisted}.")

    def _work(self) -> None:
        problem, settings, findings, context = self._problem, self._settings, self.findings, self._context
        if settings.max_cuts is not None:
            problem = replace(problem, sample=with_fewer_cuts(problem.sample, int(settings.max_cuts)))
            findings.max_cuts = None if problem.sample is self._problem.sample else int(settings.max_cuts)
            self._start.restrict_to(problem)
            findings.start = self._start.candidate
        if settings.penalty == AUTO:
            from solverlearn.engine.validation import cross_validated

            folds, cost = cross_validated(problem, context, self._notify, findings.stand_by)
            problem = replace(problem, objective=(cost, *problem.objective[1:]))
            findings.problem = self._problem = replace(self._problem, objective=problem.objective)
            findings.penalty_folds = folds
            # Proofs are mostly out of reach here, and a far longer search would not be the one that was validated.
            patience = max(_LEAST_PENALISED_SECONDS, context.deadline.elapsed)
            context = replace(context, deadline=context.deadline.within(patience))
        bounds = problem.objective or (self._route.exact and problem.constraints.size is not None)
        if isinstance(function := problem.sample, BooleanFunction):
            # Its bounds bring their evidence with them, but tidying and checking a large cover takes a while.
            marks = len(function.outputs) * sum(len(cover or ()) for cover in (function.on, function.off))
            reserve = min(_SECONDS_A_MARK * marks, _FINISHING_SHARE * context.deadline.remaining)
            searching = (context.deadline.remaining - reserve) * (_SEARCH_SHARE if settings.primes else 1)
            context = replace(context, deadline=context.deadline.within(searching))
        elif settings.certify and bounds:
            # Or a search that never closes leaves no time to certify its bound.
            context = replace(context, deadline=context.deadline.within(_SEARCH_SHARE * context.deadline.remaining))
        try:
            with suppress(OutOfTime):
                self._search(problem, context)
        except SolverLost as loss:
            findings.undecided = str(loss)
        except LimitError:
            if findings.incumbent is None:
                raise
        findings.searched_until = self._context.deadline.elapsed
        if best := findings.incumbent:
            self._finish(best)
        elif findings.states and (witness := refutation_of(findings.states[0], self._route)):
            self._explain_ending(None)
            self._explain_refutation(witness)
        elif settings.certify and (undecided := findings.undecided_state):
            self._certify(undecided)

    def _search(self, problem: Problem, context: Context) -> None:
        """One state for each cost of the objective, with the costs before it held at their minima."""
        findings, reduced = self.findings, self._route.deferred(problem, context)
        self._reduced_at = len(context.steps)
        while True:
            state = SearchState(problem, reduced, context)
            for known in filter(None, (findings.incumbent, findings.start)):
                state.receive(known)
            findings.states += (state,)
            self._start.prove_bound(state)
            self._route.solve(state)
            if state.incumbent is None and not state.closed:
                findings.undecided = (
                    f"{self._route.name} found no consistent concept, and cannot show that there is none"
                )
            if state.incumbent is None or not state.closed or not problem.objective[1:]:
                return
            problem = problem.held_at(state.lower)

    def _finish(self, best: Candidate) -> None:
        problem, deadline, findings = self._problem, self._context.deadline, self.findings
        last = findings.states[-1]
        if self._route.simplifies:
            time = Deadline(_LATE_TIDYING_SECONDS) if deadline.passed else deadline
            concept = problem.concept_class.simplify(best.concept, problem.sample, time)
            if concept is not best.concept and last.problem.admits(tidied := problem.measured(concept, best.search)):
                best = findings.tidied = tidied
        self._explain_ending(best)
        if self._route.returns:
            go_back(findings, best)
            findings.searched_until = deadline.elapsed  # Whether the concept is proper is part of the verdict.
        for state in findings.states if self._settings.certify and problem.objective else ():
            self._certify(state)
        if self._settings.primes and isinstance(problem.sample, BooleanFunction):
            from solverlearn.search.cubes.primes import primes_of

            try:
                findings.primes = primes_of(problem.sample, best.concept.layout, deadline)
            except LimitError as error:
                self._unlisted = error.with_flags
        if findings.alternatives and self._route.solver and last.closed and len(last.problem.objective) == 1:
            from solverlearn.engine.alternatives import growing_alternatives

            with suppress(LimitError, SolverLost):
                equals = SearchState(last.problem.held_at(last.lower), last.reduced, replace(self._context, history=[]))
                for alternatives in growing_alternatives(equals, self._route, best.concept, self._settings.solutions):
                    findings.alternatives = alternatives

    def _explain_ending(self, best: Candidate | None) -> None:
        if self._settings.explain and self._settings.method == CUBES:
            from solverlearn.search.cubes.primes import explain_chart

            if best is not None:
                explain_chart(self.findings.states[-1], best.concept)
        elif self._settings.explain:
            from solverlearn.engine.explanation import explain_ending

            explain_ending(self.findings.states[-1], self._route, best, self._reduced_at)

    def _certify(self, state: SearchState) -> None:
        from solverlearn.proofs.certifying import certified_bounds

        for proved in certified_bounds(state, self._context.deadline):
            self.findings.certificates = {**self.findings.certificates, state.measure: proved}

    def _explain_refutation(self, witness: Certificate) -> None:
        problem, route, context, findings = self._problem, self._route, self._context, self.findings
        if findings.max_cuts is not None:
            # Only a refutation that survives with every threshold open is a "none".
            cuts = counted(findings.max_cuts, "cut")
            findings.undecided = f"nothing fits with at most {cuts} a column; raise --max-cuts"
            rows = range(len(problem.sample)) if needs_all_rows(problem) else witness.rows
            confirmed = None
            with suppress(LimitError):
                confirmed = refute(replace(problem, sample=problem.sample.take(rows)), route, context.aside())
            if confirmed is None:
                return
            witness = among(confirmed, rows)
        findings.witness = witness
        if self._settings.method == CUBES:
            return
        budget = min(max(_LEAST_SHRINKING_SECONDS, context.deadline.elapsed), context.deadline.remaining / 2)
        with suppress(OutOfTime, LimitError):
            for smaller in smaller_witnesses(witness, problem, route, context.aside(budget)):
                witness = findings.witness = smaller
        if self._settings.certify:
            from solverlearn.proofs.certifying import certified

            with suppress(LimitError):
                findings.witness = certified(witness, problem, context.deadline)


def go_back(findings: Findings, best: Candidate) -> None:
    """Restate an improper route's concept in the class that was asked for, if it can be.

    That may be as hard as the problem that the route avoids, so it gets only about as long as the route took.
    """
    from solverlearn.engine.way_back import way_back

    context, problem, sample = findings.context, findings.problem, findings.sample
    asked, time = findings.concept_class, context.aside(max(_LEAST_RETURNING_SECONDS, context.deadline.elapsed))
    with suppress(OutOfTime, LimitError):
        for answer in way_back(best.concept, asked, sample, time):
            if isinstance(answer, Obstacle):
                findings.obstacle = answer
                continue
            same = problem.measured(asked.simplify(answer, sample, time.deadline), best.search)
            if problem.admits(same):
                findings.tidied = same
    if findings.tidied and isinstance(concept := findings.tidied.concept, asked.form):
        claim = f"The way back: SAT shows that this is the same function as the {asked.title} "
        context.explain(lambda: worded(claim, abridged(concept.expression), "."))
    elif findings.obstacle:
        context.explain(lambda: f"There is no way back: this function is no {asked.title}.")
