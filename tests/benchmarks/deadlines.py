"""How late the command ends after --time-limit and after Ctrl-C, for every class, route and goal.

    python tests/benchmarks/deadlines.py [--only REGEX] [--seconds S] [--stop limit|sigint]

The inputs are generated, and too hard to finish. It exits with 1 if a run is over a second late or ends badly.
"""

import argparse
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from solverlearn.classes.table import all_kinds, class_named, needs_k

ALLOWED_SECONDS = 1.0
GIVE_UP_SECONDS = 15


def write_inputs(folder):
    rng = np.random.default_rng(0)
    wide = rng.normal(size=(1_500, 300)).round(3)
    tables = {
        "noise": (rng.integers(2, size=(20_000, 60)), rng.integers(2, size=20_000)),
        # So few positives that thousands of clauses survive them.
        "rare": (rng.integers(2, size=(5_000, 50)), np.arange(5_000) < 25),
        "rarer": (rng.integers(2, size=(5_000, 50)), np.arange(5_000) < 8),
        "points": (rng.normal(size=(5_000, 20)).round(2), rng.integers(2, size=5_000)),
        "wide": (wide, wide @ rng.normal(size=300) > 0),
        "long": (rng.integers(1_000, size=(200_000, 30)) / 8, rng.integers(2, size=200_000)),
    }
    for name, (matrix, labels) in tables.items():
        np.savetxt(folder / f"{name}.csv", np.column_stack([matrix, labels]), fmt="%g", delimiter=",")


def cases():
    for kind in all_kinds():
        concept_class = class_named(kind.name, 3 if needs_k(kind) else None)
        named = f"--class {kind.name}" + " -k 3" * needs_k(kind)
        easy, hard = ("wide", "points") if kind.geometric else ("rare", "noise")
        for route in concept_class.routes():
            start = f"{named} --method {route.name}"
            yield f"{hard} {start} --certify"
            if not route.exact:
                yield f"{easy} {start}"
            elif kind.has_size:
                yield f"{easy} {start} --minimize size,literals --certify --solutions 1000"
                yield f"{hard} {start} --minimize errors,size"
            else:
                yield f"{easy} {start}"
                yield f"{hard} {start} --minimize errors"
    yield from ("long", "long --class halfspace", "points", "points --class decision-tree", "noise --json")
    yield from ("noise --html page.html", "rare --class k-cnf -k 3 --html page.html", "rarer --class k-cnf -k 3")
    yield from (f"rare --class k-cnf -k 3 --format {form}" for form in ("sympy", "latex", "python", "sql"))


def overshoot(case, stop, seconds, folder):
    """Seconds late, which is negative for a run that finished early, and what else went wrong."""
    data, *flags = case.split()
    limit = seconds if stop == "limit" else 600
    command = [sys.executable, "-m", "solverlearn", "learn", f"{data}.csv", *flags, f"--time-limit={limit}", "-o", "r"]
    start = time.monotonic()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            if stop == "sigint":
                process.send_signal(signal.SIGINT)
        try:
            errors = process.communicate(timeout=GIVE_UP_SECONDS)[1]
        except subprocess.TimeoutExpired:
            process.kill()
            errors = ""
    late = time.monotonic() - start - seconds
    refused = process.returncode == 2 and "past the limit" in errors
    fine = refused or (process.returncode in (0, 3, 4, 130) and "Traceback" not in errors)
    return late, "" if fine else f"exit {process.returncode}: {errors[-300:]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the cases that match this")
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--stop", choices=("limit", "sigint"), action="append")
    options = parser.parse_args()
    worst, failed = 0.0, False
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for case in filter(re.compile(options.only).search, cases()):
            for stop in options.stop or ("limit", "sigint"):
                late, fault = overshoot(case, stop, options.seconds, folder)
                worst, failed = max(worst, late), failed or bool(fault)
                print(f"{late:+6.2f} s  {stop:6}  {case}  {'LATE' * (late > ALLOWED_SECONDS)}{fault}", flush=True)
    print(f"Worst overshoot: {worst:.2f} s")
    return int(failed or worst > ALLOWED_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
