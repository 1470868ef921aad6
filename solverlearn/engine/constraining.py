"""Constraints, penalties and class weights as a user states them, turned into what a result stores."""

import math
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from typing import Any

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF
from solverlearn.classes.saved import literals_json
from solverlearn.classes.table import constraints_named
from solverlearn.core import bits
from solverlearn.core.categories import truth
from solverlearn.core.column import Column, Kind
from solverlearn.core.domain import domain_of
from solverlearn.core.errors import InputError
from solverlearn.core.expression import FALSE, features
from solverlearn.core.numbers import parse_fraction
from solverlearn.core.phrases import listed, phrase
from solverlearn.core.problem import Constraint, Cost, Group, groups_of, penalised
from solverlearn.core.sample import Sample
from solverlearn.core.weights import ClassWeight
from solverlearn.data.frames import label_text
from solverlearn.data.labels import find_label
from solverlearn.reductions.literals import suits

_ALL = "all"


def quantity(flag: str, value: object, whole: Fraction | int, example: str) -> Fraction:
    """A number that is not negative, or a share of the whole such as "5%"."""
    text = str(value).strip()
    number = parse_fraction(text.removesuffix("%").strip())
    if number is None or number < 0:
        raise InputError(f"{flag} must be {example}, not {text!r}")
    return number * whole / 100 if text.endswith("%") else number


def stated(given: Iterable[tuple[str, Any]], sample: Sample, concept_class: ConceptClass) -> list[Constraint]:
    """The constraints for one sample. One that asks nothing is left out."""
    values = {name: value for name, value in given if value is not None}
    if hasattr(values.get("max_conditions"), "__index__") and not isinstance(values["max_conditions"], bool):
        values["max_conditions"] = int(values["max_conditions"])
    if "min_support" in values:
        values["min_support"] = _support(values["min_support"], len(sample))
    values |= _directions({name: values[name] for name in ("increasing", "decreasing") if name in values}, sample)
    if "require" in values:
        written_as = concept_class if concept_class.grammar else DNF()  # Any other class goes on to refuse them.
        values["require"] = list(map(literals_json, _required(values["require"], sample, written_as)))
    constraints = constraints_named((name, value) for name, value in values.items() if value not in (None, []))
    _refuse_conflicts(constraints, sample, concept_class)
    return constraints


def penalty_ladder(sample: Sample) -> list[Cost]:
    """From about half the square root of the rows, which is more than chance gains, down to a quarter of a row."""
    rows = max(1, len(sample))
    mean = sample.weights.amount(sample.weights.total(bits.everything(len(sample)))) / Fraction(rows)
    row = Fraction(f"{float(mean):.2g}")
    return [penalised(row * Fraction(2) ** power, sample) for power in range(int(math.log2(rows) / 2) - 1, -3, -1)]


