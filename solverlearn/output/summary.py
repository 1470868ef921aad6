"""An outcome in words, for the terminal and for pages. All text here is plain, and each printer escapes it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.constraints import constraints_named
from solverlearn.classes.table import class_of_run
from solverlearn.core import bits
from solverlearn.core.concept import Layout, Rule
from solverlearn.core.cubes import CUBES
from solverlearn.core.decision import Decision
from solverlearn.core.evaluation import evaluate, first_reached
from solverlearn.core.expression import (
    TRUE,
    And,
    Expression,
    Linear,
    Literal,
    Op,
    Or,
    Ruling,
    Sphere,
    parts_of,
    tested_categories,
)
from solverlearn.core.outcome import Bounds, Found, HeldOut, Objective, Outcome, Refuted, Run, Unknown
from solverlearn.core.phrases import amount_text, counted, listed, percent, phrase, printable, value_text
from solverlearn.core.problem import ERRORS, LITERALS, PENALISED, SIZE
from solverlearn.core.sample import Frame, Sample, assemble
from solverlearn.data.roles import is_mostly_unique
from solverlearn.formulas.possible_rows import Probes
from solverlearn.formulas.rewriting import literal_count
from solverlearn.output.exports import expression_in
from solverlearn.output.shortest import Form
from solverlearn.pac.guarantee import NOT_DRAWN

TextTable = tuple[tuple[str, ...], ...]
"""A header, then the lines."""
Report = list[str | TextTable]
"""Paragraphs and tables, of which the first is the answer. An empty paragraph is a gap."""

DEFAULT_PENALTY = "The penalty is a default: there was too little time or data to choose one by cross-validation."
FEW_ROWS = 50
"""With fewer, noise cannot be told from a rule."""

_LINE = 120
_LONGEST_LINE = 100
_PENALTY_ADVICE = "Try `solverlearn fit` or --penalty auto for short rules that allow errors"
_MANY_CONDITIONS, _ROWS_A_CONDITION = 16, 5
_MOST_ROWS = 40
_MOST_COLUMNS = 24


@dataclass(frozen=True)
class RuleLine:
    """`rows` is how many the rule decides, of which `wrong` have the other label; None if it only opens a block."""

    text: str
    rows: int | None
    wrong: int = 0
    rate: str = ""


def verdict(outcome: Outcome) -> list[str]:
    """The answer in one sentence, and then what is proved about it."""
    title = class_of_run(outcome.run).title
    match outcome:
        case Found(held_out=HeldOut() as figures):
            return list(_held_out(outcome, figures))
        case Found():
            return [_found(outcome, title), *_guarantees(outcome, title)]
        case Refuted(certificate) if outcome.run.is_of_a_function:
            return [f"No {title}{_size_cap(outcome.run)} equals the function.", certificate.reason]
        case Refuted(certificate):
            rows = counted(outcome.run.examples, "row")
            none = f"No {title}{_size_cap(outcome.run)} fits the {rows}{_error_cap(outcome.run)}"
            return [
                none + " within the constraints" * bool(outcome.run.constraints) + ".",
                *_terms(outcome.run),
                certificate.reason,
            ]
        case Unknown(reason):
            advice = [f"{_PENALTY_ADVICE}."] * (outcome.run.max_errors == 0 and _takes_a_penalty(outcome.run))
            return [
                f"Undecided: {reason}.",
                f"A {title} that fits may or may not exist.",
                *_certified_gap(outcome),
                *advice,
            ]


def _held_out(found: Found, figures: HeldOut) -> Iterator[str]:
    """What `fit` opens with, for a reader who knows no learning theory."""
    target, totals = found.run.target, list(map(sum, zip(*found.plain_counts, strict=True)))
    commonest = target.label(target.listed[totals.index(max(totals))]) if totals else ""
    yield (
        f"This model is right on {percent(figures.accuracy)} of rows that it has not seen. "
        f"Always saying {commonest!r} is right on {percent(figures.constant_accuracy)}."
    )
    if figures.auc is not None:
        yield f"A {target.positive!r} row scores above another in {figures.auc:.0%} of pairs (AUC {figures.auc:.2f})."
    rows, conditions = counted(found.run.examples, "row"), counted(found.concept.literals, "condition")
    yield f"That is by cross-validation on the {rows}. Learned from all of them, it has {conditions}."
    yield from _terms(replace(found.run, penalty=None))


def rate_caption(found: Found) -> str:
    """Only the rules of `fit` show their rates."""
    target = found.run.target
    return "" if found.held_out is None else "right" if target.many else printable(f"rate of {target.positive}")


def closest_found(unknown: Unknown, sample: Sample) -> Found:
    """An undecided run's closest concept, in the shape that `heading` and `rule_lines` take."""
    assert unknown.closest is not None
    wrong = sample.rows[bits.members(unknown.closest.mistakes(sample))]
    return Found(unknown.closest, misclassified=tuple(wrong.tolist()), run=unknown.run)


