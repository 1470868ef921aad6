"""The membership queries that identify a planted 3-term DNF on 12 bits, beside the random rows that it takes.

Run: python tests/benchmarks/queries.py [TARGETS]
Random rows are added, a tenth more each time, until they leave only one function of the class.
"""

import random
import sys
import time

import numpy as np

import solverlearn as sl

BITS, CLASS = 12, sl.KTermDNF(3)
ROWS = np.array([[row >> place & 1 for place in range(BITS)] for row in range(2**BITS)])
NAMES = [f"x{place + 1}" for place in range(BITS)]


def planted(rng):
    """Three terms of three or four literals, no two of which would do."""
    while True:
        terms = (rng.sample(NAMES, rng.choice((3, 4))) for _ in range(3))
        text = " | ".join(" & ".join(rng.choice(("", "~")) + name for name in term) for term in terms)
        if (target := sl.simplify(text).concept).size == 3:
            return target


def random_rows(target, rng):
    order, count = ROWS[rng.sample(range(len(ROWS)), len(ROWS))], 20
    while True:
        known = sl.Sample(order[:count], target.predict(order[:count]))
        if sl.query(lambda _: None, CLASS, BITS, data=known, max_queries=0).identified:
            return len(known)
        count = round(1.1 * count)


def main(targets):
    print("| Target | Queries | Seconds | With a teacher | Random rows |\n|---|--:|--:|--:|--:|")
    for seed in range(targets):
        target, start = planted(rng := random.Random(seed)), time.perf_counter()
        asked = sl.query(lambda row, target=target: target.predict([list(row)])[0], CLASS, BITS)
        seconds, taught = time.perf_counter() - start, sl.query(target, CLASS, BITS)
        if not all(each.identified and sl.equivalent(each.concept, target) for each in (asked, taught)):
            sys.exit(f"{target} was not identified")
        both = f"{taught.queries} + {taught.equivalence_queries}"
        print(f"| {target} | {asked.queries} | {seconds:.1f} | {both} | {random_rows(target, rng)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