def default_penalty(sample: Sample) -> Cost:
    """It stands until cross-validation has chosen one."""
    ladder = penalty_ladder(sample)
    return ladder[len(ladder) // 2]


def class_weight_of(value: object, sample: Sample, every_label: Collection[str] = ()) -> ClassWeight | None:
    """From "balanced", a mapping, or texts such as "yes=5". A label that is not named weighs 1.

    Where `every_label` is learned against the rest, each weight counts in its own label's sample alone.
    """
    if value is None:
        return None
    if isinstance(value, Mapping):
        pairs = [(label_text(label) or "", weight) for label, weight in value.items()]
    else:
        texts = [str(each).strip() for each in (value if isinstance(value, list | tuple) else [value])]
        if texts == ["balanced"]:
            return _balanced(sample)
        if odd := [text for text in texts if "=" not in text]:
            raise InputError(f"--class-weight must be balanced or LABEL=WEIGHT, as in yes=5, not {odd[0]!r}")
        pairs = [(label.strip(), weight) for label, _, weight in (text.rpartition("=") for text in texts)]
    own = [sample.target.label(False), sample.target.label(True)]
    labels = list(every_label or own)
    weights = dict.fromkeys([*own, *labels], Fraction(1))
    for label, weight in pairs:
        if (place := find_label(label, labels)) is None:
            raise InputError(f"--class-weight names {label!r}, but the labels are {listed(map(repr, labels))}")
        number = parse_fraction(str(weight).strip())
        if number is None or number <= 0:
            raise InputError(f"--class-weight needs a number above 0 for {label!r}, not {weight!r}")
        weights[labels[place]] = number
    if every_label:
        return None if weights[own[1]] == 1 else ClassWeight(Fraction(1), weights[own[1]])
    return ClassWeight(*map(weights.__getitem__, own))


def _balanced(sample: Sample) -> ClassWeight | None:
    """Each label gets half of the total weight."""
    total, positive = map(sample.weights.total, (bits.everything(len(sample)), sample.positives))
    if positive in (0, total):
        return None
    return ClassWeight(Fraction(total, 2 * (total - positive)), Fraction(total, 2 * positive))


def _support(value: object, rows: int) -> int | None:
    support = quantity("--min-support", value, rows, "a count of rows such as 20, or a share such as 1%")
    if support.denominator > 1 and not str(value).strip().endswith("%"):
        raise InputError(f"--min-support {value} is not a number of rows; for a share, write it as in 1%")
    if support > rows:
        raise InputError(f"--min-support {value} is more than the {rows:,} rows")
    return math.ceil(support) or None


def _directions(given: Mapping[str, Any], sample: Sample) -> dict[str, list[str]]:
    """`all` is each column that has an order, unless the other direction names it."""
    named = {flag: _names(value, sample) for flag, value in given.items()}
    if both := set(named.get("increasing", ())) & set(named.get("decreasing", ())):
        raise InputError(
            f"--increasing and --decreasing both name {listed(sorted(both))}; --ignore leaves a column out"
        )
    chosen = {name for names in named.values() for name in names}
    rest = [column.name for column in sample.frame.columns if _has_order(column) and column.name not in chosen]
    for flag, names in named.items():
        if _ALL in names and _ALL not in sample.names:
            if not any(map(_has_order, sample.frame.columns)):
                raise InputError(f"--{flag} all finds no column with an order: numbers, dates, or yes and no")
            named[flag] = names = [name for name in names if name != _ALL] + rest
        for name in names:
            if name not in sample.names:
                raise InputError(f"--{flag} names {name!r}, but the features are {listed(sample.names)}")
            if not _has_order(sample.frame.column(name)):
                raise InputError(f"--{flag} needs an order, but column {name!r} holds categories; code them as numbers")
    return named


def _names(value: object, sample: Sample) -> list[str]:
    """A comma separates names, unless the whole text is one."""
    texts = [str(value)] if isinstance(value, str) or not isinstance(value, Iterable) else list(map(str, value))
    parts = ([text] if text in sample.names else map(str.strip, text.split(",")) for text in texts)
    return list(dict.fromkeys(name for names in parts for name in names))


def _has_order(column: Column) -> bool:
    return column.kind is not Kind.CATEGORY or list(map(truth, column.level_texts())) == [False, True]


def _required(value: object, sample: Sample, concept_class: ConceptClass) -> list[Group]:
    from solverlearn.formulas.parser import formula_from
    from solverlearn.formulas.possible_rows import is_same
    from solverlearn.logic.recognising import concept_from

    grammar = concept_class.grammar
    assert grammar is not None
    groups: dict[frozenset[Any], Group] = {}
    for text in value if isinstance(value, list | tuple) else [value]:
        what = f"the required rule {str(text)!r}"
        try:
            formula = formula_from(text, sample.names)
        except InputError as fault:
            raise InputError(f"{what} cannot be read: {fault.with_flags}") from None
        if absent := [repr(name) for name in features(formula.expression) if name not in sample.names]:
            raise InputError(f"{what} tests {listed(absent)}, which the data does not have as a feature")
        idle = f"{what} {'always holds, so it rules nothing out' if grammar.clauses else 'can never hold'}"
        if not (rules := groups_of(concept_from(formula, concept_class, sample, what))):
            raise InputError(idle)
        for group in rules:
            for literal in group:
                column = sample.frame.column(literal.feature)
                unseen = isinstance(literal.value, str) and isinstance(column.levels, tuple)
                if not suits(literal, column) or (unseen and literal.value not in column.level_texts()):
                    raise InputError(f"{what} tests {phrase(literal)}, which does not suit that column's cells")
            reach = grammar.reach(group)
            if is_same(FALSE, reach, domain_of(sample.frame, features(reach))):
                raise InputError(idle if len(rules) == 1 else f"a part of {idle}")
            groups.setdefault(frozenset(group), tuple(dict.fromkeys(group)))
    return list(groups.values())


def _refuse_conflicts(constraints: list[Constraint], sample: Sample, concept_class: ConceptClass) -> None:
    """A required rule that breaks another constraint is a slip, and not a finding about the data."""
    if (plain := concept_class.grammar) is None or plain.single:
        return
    for group in (group for each in constraints for group in each.narrowed(plain).required):
        alone = concept_class.form(plain.formula((group,)))
        if not plain.shortest <= len(group) <= (plain.longest or len(group)):
            raise InputError(f"the required rule {alone} cannot be part of a {concept_class.title}")
        for other in constraints:
            grammar = other.narrowed(plain)
            if not grammar.required and not grammar.admits(alone, sample.frame):
                raise InputError(f"the required rule {alone} breaks {other.flag}, which asks for {other}")
