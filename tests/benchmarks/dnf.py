"""Smallest DNFs side by side: this engine, its textbook encoding, and where installed MinDS and Espresso.

Run:    python tests/benchmarks/dnf.py FOLDER [PATTERN ...] --csv RESULTS.csv [--peers-python PATH]
Report: python tests/benchmarks/dnf.py --csv RESULTS.csv [--plot CACTUS.png]
FOLDER holds CSV tables of 0/1 values with a header, label last; a PATTERN such as 'uci-*' picks some. The peers come
from `pip install minds-kit pyeda`. Runs already in RESULTS.csv are skipped. The exit code is 1 if a run was faulty.
"""

import argparse
import csv
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from dnf_report import cactus, faults, markdown
from dnf_solvers import ENGINE, SOLVERS, installed, solve
from processes import ABANDON, tables_in

FIELDS = ("instance", "solver", "limit", "seconds", "proved", "size", "lower", "megabytes", "fault")


def recorded(path):
    """The last row for each instance and solver."""
    rows = csv.DictReader(path.read_text().splitlines()) if path.exists() else ()
    return {(row["instance"], row["solver"]): row for row in rows}


def append(path, row):
    with path.open("a", newline="") as file:
        writer = csv.DictWriter(file, FIELDS, lineterminator="\n")
        if not file.tell():
            writer.writeheader()
        writer.writerow(row)
    verdict = row["fault"] or ("proved" if row["proved"] else "not proved")
    print(f"{row['instance']:24}{row['solver']:14}{row['size']:>5}{row['seconds']:8.2f} s  {verdict}", file=sys.stderr)


def run(asked):
    done = recorded(asked.csv)
    if any(float(row["limit"]) != asked.time_limit for row in done.values()):
        sys.exit(f"{asked.csv} holds runs with another time limit")
    solvers = [solver for solver in asked.only if installed(solver, asked.peers_python)]
    for solver in set(asked.only) - set(solvers):
        print(f"{solver} is not installed for {asked.peers_python}; skipped", file=sys.stderr)
    tables = tables_in(asked.folder, asked.patterns)
    due = [(solver, table) for table in tables for solver in solvers if asked.again or (table.stem, solver) not in done]
    # The engine uses every core, so it runs alone.
    for own, width in ((True, 1), (False, asked.parallel)):
        pool = ThreadPoolExecutor(width)
        try:
            batch = [job for job in due if (job[0] == ENGINE) == own]
            for future in as_completed(pool.submit(solve, *job, asked.time_limit, asked.peers_python) for job in batch):
                append(asked.csv, future.result())
        except BaseException:
            ABANDON.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def solver_names(text):
    if unknown := set(text.split(",")) - set(SOLVERS):
        raise argparse.ArgumentTypeError(f"no solver {', '.join(unknown)}; there are {', '.join(SOLVERS)}")
    return text.split(",")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("patterns", nargs="*")
    parser.add_argument("--csv", type=Path, required=True, help="where each run is recorded as it finishes")
    parser.add_argument("--time-limit", type=float, default=20)
    parser.add_argument("--only", type=solver_names, default=SOLVERS, help=f"some of {','.join(SOLVERS)}")
    parser.add_argument("--again", action="store_true", help="repeat recorded runs too; the later row counts")
    parser.add_argument("--parallel", type=int, default=1, help="single-threaded runs at once")
    parser.add_argument("--peers-python", default=sys.executable, help="a Python with minds-kit and pyeda")
    parser.add_argument("--plot", type=Path, help="write a cactus plot")
    asked = parser.parse_intermixed_args()
    if asked.folder:
        run(asked)
    rows = list(recorded(asked.csv).values())
    if not rows:
        sys.exit(f"{asked.csv} holds no runs")
    print(markdown(rows))
    if asked.plot:
        cactus(rows, asked.plot)
    return 1 if faults(rows) else 0


if __name__ == "__main__":
    sys.exit(main())
