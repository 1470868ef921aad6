"""The steps of `--explain` that no search writes: the compiled problem, its solution, and the way back."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from solverlearn.classes.base import Route
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import OutOfTime
from solverlearn.core.errors import LimitError
from solverlearn.core.expression import Expression, Linear, Literal, Op, Or
from solverlearn.core.numbers import number_text
from solverlearn.core.outcome import Step
from solverlearn.core.phrases import abridged, counted, joined, worded
from solverlearn.core.problem import ERRORS, LITERALS, SIZE, Candidate, Constraints
from solverlearn.core.tables import PointTable
from solverlearn.encodings.linear import FIXED, CnfProblem, LinearEncoding
from solverlearn.encodings.variables import Model, SatClause
from solverlearn.reductions.base import cut_short
from solverlearn.search.sat import SatSolver
from solverlearn.search.state import SearchState
from solverlearn.solvers.sat import Sat

_SMALL_ROWS, _SMALL_COLUMNS = 32, 128
_MOST_LINES = 120
_LINES_A_ROW = 6
"""Where there are too many clauses to show them all."""
_MODELS_TRIED = 50
_DECODED = "decoded"


class _Solved(NamedTuple):
    """A solution of the reduced problem, and the tidied concept that it gives."""

    how: str
    hypothesis: Expression
    concept: Concept


def explain_ending(state: SearchState, route: Route, answer: Candidate | None, reduced_at: int) -> None:
    """Add the steps for a search that found the `answer`, or refuted the problem.

    The reductions' own steps end at `reduced_at`, and the compiled problem goes there. Only a CNF that has a model
    comes after the searches' steps, since they settle its cap.
    """
    if state.table_effort:  # Only its columns were searched.
        return
    steps, table, solved = state.context.steps, state.table, None
    if answer is not None and state.incumbent is not None:
        solved = _Solved("as learned", state.reduced.lowered(state.incumbent.concept.expression), answer.concept)
    width = len(table.coordinates if isinstance(table, PointTable) else table.columns)
    if route.compiles and (table.count > _SMALL_ROWS or width > _SMALL_COLUMNS):
        instead = "" if state.problem.demands else "; the encode command writes them"
        steps.insert(reduced_at, Step(f"The table is too large to show as constraints{instead}."))
    elif route.compiles and isinstance(table, PointTable):
        steps.insert(reduced_at, _inequalities(LinearEncoding(table)))
        if solved is not None:
            steps.append(_solution(table, solved.hypothesis))
            solved = solved._replace(how=_DECODED)
    elif route.compiles and isinstance(solver := route.solver_for(state.problem), SatSolver):
        with suppress(OutOfTime, LimitError):
            state.deadline.check()
            constraints = state.constraints if answer is None else _reached(state, solver, answer)
            if all(map(solver.expresses, constraints.further)):
                cnf = solver.as_cnf(table, constraints)
                steps.insert(len(steps) if answer else reduced_at, _clauses(cnf, _question(state, constraints), answer))
                if answer is not None and (found := _model_near(cnf, state, answer.concept)):
                    steps.append(_model(cnf, found[0]))
                    solved = found[1]
    if answer is not None and solved is not None:
        steps.extend(_way_back(state, solved, answer.concept))


def _way_back(state: SearchState, solved: _Solved, answer: Concept) -> Iterator[Step]:
    """Nothing, where the learner's own hypothesis is the answer."""
    hypothesis = solved.hypothesis
    lines = [(solved.how, abridged(hypothesis))]
    for lift in state.reduced.way_back:
        hypothesis = lift.back(hypothesis)
        lines.append((lift.text, abridged(hypothesis)))
    if state.problem.concept_class.form(hypothesis).identity() != solved.concept.identity():
        lines.append(("drop what is redundant", abridged(solved.concept.expression)))
    if len(lines) > 1 or solved.how == _DECODED:
        other = "" if solved.concept.identity() == answer.identity() else ", to another concept that does as well"
        yield Step(f"Go back to the original table{other}:", (("step", "formula"), *lines))


def _reached(state: SearchState, solver: SatSolver, answer: Candidate) -> Constraints:
    """The question to which the answer is a yes: each goal is capped at its value, as is a size that sets the CNF's."""
    goals = {*state.problem.objective, *([SIZE] if solver.size_per_row and state.constraints.size is None else [])}
    constraints = state.constraints
    for cost in goals | ({ERRORS} if constraints.errors is None else set()):
        constraints = constraints.capped(cost, cost(answer))
    return constraints


def _question(state: SearchState, constraints: Constraints) -> str:
    nouns = {SIZE: state.problem.concept_class.form.unit, LITERALS: "literal", ERRORS: "error"}
    caps = [
        counted(cost.amount(cap, state.problem.sample), noun)
        for cost, noun in nouns.items()
        if (cap := constraints.cap(cost)) is not None and (cap or cost != ERRORS)
    ]
    return f"a concept that fits{' with at most ' if caps else ''}{' and '.join(dict.fromkeys(caps))}"


