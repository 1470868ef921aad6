"""`fit`: the short model that predicts new rows best, and how well it does. It is the estimators' default too.

That is the concept with a cross-validated penalty, unless an exact fit predicts at least as well. A penalty alone
would not do: it drops true rules that hold on few rows, such as all those of a parity.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.decision_tree import BranchingTree, DecisionTree
from solverlearn.classes.dnf import DNF
from solverlearn.core import bits
from solverlearn.core.column import Kind
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import first_of
from solverlearn.core.outcome import Amount, Found, HeldOut, Interrupted, Outcome
from solverlearn.core.phrases import quoted
from solverlearn.core.problem import Problem
from solverlearn.core.sample import Sample
from solverlearn.engine.learn import Job, learn
from solverlearn.engine.options import AUTO, FitOptions, deadline_of, problem_of, takes, with_defaults
from solverlearn.engine.predictions import set_aside, tested_on
from solverlearn.engine.validation import CrossValidation, Fold
from solverlearn.output.summary import FEW_ROWS, can_memorise
from solverlearn.search.trees.ranking import with_ranking_splits

_FOLD_SHARE, _MOST_FOLD_SECONDS = 0.04, 1.0
_PENALISED_SHARE = 0.8
_LEAST_SECONDS = 0.05
_ONLY_FOR_RULES = ("increasing", "decreasing", "require")


@takes(FitOptions)
def fit(sample: Sample, concept_class: ConceptClass | None = None, **options: Unpack[FitOptions]) -> Outcome:
    """Find the short model that predicts best. A `Found` has in `held_out` how it did in cross-validation.

    The default class is `DecisionTree()`, or `DNF()` under a constraint that only rules can keep. The keywords are
    those of `learn`. A column that predicts every label by itself gives a warning, since that is usually a leak.
    """
    sample, test = set_aside(sample, options["test"], options["seed"])
    concept_class = concept_class or class_for(options)
    problem_of(sample, concept_class, options)
    if not can_memorise(concept_class):
        raise InputError(f"fit chooses among rules, lists and trees; for a {concept_class.title}, use learn")
    for name in _perfect_columns(sample) if len(sample) >= FEW_ROWS else ():
        options["notify"](
            f"Column {quoted(name)} gives every row's label by itself. Is it known before the label is? If not, "
            "it leaks the answer: leave it out with --ignore."
        )
    outcome = best_predictor(sample, concept_class, {**options, "test": None})
    return tested_on(outcome, test) if test is not None and isinstance(outcome, Found) else outcome


def class_for(options: Mapping[str, Any]) -> ConceptClass:
    return DNF() if any(options[name] is not None for name in _ONLY_FOR_RULES) else DecisionTree()


def best_predictor(sample: Sample, concept_class: ConceptClass, options: Mapping[str, Any]) -> Outcome:
    """`options` set no goal, cap on errors or penalty.

    A table that is too small to tell noise from a rule is fitted exactly if it can be, and so is a truth table.
    """
    deadline, is_exact = deadline_of(options["time_limit"]), len(sample) < FEW_ROWS or sample.frame.is_truth_table

    def within(share: float) -> dict[str, Any]:
        return {**options, "time_limit": _part(deadline, share * deadline.remaining)}

    folds = _exact_fits(sample, concept_class, deadline, options, patient=is_exact)
    figures = held_out(sample, folds)
    if not (is_exact or figures):
        return _penalised(sample, concept_class, within(1))
    short = None
    if figures and figures.errors and not is_exact:
        short = _penalised(sample, concept_class, within(_PENALISED_SHARE))
        # The exact fit gets no favour: its errors on held-out rows are set against the other's on its own rows.
        if isinstance(short, Found) and _errors(short.concept, sample) < figures.errors:
            return short
    exact = learn(sample, concept_class, **within(1 if short else _PENALISED_SHARE))
    return (
        replace(exact, held_out=figures)
        if isinstance(exact, Found)
        else short or _penalised(sample, concept_class, within(1))
    )


def _part(deadline: Deadline, seconds: float) -> Deadline:
    """A moment is left even after the deadline, since some concept must come of it."""
    return deadline.within(seconds) if seconds > _LEAST_SECONDS else Deadline(_LEAST_SECONDS)


def _errors(concept: Concept, sample: Sample) -> Amount:
    return sample.weights.amount(sample.weights.total(concept.mistakes(sample)))


def _exact_fits(
    sample: Sample, concept_class: ConceptClass, deadline: Deadline, options: Mapping[str, Any], patient: bool
) -> dict[Fold, Concept]:
    """Nothing if a fold has none; or, unless `patient`, once they have made over half as many errors as a constant."""
    validation, totals = (
        CrossValidation[str](sample, options["seed"]),
        [*map(sample.weights.total, sample.rows_of.values())],
    )
    for fold in validation.folds:
        time = _part(deadline, min(_FOLD_SHARE * deadline.remaining, _MOST_FOLD_SECONDS))
        own: dict[str, Any] = {**options, "time_limit": time, "jobs": 1, "start": None}  # A start has seen every row.
        try:
            found = learn(sample.take(fold.training), concept_class, **own)
        except InputError:  # If the whole sample is at fault too, learning from it will say so.
            return {}
        except Interrupted:  # What it carries is about a fold.
            raise KeyboardInterrupt from None
        if not isinstance(found, Found):
            return {}
        validation.record("exact", fold, found.concept)
        if not patient and 2 * validation.errors("exact") > sample.weights.amount(sum(totals) - max(totals)):
            return {}
    return validation.concepts.get("exact", {})


def _penalised(sample: Sample, concept_class: ConceptClass, options: Mapping[str, Any]) -> Outcome:
    job = Job(sample, concept_class, with_defaults({**options, "penalty": AUTO}))
    try:
        job.run()
    except KeyboardInterrupt:
        raise Interrupted(job.findings.outcome(interrupted=True)) from None
    findings = job.findings.snapshot()
    if (best := findings.best) is None:
        return findings.outcome()
    problem = findings.problem
    found = findings.found(problem.measured(_ranking(best.concept, problem, sample), best.search))
    folds = {x: _ranking(concept, x.part_of(problem), sample.take(x.training)) for x, concept in findings.folds.items()}
    return replace(found, held_out=held_out(sample, folds))


def _ranking(concept: Concept, problem: Problem, sample: Sample) -> Concept:
    if not isinstance(concept, BranchingTree):
        return concept
    tree = concept if sample.target.many else BranchingTree(with_ranking_splits(concept.expression, problem, sample))
    return tree.flattened(sample.frame)


def held_out(sample: Sample, folds: Mapping[Fold, Concept]) -> HeldOut | None:
    if not folds:
        return None
    weights, totals = sample.weights, list(map(sample.weights.total, sample.rows_of.values()))
    errors = sum(weights.total(concept.mistakes(sample) & bits.pack(~x.training)) for x, concept in folds.items())
    areas = [] if sample.target.many else [_area_under_curve(sample, *each) for each in folds.items()]
    known = [area for area in areas if area is not None]
    auc = sum(known) / len(known) if known else None
    return HeldOut(weights.amount(sum(totals)), weights.amount(errors), max(totals) / sum(totals), auc)


def _area_under_curve(sample: Sample, fold: Fold, concept: Concept) -> float | None:
    """Each case scores by its rate on the fold's own rows. A tie counts half. None if a label is not held out."""
    cases, weights = concept.cases(), sample.weights.array(len(sample))
    tallies = np.zeros((2, 2, len(cases)))
    reached = first_of([case.reach for case in cases], sample.frame)
    np.add.at(tallies, (fold.training * 1, sample.labels * 1, reached), weights / weights.mean())
    (negative, positive), learned = tallies
    scores = (learned[1] + 1) / (learned.sum(axis=0) + 2)
    pairs = positive.sum() * negative.sum()
    return float(positive @ (1 + np.sign(scores[:, None] - scores)) @ negative / (2 * pairs)) if pairs else None


def _perfect_columns(sample: Sample) -> Iterator[str]:
    """Those whose values each have one label: a few categories, or numbers in one range for each label."""
    labels = np.count_nonzero(np.bincount(sample.labels))
    for column in sample.frame.columns if labels > 1 else ():
        values, own = np.divmod(
            np.unique((column.codes.astype(np.int64) + 1) * len(sample.rows_of) + sample.labels), len(sample.rows_of)
        )
        is_simple = (
            np.count_nonzero(np.diff(own)) < labels if column.kind is Kind.NUMBER else 5 * len(values) <= len(sample)
        )
        if np.diff(values).all() and is_simple:
            yield column.name
