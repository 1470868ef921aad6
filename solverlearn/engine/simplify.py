"""The smallest formula for a function: a formula, a PLA, a truth table, a sample of bits or a saved concept."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import class_named
from solverlearn.core import bits, limits
from solverlearn.core.column import Column, Kind
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import CUBES, BooleanFunction, Cover, Expansion, cover_from, from_line, line_of, marks_of
from solverlearn.core.deadline import Deadline
from solverlearn.core.domain import frame_for
from solverlearn.core.errors import InputError, LimitError, warn
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Expression, Literal, Not, Op, Or, atoms, feature_of
from solverlearn.core.outcome import Found, Interrupted, Outcome, Prime, Run
from solverlearn.core.phrases import listed, phrase, quoted
from solverlearn.core.sample import Frame, Sample, assemble, require_two_labels
from solverlearn.data.cells import unlike
from solverlearn.data.functions import options_in
from solverlearn.data.recipe import DEFAULTS, ReadOptions
from solverlearn.data.truth_tables import counting
from solverlearn.engine.learn import learn
from solverlearn.engine.options import AnswerOptions, deadline_of, takes
from solverlearn.engine.sources import resolve
from solverlearn.formulas.parser import ParsedFormula, formula_from, formula_of, wired
from solverlearn.formulas.possible_rows import every_row
from solverlearn.formulas.rewriting import complement, conformed, substituted
from solverlearn.search.cubes.primes import primes_of
from solverlearn.solvers.supervise import supervise

Notify = Callable[[str], None]

_LISTING_SHARE = 0.25
_FORMS = {"dnf": "dnf", "cnf": "cnf", "factored": "dnf", "smallest": "formula", "smallest-xor": "xor-formula"}
_CURE = "no two-level formula of a useful size may exist, as for a wide XOR; or the other --form may be smaller"


def function_from(
    source: Any,
    value: bool,
    dont_care: Any = None,
    options: ReadOptions = DEFAULTS,
    notify: Notify = lambda _: None,
    describes: bool = True,
) -> BooleanFunction:
    """A formula is multiplied out where it has this `value`: 1 for a DNF, and 0 for a CNF.

    Unless it `describes`, `notify` hears only of what the user should check, and not how a file was read.
    """
    function = _function(source, value, options, notify, describes)
    if dont_care is None:
        return function
    extra = _function(dont_care, True, DEFAULTS, notify, describes, function.names)
    if extra.on is None or (extra.outputs[1:] and set(extra.outputs) != set(function.outputs)):
        raise InputError(
            f"--dont-care needs one output for all, or the outputs {listed(map(quoted, function.outputs))}"
        )
    if strays := [quoted(name) for name in extra.names if name not in function.names]:
        notify(f"Only the don't-cares mention {listed(strays)}.")
    names = list(dict.fromkeys([*function.names, *extra.names]))
    everything = bits.everything(len(function.outputs))
    free = extra.over(names, function.outputs if extra.outputs[1:] else extra.outputs).on or {}
    return _with_dont_cares(function, names, free if extra.outputs[1:] else dict.fromkeys(free, everything))


def functions_again(source: Any, outcomes: Sequence[Outcome], notify: Notify = lambda _: None) -> list[Sample]:
    """The function that each outcome is about, with the don't-cares that were given beside its source."""
    run = outcomes[0].run
    whole = _function(source, "cnf" not in run.concept_class, options_in(dict(run.reading)), notify)
    functions = (_as_in(outcome, whole) for outcome in outcomes)
    return [each if run.method == CUBES else _listed(each) for each in functions]


def _as_in(outcome: Outcome, function: BooleanFunction) -> BooleanFunction:
    """Inputs and outputs are matched by name, since evidence has them in the order that the run had."""
    run, outputs = outcome.run, function.outputs
    if run.reading.get("output") in outputs:
        outputs = (run.reading["output"],)
    elif isinstance(outcome, Found) and outcome.concept.outputs.keys() == set(outputs):
        outputs = tuple(outcome.concept.outputs)
    added = run.reading.get("dont_care")
    if (run.columns.keys() - set(function.names) and added is None) or set(function.names) - run.columns.keys():
        return function
    function = function.over([*run.columns], outputs)
    try:
        free = cover_from(from_line(line, len(run.columns), len(outputs)) for line in added or ())
    except (TypeError, ValueError):
        raise InputError("the result is damaged: its don't-cares are not cubes of this function") from None
    return _with_dont_cares(function, function.names, free)


