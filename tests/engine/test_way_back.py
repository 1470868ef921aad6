"""An improper route returns a concept of the asked class exactly when its function is one."""

import json
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.formulas.possible_rows import difference
from tests.commands import call, write_table
from tests.support import INSTANCES, sample_of, seeded, tiny_tables, verdicts

ROWS = np.array(list(product((0, 1), repeat=4)))
TERMS = {
    frozenset(np.flatnonzero(((term == ROWS) | (np.array(term) == 2)).all(1))) for term in product((0, 1, 2), repeat=4)
}
TWO_TERMS = {a | b for a, b in combinations_with_replacement([*TERMS, frozenset()], 2)}
REDUCTION = "--class", "k-term-dnf", "-k", "2", "--method", "reduction"


@pytest.mark.parametrize("seed", range(24))
def test_against_all_two_term_dnfs(seed):
    rng, dual = np.random.default_rng(seed), seed % 2 == 1
    matrix = rng.permutation(ROWS)[: seed // 4]
    sample = sl.Sample(matrix, np.full(len(matrix), not dual))
    found = sl.learn(sample, sl.KClauseCNF(2) if dual else sl.KTermDNF(2), method="reduction")
    function = sl.learn(sample, sl.KDNF(2) if dual else sl.KCNF(2)).concept.predict(ROWS)
    assert found.concept.predict(ROWS).tolist() == function.tolist()
    assert found.proper == (frozenset(np.flatnonzero(function != dual)) in TWO_TERMS) == (found.obstacle is None)
    assert verdicts(found, sample) == {"checked"}


@seeded(30)
@given(tiny_tables(), st.sampled_from([sl.KTermDNF(1), sl.KTermDNF(2), sl.KClauseCNF(2)]))
def test_columns_of_every_kind(tiny, asked):
    sample = sample_of(tiny)
    found = sl.learn(sample, asked, method="reduction")
    if isinstance(found, sl.Found):
        assert found.proper == (found.obstacle is None) and verdicts(found, sample) == {"checked"}
        larger = sl.learn(sample, asked.output_class("reduction")).concept
        assert difference(found.concept.expression, larger.expression, sample.frame, Deadline()) is None


def test_a_conjunction_is_proper(tmp_path):
    data, saved = write_table(tmp_path / "d.csv", [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]), tmp_path / "r.json"
    assert "It is proper" in call("learn", data, *REDUCTION, "-o", saved).out
    result = json.loads(saved.read_text())
    assert [result[key] for key in ("proper", "formula", "size")] == [True, "x1 & x2", 1]
    assert call("verify", saved, data).code == 0


def test_the_obstacle_is_shown_and_checked(tmp_path):
    data, saved = INSTANCES / "and-of-ors.txt", Path(tmp_path / "r.json")
    out = call("learn", data, *REDUCTION, "-o", saved).out
    assert "Another 2-term DNF may still fit" in out and "No 2-term DNF labels these" in out
    assert "checked        its function is no 2-term DNF" in call("verify", saved, data).out
    result = json.loads(saved.read_text())
    for rows in ([result["obstacle"]["rows"][0]] * 6, [{"x1": "7"}], []):
        saved.write_text(json.dumps(result | {"obstacle": result["obstacle"] | {"rows": rows}}))
        assert call("verify", saved, data).code == 3
