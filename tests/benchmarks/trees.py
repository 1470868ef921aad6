"""Smallest trees against known minima, and fewest errors at a depth beside STreeD or ConTree.

Run: python tests/benchmarks/trees.py smallest FOLDER
     python tests/benchmarks/trees.py errors DEPTH TABLE...
Tables are CSV files with a header, label last. FOLDER holds some, and `answers.csv` with the columns name, fewest_nodes
and paper_seconds. The peer is pystreed on bits, and pycontree on numbers. Kernels are loaded before the clock starts.
The exit code is 1 if a minimum is missed or two proved answers differ.
"""

import argparse
import csv
import sys
import time
from pathlib import Path

import pandas as pd

import solverlearn as sl

SECONDS = 40


def timed(path, concept_class, goal):
    sample, start = sl.read(path), time.perf_counter()
    found = sl.learn(sample, concept_class, minimize=goal, time_limit=SECONDS, jobs=1)
    return found, time.perf_counter() - start


def smallest(folder):
    print("| Table | Known minimum | Nodes | Proved | Seconds | Paper's seconds |\n|---|--:|--:|---|--:|--:|")
    all_met = True
    for answer in csv.DictReader((folder / "answers.csv").read_text().splitlines()):
        name, minimum = answer["name"], int(answer["fewest_nodes"])
        found, seconds = timed(folder / f"{name}.csv", sl.DecisionTree(), "size")
        all_met &= found.optimal and found.concept.size == minimum
        proved = "yes" if found.optimal else "no"
        print(f"| {name} | {minimum} | {found.concept.size} | {proved} | {seconds:.2f} | {answer['paper_seconds']} |")
    return all_met


def by_the_peer(path, depth):
    from pycontree import ConTree
    from pystreed import STreeDClassifier

    table = pd.read_csv(path)
    features, labels = table.iloc[:, :-1].to_numpy(), pd.factorize(table.iloc[:, -1])[0]
    is_of_bits = ((features == 0) | (features == 1)).all()
    peer = STreeDClassifier(cost_complexity=0) if is_of_bits else ConTree()
    start = time.perf_counter()
    peer.set_params(max_depth=depth, time_limit=SECONDS).fit(features, labels)
    seconds = time.perf_counter() - start
    return int((peer.predict(features) != labels).sum()), seconds


def errors(depth, paths):
    print("| Table | Errors | Seconds | Peer's errors | Peer's seconds |\n|---|--:|--:|--:|--:|")
    agreed = True
    for path in paths:
        sl.learn(sl.read(path), sl.DecisionTree(depth), minimize="errors", time_limit=2, jobs=1)
        found, seconds = timed(path, sl.DecisionTree(depth), "errors")
        their_errors, their_seconds = by_the_peer(path, depth)
        finished = their_seconds < SECONDS
        agreed &= their_errors >= found.objectives[0].lower_bound and not (finished and their_errors > found.errors)
        theirs = f"{their_errors} | {f'{their_seconds:.2f}' if finished else 'not proved'}"
        ours = f"{found.errors} | {f'{seconds:.2f}' if found.optimal else 'not proved'}"
        print(f"| {path.name.split('.')[0]} | {ours} | {theirs} |", flush=True)
    return agreed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("smallest").add_argument("folder", type=Path)
    at_depth = commands.add_parser("errors")
    at_depth.add_argument("depth", type=int)
    at_depth.add_argument("tables", type=Path, nargs="+")
    asked = parser.parse_args()
    sys.exit(not (smallest(asked.folder) if asked.command == "smallest" else errors(asked.depth, asked.tables)))