def _with_dont_cares(function: BooleanFunction, names: Sequence[str], free: Cover) -> BooleanFunction:
    wide, width = function.over(names, function.outputs), len(function.outputs)
    texts = [line_of(cube, fed, len(names), width) for cube, fed in free.items()]
    both = cover_from([*wide.free.items(), *free.items()])
    reading = {**function.reading, "dont_care": texts}
    return BooleanFunction(names, wide.outputs, on=wide.on, off=wide.off, free=both, reading=reading)


def _function(
    source: Any, value: bool, options: ReadOptions, notify: Notify, describes: bool = True, names: Collection[str] = ()
) -> BooleanFunction:
    is_text, heard = isinstance(source, str) or hasattr(source, "__fspath__"), list[str]()
    given: Sequence[Any] = resolve(source, names, heard.append, options) if is_text else [source]
    for line in heard if describes else heard[1:]:
        notify(line)
    given = source if isinstance(source, list | tuple) and source else given
    if len(given) == 1 and isinstance(given[0], Sample):
        require_two_labels(given[0], "simplify")
        return given[0] if isinstance(given[0], BooleanFunction) else _of_rows(given[0])
    known = {name for each in given if isinstance(each, Outcome) for name in _bit_columns(each.run)}
    formulas = wired([formula for each in given for formula in _formulas(each, names)], notify)
    others = {name for each in given if isinstance(each, Outcome) for name in each.run.columns} - known
    for atom in (atom for each in formulas for part in (each.expression, each.dont_care) for atom in atoms(part)):
        if feature_of(atom) in others or not (isinstance(atom, Literal) or atom in known):
            test = phrase(atom) if isinstance(atom, Literal) else f"the number {quoted(atom)}"
            raise InputError(f"simplify takes a function of bits, but this one tests {test}")
    formulas = _over_tests(formulas, notify)
    inputs = [name for name in dict.fromkeys(v for each in formulas for v in each.variables) if name not in others]
    unnamed = unlike(inputs, [f"y{number if formulas[1:] else ''}" for number in range(1, len(formulas) + 1)])
    outputs = [each.name or name for each, name in zip(formulas, unnamed, strict=True)]
    if len(set(outputs)) < len(outputs):
        raise InputError(f"two outputs share the name {quoted(max(outputs, key=outputs.count))}")
    expansion, pairs = Expansion(inputs, _CURE), list(enumerate(formulas))
    own = cover_from((cube, 1 << at) for at, each in pairs for cube in expansion.cubes(each.expression, value))
    free = cover_from((cube, 1 << at) for at, each in pairs for cube in expansion.cubes(each.dont_care, True))
    return BooleanFunction(inputs, outputs, on=own if value else None, off=None if value else own, free=free)


def _over_tests(formulas: tuple[ParsedFormula, ...], notify: Notify) -> tuple[ParsedFormula, ...]:
    """With an input for each test of a number or a category. Tests that cannot hold together are don't-cares."""
    parts = [part for each in formulas for part in (each.expression, each.dont_care)]
    found = dict.fromkeys(atom for part in parts for atom in atoms(part) if isinstance(atom, Literal))
    columns = {x.feature for x in found if x.op not in (Op.EQ, Op.NE) or x.value not in (0, 1, "0", "1")}
    if not columns:
        return formulas
    frame, inputs = frame_for(parts, None), dict[Literal, Literal]()
    for test in (each for each in found if each.feature in columns and each not in inputs):
        inputs[test] = Literal(phrase(test), Op.EQ, 1)
        if isinstance(opposite := complement(test, frame.column(test.feature)), Literal):
            inputs.setdefault(opposite, Literal(phrase(test), Op.EQ, 0))
    tests = [test for test, bit in inputs.items() if bit.value]
    notify(f"Each test counts as one input: {listed(map(phrase, tests))}.")
    impossible: list[Expression] = []
    for column in sorted(columns):
        own = [test for test in tests if test.feature == column]
        rows = every_row([conformed(test, frame) for test in own], frame)
        assert rows is not None
        passing = [evaluate(conformed(test, frame), rows) for test in own]
        cases = (zip(own, (each >> row & 1 for each in passing), strict=True) for row in range(rows.count))
        impossible.append(Not(Or(tuple(And(tuple(Literal(phrase(x), Op.EQ, v) for x, v in case)) for case in cases))))

    def over_inputs(expression: Expression) -> Expression:
        return substituted(expression, lambda test: inputs.get(test, test) if isinstance(test, Literal) else test)

    return tuple(
        formula_of(
            over_inputs(each.expression), map(phrase, tests), Or((over_inputs(each.dont_care), *impossible)), each.name
        )
        for each in formulas
    )


def _formulas(source: Any, names: Collection[str]) -> list[ParsedFormula]:
    """One for each output."""
    if isinstance(source, Found):
        return [formula_from(each) for each in source.as_formulas()]
    if isinstance(source, Concept):
        return [formula_of(each.expression, name=name) for name, each in source.outputs.items()] or [
            formula_from(source)
        ]
    return [formula_from(source, names)]


