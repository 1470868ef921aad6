"""How many smallest DNFs are proved, certified and independently checked within one time limit.

Run: python tests/benchmarks/certificates.py FOLDER [PATTERN ...] [--time-limit 60]
Each CSV table gets `learn --certify`, then `verify` in the time that is left, as whole processes. The exit code is 1
if a claim is false or a command fails.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from processes import SOLVERLEARN, measure, tables_in

CHECKED = "checked"
_PRINTING_SECONDS = 2


def certify_and_verify(table, saved, limit):
    """The verdict, and the cells that describe the two runs."""
    flags = ["--certify", "--time-limit", str(limit), "-o", saved]
    learning = measure([*SOLVERLEARN, "learn", table, *flags], limit + _PRINTING_SECONDS)
    if learning.code != 0:
        return "not proved" if learning.code == 4 else f"FAULT: {learning.complaint}", [""] * 5
    (goal,) = json.loads(saved.read_text())["objectives"]
    proved, kind = goal["lower_bound"] == goal["value"], (goal.get("certificate") or {}).get("kind")
    terms = goal["value"] if proved else f"{goal['lower_bound']}..{goal['value']}"
    cells = [terms, kind or "", f"{saved.stat().st_size / 1e3:,.0f}", f"{learning.seconds:.2f}"]
    if not proved or learning.seconds >= limit:
        return "not certified in time" if proved else "not proved", [*cells, ""]
    checking = measure([*SOLVERLEARN, "verify", saved, table], limit - learning.seconds)
    cells.append(f"{checking.seconds:.2f}")
    if checking.code != 0:
        return "not checked in time" if checking.code is None else f"FAULT: verify, {checking.complaint}", cells
    return CHECKED if "Every claim holds." in checking.stdout else "not certified", cells


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("patterns", nargs="*")
    parser.add_argument("--time-limit", type=float, default=60, help="for learning and verifying together")
    asked = parser.parse_intermixed_args()
    print("| Instance | Terms | Evidence | Result kB | Learn s | Verify s | Verdict |\n|---|--:|---|--:|--:|--:|---|")
    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        for table in tables_in(asked.folder, asked.patterns):
            verdict, cells = certify_and_verify(table, Path(scratch, f"{table.stem}.json"), asked.time_limit)
            verdicts.append(verdict)
            print("| " + " | ".join(map(str, [table.stem, *cells, verdict])) + " |", flush=True)
    print(f"\n{verdicts.count(CHECKED)} of {len(verdicts)} proved, every claim checked, within {asked.time_limit:g} s.")
    return int(any(verdict.startswith("FAULT") for verdict in verdicts))


if __name__ == "__main__":
    sys.exit(main())
