"""Time and memory to read a large CSV, beside the standard library's csv module on the same file.

Run: python tests/benchmarks/reading.py [ROWS]
Each figure is the best of three fresh processes, and includes importing the CSV parser.
"""

import csv
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from solverlearn.data.samples import read

COLUMNS = 50


def write_bits(path, rows, labels):
    random = np.random.default_rng(0)
    with open(path, "wb") as file:
        file.write(",".join([*(f"x{n + 1}" for n in range(COLUMNS)), "y\n"]).encode())
        for start in range(0, rows, 10_000):
            block = np.full((min(10_000, rows - start), 2 * COLUMNS), ord(","), np.uint8)
            block[:, ::2] = random.integers(ord("0"), ord("1") + 1, (len(block), COLUMNS))
            file.writelines(line.tobytes() + labels[line[0] % 2] + b"\n" for line in block)


def write_decimals(path, rows, style):
    table = np.random.default_rng(0).normal(size=(rows, COLUMNS))
    np.savetxt(path, np.column_stack([table, table[:, 0] > 0]), style, ",")


def with_csv_module(path):
    """Only splits the lines, and keeps nothing."""
    with open(path, newline="") as file:
        return sum(1 for _ in csv.reader(file))


def measure(reader, path):
    start = time.perf_counter()
    reader(path)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def in_new_process(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def main(rows):
    cases = {
        f"{rows:,} x {COLUMNS} bits": (write_bits, rows, [b"0", b"1"]),
        f"{rows:,} x {COLUMNS} bits, yes/no labels": (write_bits, rows, [b"no", b"yes"]),
        f"{rows // 10:,} x {COLUMNS} decimals": (write_decimals, rows // 10, "%.6g"),
        f"{rows // 10:,} x {COLUMNS} decimals in quotes": (write_decimals, rows // 10, '"%.6g"'),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, (write, *arguments) in cases.items():
            in_new_process(write, path, *arguments)
            runs = [[in_new_process(measure, reader, path) for reader in (read, with_csv_module)] for _ in range(3)]
            (seconds, megabytes), (baseline, _) = map(min, zip(*runs, strict=True))
            print(
                f"{name}: {seconds:.2f} s, {megabytes:.0f} MB; {seconds / baseline:.2f} x csv.reader ({baseline:.2f} s)"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