def _bit_columns(run: Run) -> list[str]:
    return [name for name, kind in run.columns.items() if kind == Kind.BOOLEAN]


def _of_rows(sample: Sample) -> BooleanFunction:
    if others := [quoted(column.name) for column in sample.frame.columns if column.kind is not Kind.BOOLEAN]:
        raise InputError(f"simplify takes a function of bits, unlike {listed(others)}; `learn` takes any sample")
    flags = np.stack([column.codes == value for column in sample.frame.columns for value in (0, 1)], axis=1)
    off, on = (dict.fromkeys(bits.from_words(bits.flags_to_words(flags[sample.labels == v])), 1) for v in (0, 1))
    for cube in off.keys() & on.keys():
        raise InputError(f"the row {marks_of(cube, len(sample.names))} has both labels")
    return BooleanFunction(sample.names, [sample.target.name], on=on, off=off)


@takes(AnswerOptions)
def simplify(
    expression: Any, dont_care: Any = None, form: str = "dnf", *, primes: bool = False, **options: Unpack[AnswerOptions]
) -> Outcome:
    """The DNF with the fewest terms, or with `form="cnf"` the CNF with the fewest clauses, that equals a function.

    With `form="smallest"` it is the formula of any shape with the fewest leaves, and "smallest-xor" allows XOR.

    The function is a formula as text or in sympy, a concept, an outcome, a sample of bits, or the path of a PLA, a
    truth table, a formula or a result. A list of formulas is several outputs, and a term that they share counts once.
    `dont_care` is any of the same, and says where the value is left open. With `primes`, the outcome lists the prime
    implicants too. The other keywords, time-outs and Ctrl-C are as for `learn`.

    >>> print(simplify("a & b | a & ~b | b & c").concept)
    a or (b and c)
    """
    deadline, read = deadline_of(options["time_limit"]), list[str]()
    concept_class = class_of(form)
    function = function_from(expression, form != "cnf", dont_care, notify=read.append, describes=False)
    warn(read)
    if (needs_rows := concept_class.route_for_cubes() is None) and (function.outputs[1:] or primes):
        raise InputError(f"--form {form} takes {'no --primes' if primes else 'one output at a time'}")
    sample = _listed(function) if needs_rows else function
    options["time_limit"] = deadline.within(deadline.remaining * (1 - _LISTING_SHARE)) if primes else deadline
    outcome = learn(sample, concept_class, **options)
    return _with_primes(outcome, function, deadline, options["notify"]) if primes else outcome


def _with_primes(
    outcome: Outcome, function: BooleanFunction, deadline: Deadline, notify: Callable[[str], None]
) -> Outcome:
    listed: list[tuple[Prime, ...]] = []
    why = "the run ended first; raise --time-limit"
    if isinstance(outcome, Found):
        try:
            supervise(lambda: listed.append(primes_of(function, outcome.concept.layout, deadline)), deadline)
        except LimitError as error:
            why = error.with_flags
        except KeyboardInterrupt:
            raise Interrupted(outcome) from None
        if listed:
            return replace(outcome, primes=listed[0])
    notify(f"The primes are not listed: {why}.")
    return outcome


def class_of(form: str) -> ConceptClass:
    """A factored form is made from the DNF."""
    if form not in _FORMS:
        raise InputError(f"--form is one of {', '.join(_FORMS)}, not {form!r}")
    return class_named(_FORMS[form])


def _listed(function: BooleanFunction) -> Sample:
    """All the rows to which a function of one output gives a value."""
    limits.require(len(function.names), limits.PLA_INPUTS, "inputs", "use --form factored")
    frame = Frame(tuple(map(Column.of_bits, function.names, counting(len(function.names)))), 2 ** len(function.names))
    formula = as_formula(function)
    labels, free = (bits.unpack(evaluate(each, frame), frame.count) for each in (formula.expression, formula.dont_care))
    reading = {**function.reading, "enumerated": True, "function": True}
    return assemble(frame, labels, function.target, reading=reading).take(~free)


def as_formula(function: BooleanFunction) -> ParsedFormula:
    """Of one output, with its unlisted rows among the don't-cares."""
    on, off, free = (
        Or(tuple(And(tuple(map(function.literals.__getitem__, bits.members(cube)))) for cube in cover or ()))
        for cover in (function.on, function.off, function.free)
    )
    unlisted = () if function.on is None or function.off is None else (Not(Or((on, off))),)
    return ParsedFormula(Not(off) if function.on is None else on, function.names, Or((*free.parts, *unlisted)))
