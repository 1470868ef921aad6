"""DNFs beside RIPPER's rule sets, with every fifth row held out.

Run: python tests/benchmarks/ripper.py FOLDER fit|predict [--seconds S] [--seed N] [--only NAME...]
FOLDER holds the CP4IM tables as uci-NAME.csv: 0/1 values with a header, label last.

fit      With as many terms as RIPPER has rules, the training errors: never more, and fewer on at least 10 of the 12.
predict  With the size that `frontier` recommends on the training rows, the held-out errors: no more in total.

RIPPER is run where wittgenstein is installed; otherwise its recorded figures stand in. The exit code says whether
the target was met.
"""

import argparse
import sys
import time
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

import solverlearn as sl


class Score(NamedTuple):
    rules: int
    literals: int
    training: int
    held_out: int
    seconds: float = 0.0

    def __str__(self):
        return " | ".join([*map(str, self[:4]), f"{self.seconds:.1f}" if self.seconds else ""])


RECORDED = {  # wittgenstein 0.3.5, random_state=0
    "australian-credit": Score(4, 12, 67, 21),
    "breast-wisconsin": Score(3, 7, 12, 6),
    "diabetes": Score(6, 19, 132, 48),
    "german-credit": Score(6, 15, 257, 68),
    "heart-cleveland": Score(4, 13, 35, 18),
    "hepatitis": Score(2, 3, 23, 9),
    "ionosphere": Score(3, 9, 20, 13),
    "kr-vs-kp": Score(10, 41, 21, 4),
    "lymph": Score(2, 5, 13, 8),
    "tic-tac-toe": Score(8, 26, 0, 0),
    "vehicle": Score(6, 23, 10, 6),
    "vote": Score(4, 9, 11, 1),
}
TIES_ALLOWED = 2


class Part(NamedTuple):
    rows: np.ndarray
    matrix: np.ndarray
    labels: np.ndarray


def split(path):
    """The training part, and the held-out one."""
    table = np.loadtxt(path, int, delimiter=",", skiprows=1)
    rows = np.arange(len(table))
    return [Part(rows[kept], table[kept, :-1], table[kept, -1]) for kept in (rows % 5 != 4, rows % 5 == 4)]


def by_ripper(parts):
    import pandas as pd
    from wittgenstein import RIPPER

    names = [f"x{j + 1}" for j in range(parts[0].matrix.shape[1])]
    # Its split into growing and pruning rows depends on the index, so the rows keep their numbers.
    frames = [pd.DataFrame(part.matrix, part.rows, names) for part in parts]
    model, start = RIPPER(random_state=0), time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        model.fit(frames[0].assign(y=parts[0].labels), class_feat="y", pos_class=1)
        seconds, rules = time.perf_counter() - start, model.ruleset_.rules
        wrong = [int((model.predict(frame) != part.labels).sum()) for frame, part in zip(frames, parts, strict=True)]
    return Score(len(rules), sum(len(rule.conds) for rule in rules), *wrong, seconds)


def by_solverlearn(parts, rules, **settings):
    """With so many rules; with None, cross-validation chooses."""
    sample, start = sl.Sample(parts[0].matrix, parts[0].labels, positive=1), time.perf_counter()
    if rules is None:
        concept = sl.frontier(sample, **settings).recommended.outcome.concept
    else:
        concept = sl.learn(sample, minimize="errors", max_size=rules, **settings).concept
    seconds = time.perf_counter() - start
    wrong = [int((concept.predict(part.matrix) != part.labels).sum()) for part in parts]
    return Score(concept.size, concept.literals, *wrong, seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("question", choices=["fit", "predict"])
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=list(RECORDED), default=list(RECORDED), metavar="NAME")
    asked = parser.parse_args()

    measures = "literals | training errors | held-out errors | seconds"
    print(f"| Table | RIPPER: rules | {measures} | solverlearn: terms | {measures} |")
    print("|---" + "|--:" * 10 + "|")
    pairs = []
    for name in asked.only:
        parts = split(asked.folder / f"uci-{name}.csv")
        theirs = by_ripper(parts) if find_spec("wittgenstein") else RECORDED[name]
        rules = theirs.rules if asked.question == "fit" else None
        ours = by_solverlearn(parts, rules, time_limit=asked.seconds, seed=asked.seed, jobs=1)
        pairs.append((theirs, ours))
        print(f"| {name} | {theirs} | {ours} |", flush=True)
    totals = [Score(*map(sum, zip(*scores, strict=True))) for scores in zip(*pairs, strict=True)]
    print(f"| total | {totals[0]} | {totals[1]} |")
    if asked.question == "predict":
        return totals[1].held_out <= totals[0].held_out
    gains = [theirs.training - ours.training for theirs, ours in pairs]
    return min(gains) >= 0 and gains.count(0) <= TIES_ALLOWED


if __name__ == "__main__":
    sys.exit(not main())
