"""`learn`, as a pipeline: prepare, search, tidy, certify. The steps around the search are in `steps`."""

from contextlib import suppress
from dataclasses import replace
from typing import Unpack

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF
from solverlearn.core.deadline import OutOfTime
from solverlearn.core.errors import LimitError
from solverlearn.core.outcome import Alternatives, Bounds, Found, Interrupted, Outcome
from solverlearn.core.problem import Context, Problem
from solverlearn.core.sample import Sample
from solverlearn.engine import steps
from solverlearn.engine.findings import Findings
from solverlearn.engine.options import Options, class_weight_for, deadline_of, problem_of, settled, takes
from solverlearn.engine.predictions import set_aside, tested_on
from solverlearn.engine.warm_start import Start, earlier_results
from solverlearn.search.state import SearchState
from solverlearn.solvers.child import available_cores, stop_overdue
from solverlearn.solvers.sat import SolverLost
from solverlearn.solvers.supervise import supervise


class Job:
    """A bad request is refused on construction. The work then runs on a thread of its own, and fills in `findings`."""

    def __init__(self, sample: Sample, concept_class: ConceptClass, options: Options) -> None:
        concept_class, options = settled(sample, concept_class, options)
        deadline, problem = deadline_of(options["time_limit"]), problem_of(sample, concept_class, options)
        context = Context(deadline, options["seed"], options["jobs"] or available_cores(), options["explain"])
        earlier = earlier_results(options["start"], sample.names)
        self._start = Start(earlier, problem, concept_class.output_class(options["method"]), options["notify"])
        self.findings = Findings(
            problem,
            concept_class,
            options,
            context,
            start=self._start.candidate,
            class_weight=class_weight_for(sample, options),
            alternatives=Alternatives((), False) if options["solutions"] > 1 else None,
        )

    def run(self) -> None:
        """Return when the work is done or the deadline has passed, or raise KeyboardInterrupt. It runs once."""
        context = self.findings.context
        try:
            supervise(self._work, context.deadline, self._report)
        finally:
            context.deadline.cancel()
            stop_overdue()

    def _report(self) -> None:
        context = self.findings.context
        if progress := self.findings.options["progress"]:
            bounds = context.history[-1] if context.history else Bounds(0, "size", 0, None)
            progress(replace(bounds, seconds=context.deadline.elapsed))

    def _work(self) -> None:
        findings = self.findings
        problem, context = steps.prepare(findings)
        try:
            with suppress(OutOfTime):
                self._search(problem, context)
        except SolverLost as loss:
            findings.undecided = str(loss)
        except LimitError:
            if findings.incumbent is None:
                raise
        findings.searched_until = findings.context.deadline.elapsed
        steps.tidy(findings)
        steps.certify(findings)
        steps.list_alternatives(findings)

    def _search(self, problem: Problem, context: Context) -> None:
        """One state for each cost of the objective, with the costs before it held at their minima."""
        findings, route = self.findings, self.findings.route
        if problem.sample is not findings.sample:
            findings.start = self._start.restricted_to(problem)
        reduced = route.deferred(problem, context)
        findings.reduced_at = len(context.steps)
        while True:
            state = SearchState(problem, reduced, context)
            for known in filter(None, (findings.incumbent, findings.start)):
                state.receive(known)
            findings.states += (state,)
            self._start.prove_bound(state)
            route.solve(state)
            if state.incumbent is None and not state.closed:
                findings.undecided = f"{route.name} found no consistent concept, and cannot show that there is none"
            if state.incumbent is None or not state.closed or not problem.objective[1:]:
                return
            problem = problem.held_at(state.lower)


@takes(Options)
def learn(sample: Sample, concept_class: ConceptClass | None = None, **options: Unpack[Options]) -> Outcome:
    """Find a concept of the class that fits the sample (`Found`), or a reason why none does (`Refuted`).

    The default class is `DNF()`, with the fewest terms. When time runs out, the answer is the best concept so far
    with its bounds, or `Unknown`. Ctrl-C raises `Interrupted`, a KeyboardInterrupt that carries that same answer.

    `minimize` lists goals, most important first, of "size", "literals" and "errors". `max_errors` is a count, or a
    share such as "5%". `progress` is called on the calling thread, some twenty times a second, with the bounds.

    `start` is an earlier outcome, a concept, a formula or a result file's path. Its concept is checked again, and its
    bound is used only if its certificate checks. A warning says what could not be used.

    `test` holds rows that are not learned from, or is a share such as "30%". `Found.test` says how it does on them.

    A DNF or CNF can be held to `max_conditions` literals a rule, to rules that reach `min_support` rows, to columns
    in which it is `increasing` or `decreasing`, and to the rules that you `require`. With a `penalty`, which may be a
    share or "auto", errors + penalty * literals is minimised. `class_weight` is "balanced" or maps labels to weights.

    >>> print(learn(Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])).concept)
    (~x1 and x2) or (x1 and ~x2)
    """
    sample, test = set_aside(sample, options["test"], options["seed"])
    job = Job(sample, concept_class or DNF(), options)
    try:
        job.run()
        outcome = job.findings.outcome()
    except KeyboardInterrupt:
        raise Interrupted(job.findings.outcome(interrupted=True)) from None
    return tested_on(outcome, test) if test is not None and isinstance(outcome, Found) else outcome
