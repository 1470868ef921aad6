"""`fit` with no option beside scikit-learn's CART, whose leaves are chosen by cross-validation.

Run: python tests/benchmarks/fit.py FOLDER [PATTERN ...]
FOLDER holds CSV tables whose label is `y`. Every fifth row is held out. Both models are measured on those rows.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from processes import tables_in
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from solverlearn.estimators import ConceptClassifier

LEAVES = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64]


def measured(model, features, labels):
    """The held-out errors, the AUC if there are two labels, and the seconds."""
    new, start = features.index % 5 == 4, time.perf_counter()
    model.fit(features[~new], labels[~new])
    seconds, scores = time.perf_counter() - start, model.predict_proba(features[new])
    auc = f"{roc_auc_score(labels[new], scores[:, 1]):.3f}" if scores.shape[1] == 2 else ""
    return (model.predict(features[new]) != labels[new]).sum(), auc, seconds


def main(folder, *patterns):
    print("| Table | Errors | CART's | Conditions | CART's | AUC | CART's | Seconds |\n|---" + "|--:" * 7 + "|")
    totals = np.zeros(4, int)
    for path in tables_in(Path(folder), patterns):
        features = pd.read_csv(path, na_values=["?"])
        labels, ours = features.pop("y"), ConceptClassifier("decision-tree", time_limit=20, n_jobs=-1)
        cart = GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_leaf_nodes": LEAVES})
        errors, auc, seconds = measured(ours, features, labels)
        their_errors, their_auc, _ = measured(cart, pd.get_dummies(features, dtype=float), labels)
        conditions = next(iter(ours.outcomes_.values())).concept.literals
        totals += (line := [errors, their_errors, conditions, cart.best_estimator_.get_n_leaves() - 1])
        print("|", " | ".join(map(str, [path.name.split(".")[0], *line, auc, their_auc, f"{seconds:.1f}"])), "|")
    print("| total |", " | ".join(map(str, totals)), "| | | |")


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
