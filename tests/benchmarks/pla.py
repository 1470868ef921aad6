"""How many PLAs `simplify` proves and certifies, in what time and memory, and whether ABC agrees.

Run: python tests/benchmarks/pla.py FOLDER [PATTERN ...] [--time-limit 20] [--verify-limit 60]
Each file gets `simplify --certify` and then `verify`, as whole processes. Where Debian's `berkeley-abc` is installed
and the file has no don't-cares, its `cec` compares the answer with the file's cubes. The exit code is 1 if anything
fails.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from processes import SOLVERLEARN, measure

_GRACE_SECONDS = 5


def cubes_in(text):
    """Each as its inputs and its outputs."""
    inputs, outputs = (int(re.search(rf"^\.{key}\s+(\d+)", text, re.MULTILINE)[1]) for key in "io")
    marks = re.sub(r"(?m)^\..*|#.*|[\s|]", "", text).translate(str.maketrans("243~", "-100"))
    return [(marks[at:][:inputs], marks[at:][inputs:][:outputs]) for at in range(0, len(marks), inputs + outputs)]


def by_abc(source, answer, folder):
    """ABC reads neither a cube on two lines nor every mark, so both files are written out plainly."""
    both = cubes_in(source), cubes_in(answer)
    if not shutil.which("berkeley-abc") or ".type" in source or any("-" in outputs for _, outputs in both[0]):
        return "not compared"
    for name, cubes in zip("ab", both, strict=True):
        head = f".i {len(cubes[0][0])}\n.o {len(cubes[0][1])}\n"
        (folder / f"{name}.pla").write_text(head + "".join(f"{ins} {outs}\n" for ins, outs in cubes) + ".e\n")
    said = measure(["berkeley-abc", "-c", f"cec {folder}/a.pla {folder}/b.pla"], 60).stdout
    return "equivalent" if "are equivalent" in said else "FAULT: ABC does not agree"


def run(path, folder, args):
    """The verdicts, and a line of figures."""
    saved = folder / "result.json"
    flags = ["--certify", "--time-limit", str(args.time_limit), "--format", "pla", "-o", saved]
    search = measure([*SOLVERLEARN, "simplify", path, *flags], args.time_limit + _GRACE_SECONDS)
    if search.code != 0:
        return [f"FAULT: {search.complaint}"], ""
    (goal,) = json.loads(saved.read_text())["objectives"]
    verdicts = [by_abc(path.read_text(), search.stdout, folder)]
    figures = f"{goal['lower_bound']:>5}..{goal['value']:<5}{search.seconds:>7.2f} s{search.megabytes:>6.0f} MB"
    if goal["lower_bound"] < goal["value"]:
        return [*verdicts, "not proved"], figures
    check = measure([*SOLVERLEARN, "verify", saved, path], args.verify_limit)
    late = "not checked in time" if check.code is None else f"FAULT: verify, {check.complaint}"
    verdicts.append("checked" if "Every claim holds." in check.stdout else late)
    return verdicts, f"{figures}{saved.stat().st_size / 1e3:>8,.0f} kB{check.seconds:>7.2f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--time-limit", type=float, default=20)
    parser.add_argument("--verify-limit", type=float, default=60)
    args, tally = parser.parse_args(), Counter()
    for path in sorted({path for pattern in args.patterns for path in args.folder.glob(f"{pattern}.pla")}):
        with tempfile.TemporaryDirectory() as folder:
            verdicts, figures = run(path, Path(folder), args)
        tally.update(verdicts)
        print(f"{path.stem:12}{figures}  {', '.join(verdicts)}", flush=True)
    print(dict(tally))
    return any(verdict.startswith("FAULT") for verdict in tally)


if __name__ == "__main__":
    sys.exit(main())
