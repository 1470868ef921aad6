"""Write twelve hard tables from seeded generators, or shuffled copies of given ones, for `dnf.py` to run.

Run: python tests/benchmarks/dnf_tables.py FOLDER [--seed N] [TABLE ...]
A TABLE is a CSV file of 0/1 values with a header, label last; its copy has its rows and its features shuffled.
"""

import argparse
from pathlib import Path

import numpy as np


def colouring(edges):
    """A positive for each vertex and a negative for each edge, with 0 at its vertices alone."""
    single = np.eye(len(edges), dtype=int)
    pairs = single[np.argwhere(np.triu(edges, 1))].sum(axis=1)
    return 1 - np.vstack([single, pairs]), np.arange(len(single) + len(pairs)) < len(single)


def generated(rng):
    def labelled(rows, variables, label):
        matrix = np.unique(rng.integers(2, size=(rows, variables)), axis=0)
        return matrix, label(matrix)

    def number(bits):
        return bits @ (1 << np.arange(bits.shape[1]))

    def network(bits):
        hidden = np.tanh((2 * bits - 1) @ rng.normal(size=(bits.shape[1], 5)))
        return hidden @ rng.normal(size=5) > 0

    points, groups = rng.random((250, 2)), rng.integers(12, size=200)
    triples = np.eye(60, dtype=int)[np.argsort(rng.random((2_500, 60)))[:, :3]].sum(axis=1)
    return {
        "graph-sparse": colouring(rng.random((200, 200)) < 0.1),
        "graph-half": colouring(rng.random((80, 80)) < 0.5),
        "graph-dense": colouring(rng.random((160, 160)) < 0.85),
        "graph-geometric": colouring(np.linalg.norm(points[:, None] - points, axis=2) < 0.35),
        "graph-planted": colouring((rng.random((200, 200)) < 0.45) & (groups[:, None] != groups)),
        "hypergraph": (1 - np.vstack([np.eye(60, dtype=int), triples]), np.arange(2_560) < 60),
        "random-12": labelled(1_500, 12, lambda x: rng.random(len(x)) < 0.5),
        "random-24": labelled(300, 24, lambda x: rng.random(len(x)) < 0.5),
        "product-14": labelled(4_000, 14, lambda x: number(x[:, :7]) * number(x[:, 7:]) >> 9 & 1),
        "network-15": labelled(3_000, 15, network),
        "majority-18": labelled(1_000, 18, lambda x: x.sum(axis=1) > 9),
        "noisy-terms-40": labelled(
            600, 40, lambda x: x[:, :12].reshape(-1, 4, 3).all(axis=2).any(axis=1) ^ (rng.random(len(x)) < 0.03)
        ),
    }


def given(path):
    table = np.loadtxt(path, np.int8, delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", type=Path, nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_intermixed_args()
    rng = np.random.default_rng(asked.seed)
    asked.folder.mkdir(parents=True, exist_ok=True)
    for name, (matrix, labels) in ({path.stem: given(path) for path in asked.tables} or generated(rng)).items():
        table = rng.permutation(np.column_stack([rng.permutation(matrix, axis=1), labels]).astype(np.uint8))
        header = ",".join([*(f"x{number + 1}" for number in range(matrix.shape[1])), "y"])
        np.savetxt(asked.folder / f"{name}.csv", table, "%d", ",", header=header, comments="")


if __name__ == "__main__":
    main()
