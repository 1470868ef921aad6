"""The problem that a route would solve, written out for an outside solver."""

from collections.abc import Iterator

from solverlearn.classes.base import ConceptClass
from solverlearn.core.context import Context
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, listed
from solverlearn.core.problem import ERRORS
from solverlearn.core.sample import Sample
from solverlearn.engine.settings import Settings
from solverlearn.io.exports import solver_files

SUFFIXES = (".cnf", ".wcnf", ".lp", ".mps")


def encoded(
    sample: Sample, concept_class: ConceptClass, settings: Settings, suffix: str
) -> tuple[Iterator[str], str, str]:
    """The file's lines, its size and its question. A .wcnf file asks for the least weight of errors."""
    problem, route = settings.problem(sample, concept_class), concept_class.route(settings.method)
    if suffix not in SUFFIXES:
        raise InputError(f"the file's ending chooses its format, and must be one of {listed(SUFFIXES)}")
    if route.solver is None:
        raise InputError(f"{route.name} hands no problem to a solver; use --method {concept_class.route(None).name}")
    problem = problem.capped(ERRORS, None) if suffix == ".wcnf" else problem
    table, constraints = route.reduced(problem, Context(Deadline())).image, problem.constraints
    asked = _question(sample, concept_class.output_class(route.name), settings.max_size, constraints.errors)
    title = f"solverlearn: {asked}"
    if suffix in (".cnf", ".wcnf") and (cnf := route.solver.as_cnf(table, constraints)):
        size = f"{counted(cnf.variables, 'variable')} and {counted(len(cnf.clauses) + len(cnf.costs), 'clause')}"
        return (solver_files.dimacs if suffix == ".cnf" else solver_files.wcnf)(title, cnf), size, asked
    if suffix in (".lp", ".mps") and (programme := route.solver.as_programme(table, constraints)):
        size = f"{counted(programme.variables, 'variable')} and {counted(len(programme.rows), 'constraint')}"
        return (solver_files.lp if suffix == ".lp" else solver_files.mps)(title, programme), size, asked
    raise InputError(f"a {concept_class.title} is written as a plain LP: .lp or .mps, with no caps")


def _question(sample: Sample, output_class: ConceptClass, size: int | None, errors: int | None) -> str:
    concept = f"a {output_class.title}"
    if size is not None:
        concept += f" of at most {counted(size, output_class.form.unit)}"
    elif output_class.has_size and output_class.size_limit is None:
        concept += " of any size"
    wrong = "the fewest errors" if errors is None else "no error"
    if errors:
        wrong = f"at most {counted(sample.weights.amount(errors), 'error')}"
    return f"{concept} with {wrong} on {counted(len(sample), 'row')}"
