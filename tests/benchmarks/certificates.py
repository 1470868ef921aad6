"""Whether each smallest DNF that is proved is also certified, and verified, in a time like that of its search.

Run: python tests/benchmarks/certificates.py FOLDER [PATTERN ...] [--time-limit 20]
Each table gets `learn`. If that proves a minimum, `learn --certify` and `verify` each get three times as long plus
5 s, as whole processes. The exit code is 1 if either is late, a claim is not checked, or a command fails.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from processes import SOLVERLEARN, measure, tables_in

CHECKED, NOT_PROVED = "checked", "not proved"
_PRINTING_SECONDS = 2


def learn(table, saved, limit, *flags):
    """The run, and its goal if it proved a minimum."""
    run = measure(
        [*SOLVERLEARN, "learn", table, *flags, "--time-limit", str(limit), "-o", saved], limit + _PRINTING_SECONDS
    )
    goal = json.loads(saved.read_text())["objectives"][0] if run.code == 0 else None
    return run, goal if goal and goal["lower_bound"] == goal["value"] else None


def certify_and_verify(table, saved, limit):
    """The verdict, and the cells that describe the three runs."""
    searching, goal = learn(table, saved, limit)
    if goal is None:
        return NOT_PROVED if searching.code in (0, 4) else f"FAULT: {searching.complaint}", []
    allowed = 3 * searching.seconds + 5
    cells = [goal["value"], f"{searching.seconds:.2f}"]
    certifying, goal = learn(table, saved, allowed, "--certify")
    if goal is None or "certificate" not in goal or "certified_bound" in goal or certifying.seconds > allowed:
        return "not certified in time" if certifying.code in (0, 4) else f"FAULT: {certifying.complaint}", cells
    checking = measure([*SOLVERLEARN, "verify", saved, table], allowed)
    cells += [f"{certifying.seconds:.2f}", f"{checking.seconds:.2f}"]
    cells += [goal["certificate"]["kind"], f"{saved.stat().st_size / 1e3:,.0f}"]
    if checking.code != 0:
        return "not checked in time" if checking.code is None else f"FAULT: verify, {checking.complaint}", cells
    return CHECKED if "Every claim holds." in checking.stdout else "not certified", cells


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("patterns", nargs="*")
    parser.add_argument("--time-limit", type=float, default=20, help="for the search alone")
    asked = parser.parse_intermixed_args()
    print("| Instance | Terms | Search s | With --certify | Verify s | Evidence | Result kB | Verdict |")
    print("|---|--:|--:|--:|--:|---|--:|---|")
    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        for table in tables_in(asked.folder, asked.patterns):
            name = table.name.partition(".csv")[0]
            verdict, cells = certify_and_verify(table, Path(scratch, f"{name}.json"), asked.time_limit)
            verdicts += [verdict] * (verdict != NOT_PROVED)
            print("| " + " | ".join(map(str, [name, *cells, *[""] * (6 - len(cells)), verdict])) + " |", flush=True)
    print(f"\n{verdicts.count(CHECKED)} of {len(verdicts)} proved minima were certified and verified in time.")
    return int(verdicts.count(CHECKED) < len(verdicts))


if __name__ == "__main__":
    sys.exit(main())