def closest_caption(unknown: Unknown) -> str:
    assert unknown.closest is not None and unknown.gap is not None and unknown.gap.upper_bound is not None
    amount = counted(unknown.gap.upper_bound, _goal_noun(unknown.gap.name, unknown.closest.unit))
    return f"The closest found has {amount}, which is more than allowed."


def credits(outcome: Outcome) -> list[str]:
    """Which searches ran, and which of them found what."""
    finds = [("refutation", outcome.refuted_by)] if isinstance(outcome, Refuted) else []
    if isinstance(outcome, Found):
        finds = [("concept", outcome.found_by), *((f"bound on {o.name}", o.bound_by) for o in outcome.objectives)]
    lines = [f"Searches that ran: {', '.join(outcome.run.searches)}."] if outcome.run.searches else []
    return [*lines, *(f"The {find} came from: {search}." for find, search in finds if search)]


def label_caption(sample: Sample) -> str:
    """What tells one label's or output's result from the others."""
    return printable(f"{sample.target.name} = {sample.target.positive}")


def are_labels(samples: Sequence[Sample]) -> bool:
    """Whether there is one for each of a column's labels, rather than one for each output."""
    return len(samples) > 1 and samples[0].target.name == samples[1].target.name


def bounds_text(bounds: Bounds, size_unit: str) -> str:
    """How a search stands."""
    noun = _goal_noun(bounds.goal, size_unit)
    if bounds.upper is None:
        return f"searching; at least {counted(bounds.lower, noun)} needed" if bounds.lower else "searching"
    return f"best so far {counted(bounds.upper, noun)}; at least {amount_text(bounds.lower)} needed"


def heading(found: Found) -> str:
    """What the rules below it mean. Where other labels may have rules too, it says only which rows match this one."""
    concept, target = found.concept, found.run.target
    name, positive, negative = map(printable, (target.name, target.label(True), target.label(False)))
    if not concept.literals and target.many:
        return f"No rule was found. {name} is always {printable(str(concept.cases()[0].verdict))}."
    if not concept.literals:
        accepts, lead = evaluate(concept.expression, Frame((), 1)), "No rule was found. " * bool(found.misclassified)
        if target.negative is None:
            return f"{lead}{'Every' if accepts else 'No'} row matches {positive}."
        return f"{lead}{name} is always {positive if accepts else negative}."
    if concept.layout is Layout.STEPS:
        subject = name if target.negative is not None else f"Whether a row matches {positive}"
        return f"{subject} is decided by the first line that holds:"
    which = "any of these rules holds" if concept.layout is Layout.ANY else "all of these rules hold"
    which = which if len(concept.rules()) > 1 else "this rule holds"
    if target.negative is None:
        return f"A row matches {positive} when {which}:"
    return f"{name} is {positive} when {which}, and {negative} otherwise:"


def joint_verdict(decision: Decision, errors: int) -> list[str]:
    """What the concepts of several labels predict together, and on how many of their rows that is wrong."""
    rows, labels = decision.outcomes[0].run.examples, len(decision.outcomes)
    made = counted(errors, "error") if errors else "no error"
    lines = [
        f"Together, the rules for the {labels:,} labels make {made} on the {counted(rows, 'row')}.",
        f"A row that matches several labels gets the rarest of them. One that matches none gets {decision.default!r}.",
    ]
    given = {branch.label for branch in decision.branches}
    if len(given) == 1:
        lines.append(f"So every row is predicted {decision.default!r}.")
    elif never := [repr(label) for label in decision.labels if label not in given]:
        lines.append(f"Never predicted: {listed(never)}.")
    return lines


