"""The problem that a route would solve, handed to an outside solver; and the way back from that solver's answer."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.expression import Expression
from solverlearn.core.outcome import Found
from solverlearn.core.phrases import counted, listed
from solverlearn.core.problem import ERRORS, Candidate, Context
from solverlearn.core.sample import Sample
from solverlearn.encodings.linear import FIXED, CnfProblem, LinearEncoding, Programme
from solverlearn.engine.findings import Findings
from solverlearn.engine.options import QuestionOptions, problem_of, takes, with_defaults
from solverlearn.engine.way_back import go_back
from solverlearn.output import solver_files
from solverlearn.output.solver_files import Assignment, assignment_of
from solverlearn.solvers import handover

SUFFIXES = (".cnf", ".wcnf", ".lp", ".mps")
_INTEGRALITY = Fraction(1, 10_000)
"""How far from 0 or 1 a MILP solver may leave a variable."""
_PRINTING_ERROR = Fraction(5, 10**6)
"""The relative error of a number that is printed with six digits."""
_ROUNDED = (
    "Its numbers seem to be rounded, as `glpsol -o` rounds them to 6 digits. "
    "Use a solver that prints more, such as HiGHS, or use `learn`, which is exact."
)
_SAME_QUESTION = "Is it an answer to this same question, on the same data?"


@takes(QuestionOptions)
def encode(
    sample: Sample,
    concept_class: ConceptClass | None = None,
    *,
    minimize: str | None = None,
    **options: Unpack[QuestionOptions],
) -> "Encoded":
    """The question whether a concept of the class fits, for a solver of your own.

    With `minimize="errors"` it asks for the fewest errors instead, as MaxSAT.

    >>> from pysat.solvers import Glucose4
    >>> encoded = encode(Sample([[0, 1], [1, 1]], [0, 1]), max_size=1)
    >>> with Glucose4(bootstrap_with=encoded.to_pysat()) as solver:
    ...     print(solver.solve(), encoded.decode(solver.get_model()))
    True x1
    """
    if minimize not in (None, "errors"):
        raise InputError(f"an encoding can minimise only errors, not {minimize!r}; cap the size with --max-size")
    return Encoded(sample, concept_class or DNF(), options, fewest_errors=minimize is not None)


class Encoded:
    """A learning problem as constraints. Its variables are numbered from 1, and named v1, v2, … in a linear program."""

    def __init__(
        self, sample: Sample, concept_class: ConceptClass, question: QuestionOptions, fewest_errors: bool
    ) -> None:
        options = with_defaults({**question, "minimize": ()})
        problem, route = problem_of(sample, concept_class, options), concept_class.route(options["method"])
        if (solver := route.solver_for(problem)) is None:
            other = concept_class.route(None)
            cure = f"use --method {other.name}" if other.solver else "its clauses come one by one from an LP"
            raise InputError(f"{route.name} hands no problem to a solver; {cure}")
        if fewest_errors and options["max_errors"] is not None:
            raise InputError("MaxSAT, as in a .wcnf file, minimises the errors, and takes no --max-errors")
        self._class, self._options, self._solver = concept_class, options, solver
        self._problem = problem.capped(ERRORS, None) if fewest_errors else problem
        self._reduced = route.reduced(self._problem, Context(Deadline()))

    def __repr__(self) -> str:
        return f"<Encoded: {self.question}>"

    @property
    def question(self) -> str:
        """What a solution is, in words."""
        sample, errors, size = self._problem.sample, self._problem.constraints.errors, self._options["max_size"]
        output_class = self._class.output_class(self._options["method"])
        concept = f"a {output_class.title}"
        if size is not None:
            concept += f" of at most {counted(size, output_class.form.unit)}"
        elif output_class.has_size and output_class.size_limit is None:
            concept += " of any size"
        wrong = "the fewest errors" if errors is None else "no error"
        if errors:
            wrong = f"at most {counted(sample.weights.amount(errors), 'error')}"
        return f"{concept} with {wrong} on {counted(len(sample), 'row')}"

    def to_pysat(self) -> Any:
        """A `pysat.formula.CNF`, or for the fewest errors a `WCNF`. Its `comments` say what the variables mean."""
        return handover.pysat_formula(self._clauses(), weighted=self._problem.constraints.errors is None)

    def to_pulp(self) -> Any:
        """A `pulp.LpProblem`: the inequalities of a halfspace or a ball, or else the clauses as a 0/1 program."""
        return handover.pulp_problem(self._programme())

    def decode(self, model: Any) -> Concept:
        """The concept of a solver's answer, once that is checked against every constraint and the concept on every row.

        The answer is a list of literals as from pysat, the solved PuLP problem, or the text that a solver printed.
        """
        named = handover.pulp_values(model) if hasattr(model, "variables") else model
        return self.found(assignment_of(named)).concept

    def file(self, suffix: str) -> tuple[Iterator[str], str]:
        """The lines of a file with this ending, and the problem's size."""
        title = f"solverlearn: {self.question}"
        if suffix not in SUFFIXES:
            raise InputError(f"the file's ending chooses its format, and must be one of {listed(SUFFIXES)}")
        if suffix in (".cnf", ".wcnf"):
            cnf = self._clauses()
            size = f"{counted(cnf.variables, 'variable')} and {counted(len(cnf.clauses) + len(cnf.costs), 'clause')}"
            return (solver_files.dimacs if suffix == ".cnf" else solver_files.wcnf)(title, cnf), size
        programme = self._programme()
        size = f"{counted(programme.variables, 'variable')} and {counted(len(programme.rows), 'constraint')}"
        return (solver_files.lp if suffix == ".lp" else solver_files.mps)(title, programme), size

    def found(self, assignment: Assignment) -> Found:
        """The decoded concept as an outcome, which claims no bound: a solver's "optimum" comes without a proof."""
        candidate, sample, options = self._candidate(assignment), self._problem.sample, self._options
        if self._problem.constraints.errors is None:
            options = {**options, "max_errors": sample.weights.amount(candidate.errors)}
        problem = problem_of(sample, self._class, options)
        findings = Findings(problem, self._class, options, Context(Deadline()), tidied=candidate)
        if findings.route.returns:
            go_back(findings, candidate)
        outcome = findings.outcome()
        assert isinstance(outcome, Found)
        return outcome

    @property
    def variables(self) -> int:
        return (self._cnf or self._programme()).variables

    @cached_property
    def _cnf(self) -> CnfProblem | None:
        return self._solver.as_cnf(self._reduced.image, self._problem.constraints)

    def _clauses(self) -> CnfProblem:
        if self._cnf is None:
            raise self._only_linear()
        return self._cnf

    def _programme(self) -> Programme:
        if self._cnf is not None:
            return self._cnf.as_programme()
        if programme := self._solver.as_programme(self._reduced.image, self._problem.constraints):
            return programme
        raise self._only_linear()

    def _only_linear(self) -> InputError:
        return InputError(f"a {self._class.title} is written as a plain LP: .lp or .mps, or for PuLP, with no caps")

    def _candidate(self, assignment: Assignment) -> Candidate:
        problem, values, count = self._problem, assignment.values, self.variables
        # A file without variables is written with one, since not every solver reads it otherwise.
        if (last := max(values, default=0)) > max(1, count):
            raise InputError(f"the model has variable {last:,}, but the problem has only {count:,}. {_SAME_QUESTION}")
        hypothesis = self._halfspace(values) if self._cnf is None else self._formula(self._cnf, values)
        concept = problem.concept_class.form(self._reduced.lift(hypothesis))
        candidate = problem.measured(problem.concept_class.simplify(concept, problem.sample, Deadline(10)))
        if not problem.admits(candidate) or not problem.concept_class.contains(candidate.concept, problem.sample.frame):
            raise AssertionError("a model of the encoding decodes to a concept that breaks its constraints")
        return candidate

    def _formula(self, cnf: CnfProblem, values: dict[int, Fraction]) -> Expression:
        for variable, value in values.items():
            if min(abs(value), abs(value - 1)) > _INTEGRALITY:
                raise InputError(f"the model gives v{variable} the value {float(value):g}, which is neither 0 nor 1")
        model = {variable for variable, value in values.items() if round(value)}
        for number, (row, clause) in enumerate(zip(cnf.rows, cnf.clauses, strict=True), 1):
            if not any((abs(literal) in model) == (literal > 0) for literal in clause):
                origin = "" if row is None else f", which comes from row {self._problem.sample.rows[row]}"
                raise InputError(f"the model breaks clause {number:,}{origin}. {_SAME_QUESTION}")
        return cnf.encoding.decode(model)

    def _halfspace(self, values: dict[int, Fraction]) -> Expression:
        """Only the strict inequalities count, since a solver's floats meet ">= 1" within a tolerance."""
        encoding = LinearEncoding(self._reduced.image)
        z = [values.get(variable, Fraction(0)) for variable in range(1, encoding.dimension + 2)]
        if broken := list(encoding.violated(z, np.ones(encoding.table.count, bool))):
            row, rows = broken[0], self._problem.sample.rows
            what = "gives the ball no centre" if row == FIXED else f"gets row {rows[row]} wrong"
            terms = ([a * value for a, value in zip(encoding.vector(each), z, strict=True)] for each in broken)
            is_near = all(sum(each) + _PRINTING_ERROR * sum(map(abs, each)) >= 1 for each in terms)
            raise InputError(f"in exact arithmetic, the solution {what}. {_ROUNDED if is_near else _SAME_QUESTION}")
        return encoding.decode(z)


def decoded(
    sample: Sample, concept_class: ConceptClass, options: QuestionOptions, assignment: Assignment
) -> tuple[Found, str]:
    """The concept in a solver's answer to a file of `encode`, and the question that it answers.

    No flag tells a .wcnf file from a .cnf. A MaxSAT solver says what it is; a bare model shows it by its length.
    """
    may_be_maxsat = options["max_errors"] is None
    encoded = Encoded(sample, concept_class, options, may_be_maxsat and assignment.maxsat)
    try:
        return encoded.found(assignment), encoded.question
    except InputError as refusal:
        if may_be_maxsat and not assignment.maxsat and encoded._cnf is not None:
            relaxed = Encoded(sample, concept_class, options, fewest_errors=True)
            if encoded.variables != relaxed.variables == len(assignment.values):
                return relaxed.found(assignment), relaxed.question
        raise refusal