def _clauses(cnf: CnfProblem, question: str, answer: Candidate | None) -> Step:
    table, few = cnf.encoding.table, len(cnf.clauses) <= _MOST_LINES
    lines = [("row", "clause", "meaning")]
    for row, group in groupby(zip(cnf.rows, cnf.clauses, strict=True), key=lambda pair: pair[0]):
        clauses = [clause for _, clause in group]
        name = "any" if row is None else f"{table.sample.rows[row]} {table.mark(int(table.labels[row]))}"
        for clause in clauses if few else clauses[:_LINES_A_ROW]:
            lines.append((name, abridged(Or(tuple(map(_variable, clause)))), _meaning(clause, cnf)))
            name = ""
        if not few and len(clauses) > _LINES_A_ROW:
            lines.append(("", f"and {len(clauses) - _LINES_A_ROW:,} more", ""))
    size = f"{counted(cnf.variables, 'variable')} and {counted(len(cnf.clauses), 'clause')}"
    text = f"Ask a SAT solver for {question}. That takes {size}"
    text += ", which no assignment satisfies." if answer is None else "."
    if len(cnf.legend) < cnf.variables:
        text += " The variables without a meaning are for counting."
    return Step(text, cut_short(lines[: _MOST_LINES + 1], len(lines) - 1) if cnf.clauses else ())


def _variable(literal: int) -> Literal:
    return Literal(f"v{abs(literal)}", Op.EQ, int(literal > 0))


def _meaning(clause: SatClause, cnf: CnfProblem) -> str:
    """A clause as an implication, whose conditions are its negative literals."""
    given, then = [-x for x in clause if x < 0], [x for x in clause if x > 0]
    if then:
        conclusion = _said(then, cnf, " or ")
    elif given:
        conclusion = worded("not (", _said([given.pop()], cnf, ""), ")")
    else:
        return "nothing can do what is needed"
    return worded("if ", _said(given, cnf, " and "), ", then ", conclusion) if given else conclusion


def _said(variables: Sequence[int], cnf: CnfProblem, word: str) -> str:
    """Meanings that differ only at the end share their start: "term 1 has x1 or x2"."""
    meanings = [cnf.encoding.variables.meaning(each) or ("", _variable(each)) for each in variables]
    runs = groupby(meanings, key=lambda meaning: meaning[0])
    return joined([worded(start, joined([worded(end) for _, end in run], word)) for start, run in runs], f",{word}")


def _model_near(cnf: CnfProblem, state: SearchState, answer: Concept) -> tuple[Model, _Solved] | None:
    """Of the first few models, one that gives the answer; or else the first."""
    sat, concept_class, first = Sat(state.deadline), state.problem.concept_class, None
    sat.add(cnf.clauses)
    for _ in range(_MODELS_TRIED):
        if not sat.advance(conflicts=20_000):
            break
        hypothesis = cnf.encoding.decode(model := sat.model())
        concept = concept_class.form(state.reduced.lift(hypothesis))
        solved = _Solved(_DECODED, hypothesis, concept_class.simplify(concept, state.problem.sample, state.deadline))
        if solved.concept.identity() == answer.identity():
            return model, solved
        first = first or (model, solved)
        sat.add(cnf.encoding.exclude(model))
    return first


def _model(cnf: CnfProblem, model: Model) -> Step:
    meanings = dict(cnf.legend)
    lines = [(worded(_variable(each)), meanings.get(each, "")) for each in sorted(model) if each <= cnf.variables]
    if not lines:
        return Step("It finds a model, in which every variable is false.")
    text = "It finds a model with these variables true. Decoding keeps the choices that some row needs:"
    return Step(text, cut_short([("variable", "meaning"), *lines[:_MOST_LINES]], len(lines)))


def _unknowns(table: PointTable) -> list[str]:
    return [*(f"w{j + 1}" for j in range(len(table.coordinates))), "b"]


def _inequalities(encoding: LinearEncoding) -> Step:
    table = encoding.table
    lines = [("row", "inequality")]
    for row in [*range(table.count), *encoding.fixed]:
        name = "any" if row == FIXED else f"{table.sample.rows[row]} {'+' if table.labels[row] else '-'}"
        weights = tuple((unknown, a) for unknown, a in zip(_unknowns(table), encoding.vector(row), strict=True) if a)
        lines.append((name, abridged(Linear(weights, Fraction(0)))))
    text = (
        "Each row is a linear inequality in the weights w, one for each coordinate, and the threshold b. "
        "Any solution can be scaled, so an LP may ask for at least 1 in place of more than 0:"
    )
    return Step(text, tuple(lines))


def _solution(table: PointTable, hypothesis: Expression) -> Step:
    assert isinstance(hypothesis, Linear)
    weights, meanings = dict(hypothesis.weights), LinearEncoding(table).meanings
    values = map(number_text, [*(weights.get(each, 0) for each in table.coordinates), hypothesis.threshold])
    names = (worded(Literal(unknown, Op.EQ, 1)) for unknown in _unknowns(table))
    return Step("The solution:", (("unknown", "meaning", "value"), *zip(names, meanings, values, strict=True)))