def simplified_lines(found: Found, form: Form | None = None) -> list[str]:
    """The formula in a form that was asked for; or else the simplified one, if it is shorter and fits on a line."""
    concept = found.concept
    if form is not None:
        whose = (f" ({printable(label)})" for label in found.run.target.many)
        pairs = zip(list(whose) or [""], found.as_formulas(), strict=False)
        return [f"{form.title()}{label}: {phrase(expression_in(form, each))}" for label, each in pairs]
    if concept.shortest is None or concept.shortest is concept.expression or literal_count(concept.shortest) > _LINE:
        return []
    line = f"Simplified: {phrase(concept.shortest)}"
    is_cases = concept.layout is Layout.STEPS and concept.literals
    is_shorter = literal_count(concept.shortest) < concept.literals or (
        (is_cases or isinstance(concept.expression, Linear | Sphere))
        and len(phrase(concept.shortest)) < len(str(concept))
    )
    return [line] if is_shorter and len(line) <= _LINE else []


def rule_lines(found: Found, sample: Sample) -> list[RuleLine]:
    if not found.concept.literals:
        return []
    if found.concept.layout is Layout.STEPS:
        return list(_step_lines(found, sample))
    cases, frame = found.concept.cases(), sample.frame
    if found.held_out is None:
        reached = [evaluate(case.reach, frame) for case in cases[:-1]]
    else:  # Each line then shows the rows that get its score.
        reached = list(first_reached((case.reach for case in cases), frame))
    texts = ((rule_text(case) or "otherwise") + _caution(case, sample) for case in cases)
    return [_counted(*line, sample) for line in zip(texts, reached, (case.verdict for case in cases), strict=False)]


def _step_lines(found: Found, sample: Sample) -> Iterator[RuleLine]:
    waiting = [bits.everything(len(sample))]  # For each open block, the rows that none of its lines has taken.
    for rule in found.concept.rules():
        del waiting[rule.depth + 1 :]
        rows = waiting[-1] if rule.condition is None else waiting[-1] & evaluate(rule.condition, sample.frame)
        waiting[-1] ^= rows
        if rule.verdict is None:
            waiting.append(rows)
            yield RuleLine(f"{rule_text(rule)}:{_caution(rule, sample)}", None)
        else:
            yield _counted(
                f"{rule_text(rule)}: {printable(found.run.target.label(rule.verdict))}{_caution(rule, sample)}",
                rows,
                rule.verdict,
                sample,
            )


def rule_text(rule: Rule) -> str:
    words = [rule.lead, "" if rule.condition is None else phrase(rule.condition)]
    return "    " * rule.depth + " ".join(filter(None, words))


def _caution(rule: Rule, sample: Sample) -> str:
    names = _identifiers(rule.condition or TRUE, sample)
    return f"  (warning: picks out single rows by {printable(listed(names))})" if names else ""


def _identifiers(expression: Expression, sample: Sample) -> list[str]:
    """The columns of mostly different categories in which it names a category that has only one row."""
    return [
        name
        for name, categories in tested_categories([expression]).items()
        if is_mostly_unique(sample.frame.column(name))
        and any(sample.frame.passing(Literal(name, Op.EQ, each)).bit_count() == 1 for each in categories)
    ]


def _counted(text: str, rows: bits.Bits, verdict: Ruling | None, sample: Sample) -> RuleLine:
    own, total = sample.rows_of[verdict or False], sample.weights.total
    rate = total(rows & (own if sample.target.many else sample.positives)) / max(1, total(rows))
    return RuleLine(text, rows.bit_count(), (rows & ~own).bit_count(), f"{rate:.1%}")


def rows_caption(found: Found) -> str:
    return "rules out" if found.concept.layout is Layout.ALL else "rows"


def worth_checking(found: Found) -> str:
    """A few errors may be slips in the labels. Many are not, and neither are most rows of a rare label."""
    run, errors = found.run, len(found.misclassified)
    are_few = 10 * errors <= max(run.examples, 100) and 2 * errors <= _rarer_rows(run)
    return ", and worth checking for a wrong label" * are_few


def _rarer_rows(run: Run) -> int:
    """Among many labels, those of an average one."""
    return run.examples // len(run.target.many) if run.target.many else min(run.positives, run.examples - run.positives)


