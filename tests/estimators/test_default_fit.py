"""With no goal, cap or penalty, an estimator leaves noise unexplained, and still fits a clean table exactly."""

import itertools

import numpy as np
import pandas as pd
import pytest

import solverlearn as sl
from solverlearn.estimators import ConceptClassifier, DNFClassifier
from tests.support import INSTANCES


def random_bits(rows, columns):
    return np.random.default_rng(rows).integers(2, size=(rows, columns))


def cube(columns):
    return np.array(list(itertools.product((0, 1), repeat=columns)))


def parity(X, columns):
    return X[:, :columns].sum(axis=1) % 2


def only_outcome(model):
    [found] = model.outcomes_.values()
    return found


@pytest.mark.parametrize(("name", "k"), [("dnf", None), ("cnf", None), ("decision-tree", None), ("decision-list", 2)])
def test_flipped_labels_get_no_rules_of_their_own(name, k):
    X = np.unique(random_bits(110, 8), axis=0)
    truth = X[:, 2] & X[:, 5]
    y = truth ^ (np.arange(len(X)) % 30 == 7)
    model = ConceptClassifier(name, k).fit(X, y)
    assert model.predict(cube(8)).tolist() == (cube(8)[:, 2] & cube(8)[:, 5]).tolist()
    assert only_outcome(model).run.penalty_folds == 5


def test_no_errors_can_be_asked_for():
    X = np.unique(random_bits(70, 8), axis=0)
    y = X[:, 0] ^ (np.arange(len(X)) % 20 == 3)
    assert DNFClassifier(max_errors=0).fit(X, y).score(X, y) == 1 > DNFClassifier().fit(X, y).score(X, y)


def test_equal_rows_with_different_labels_are_no_cause_for_a_warning(recwarn):
    X = random_bits(120, 3)
    y = X[:, 1] ^ (np.arange(120) % 15 == 0)
    assert str(DNFClassifier().fit(X, y).to_sympy()) == "x2" and not recwarn


@pytest.mark.parametrize(
    ("X", "columns", "terms"),
    [(cube(3), 3, 4), (cube(6), 6, 32), (random_bits(30, 4), 3, 4), (random_bits(200, 7), 4, 8)],
    ids=["small truth table", "truth table", "tiny", "drawn"],
)
def test_a_parity_is_fitted_exactly_although_no_single_condition_helps(X, columns, terms):
    found = only_outcome(DNFClassifier().fit(X, parity(X, columns)))
    assert (found.concept.size, found.errors, found.optimal, found.run.penalty) == (terms, 0, True, None)


def test_a_multiplexer_is_learned_from_some_of_its_rows():
    def selected(X):
        return X[np.arange(len(X)), 2 + 2 * X[:, 0] + X[:, 1]]

    X = random_bits(120, 8)
    assert DNFClassifier().fit(X, selected(X)).score(cube(8), selected(cube(8))) == 1


def test_tic_tac_toe_has_its_eight_lines():
    table = pd.read_csv(INSTANCES / "tic-tac-toe.csv")
    found = only_outcome(DNFClassifier().fit(table.drop(columns="x_wins"), table["x_wins"]))
    assert (found.concept.size, found.concept.literals, found.errors, found.optimal) == (8, 24, 0, True)


@pytest.mark.parametrize("labels", [("safe", "risky"), ("calm", "wild"), (2, 1), ("no", "yes"), (1, 0)], ids=str)
def test_the_positive_label_is_the_one_that_learn_takes(labels, recwarn):
    X, y = [[load] for load in range(3, 13)], [labels[0]] * 7 + [labels[1]] * 3
    [label] = DNFClassifier().fit(X, y).outcomes_
    assert str(label) == sl.Sample(X, y).target.positive


def test_a_direction_is_about_the_rarer_label():
    X, y = pd.DataFrame({"load": range(3, 13)}), ["safe"] * 7 + ["risky"] * 3
    assert DNFClassifier(increasing="load", penalty=1).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("name", ["dnf", "cnf", "decision-tree", "decision-list", "halfspace"])
def test_the_rules_end_with_one_default(name):
    rules = ConceptClassifier(name).fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 1]).rules_
    assert all(rule["rows"] for rule in rules) and sum(rule["rows"] for rule in rules) == 4


def test_a_clean_table_of_numbers_gets_its_exact_formula(real_clock):
    X = np.random.default_rng(3).random((300, 4)).round(3)
    found = only_outcome(DNFClassifier().fit(X, (X[:, 0] > 0.6) & (X[:, 1] < 0.5) | (X[:, 3] > 0.85)))
    assert (found.concept.size, found.concept.literals, found.errors) == (2, 3, 0)


def test_a_dict_of_columns_keeps_its_names_in_any_order():
    model = DNFClassifier().fit({"toarray": [5, 5, 9, 9], "collect": [2, 7, 2, 7]}, [0, 0, 0, 1])
    assert str(model.outcomes_[1].concept) == "toarray > 7 and collect > 4"
    assert model.predict({"collect": [8, 8], "toarray": [3, 10]}).tolist() == [0, 1]
    with pytest.raises(sl.InputError, match="but fit saw toarray and collect"):
        model.predict({"toarray": [1], "other": [1]})


def test_an_export_tries_the_labels_in_the_estimators_order():
    X, weights = [[1, 0, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 1]], [9, 2, 2, 1, 1, 1]
    model = DNFClassifier().fit(X, [*"abbccc"], weights)
    exec(sl.export(model, "python"), module := {})
    rows = list(itertools.product((0, 1), repeat=3))
    assert [module["predict"]({"x1": a, "x2": b, "x3": c}) for a, b, c in rows] == model.predict(rows).tolist()
