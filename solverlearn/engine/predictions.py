"""Applying what was learned to new rows: a label for each, the rule that gave it, and how often it is right."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeGuard, cast

import numpy as np
from numpy.typing import NDArray

from solverlearn.classes.constraints import quantity
from solverlearn.core.column import MISSING, Column
from solverlearn.core.cubes import BooleanFunction
from solverlearn.core.decision import Decision, Predictions, decisions, scores
from solverlearn.core.errors import InputError, warn
from solverlearn.core.evaluation import evaluate, first_of
from solverlearn.core.outcome import Confusion, Found, Outcome, distinct
from solverlearn.core.phrases import listed
from solverlearn.core.sample import Frame, Sample, assemble
from solverlearn.data.frames import frame_to_predict
from solverlearn.data.new_rows import read_new_rows
from solverlearn.data.roles import find_label
from solverlearn.data.source import Source
from solverlearn.engine.options import require_whole


def require_concepts(outcomes: Sequence[Outcome]) -> list[Found]:
    lacking = [outcome.run.target for outcome in outcomes if not isinstance(outcome, Found)]
    if lacking:
        which = listed(f"{target.name} = {target.positive}" for target in lacking)
        raise InputError(f"the result has no concept for {which}; learning with --minimize errors always gives one")
    return [each for outcome in outcomes if isinstance(outcome, Found) for each in outcome.by_output()]


def whole_decisions(outcomes: Sequence[Outcome]) -> list[Decision]:
    """Those of the target columns for which no concept is lacking."""
    lacking = {each.run.target.name for each in outcomes if not isinstance(each, Found)}
    return decisions([each for each in outcomes if isinstance(each, Found) and each.run.target.name not in lacking])


def predictions(decision: Decision, frame: Frame) -> Predictions:
    fired = first_of((branch.reach for branch in decision.branches), frame)
    taken = contested = 0
    for outcome in decision.outcomes if decision.outcomes[1:] else ():
        accepted = evaluate(outcome.concept.expression, frame)
        contested |= taken & accepted
        taken |= accepted
    return Predictions(decision, fired, contested.bit_count())


def predict(outcomes: Any, data: Source, *, score: bool = False) -> list[dict[str, Any]]:
    """Label the rows of a file, read as the training file was. Each gets its `prediction`, its `rule` and any `score`.

    `outcomes` is a `Found`, or one for each label.
    """
    several = distinct(outcomes)
    found = require_concepts([several] if isinstance(several, Outcome) else several)
    decision, *others = decisions(found)
    if others:
        raise InputError("these outcomes are about several columns: predict each by itself")
    notes: list[str] = []
    made = predictions(decision, read_new_rows(data, found, notify=notes.append).frame)
    warn(notes)
    columns: dict[str, Sequence[Any]] = {"prediction": made.labels, "rule": made.rules}
    if score:
        columns["score"] = scores(decision)
    return [{name: each[place] for name, each in columns.items()} for place in made.fired.tolist()]


def confusion(made: Predictions, actual: Column) -> Confusion | None:
    """Against a file's labels, in whatever way it spells them. None if no row has one."""
    decision, spelled = made.decision, actual.level_texts()
    meant = [decision.default] * len(spelled) if _is_open(decision) else spelled.copy()
    for label in decision.labels:
        if (found := find_label(label, spelled)) is not None:
            meant[found] = label
    known = actual.codes != MISSING
    return _tally(decision, meant, actual.codes[known], made.fired[known]) if known.any() else None


def unseen_labels(decision: Decision, actual: Column, trained: Sequence[str]) -> list[str]:
    """The file's labels that training did not have. `trained` lists all that it had, if that is known."""
    if _is_open(decision) and not trained:
        return []
    spelled = actual.level_texts()
    seen = {find_label(label, spelled) for label in (*decision.labels, *trained)}
    return [label for code, label in enumerate(spelled) if code not in seen]


def confusion_on(decision: Decision, samples: Sequence[Sample]) -> Confusion:
    """On rows that are given as a sample for each of the decision's concepts, as its training rows are."""
    own = [sample for sample in samples if sample.target.name == decision.name]
    if many := own[0].target.many:
        return _tally(decision, many, own[0].labels, predictions(decision, own[0].frame).fired)
    codes = np.argmax([*(sample.labels for sample in own), np.ones(len(own[0]), bool)], axis=0)
    labels = [*(sample.target.positive for sample in own), decision.default]
    return _tally(decision, labels, codes, predictions(decision, own[0].frame).fired)


def misclassified_by(decision: Decision, samples: Sequence[Sample]) -> tuple[int, ...]:
    """The numbers of the rows that several labels' concepts together get wrong. There is a sample for each label."""
    made, wrong = predictions(decision, samples[0].frame), np.zeros(len(samples[0]), bool)
    for sample in samples:
        wrong |= sample.labels & np.array([label != sample.target.positive for label in made.labels])[made.fired]
    return tuple(samples[0].rows[wrong].tolist())


def is_share(test: object) -> TypeGuard[str]:
    return isinstance(test, str) and bool(re.fullmatch(r"[\d.]+ ?%", test))


def set_aside(sample: Sample, test: Sample | str | None, seed: int) -> tuple[Sample, Sample | None]:
    """The rows to learn from, and those to test on. A share is drawn at random, and the result records its rows."""
    if not (is_share(test) and isinstance(sample, Sample)):
        require_alike(sample, test)
        return sample, cast(Sample | None, test)
    count = round(quantity("--test", test, len(sample), "a file, or a share such as 30%"))
    if isinstance(sample, BooleanFunction) or not 0 < count < len(sample):
        raise InputError(f"--test {test} leaves no rows to learn from, or none to test on")
    require_whole("--seed", seed, 0)
    chosen = np.random.default_rng(seed).permutation(len(sample)) < count
    rest, reading = sample.take(~chosen), {**sample.reading, "test_rows": sample.rows[chosen].tolist()}
    return assemble(rest.frame, rest.labels, rest.target, rest.weights, rest.rows, reading), sample.take(chosen)


def require_alike(sample: Sample, test: object) -> None:
    if test is None or not isinstance(sample, Sample):
        return
    if not (isinstance(test, Sample) and set(sample.names) <= set(test.names)):
        raise InputError("test must be a Sample with the same features as the first")
    if sample.target.many and not test.target.many:
        raise InputError("test must have three labels or more, as the first sample does")
    if test.target.positive != sample.target.positive:
        raise InputError(f"test must have {sample.target.positive!r} as its positive label: name it with positive=")
    if not len(test):
        raise InputError("test has no rows")


def tested_on(found: Found, test: Sample) -> Found:
    [decision] = decisions([found])
    actual = [(test if test.target.many else found.run).target.label(each) for each in test.target.rulings]
    fired = predictions(decision, frame_to_predict(test, found.concept.expression)).fired
    return replace(found, test=_tally(decision, actual, test.labels, fired))


def _is_open(decision: Decision) -> bool:
    """Whether it tells one label from all the rest."""
    return decision.positive is not None and decision.outcomes[0].run.target.negative is None


def _tally(decision: Decision, actual: Sequence[str], codes: NDArray[Any], fired: NDArray[np.intp]) -> Confusion:
    branches = decision.branches
    pairs, sizes = np.unique(codes.astype(np.int64) * len(branches) + fired, return_counts=True)
    counts: Counter[tuple[str, str]] = Counter()
    for pair, size in zip(pairs.tolist(), sizes.tolist(), strict=True):
        counts[actual[pair // len(branches)], branches[pair % len(branches)].label] += size
    return Confusion(decision.name, tuple(decision.labels), decision.positive, dict(counts))
