"""Is a planted rule of two terms on numeric columns found with no flag, however many rows there are?

Run: python tests/benchmarks/planted_rules.py [--rows N ...] [--seeds N]
Each table is a CSV file, learned by the command in a process of its own. The seed picks the rule, and in turn how the
columns are distributed. The exit code is 1 unless each run gives two terms and no error, in time and within its memory.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from processes import SOLVERLEARN, measure

import solverlearn as sl

COLUMNS, SECONDS, MEGABYTES = 10, 10, 800
SHAPES = {
    "uniform": lambda rng, shape: rng.random(shape).round(6),
    "normal": lambda rng, shape: rng.normal(size=shape).round(3),
    "skewed": lambda rng, shape: (100 * rng.lognormal(size=shape)).round(2),
    "whole": lambda rng, shape: rng.integers(1000, size=shape),
}


def write_table(path, rows, shape, seed):
    """Each term has two or three conditions, each of which holds on 30% to 70% of the rows."""
    rng = np.random.default_rng(seed)
    matrix, labels = SHAPES[shape](rng, (rows, COLUMNS)), np.zeros(rows, bool)
    for term in np.array_split(rng.permutation(COLUMNS)[: rng.integers(4, 7)], 2):
        tests = [(cells > np.quantile(cells, rng.uniform(0.3, 0.7))) == rng.integers(2) for cells in matrix[:, term].T]
        labels |= np.all(tests, axis=0)
    header = ",".join([*(f"x{column}" for column in range(COLUMNS)), "y"])
    np.savetxt(path, np.column_stack([matrix, labels]), "%.10g", ",", header=header, comments="")


def passes(folder, rows, seed):
    table, result, shape = folder / "table.csv", folder / f"{rows}-{seed}.json", list(SHAPES)[seed % len(SHAPES)]
    write_table(table, rows, shape, seed)
    run = measure([*SOLVERLEARN, "learn", str(table), "-o", str(result)], 10 * SECONDS)
    answer, found = run.complaint, False
    if run.code == 0:
        outcome = sl.load(result)
        found = (outcome.concept.size, outcome.errors) == (2, 0)
        answer = f"{outcome.concept.size} terms, {'proved' if outcome.optimal else 'not proved'}"
    print(f"| {rows:,} | {shape} | {seed} | {run.seconds:.1f} | {run.megabytes:.0f} | {answer} |", flush=True)
    return found and run.seconds < SECONDS and run.megabytes < MEGABYTES


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[3_000, 30_000, 300_000])
    parser.add_argument("--seeds", type=int, default=len(SHAPES))
    asked = parser.parse_args()
    print("| Rows | Columns | Seed | Process s | Peak MB | Answer |")
    print("|--:|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        results = [passes(Path(folder), rows, seed) for rows in asked.rows for seed in range(asked.seeds)]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
