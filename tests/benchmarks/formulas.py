"""Smallest formulas of any shape, and how far their certificates reach.

Run: python tests/benchmarks/formulas.py FOLDER [PATTERN ...]
FOLDER holds CSV tables, label last. XOR is allowed where a name ends in `-xor`. Each search gets 20 s, and where it
proves a minimum, so does a second one with `certify`.
"""

import sys
from pathlib import Path

from processes import tables_in

import solverlearn as sl


def main(folder, *patterns):
    print("| Table | Bound | Leaves | Seconds | Certified and verified |\n|---|--:|--:|--:|---|")
    for path in tables_in(Path(folder), patterns):
        sample, concept_class = sl.read(path), sl.XorFormula() if path.stem.endswith("-xor") else sl.Formula()
        found = sl.learn(sample, concept_class, time_limit=20)
        holds = found.optimal and bool(sl.verify(sl.learn(sample, concept_class, time_limit=20, certify=True), sample))
        cells = path.stem, found.objectives[0].lower_bound, found.concept.size, f"{found.run.seconds:.1f}", holds
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
