import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from solverlearn import KCNF
from solverlearn.core.deadline import OutOfTime
from solverlearn.core.errors import InputError
from solverlearn.core.expression import FALSE
from solverlearn.estimators import ConceptClassifier, DNFClassifier, InexactFitWarning
from solverlearn.search.base import Search

WEATHER = {"sky": ["sun", "sun", "rain", "fog", "sun"], "heat": [20, 35, 20, 21, 25]}
PLAY = ["yes", "no", "no", "no", "yes"]
SQUARE, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


@pytest.mark.filterwarnings("ignore::solverlearn.estimators.InexactFitWarning")
@parametrize_with_checks([DNFClassifier(max_size=999), ConceptClassifier(max_size=999)])  # A cap skips the folds.
def test_the_contract_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")
def test_frames_with_text_gaps_and_surprises(frame):
    model = DNFClassifier().fit(frame(WEATHER), PLAY)
    new = frame({"heat": [-400, 20, 900, None], "sky": ["sun", "hail", "sun", "sun"]})
    assert model.predict(new).tolist() == ["yes", "no", "no", "no"]
    assert model.rules_ == [
        {"rule": "sky == sun and heat <= 30", "prediction": "yes", "rows": 2, "errors": 0},
        {"rule": "no rule applies", "prediction": "no", "rows": 3, "errors": 0},
    ]
    with pytest.raises(ValueError, match="heat"):
        model.predict(frame({"sky": ["sun"]}))


def test_a_frame_of_bits_gives_a_boolean_formula():
    model = pickle.loads(pickle.dumps(DNFClassifier().fit(pd.DataFrame(SQUARE, columns=["lambda", "E"]), XOR)))
    a, b = sympy.Symbol("lambda"), sympy.Symbol("E")
    assert model.to_sympy() == (a & ~b) | (~a & b)
    assert model.outcomes_[1].optimal
    assert r"\text{lambda}" in model.outcomes_[1]._repr_latex_()


def test_a_column_of_two_values_keeps_their_names():
    model = DNFClassifier(positive="ill").fit(pd.DataFrame({"sex": ["f", "m"]}), ["ill", "well"])
    assert model.rules_[0]["rule"] == "sex == f"


def test_truth_may_change_its_type_between_fit_and_predict():
    model = DNFClassifier().fit([["yes"], ["no"]], [1, 0])
    assert model.predict([[True], [False]]).tolist() == model.predict([["YES"], ["No"]]).tolist() == [1, 0]


def test_a_missing_number_can_be_the_rule():
    model = DNFClassifier().fit([[np.nan], [1.5], [7]], [1, 0, 0])
    assert model.rules_[0]["rule"] == "x1 is missing"


@pytest.mark.parametrize("label", ["no", "yes", 7])
def test_one_label(label):
    assert DNFClassifier().fit(SQUARE, [label] * 4).predict([[1, 1]]).tolist() == [label]


@pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")
def test_three_labels():
    model = DNFClassifier().fit([[1], [5], [6], [9], [9], [9]], list("abbccc"))
    assert model.predict([[0], [5.5], [99], [np.nan]]).tolist() == list("abcc")
    assert model.to_sympy("a") == (sympy.Symbol("x1") <= 3)
    with pytest.raises(InputError, match="name one of the labels"):
        model.to_sympy()


@pytest.mark.parametrize(("weights", "winner"), [([3, 1, 1], "a"), ([1, 1, 1], "b")])
def test_weights_change_the_answer(weights, winner):
    model = DNFClassifier(minimize="errors,size").fit([[0]] * 3, list("abb"), sample_weight=weights)
    assert model.predict([[0]]).tolist() == [winner]


@pytest.mark.parametrize("concept_class", ["conjunction", KCNF(1), "halfspace"])
def test_without_a_consistent_concept_fit_takes_the_fewest_errors(concept_class):
    with pytest.warns(InexactFitWarning, match="1 error"):
        model = ConceptClassifier(concept_class).fit(SQUARE, XOR)
    assert model.score(SQUARE, XOR) == 0.75


@pytest.mark.filterwarnings("ignore::solverlearn.estimators.InexactFitWarning")
def test_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), ConceptClassifier("k-term-dnf"))
    search = GridSearchCV(pipeline, {"conceptclassifier__k": [1, 2]}, cv=2).fit(SQUARE * 4, XOR * 4)
    assert (search.best_params_, search.best_score_) == ({"conceptclassifier__k": 2}, 1)


def test_cross_validation_leaves_the_noise_unexplained():
    X = np.random.default_rng(0).integers(0, 2, (120, 7))
    y = X[:, 0] & X[:, 1]
    y[:3] ^= 1
    assert DNFClassifier(max_size="cv").fit(X, y).to_sympy() == sympy.Symbol("x1") & sympy.Symbol("x2")
    with pytest.raises(InputError, match="chooses size and errors itself"):
        DNFClassifier(max_size="cv", max_errors=3).fit(X, y)


def test_categorical_may_be_a_frame_s_own_columns():
    X = pd.DataFrame({"code": [3, 4, 5, 3], "same": [7] * 4})
    assert DNFClassifier(categorical=X.columns).fit(X, [0, 1, 0, 0]).rules_[0]["rule"] == "code == 4"


@pytest.mark.parametrize("model", [DNFClassifier(), ConceptClassifier("decision-list", 2)], ids=["dnf", "list"])
def test_scores_rank_rows_and_can_be_calibrated(model):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (240, 3))
    y = rng.random(240) < np.where(X[:, 0] & X[:, 1], 0.95, np.where(X[:, 2], 0.75, 0.05))
    model.set_params(minimize="errors,size", max_size=2)
    assert cross_val_score(model, X, y, scoring="roc_auc", cv=3).min() > 0.8
    low, high = CalibratedClassifierCV(model, cv=3).fit(X, y).predict_proba([[0, 0, 0], [1, 1, 0]])[:, 1]
    assert low < 0.25 and high > 0.75


def test_probabilities_are_in_the_order_of_the_classes():
    model = DNFClassifier(positive="no").fit(pd.DataFrame({"sky": ["sun", "sun", "sun", "fog"]}), ["yes"] * 3 + ["no"])
    assert model.predict_proba(pd.DataFrame({"sky": ["sun", "fog"]})).tolist() == [[0.2, 0.8], [0.666667, 0.333333]]
    unseen = DNFClassifier().fit([[0], [1], [2]], list("abc"), sample_weight=[1, 0, 1])
    assert unseen.predict_proba([[0]]).tolist() == [[0.666667, 0, 0.333333]]
    assert DNFClassifier().fit(SQUARE, [7] * 4).predict_proba([[0, 0]]).tolist() == [[1]]


def test_a_constant_that_time_left_is_not_silent(monkeypatch):
    def offer_only_a_constant(state):
        state.offer(FALSE)
        raise OutOfTime

    monkeypatch.setattr("solverlearn.classes.base.Route.portfolio", [Search("constant", offer_only_a_constant)])
    with pytest.warns(InexactFitWarning, match="only a constant"):
        DNFClassifier(minimize="errors", max_size=2).fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
