"""The problem that a route would solve, written out for an outside solver."""

from collections.abc import Iterable, Iterator

from solverlearn.core import limits
from solverlearn.core.board import Context
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import coordinate_text, counted, listed
from solverlearn.core.sample import Sample
from solverlearn.encoding.cnf import Clause, Encoding
from solverlearn.encoding.linear import LinearEncoding
from solverlearn.encoding.question import clauses_of
from solverlearn.engine.attempt import Attempt
from solverlearn.engine.request import Request
from solverlearn.io.exports import solver_files
from solverlearn.io.exports.solver_files import Programme

SUFFIXES = (".cnf", ".wcnf", ".lp", ".mps")


def question(sample: Sample, request: Request) -> str:
    size, errors, concept = request.max_size, request.max_errors, f"a {request.output_class.title}"
    if size is not None:
        concept += f" of at most {counted(size, request.output_class.form.unit)}"
    elif request.output_class.has_size and request.output_class.size_limit is None:
        concept += " of any size"
    wrong = "the fewest errors" if errors is None else f"at most {counted(errors, 'error')}" if errors else "no error"
    return f"{concept} with {wrong} on {counted(len(sample), 'row')}"


def encoded(sample: Sample, request: Request, suffix: str) -> tuple[Iterator[str], str]:
    """The file's lines and a note of its size. Where errors are uncapped, the objective is the weight of errors."""
    if suffix not in SUFFIXES:
        raise InputError(f"the file's ending chooses its format, and must be one of {listed(SUFFIXES)}")
    caps = request.caps(sample)
    encoding = request.route.problem.encode(Attempt(sample, request, Context(Deadline())).table, caps)
    title = f"solverlearn: {question(sample, request)}"
    if isinstance(encoding, Encoding):
        return _boolean(encoding, caps.errors, suffix, title)
    if suffix not in (".lp", ".mps") or caps.errors != 0 or caps.size is not None:
        raise InputError(f"a {request.concept_class.title} is written as a plain LP: .lp or .mps, with no caps")
    return _linear(encoding, suffix, title)


def _boolean(encoding: Encoding, max_errors: int | None, suffix: str, title: str) -> tuple[Iterator[str], str]:
    costs: list[tuple[int, int]] = []
    if max_errors is None:
        clauses = encoding.fixed + _collected(encoding.soft(costs))
    else:
        clauses = _collected(clauses_of(encoding, max_errors))
    legend, count = encoding.variables.legend(), encoding.variables.count
    if suffix == ".cnf":
        lines = solver_files.dimacs(title, legend, count, clauses)
    elif suffix == ".wcnf":
        lines = solver_files.wcnf(title, legend, count, clauses, costs)
    else:
        write = solver_files.lp if suffix == ".lp" else solver_files.mps
        lines = write(title, legend, solver_files.clauses_as_programme(clauses, count, costs))
    return lines, f"{counted(count, 'variable')} and {counted(len(clauses) + len(costs), 'clause')}"


def _linear(encoding: LinearEncoding, suffix: str, title: str) -> tuple[Iterator[str], str]:
    """A strict inequality becomes ">= 1", since any solution can be scaled."""
    vectors = map(encoding.vector, [*range(encoding.table.count), *encoding.fixed])
    rows = [([(j, a) for j, a in enumerate(vector, 1) if a], 1) for vector in vectors]
    meanings = [*(f"the weight of {coordinate_text(c)}" for c in encoding.table.coordinates), "the threshold"]
    write = solver_files.lp if suffix == ".lp" else solver_files.mps
    lines = write(title, enumerate(meanings, 1), Programme(len(meanings), False, rows))
    return lines, f"{counted(len(meanings), 'variable')} and {counted(len(rows), 'constraint')}"


def _collected(clauses: Iterable[Clause]) -> list[Clause]:
    collected, size = [], 0
    for clause in clauses:
        size += len(clause)
        limits.require(
            size, limits.ENCODING_LITERALS // 2, "literals in an exported encoding", "lower --max-size or -k"
        )
        collected.append(clause)
    return collected
