"""Short rules from large noisy tables, through the command line.

Run: python tests/benchmarks/rules.py fit|auto|single|cart|ripper|figs FOLDER [PATTERN ...]
     python tests/benchmarks/rules.py planted ROWS SECONDS
FOLDER holds CSV tables whose label is `y`, with 1 positive. Every fifth row is held out.

fit      The fewest training errors with 5 rules of 4 conditions, in 10 s on one core.
auto     `--penalty auto`, in 20 s.
single   The best rule of up to 3 conditions with `--max-cuts 32`, and its bound, in 20 s.
cart, ripper, figs   The peers, which need scikit-learn, wittgenstein and imodels. Their conditions are splits.
planted  Two rules on 20 numeric columns with 5% of the labels flipped, read from a file.
"""

import json
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from processes import SOLVERLEARN, measure, tables_in

FLAGS = {
    "fit": "--minimize errors --max-size 5 --max-conditions 4 --jobs 1 --time-limit 10",
    "auto": "--penalty auto --time-limit 20",
    "single": "--minimize errors --max-size 1 --max-conditions 3 --max-cuts 32 --time-limit 20",
}
COMPARISONS = {"==": "eq", "!=": "ne", "<=": "le", ">": "gt"}
SPLITS = 20


def accepted(terms, table):
    def passes(test):
        cells = table[test["feature"]]
        if test["value"] is None:
            return cells.isna() == (test["op"] == "is missing")
        return getattr(cells, COMPARISONS[test["op"]])(test["value"])

    always = np.ones(len(table), bool)
    return np.any([~always, *(np.all([always, *map(passes, term)], axis=0) for term in terms)], axis=0)


def learned(table, flags):
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "table.csv"), index=False)
        run = measure([*SOLVERLEARN, "learn", path, *flags.split(), "--json"], 120)
    if run.code != 0:
        sys.exit(run.complaint)
    return json.loads(run.stdout), run


def by_solverlearn(mode, training, table):
    """The conditions, the prediction for each row of the table, the seconds and the lower bound."""
    result, run = learned(training, FLAGS[mode])
    bound = result["objectives"][0]["lower_bound"] if mode != "auto" else 0
    return result["literals"], accepted(result["concept"]["terms"], table), run.seconds, bound


def by_a_peer(name, training, table):
    start, features = time.perf_counter(), table.drop(columns="y")
    if name == "ripper":
        from wittgenstein import RIPPER

        model = RIPPER(random_state=0)
        model.fit(training, class_feat="y", pos_class=1)
        conditions = sum(len(rule.conds) for rule in model.ruleset_.rules)
    else:
        from imodels import FIGSClassifier
        from sklearn.tree import DecisionTreeClassifier

        features = pd.get_dummies(features, dtype=float).to_numpy(float)
        is_tree = name == "cart"
        model = DecisionTreeClassifier(max_leaf_nodes=SPLITS + 1, random_state=0) if is_tree else FIGSClassifier(SPLITS)
        model.fit(features[training.index], training.y.to_numpy())
        conditions = model.get_n_leaves() - 1 if is_tree else model.complexity_
    return conditions, np.array(model.predict(features), bool), time.perf_counter() - start, 0


def compare(mode, folder, *patterns):
    print("| Table | Conditions | Training errors | Lower bound | Held-out errors | Seconds |\n|---" + "|--:" * 5 + "|")
    totals = np.zeros(5)
    for path in tables_in(Path(folder), patterns):
        table = pd.read_csv(path, na_values=["?"])
        held_out = table.index % 5 == 4
        with warnings.catch_warnings(action="ignore"):
            learner = by_solverlearn if mode in FLAGS else by_a_peer
            conditions, predicted, seconds, bound = learner(mode, table[~held_out], table)
        wrong = predicted != (table.y == 1)
        totals += (line := [conditions, wrong[~held_out].sum(), bound, wrong[held_out].sum(), round(seconds, 1)])
        print("|", path.name.split(".")[0], *(f"| {figure:g}" for figure in line), "|", flush=True)
    print("| total", *(f"| {figure:g}" for figure in totals), "|")


def planted(rows, seconds):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(int(rows), 20)).round(6)).add_prefix("x")
    truth = (table.x1 > 0.3) & (table.x2 <= 0.71) & (table.x3 > -0.8) | (table.x4 <= -0.55) & (table.x5 > 0.12)
    labelled = table.assign(y=(truth ^ (rng.random(len(table)) < 0.05)).astype(int))
    result, run = learned(labelled, f"--penalty 0.1% --time-limit {seconds}")
    terms, found_at = result["concept"]["terms"], result["history"][-1][0]
    differing = (accepted(terms, table) != truth).sum()
    print(f"{result['formula']}\ndiffers from the planted rules on {differing} of {len(table):,} rows")
    print(f"{run.seconds:.1f} s and {run.megabytes:.0f} MB in all; last improved {found_at:.1f} s into the search")
    columns = sorted(sorted(test["feature"] for test in term) for term in terms)
    sys.exit(bool(columns != [["x1", "x2", "x3"], ["x4", "x5"]] or differing > len(table) / 1000))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    planted(*sys.argv[2:]) if sys.argv[1] == "planted" else compare(*sys.argv[1:])