def promise(found: Found) -> str | None:
    """What theory says about new rows, unless that is nothing or held-out rows say more."""
    if (guarantee := found.guarantee) is None or guarantee.vacuous or found.held_out:
        return None
    most, confidence = percent(guarantee.epsilon, math.ceil), f"{1 - guarantee.delta:.0%}"
    return f"On new i.i.d. rows: at most {most} wrong, with {confidence} confidence ({guarantee.basis})."


def row_table(samples: Sequence[Sample], numbers: tuple[int, ...]) -> TextTable:
    """The rows with these numbers, from one sample or one for each label.

    A large table is cut down, keeping the columns in which the rows differ.
    """
    sample = samples[0]
    places = np.flatnonzero(np.isin(sample.rows, numbers))[:_MOST_ROWS]
    shown = sample.take(places)
    columns = list(shown.frame.columns)
    if len(columns) > _MOST_COLUMNS:
        columns = ([c for c in columns if len(set(c.codes.tolist())) > 1] or columns)[:_MOST_COLUMNS]
    more = ("...",) if len(columns) < len(sample.names) else ()
    lines = [("row", *(printable(column.name) for column in columns), *more, printable(sample.target.name))]
    for i, number in enumerate(shown.rows.tolist()):
        cells = ("?" if (cell := column.cell(i)) is None else value_text(cell) for column in columns)
        own = next((x for x in samples if x.labels[places[i]]), sample)
        label = own.target.label(own.target.rulings[int(own.labels[places[i]])])
        lines.append((str(number), *cells, *more, printable(label)))
    if len(numbers) > len(shown):
        lines.append(("...", *[""] * (len(lines[0]) - 1)))
    return tuple(lines)


def wordy_columns(table: TextTable) -> list[int]:
    """The columns that read better aligned to the left."""
    columns = enumerate(zip(*table[1:], strict=True))
    return [i for i, cells in columns if any(len(cell) > 6 and cell.strip(">0123456789,.%") for cell in cells)]


def obstacle_caption(found: Found) -> str:
    assert found.obstacle is not None
    title, rows = class_of_run(found.run).title, len(found.obstacle.rows)
    return f"No {title} labels these {rows:,} possible rows as the {found.found_in} does:"


def obstacle_table(found: Found, sample: Sample) -> TextTable:

    assert found.obstacle is not None
    probes = Probes(found.concept.expression, sample.frame)
    rows = probes.labelled(map(probes.probe, found.obstacle.rows))
    return row_table([assemble(rows.frame, rows.labels, sample.target)], found.obstacle.certificate.rows)


def witness_caption(refuted: Refuted) -> str:
    rows, minimal = refuted.certificate.rows, refuted.certificate.minimal
    if not rows:
        return "The constraints alone show it, whatever the rows:"
    if len(rows) == 1:
        return f"Row {rows[0]} alone shows it:"
    which = f"Rows {listed(rows)}" if len(rows) <= 8 else f"These {len(rows):,} rows"
    return f"{which} alone show it" + (", and none of them can be left out:" if minimal else ":")


def next_step(refuted: Refuted) -> str:
    """The flag that turns a dead end into an answer."""
    run = refuted.run
    concept_class = class_of_run(run)
    default = "" if concept_class.route(run.method).exact else f" --method {concept_class.route(None).name}"
    advice = f"Try --minimize errors{default}{' without --max-errors' * bool(run.max_errors)} for the closest fit"
    if _takes_a_penalty(run):
        advice = _PENALTY_ADVICE + " (without --method)" * bool(default)
    if refuted.certificate.kind == "clash":
        return f"{advice}, or check these rows' labels."
    larger = "a larger --max-size" if run.max_size is not None else "a larger -k" if run.k else "--class dnf"
    return f"{advice}, or {'looser constraints' if run.constraints else larger}."


