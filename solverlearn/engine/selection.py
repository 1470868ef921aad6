"""Model selection: the concept that should predict new rows best, where `learn` gives the one that fits the old.

That is the concept with a cross-validated penalty, unless an exact fit predicts at least as well. A penalty alone
would not do: it drops true rules that hold on few rows, such as all those of a parity.
"""

from typing import Any

from solverlearn.classes.base import ConceptClass
from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Amount, Found, Interrupted, Outcome
from solverlearn.core.sample import Sample
from solverlearn.engine.learn import learn
from solverlearn.engine.options import AUTO
from solverlearn.engine.validation import CrossValidation
from solverlearn.output.summary import FEW_ROWS

_FOLD_SHARE, _MOST_FOLD_SECONDS = 0.04, 1.0
_PENALISED_SHARE = 0.8
_LEAST_SECONDS = 0.05


def best_predictor(
    sample: Sample, concept_class: ConceptClass, *, time_limit: float | None, seed: int, **options: Any
) -> Outcome:
    """The class must take a penalty. `options` are keywords of `learn` that set no goal, cap on errors or penalty.

    A table that is too small to tell noise from a rule is fitted exactly if it can be, and so is a truth table.
    """
    deadline = Deadline(time_limit)

    def learned(share: float, penalty: str | None) -> Outcome:
        seconds = time_limit and max(share * deadline.remaining, _LEAST_SECONDS)
        return learn(sample, concept_class, time_limit=seconds, seed=seed, penalty=penalty, **options)

    if len(sample) < FEW_ROWS or sample.frame.is_truth_table:
        return learned(1, None)
    held_out = _held_out_errors_of_exact_fit(sample, concept_class, deadline, seed, options)
    if held_out is None:
        return learned(1, AUTO)
    # The exact fit gets no favour: its errors on held-out rows are set against the other's on its own rows.
    short = learned(_PENALISED_SHARE, AUTO) if held_out else None
    if isinstance(short, Found) and short.errors < held_out:
        return short
    exact = learned(1, None)
    return exact if isinstance(exact, Found) or short is None else short


def _held_out_errors_of_exact_fit(
    sample: Sample, concept_class: ConceptClass, deadline: Deadline, seed: int, options: dict[str, Any]
) -> Amount | None:
    """None as soon as a fold has no exact fit, or the fits have made over half as many errors as a constant."""
    validation, weights = CrossValidation[str](sample, seed), sample.weights
    constant = weights.amount(min(weights.total(bits.pack(side)) for side in (sample.labels, ~sample.labels)))
    seconds = max(min(_FOLD_SHARE * deadline.remaining, _MOST_FOLD_SECONDS), _LEAST_SECONDS)
    options = options | {"time_limit": seconds, "seed": seed, "start": None}  # A start may have seen every row.
    for fold in validation.folds:
        try:
            fit = learn(sample.take(fold.training), concept_class, **options)
        except InputError:  # If the whole sample is at fault too, learning from it will say so.
            return None
        except Interrupted:  # What it carries is about a fold.
            raise KeyboardInterrupt from None
        if not isinstance(fit, Found):
            return None
        validation.record("exact", fold, fit.concept)
        if 2 * validation.errors("exact") > constant:
            return None
    return validation.errors("exact")
