"""Seconds and peak memory on large planted samples, each case in a process of its own.

Run: python tests/benchmarks/scale.py [--shrink N] [CASE ...]
"Learning" is the call of `learn` on a sample in memory, exact check included; "building" makes that sample from an
array. The plain HiGHS case times one solve of the whole LP with default settings, and checks nothing.
"""

import argparse
import json
import sys
import time

from processes import measure

LIMIT = 120
SHAPES = {
    "conjunction": (1_000_000, 100),
    "3-cnf": (10_000, 50),
    "halfspace": (100_000, 50),
    "plain-highs": (100_000, 50),
    "dnf-small": (10_000, 100),
    "dnf-large": (100_000, 100),
    "tree-small": (19_000, 10),
    "tree-large": (190_000, 10),
    "too-wide": (1_000, 1_000),
}


def planted_terms(rng, bits, count, width):
    """The labels of a random DNF."""
    chosen = (rng.choice(bits.shape[1], width, replace=False) for _ in range(count))
    return sum((bits[:, term] == rng.integers(2, size=width)).all(axis=1) for term in chosen) > 0


def examples(case, rows, columns):
    import numpy as np

    target, draws = np.random.default_rng(0), np.random.default_rng(1)  # One target, however many rows.
    if case in ("halfspace", "plain-highs"):
        points = draws.normal(size=(rows, columns)).round(4)
        return points, points @ target.normal(size=columns) > 0
    if case.startswith("tree"):
        points = draws.normal(size=(rows, columns)).round(6)
        return points, points @ target.normal(size=columns) + points[:, 0] * points[:, 1] > draws.normal(size=rows)
    bits = draws.integers(2, size=(rows, columns), dtype=np.uint8)
    if case == "3-cnf":
        return bits, ~planted_terms(target, bits, 5, 3)
    return bits, planted_terms(target, bits, 1 if case == "conjunction" else 5, 4)


def by_solverlearn(case, matrix, labels):
    import solverlearn as sl

    classes = {
        "conjunction": sl.Conjunction(),
        "3-cnf": sl.KCNF(3),
        "halfspace": sl.Halfspace(),
        "too-wide": sl.KCNF(4),
    }
    concept_class, goal = classes.get(case, sl.DNF()), None
    if case.startswith("tree"):
        concept_class, goal = sl.DecisionTree(2), "errors"
    start = time.perf_counter()
    sample = sl.Sample(matrix, labels)
    built = time.perf_counter()
    try:
        outcome = sl.learn(sample, concept_class, minimize=goal, time_limit=LIMIT / 2)
    except sl.InputError as refusal:
        return built - start, time.perf_counter() - built, f"refused: {refusal}"
    seconds, answer = time.perf_counter() - built, f"FAULT: {type(outcome).__name__}"
    if isinstance(outcome, sl.Found):
        proof = ", proved" if outcome.optimal else ", not proved" if outcome.objectives else ""
        answer = f"{outcome.concept.size} {outcome.concept.unit}s{proof}"
    return built - start, seconds, answer


def by_plain_highs(points, labels):
    """Find w and b with y (w · x − b) ≥ 1 on every row."""
    import highspy
    import numpy as np

    start, highs = time.perf_counter(), highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("time_limit", LIMIT * 0.9)
    matrix = np.column_stack([points, -np.ones(len(points))]) * np.where(labels, 1, -1)[:, None]
    rows, width = matrix.shape
    highs.addVars(width, np.full(width, -np.inf), np.full(width, np.inf))
    starts, indices = np.arange(rows, dtype=np.int32) * width, np.tile(np.arange(width, dtype=np.int32), rows)
    highs.addRows(rows, np.ones(rows), np.full(rows, np.inf), matrix.size, starts, indices, matrix.ravel())
    built = time.perf_counter()
    highs.run()
    return built - start, time.perf_counter() - built, highs.modelStatusToString(highs.getModelStatus()).lower()


def report(cases, shrink):
    print("| Case | Rows × columns | Building s | Learning s | Process s | Peak MB | Answer |")
    print("|---|--:|--:|--:|--:|--:|---|")
    seconds, megabytes, faulty = {}, {}, False
    for case in cases:
        run = measure([sys.executable, __file__, "--in-process", "--shrink", str(shrink), case], LIMIT)
        timings, answer = " | ", f"FAULT: {run.complaint}"
        if run.code == 0:
            building, seconds[case], answer = json.loads(run.stdout)
            timings, megabytes[case] = f"{building:.2f} | {seconds[case]:.2f}", run.megabytes
        faulty |= answer.startswith("FAULT")
        shape = f"{SHAPES[case][0] // shrink:,} × {SHAPES[case][1]:,}"
        print(f"| {case} | {shape} | {timings} | {run.seconds:.2f} | {run.megabytes:.0f} | {answer} |", flush=True)
    print()
    if {"halfspace", "plain-highs"} <= seconds.keys():
        print(f"One plain HiGHS solve takes {seconds['plain-highs'] / seconds['halfspace']:.1f}× the halfspace's time.")
    for kind in (kind for kind in ("dnf", "tree") if {f"{kind}-small", f"{kind}-large"} <= seconds.keys()):
        slower, larger = (cost[f"{kind}-large"] / cost[f"{kind}-small"] for cost in (seconds, megabytes))
        print(f"Ten times the rows cost the {kind} {slower:.1f}× the time and {larger:.1f}× the memory.")
    return int(faulty)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"some of {', '.join(SHAPES)}")
    parser.add_argument("--shrink", type=int, default=1, help="divide the rows by this, for a quick look")
    parser.add_argument("--in-process", action="store_true", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if unknown := set(asked.cases) - set(SHAPES):
        parser.error(f"no case {', '.join(unknown)}")
    if not asked.in_process:
        return report(asked.cases or SHAPES, asked.shrink)
    (case,) = asked.cases
    data = examples(case, SHAPES[case][0] // asked.shrink, SHAPES[case][1])
    print(json.dumps(by_plain_highs(*data) if case == "plain-highs" else by_solverlearn(case, *data)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
