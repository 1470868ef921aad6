"""The fewest leaves, against a breadth-first search over all functions of four variables."""

import random
from functools import cache
from itertools import product

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.search.formulas import splitting
from tests.commands import call
from tests.support import truth_table, verdicts

ROWS = list(product((0, 1), repeat=4))
COUNTS = {  # Knuth, The Art of Computer Programming, volume 4A, section 7.1.2, has those with XOR.
    sl.Formula(): [2, 8, 48, 256, 940, 2048, 5248, 8672, 11768, 10592, 11536, 5472, 6304, 960, 1472, 96, 114],
    sl.XorFormula(): [2, 8, 60, 456, 2474, 10624, 24184, 24640, 3088],
}


@cache
def fewest_leaves(with_xor):
    """By truth table."""
    leaves = np.full(1 << 16, -1)
    leaves[[0, -1]] = 0
    variables = [sum(row[j] << i for i, row in enumerate(ROWS)) for j in range(4)]
    leaves[[*variables, *(0xFFFF ^ each for each in variables)]] = 1
    while (leaves < 0).any():
        size = leaves.max() + 1
        for small, join in product(
            range(1, size // 2 + 1), [np.bitwise_and, np.bitwise_or, np.bitwise_xor][: 2 + with_xor]
        ):
            for one in np.flatnonzero(leaves == small):
                made = join(one, np.flatnonzero(leaves == size - small))
                leaves[made[leaves[made] < 0]] = size
    return leaves


@pytest.mark.parametrize("concept_class", COUNTS, ids=repr)
def test_random_functions_of_four_variables(concept_class):
    leaves = fewest_leaves(concept_class.name == "xor-formula")
    assert np.bincount(leaves).tolist() == COUNTS[concept_class]
    for function in random.Random(1).sample(range(1 << 16), 300):
        found = sl.learn(sl.Sample(ROWS, [function >> i & 1 for i in range(16)]), concept_class, jobs=1)
        assert (found.concept.size, found.optimal) == (leaves[function], True), function


@pytest.mark.parametrize("concept_class", COUNTS, ids=repr)
def test_partial_functions_with_a_table_that_barely_reaches(concept_class, tier, monkeypatch):
    monkeypatch.setattr(splitting, "_FREE_PAIRS", 0)
    monkeypatch.setattr(splitting, "_CHEAP_PAIRS", 0)
    leaves, rng = fewest_leaves(concept_class.name == "xor-formula"), random.Random(2)
    for _ in range(25):
        function, rows = rng.getrandbits(16), rng.sample(range(16), 13)
        least = leaves[(np.arange(1 << 16) ^ function) & sum(1 << row for row in rows) == 0].min()
        found = sl.learn(sl.Sample([ROWS[i] for i in rows], [function >> i & 1 for i in rows]), concept_class)
        assert (found.concept.size, found.optimal) == (least, True)


def test_a_planted_formula_on_many_rows():
    x = np.random.default_rng(0).integers(2, size=(20, 10_000)).astype(bool)
    labels = (x[2] | x[5] & ~x[7]) & (x[11] | ~x[13] & (x[0] | x[17])) | x[19]
    found = sl.learn(sl.Sample(x.T, labels), sl.Formula())
    assert found.optimal and sl.equivalent(found, "(x3 | x6 & ~x8) & (x12 | ~x14 & (x1 | x18)) | x20")
    assert found.concept.size == 8


def test_thresholds_categories_and_gaps():
    rng = np.random.default_rng(3)
    age, pay, town = rng.integers(18, 80, 400), rng.integers(100, size=400), rng.choice([*"abcd"], 400)
    columns = {"age": age, "pay": np.where(rng.random(400) < 0.2, np.nan, pay), "town": town}
    found = sl.learn(sl.Sample(columns, (age > 40) & (~(columns["pay"] > 50) | (town == "c"))), sl.Formula())
    assert (found.concept.size, found.optimal, found.errors) == (3, True, 0)


def test_khrapchenko_proves_a_parity():
    found = sl.learn(truth_table(8, lambda *bits: sum(bits) % 2), sl.Formula())
    assert (found.concept.size, found.optimal, found.objectives[0].bound_by) == (64, True, "Khrapchenko's bound")


@pytest.mark.parametrize(("form", "leaves"), [("smallest", 6), ("smallest-xor", 3)])
def test_simplifying_with_dont_cares(form, leaves, tmp_path):
    source, result = "(a ^ b) & (c | d) & e | ~e & a", tmp_path / "r.json"
    free = ["--dont-care", "~e | d"] if "xor" in form else ["--dont-care", "~e"]
    assert call("simplify", source, "--form", form, *free, "--certify", "-o", result).code == 0
    assert (sl.load(result).concept.size, sl.load(result).optimal) == (leaves, True)
    assert call("verify", result, source).out.endswith("Every claim holds.\n")
    assert call("verify", result, "a ^ b ^ c ^ d ^ e").code == 3
    assert verdicts(sl.simplify("AB + AC + BC", form=form, certify=True), "AB + AC + BC") == {"checked"}


def test_each_output_is_simplified_apart(tmp_path):
    (path := tmp_path / "f.txt").write_text("u = a & b | a & c\nv = a & b | a & ~b\n")
    assert call("simplify", path, "--form", "smallest", "-o", tmp_path / "r.json").out.count(" = ") >= 2
    assert [each.concept.size for each in sl.load_all(tmp_path / "r.json")] == [3, 1]
    assert call("verify", tmp_path / "r.json", path).code == 0
    with pytest.raises(sl.InputError, match="one output at a time"):
        sl.simplify(path, form="smallest")
