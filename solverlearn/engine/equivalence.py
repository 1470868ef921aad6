"""Whether two formulas, concepts or tables are the same function."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from solverlearn.core import bits
from solverlearn.core.column import Kind
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import BooleanFunction
from solverlearn.core.deadline import Deadline
from solverlearn.core.domain import Domain, TextRow, frame_for, possible_row, text_row
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Expression, Linear, Literal, Not, Op, Or
from solverlearn.core.numbers import number_text, parse_decimal
from solverlearn.core.outcome import Found
from solverlearn.core.phrases import quoted
from solverlearn.core.sample import Frame, Sample, assemble, require_two_labels
from solverlearn.data.source import Source, source_name
from solverlearn.engine.options import require_seconds
from solverlearn.engine.simplify import as_formula
from solverlearn.engine.sources import is_path, resolve
from solverlearn.formulas.parser import ParsedFormula, formula_from, formula_of, parse
from solverlearn.formulas.possible_rows import difference
from solverlearn.formulas.rewriting import conformed, renamed, substituted
from solverlearn.formulas.textbook import factors_of, twin
from solverlearn.solvers.supervise import supervise


@dataclass(frozen=True)
class Equivalence:
    """True if the two agree on every row. If not, `row` is one on which they differ, with their `values` on it."""

    row: TextRow | None = None
    values: tuple[bool, bool] | None = None

    def __bool__(self) -> bool:
        return self.row is None


class Undecided(LimitError):
    """Neither a proof nor a row was found."""


def equivalent(a: Any, b: Any, *, time_limit: float | None = 60) -> Equivalence:
    """Whether two formulas are the same function. Each is text, a path, a sympy expression, a concept or a `Found`.

    Thresholds are taken in order, a column has one category, and don't-cares are passed over. A `Sample` is compared
    on its rows. If the question cannot be settled in time, InputError says so.

    >>> bool(equivalent("A'B + AB", "B")), equivalent("a | b", "a ^ b").row
    (True, {'a': '1', 'b': '1'})
    """
    require_seconds(time_limit)
    a, b = (_only_output(each) if is_path(each) else each for each in (a, b))
    names = [name for each in (a, b) if not isinstance(each, str) for name in names_in(each)]
    a, b = (formula_from(each, names) if isinstance(each, str) else each for each in (a, b))
    return compared(a, b, Deadline(time_limit))


def _only_output(path: Source) -> Any:
    first, *others = resolve(path)
    if others:
        raise InputError(f"{source_name(path)} has {len(others) + 1:,} outputs; `solverlearn equivalent` pairs them")
    return first


def names_in(side: Any) -> Sequence[str]:
    return require_two_labels(side, "equivalent").names if isinstance(side, Sample) else formula_from(side).variables


def compared(a: Any, b: Any, deadline: Deadline) -> Equivalence:
    answers: list[Equivalence] = []
    try:
        supervise(lambda: answers.append(_compared(a, b, deadline)), deadline)
    except LimitError as error:
        raise Undecided(f"undecided: {error.with_flags}") from None
    if not answers:
        raise Undecided("undecided: time ran out; raise --time-limit")
    return answers[0]


def _beside(side: Any, other: Any) -> Any:
    """A formula as it reads beside another, in which `AB` may be a product, `x_2` be `x2`, and a value a variable."""
    if not isinstance(side, ParsedFormula):
        return side
    names = set(names_in(other))
    for value in sorted(side.bare_values & {*names, *side.variables}) if isinstance(other, ParsedFormula) else ():
        raise InputError(f"after ==, {quoted(value)} is a category: put it in quotes, or write <-> for two variables")
    for word in (name for name in side.variables if name not in names):
        if factors_of(word) and side.expression == Literal(word, Op.EQ, 1) and factors_of(word) <= names:
            return parse(word, names)
        is_spelled = factors_of(word) <= names - {*side.variables} or factors_of(word) in map(factors_of, names)
        if factors_of(word) and is_spelled and isinstance(other, ParsedFormula):
            raise InputError(f"{quoted(word)} may be one name or a product: write & between a product's variables")
    theirs = names.difference(side.variables)
    twins = {name: twin(name) for name in side.variables if name not in names and twin(name) in theirs}
    if not twins:
        return side
    expression, dont_care = (renamed(each, twins) for each in (side.expression, side.dont_care))
    return formula_of(expression, (twins.get(name, name) for name in side.variables), dont_care, side.name)


def _compared(a: Any, b: Any, deadline: Deadline) -> Equivalence:
    if isinstance(a, BooleanFunction) or isinstance(b, BooleanFunction):
        a, b = (as_formula(each) if isinstance(each, BooleanFunction) else each for each in (a, b))
    a = _beside(a, b := _beside(b, a))
    if _are_opposed(a, b):
        b = _negated(b)
    if isinstance(a, Sample) and isinstance(b, Sample):
        return _on_common_rows(a, b)
    if isinstance(a, Sample):
        return _on_rows(a, formula_from(b))
    if isinstance(b, Sample):
        answer = _on_rows(b, formula_from(a))
        return replace(answer, values=answer.values and (answer.values[1], answer.values[0]))
    first, second, domain = formula_from(a), formula_from(b), _either(_domain(a), _domain(b))
    learned = [formula.expression for side, formula in ((a, first), (b, second)) if isinstance(side, Found | Concept)]
    written = first.expression, second.expression, Not(Or((first.dont_care, second.dont_care)))
    given = _spelled_alike(written, frame_for(learned, domain))
    frame = frame_for(given, domain)
    one, other, cared = (substituted(conformed(each, frame), partial(_as_threshold, frame)) for each in given)
    row = difference(one, other, frame, deadline, cared)
    if row is None:
        return Equivalence()
    cells = possible_row(row, frame)
    if cells is None or evaluate(one, cells) == evaluate(other, cells):
        raise AssertionError("the formulas agree on the row that should tell them apart")
    value = bool(evaluate(one, cells))
    # A declared variable that neither reads is still part of the row.
    unread = (name for side, formula in ((a, first), (b, second)) if not _domain(side) for name in formula.variables)
    order = dict.fromkeys([*(name for name in first.variables if name in row), *unread, *row])
    return Equivalence({name: row.get(name, "0") for name in order}, (value, not value))


def _spelled_alike(expressions: Iterable[Expression], known: Frame) -> list[Expression]:
    """With one spelling for the categories `1` and `1.0`, unless the `known` columns have both."""
    exact = [(each.name, text) for each in known.columns if each.kind is Kind.CATEGORY for text in each.level_texts()]
    kept, chosen = set(exact), {(name, parse_decimal(text)): text for name, text in exact}

    def respelled(test: Expression) -> Expression:
        match test:
            case Literal(name, op, str(text)) if (name, text) not in kept and parse_decimal(text) is not None:
                return Literal(name, op, chosen.setdefault((name, parse_decimal(text)), text))
        return test

    return [substituted(each, respelled) for each in expressions]


def _are_opposed(a: Any, b: Any) -> bool:
    """Whether the positive label of one is the negative label of the other, as the rarer of two may well be."""
    if not (isinstance(a, Sample | Found) and isinstance(b, Sample | Found)):
        return False
    one, other = (each.target if isinstance(each, Sample) else each.run.target for each in (a, b))
    return (one.positive, one.negative) == (other.negative, other.positive)


def _negated(side: Sample | Found) -> Sample | Found:
    if isinstance(side, Sample):
        return assemble(side.frame, ~side.labels, side.target)
    return replace(side, concept=replace(side.concept, expression=Not(side.concept.expression)))


def _as_threshold(frame: Frame, test: Expression) -> Expression:
    """A sum of one number is a threshold on it, which SAT can reason about."""
    match test:
        case Linear(((str(name), weight),), bound) if weight and frame.column(name).kind is Kind.NUMBER:
            cut = parse_decimal(number_text(bound / weight))
            if cut is not None and not frame.column(name).may_be_missing:
                return Literal(name, Op.GT, cut) if weight > 0 else Not(Literal(name, Op.GE, cut))
    return test


def _domain(side: Any) -> Domain:
    concept = side.concept if isinstance(side, Found) else side
    return (concept.domain if isinstance(concept, Concept) else None) or {}


def _either(first: Domain, second: Domain) -> Domain:
    merged = {**first, **second}
    for name in first.keys() & second.keys():
        if first[name].kind is not second[name].kind:
            kinds = f"{first[name].kind} in the first one's data and {second[name].kind} in the second's"
            raise InputError(f"column {name!r} is of the kind {kinds}; compare each with a table instead")
        merged[name] = first[name].union(second[name])
    return merged


def _on_rows(table: Sample, formula: ParsedFormula) -> Equivalence:
    frame = table.frame
    given = _spelled_alike((formula.expression, formula.dont_care), frame)
    accepted, free = (evaluate(conformed(each, frame), frame) for each in given)
    if not (wrong := (accepted ^ table.positives) & ~free):
        return Equivalence()
    label = bool(table.labels[bits.lowest(wrong)])
    return Equivalence(text_row(frame, bits.lowest(wrong)), (label, not label))


def _on_common_rows(first: Sample, second: Sample) -> Equivalence:
    if set(first.names) != set(second.names):
        raise InputError("two tables can be compared only if their columns have the same names")
    listed = {(frozenset(text_row(second.frame, i).items()), label) for i, label in enumerate(second.labels.tolist())}
    common = False
    for i, label in enumerate(first.labels.tolist()):
        cells = frozenset((row := text_row(first.frame, i)).items())
        if (cells, not label) in listed:
            return Equivalence(row, (label, not label))
        common |= (cells, label) in listed
    if not common:
        raise InputError("the two tables have no row in common, so there is nothing to compare")
    return Equivalence()