def memorising_warnings(outcomes: Sequence[Outcome], samples: Sequence[Sample] = ()) -> list[str]:
    """They go ahead of everything else. Without the samples, only a formula's length can give it away."""
    found = [each for each in outcomes if isinstance(each, Found) and not each.run.is_of_a_function]
    names = [name for each in found for sample in samples[:1] for name in _identifiers(each.concept.expression, sample)]
    lines = []
    if names:
        lines.append(
            f"Warning: the rules have memorised single rows by {printable(listed(list(dict.fromkeys(names))))}, which "
            "predicts nothing about new rows. Leave such a column out with --ignore."
        )
    if long := sum(each.concept.literals for each in found if _is_as_long_as_its_rows(each)):
        lines.append(
            f"Warning: with {counted(long, 'condition')} for {counted(found[0].run.examples, 'row')}, the rules may "
            "have memorised noise. For a short model that predicts new rows, use `solverlearn fit`; or --penalty auto."
        )
    return lines


def can_memorise(concept_class: ConceptClass) -> bool:
    """Whether its concepts may grow rule by rule, until each noisy row has one."""
    grammar = concept_class.grammar
    if grammar is None:
        return concept_class.form.layout is Layout.STEPS
    return not grammar.single and concept_class.parameter is None


def _is_as_long_as_its_rows(found: Found) -> bool:
    run, conditions = found.run, found.concept.literals
    is_free = can_memorise(class_of_run(run)) and run.penalty is None and run.max_size is None and not found.held_out
    is_long = conditions >= max(_MANY_CONDITIONS, _rarer_rows(run) / _ROWS_A_CONDITION)
    return is_free and is_long and run.examples >= FEW_ROWS and found.guarantee != NOT_DRAWN


def _takes_a_penalty(run: Run) -> bool:
    grammar = class_of_run(run).grammar
    takes_one = not grammar.single if grammar else class_of_run(run).takes_many_labels
    return takes_one and run.penalty is None and run.examples >= FEW_ROWS


def alternatives_caption(found: Found) -> str:
    assert found.alternatives is not None
    others, complete = found.alternatives.concepts, found.alternatives.complete
    if not others and complete and isinstance(found.concept.expression, Linear):
        return "No other choice of so few columns fits, though other weights do."
    if not others:
        return "It is the only one of its size." if complete else "There was no time to settle whether it is unique."
    return f"{counted(len(others), 'other')} of the same size; " + (
        "there are no more:" if complete else "there may be more:"
    )


def _found(found: Found, title: str) -> str:
    concept, run = found.concept, found.run
    has_size = class_of_run(run).has_size
    size = f" of {counted(concept.size, concept.unit)}" if has_size else ""
    if run.is_of_a_function:
        size += f" and {counted(concept.literals, 'literal')}" * (run.method == CUBES)
        shared = f", shared among {len(concept.outputs):,} outputs," * bool(concept.outputs)
        return f"Found a {title}{size}{shared} that equals the function."
    errors = counted(len(found.misclassified), "error") if found.misclassified else "no error"
    weight = f" (of weight {amount_text(found.errors)})"
    errors += weight if found.errors != len(found.misclassified) else ""
    return f"Found a {found.found_in or title}{size} that makes {errors} on the {counted(run.examples, 'row')}."


def _certified_gap(unknown: Unknown) -> Iterator[str]:
    if (gap := unknown.gap) is not None and gap.certificate is not None:
        noun = _goal_noun(gap.name, class_of_run(unknown.run).form.unit)
        yield f"Certified: at least {counted(gap.certified_bound or gap.lower_bound, noun)}."
    if gap is not None and gap.lower_bound and unknown.run.max_cuts is not None:
        yield f"Bounds are relative to at most {counted(unknown.run.max_cuts, 'cut')} a column."


def _guarantees(found: Found, title: str) -> Iterator[str]:
    route = class_of_run(found.run).route(found.run.method)
    if found.proper and route.returns and route.outputs:
        yield f"It is proper: the {route.outputs.title} that the reduction found is the same function."
    elif found.obstacle is not None:
        yield f"It is improper: this function is no {title}. Another {title} may still fit the rows."
    elif not found.proper:
        yield f"It is improper: it need not be a {title}, and it leaves open whether one fits."
    for objective in found.objectives:
        if objective.value and (line := _bound(objective, found)):
            yield line
        if objective.certified_bound is not None:
            noun = _goal_noun(objective.name, found.concept.unit)
            yield f"Certified: at least {counted(objective.certified_bound, noun)}."
    yield from _terms(found.run)
    if found.objectives and found.run.max_cuts is not None:
        yield f"Bounds are relative to at most {counted(found.run.max_cuts, 'cut')} a column."


