"""How late the command ends after --time-limit, Ctrl-C and SIGTERM, for every class, route and goal.

    python tests/benchmarks/deadlines.py [--only REGEX] [--seconds S] [--stop limit|sigint|sigterm]

The inputs are generated, and too hard to finish. It exits with 1 if a run ends badly, or is over a second late although
the promise covers it: concepts of up to 10,000 literals in all, with no page and no PLA to multiply out.
"""

import argparse
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from solverlearn.classes.table import all_kinds, class_named, needs_k

ALLOWED_SECONDS = 1.0
PROMISED_LITERALS = 10_000
SIGNALS = {"limit": None, "sigint": signal.SIGINT, "sigterm": signal.SIGTERM}
GIVE_UP_SECONDS = 120
TERMINAL, FRONTIER = "(terminal)", "(frontier)"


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
        "small": (rng.integers(2, size=(300, 30)), rng.integers(2, size=300)),
        "medium": (rng.integers(2, size=(2_000, 100)), rng.integers(2, size=2_000)),
        "labels": (rng.normal(size=(20_000, 2)).round(2), rng.integers(150, size=20_000)),
        "tall": (rng.integers(2, size=(100_000, 30)), rng.integers(2, size=100_000)),
        "long": (rng.integers(1_000, size=(200_000, 30)) / 8, rng.integers(2, size=200_000)),
    }
    for name, (matrix, labels) in tables.items():
        np.savetxt(folder / f"{name}.csv", np.column_stack([matrix, labels]), fmt="%g", delimiter=",")
    lines = (f"{row:010b} {''.join(rng.choice(['0', '1'], 1_000))}\n" for row in range(1_024))
    (folder / "outputs.pla").write_text(".i 10\n.o 1000\n" + "".join(lines) + ".e\n")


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
                yield f"{easy} {start} --minimize size,literals --certify" + " --solutions 1000" * (
                    kind.name != "halfspaces"
                )
                yield f"{hard} {start} --minimize errors,size"
            else:
                yield f"{easy} {start}"
                yield f"{hard} {start} --minimize errors"
    yield from ("long", "long --class halfspace", "points", "points --class decision-tree", "noise --json")
    yield from ("noise --html page.html", "rare --class k-cnf -k 3 --html page.html", "rarer --class k-cnf -k 3")
    yield from (f"rare --class k-cnf -k 3 --format {form}" for form in ("sympy", "latex", "python", "sql", "pla"))
    yield from (f"{data} --class k-term-dnf -k 14 --method sat-plain" for data in ("small", "medium"))
    yield from ("small --class cnf --format pla", "small --class decision-tree --method sat --certify", "outputs")
    for data in ("noise --method memorize", "tall --class decision-tree --minimize errors", "labels --minimize errors"):
        yield from (f"{data} {flags}".strip() for flags in ("", "--format sql", "--html page.html", TERMINAL))
    yield from (f"{data} {FRONTIER}" for data in ("noise", "long", "labels", "labels --html page.html"))


@contextmanager
def screen(terminal):
    """Where the command prints: nowhere, or on a terminal that keeps up."""
    if not terminal:
        yield subprocess.DEVNULL
        return
    reading, writing = os.openpty()
    with subprocess.Popen(["cat"], stdin=reading, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        yield writing
        os.close(writing)
    os.close(reading)


def overshoot(case, stop, seconds, folder, output):
    """Seconds late, negative for a run that finished early; the result's status and literals; and any fault."""
    data, *flags = (word for word in case.split() if word not in (TERMINAL, FRONTIER))
    (source,), saved = Path(folder).glob(f"{data}.*"), Path(folder, "result.json")
    saved.unlink(missing_ok=True)
    limit = seconds if stop == "limit" else 600
    command = [sys.executable, "-m", "solverlearn", "frontier" if FRONTIER in case else "learn", source, *flags]
    command += [f"--time-limit={limit}", "-o", saved]
    start = time.monotonic()
    with subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            if SIGNALS[stop]:
                process.send_signal(SIGNALS[stop])
        try:
            errors = process.communicate(timeout=GIVE_UP_SECONDS)[1]
        except subprocess.TimeoutExpired:
            process.kill()
            errors = ""
    late = time.monotonic() - start - seconds
    refused = process.returncode == 2 and "past the limit" in errors
    fine = refused or (process.returncode in (0, 3, 4, 130, 143) and "Traceback" not in errors)
    document = json.loads(saved.read_text()) if saved.exists() else {"results": []}
    results = document.get("results", [document])
    statuses = Counter(result["status"] for result in results)
    literals = sum((result["literals"] or 0) * (1 + len(result.get("alternatives", ()))) for result in results)
    fault = "" if fine else f"exit {process.returncode}: {errors[-300:]}"
    return late, max(statuses, key=statuses.get, default="-"), literals, fault


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the cases that match this")
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--stop", choices=SIGNALS, action="append")
    options = parser.parse_args()
    covered, others, failed = [], [], False
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for case in filter(re.compile(options.only).search, cases()):
            for stop in options.stop or ("limit", "sigint"):
                with screen(TERMINAL in case) as output:
                    late, status, literals, fault = overshoot(case, stop, options.seconds, folder, output)
                promised = literals <= PROMISED_LITERALS and not re.search("--html|--format pla", case)
                (covered if promised else others).append(late)
                fault += "LATE" * (promised and late > ALLOWED_SECONDS)
                failed |= bool(fault)
                print(f"{late:+6.2f} s  {stop:7}  {status:7}  {literals:9,} literals  {case}  {fault}", flush=True)
    for name, runs in (("Within the promise", covered), ("Outside it", others)):
        if stopped := [late for late in runs if late > 0]:
            figures = f"median {statistics.median(stopped):.2f} s late, worst {max(stopped):.2f} s"
            print(f"{name}: {len(stopped)} of {len(runs)} runs ended after the stop; {figures}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
