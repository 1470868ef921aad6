"""The classifiers: thin adapters from scikit-learn's conventions to the engine."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF
from solverlearn.classes.table import class_given
from solverlearn.core.column import Kind
from solverlearn.core.deadline import Deadline
from solverlearn.core.decision import Decision, Predictions, probabilities
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import listed, printable
from solverlearn.core.sample import Frame, as_one
from solverlearn.data.cells import default_names
from solverlearn.data.frames import (
    features_of,
    lossless_array,
    new_features,
    table_of,
    titles_of,
)
from solverlearn.data.recipe import Recipe
from solverlearn.engine.options import require_seconds
from solverlearn.engine.predictions import predictions
from solverlearn.engine.warm_start import StartSource
from solverlearn.estimators.fitting import Training, fitted, with_implied_penalty
from solverlearn.estimators.pickling import PickledAsResult
from solverlearn.output.notebook import report_html
from solverlearn.solvers.child import available_cores

_OWN_PARAMETERS = ("concept_class", "k", "positive", "categorical", "time_limit", "n_jobs", "random_state")
"""Every other one is a keyword of `learn`."""


@dataclass(kw_only=True, eq=False, repr=False)
class _Classifier(ClassifierMixin, PickledAsResult, ABC):  # type: ignore[misc]
    """The fields are the parameters, which scikit-learn reads from the signature that `dataclass` writes."""

    method: str | None = None
    minimize: str | Sequence[str] | None = None
    max_errors: float | str | None = None
    max_size: int | str | None = None
    max_cuts: int | None = None
    positive: object = None
    categorical: Collection[str] | None = None
    time_limit: float | None = 60
    n_jobs: int | None = None
    random_state: Any = 0
    start: StartSource = None
    penalty: float | str | None = None
    class_weight: str | Mapping[Any, Any] | None = None
    max_conditions: int | None = None
    min_support: int | str | None = None
    increasing: str | Sequence[str] | None = None
    decreasing: str | Sequence[str] | None = None
    require: Any = None

    @abstractmethod
    def _concept_class(self) -> ConceptClass: ...

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn one concept, or one for each of three labels or more unless it is a tree or a list.

        A row of weight 0 is left out. Where no concept fits as asked, it takes the one with the fewest errors, with an
        `InexactFitWarning`.
        """
        require_seconds(self.time_limit)
        deadline = Deadline(self.time_limit)
        concept_class = self._concept_class()
        options = with_implied_penalty(self._options(), concept_class)
        if y is None:
            raise InputError("fit requires y to be passed, but the target y is None")
        codes: Any = self.categorical
        codes = () if codes is None else codes if isinstance(codes, str) else list(codes)
        columns, reading = features_of(*self._validated(X, reset=True), codes)
        frame = Frame(columns, len(columns[0].codes))
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_classification_targets(y)
        check_consistent_length(np.empty(frame.count), y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if self.class_weight is not None and len(self.classes_) > 2:  # A label's rules see the others as one.
            own = 1 if sample_weight is None else np.asarray(sample_weight, float)
            sample_weight, options["class_weight"] = own * compute_sample_weight(self.class_weight, y), None
        training = Training.of(frame, reading, self.classes_, codes, sample_weight)
        samples = training.samples(self.positive)
        samples = list(as_one(samples)) if concept_class.takes_many_labels else samples
        if len(samples) > 1 and self.require is not None:
            raise InputError("require gives a rule for one label, but y has more than two")
        outcomes = [
            fitted(sample, concept_class, options, deadline.within(deadline.remaining / (len(samples) - done)))
            for done, sample in enumerate(samples)
        ]
        self._decision = Decision("y", tuple(outcomes), training.default(samples))
        self._codes = {text: code for code, text in enumerate(training.texts)}
        described = ((x, text) for x in outcomes for text in x.run.target.many or [x.run.target.positive])
        self.outcomes_ = {self._label(text): outcome for outcome, text in described}
        self.rules_ = self._rule_table(training)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """A label from `classes_` for each row. The columns of a data frame may come in any order."""
        made = self._predictions(X)
        labels: NDArray[Any] = self.classes_[np.array([self._codes[label] for label in made.labels])[made.fired]]
        return labels

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row, the probability of each of `classes_`, from the training rows of the rule that decides it.

        The label that `predict` gives always has the greatest.
        """
        fired = self._predictions(X).fired
        table = [[each.get(label, 0.0) for label in self._codes] for each in probabilities(self._decision)]
        return np.array(table)[fired]

    def to_sympy(self, label: object = None) -> Any:
        """The formula for a label, which need not be named if there is only one formula."""
        check_is_fitted(self)
        if label is None and len(self.outcomes_) == 1:
            [label] = self.outcomes_
        if label not in self.outcomes_:
            raise InputError(f"name one of the labels that have a formula: {list(self.outcomes_)}")
        formulas = [each for outcome in self._decision.outcomes for each in outcome.as_formulas()]
        return formulas[list(self.outcomes_).index(label)].concept.to_sympy()

    @property
    def decision_(self) -> Decision:
        """The labels' concepts in the order in which `predict` tries them, for `export`."""
        return self._decision

    @property
    def _repr_html_(self) -> Callable[[], str]:
        """Once fitted, its rules in place of scikit-learn's diagram."""
        if not self.__sklearn_is_fitted__():
            return cast(Callable[[], str], super()._repr_html_)
        lines = [tuple(printable(str(cell)) for cell in rule.values()) for rule in self.rules_]
        return partial(report_html, [repr(self), "The first rule that holds decides:", (tuple(self.rules_[0]), *lines)])

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        return bundle | {"text/html": self._repr_html_()} if self.__sklearn_is_fitted__() else bundle

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "rules_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def _predictions(self, X: Any) -> Predictions:
        check_is_fitted(self)
        expressions = [outcome.concept.expression for outcome in self._decision.outcomes]
        run, table = self._decision.outcomes[0].run, table_of(*self._validated(X, reset=False))
        recipe = Recipe.of(each.run.reading for each in self._decision.outcomes)
        trained = {name: (Kind(kind), recipe.format_of(name)) for name, kind in run.columns.items()}
        return predictions(self._decision, Frame(new_features(table, expressions, trained), table.count))

    def _validated(self, X: Any, reset: bool) -> tuple[Any, list[str]]:
        """The data and its columns' names. A frame's columns are put in the order of training."""
        titles, known = titles_of(X), getattr(self, "feature_names_in_", getattr(self, "_titles", None))
        if titles is None:
            X = X if hasattr(type(X), "toarray") else lossless_array(X)
            X = check_array(X, dtype=None, accept_sparse="csr", ensure_all_finite=False, estimator=self)
        elif not reset and known is not None and set(titles) == set(known):
            X = _with_columns(X, known)
        elif not reset and known is not None and not hasattr(self, "feature_names_in_") and set(titles) & set(known):
            raise InputError(f"X has the columns {listed(titles)}, but fit saw {listed(known)}")
        if not isinstance(X, Mapping):
            validate_data(self, X, reset=reset, skip_check_array=True)
        elif reset:  # scikit-learn does not take a dict of columns for a table.
            self.feature_names_in_, self.n_features_in_ = np.array(list(map(str, X)), object), len(X)
        elif known is None or list(map(str, X)) != list(map(str, known)):
            raise InputError(f"X has the columns {listed(list(X))}, but fit saw {listed(self._names())}")
        if reset:
            self._titles = titles  # scikit-learn keeps them only if they are text
        return X, self._names()

    def _names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", default_names(self.n_features_in_)))

    def _options(self) -> dict[str, Any]:
        parameters = self.get_params(deep=False).items()
        given = {name: value for name, value in parameters if value is not None and name not in _OWN_PARAMETERS}
        return given | {"jobs": _jobs(self.n_jobs), "seed": _seed(self.random_state)}

    def _label(self, text: str) -> Any:
        return self.classes_.tolist()[self._codes[text]]

    def _rule_table(self, training: Training) -> list[dict[str, Any]]:
        made = predictions(self._decision, training.frame)
        wrong = np.array([self._codes[label] for label in made.labels])[made.fired] != training.codes
        rows, errors = (
            np.bincount(each, minlength=len(made.rules)).tolist() for each in (made.fired, made.fired[wrong])
        )
        return [
            {"rule": rule, "prediction": self._label(label), "rows": count, "errors": mistakes}
            for rule, label, count, mistakes in zip(made.rules, made.labels, rows, errors, strict=True)
        ]


@dataclass(eq=False, repr=False)
class ConceptClassifier(_Classifier):
    """Learns a concept of any class: a name from `solverlearn classes` with its `k`, or a value such as `KCNF(2)`.

    The other parameters and the fitted attributes are those of `DNFClassifier`.
    """

    concept_class: str | ConceptClass = "dnf"
    k: int | None = None

    def _concept_class(self) -> ConceptClass:
        if isinstance(self.concept_class, str):
            return class_given(self.concept_class, self.k)
        if self.k is not None:
            raise InputError("k goes with the name of a class; a value such as KCNF(2) has its own")
        return self.concept_class


class DNFClassifier(_Classifier):
    """Learns a few rules that predict well, each an AND of tests on single columns.

    By default it gives the fewest rules without an error if the table is tiny or clean, and otherwise rules with a
    penalty that cross-validation chose. A goal, a cap or a penalty turns that off; `max_errors=0` asks for no error.

    Parameters
    ----------
    method, minimize, max_errors, max_cuts
        As for `solverlearn.learn`.
    penalty, class_weight, max_conditions, min_support, increasing, decreasing, require
        Likewise. `class_weight` implies `penalty="auto"` if nothing else allows errors.
    max_size
        The most rules for one label, or "cv" to choose their number by five-fold cross-validation.
    positive
        Which of two labels the rules describe. By default the customary one, such as "yes", else the rarer.
    categorical
        The names of columns whose numbers are codes, or "all". Columns without names are x1, x2, ...
    time_limit
        Seconds for the whole of `fit`, which then keeps the best rules so far.
    n_jobs
        Cores to use: one by default, and all for -1.
    start
        Rules to begin from, which are checked again: another estimator's `outcomes_`, or a result file's path.

    Attributes
    ----------
    outcomes_
        For each label that has a concept, the `Found` with its bounds. A tree or a list stands under all its labels.
    rules_
        A table with a dict for each rule, in the order tried: rule, prediction, and its training rows and errors.

    Examples
    --------
    >>> DNFClassifier().fit([[0, 0], [0, 1], [1, 0], [1, 1]], ["no", "no", "no", "yes"]).to_sympy()
    x1 & x2
    """

    def _concept_class(self) -> ConceptClass:
        return DNF()


def _jobs(n_jobs: int | None) -> int:
    return 1 if n_jobs is None else max(1, available_cores() + 1 + n_jobs) if n_jobs < 0 else n_jobs


def _seed(random_state: Any) -> int:
    is_seed = isinstance(random_state, numbers.Integral)
    return int(random_state if is_seed else check_random_state(random_state).randint(2**31 - 1))


def _with_columns(table: Any, titles: Collection[Any]) -> Any:
    if isinstance(table, Mapping):
        return {title: table[title] for title in titles}
    return table.select(list(titles)) if hasattr(type(table), "column_names") else table[list(titles)]