def _terms(run: Run) -> Iterator[str]:
    """What every claim of the run is relative to."""
    if run.constraints:
        yield f"Constraints: {'; '.join(map(str, constraints_named(run.constraints)))}."
    if run.penalty is not None:
        chosen = f", as chosen by {run.penalty_folds}-fold cross-validation" if run.penalty_folds else ""
        yield f"The cost is the errors plus {amount_text(run.penalty)} for each condition{chosen}."
        if run.penalty_folds == 0:
            yield DEFAULT_PENALTY
    if run.class_weight is not None and run.target.many:
        weights = (f"{float(x):.4g} on {label}" for label, x in zip(run.target.many, run.class_weight, strict=True))
        yield printable(f"An error weighs {listed(weights)}.")
    elif run.class_weight is not None:
        negative, positive = (f"{float(weight):.4g}" for weight in run.class_weight)
        yield printable(f"An error on {run.target.label(True)} weighs {positive}, and any other {negative}.")


def _bound(objective: Objective, found: Found) -> str | None:
    noun = _goal_noun(objective.name, found.concept.unit)
    lower = objective.lower_bound
    if lower < objective.value and objective.name == PENALISED:
        floor = f"none costs less than {amount_text(lower)}" if lower else "no bound is known"
        return f"Not proved best: it costs {amount_text(objective.value)}; {floor}."
    if lower < objective.value:
        floor = (
            f"at least {amount_text(lower)} {'is' if lower == 1 else 'are'} needed" if lower else "no bound is known"
        )
        return f"Not proved best: {counted(objective.value, noun)}; {floor}."
    certified = " (certified)" if objective.certificate and objective.certified_bound is None else ""
    if objective.name == PENALISED:
        return f"Proved{certified}: none{_size_cap(found.run)} costs less than its {amount_text(objective.value)}."
    if objective.name == ERRORS.name:
        return f"Proved{certified}: none{_size_cap(found.run)} makes fewer errors."
    within = _error_cap(found.run) if found.run.max_errors else " with so few errors" if found.errors else ""
    given = " at this size" if objective is not found.objectives[0] and objective.name == LITERALS.name else ""
    step = class_of_run(found.run).size_step if objective.name == SIZE.name else 1
    if objective.value <= step:  # That a constant will not do goes without saying.
        return None
    return f"Proved smallest{certified}: {counted(objective.value - step, noun)} cannot do it{given}{within}."


def _goal_noun(goal: str, size_unit: str) -> str:
    return {SIZE.name: size_unit, PENALISED: "cost unit"}.get(goal, goal.removesuffix("s"))


def _size_cap(run: Run) -> str:
    unit = class_of_run(run).form.unit
    return "" if run.max_size is None else f" of at most {counted(run.max_size, unit)}"


def _error_cap(run: Run) -> str:
    return f" with at most {counted(run.max_errors, 'error')}" if run.max_errors else ""


def equation_lines(name: str, formula: Expression) -> list[str]:
    """`f = a or (b and c)`. A long one has a line for each part."""
    name, parts = printable(name), parts_of(formula)
    if len(parts) < _LONGEST_LINE:
        line = f"{name} = {phrase(formula)}"
        if len(line) <= _LONGEST_LINE or len(parts) < 2 or not isinstance(formula, And | Or):
            return [line]
    joint = type(formula).__name__.lower()
    texts = (f"({phrase(part)})" if len(parts_of(part)) > 1 else phrase(part) for part in parts)
    return [f"{name} =", *(f"{joint * bool(place):>5} {text}" for place, text in enumerate(texts))]


def primes_caption(found: Found) -> str:
    primes, noun = found.primes or (), "prime implicant" if found.concept.unit == "term" else "prime implicate"
    essential = sum(prime.essential for prime in primes)
    return f"{counted(len(primes), noun)}, of which {essential:,} {'is' if essential == 1 else 'are'} essential" + (
        ":" if primes else "."
    )


def primes_table(found: Found) -> TextTable:
    table = [(found.concept.unit, "outputs", "")]
    table += [(str(p), printable(", ".join(p.outputs)), "essential" * p.essential) for p in found.primes or ()]
    return tuple(line if found.concept.outputs else line[::2] for line in table)
