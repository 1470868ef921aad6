"""Samples and strategies that many tests share."""

import json
import os
import time
from itertools import product
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.classes.table import all_kinds, class_named, needs_k, takes_k
from tests.oracle import Tiny

ROOT = Path(__file__).parent.parent
INSTANCES = ROOT / "instances"
FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1"
LATER_FORMATS = {
    path.parent: json.loads(path.read_text()) for path in sorted(ROOT.glob("tests/fixtures/*/expected.json"))
}
"""Each folder that a release from 0.2.0 on saved, and what that release said of its files."""

EVERY_CLASS = [
    class_named(kind.name, k)
    for kind in all_kinds()
    for k in ((1, 2) if needs_k(kind) else (None, 2) if takes_k(kind) else (None,))
]
WITH_A_SOLVER = [each for each in EVERY_CLASS if each.route(None).solver]
"""The classes whose problem can be handed over, and whose solutions can be listed."""
LINEAR = ("halfspace", "halfspaces", "ball")


def fuzz_count(usual):
    """SOLVERLEARN_FUZZ_EXAMPLES asks for a longer run."""
    return int(os.environ.get("SOLVERLEARN_FUZZ_EXAMPLES", usual))


def seeded(examples):
    """Hypothesis settings that repeat exactly."""
    count = fuzz_count(examples)
    return settings(
        max_examples=count, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )


@st.composite
def tiny_tables(draw, numeric=False, weighted=False):
    """Up to 7 rows, the empty, one-label and contradictory samples among them."""
    rows = draw(st.integers(0, 5 if numeric else 7) | st.just(5 if numeric else 7))
    alphabets = [(0, 1), (0, 1), (0, 1), (2, 2.5, 4, 7), (-3, 2, 3, 4, 5, 6, 8)]
    alphabets += [] if numeric else [(2, 3, 5, None), ("a", "b", "c", None)]
    chosen = draw(st.lists(st.sampled_from(alphabets), min_size=1, max_size=2 if numeric else 3))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))

    def cells(alphabet):
        return tuple(alphabet[i] for i in rng.integers(len(alphabet), size=rows))

    columns = tuple(map(cells, chosen))
    labels = cells(draw(st.sampled_from([(0, 1)] * 8 + [(0,), (1,)])))
    if draw(st.integers(0, 3)):  # Mostly without contradictions, which would end every search at once.
        first = dict(zip(zip(*columns, strict=True), labels, strict=True))
        labels = tuple(first[row] for row in zip(*columns, strict=True))
    return Tiny(columns, labels, cells((1, 1, 2, 5)) if weighted and draw(st.booleans()) else None)


def sample_of(tiny):
    matrix = np.empty((len(tiny.labels), len(tiny.columns)), object)
    for j, cells in enumerate(tiny.columns):
        matrix[:, j] = cells
    return sl.Sample(matrix, list(tiny.labels), positive=1 if 1 in tiny.labels else None, weights=tiny.weights)


def truth_table(count, function):
    rows = list(product((0, 1), repeat=count))
    return sl.Sample(rows, [int(bool(function(*row))) for row in rows])


def random_bits(rows, columns, seed):
    """Distinct rows with random labels: the hardest kind of sample for its size."""
    rng = np.random.default_rng(seed)
    matrix = rng.permutation(np.unique(rng.integers(2, size=(rows, columns)), axis=0))
    return matrix, rng.integers(2, size=len(matrix))


def verdicts(outcome, sample):
    return {claim.verdict for claim in sl.verify(outcome, sample)}


def eventually(condition):
    give_up = time.monotonic() + 120
    while not (result := condition()) and time.monotonic() < give_up:
        time.sleep(0.02)
    return result
