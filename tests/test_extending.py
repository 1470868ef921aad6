"""The class that docs/extending.md adds, taken from the page, gets everything that the page promises."""

import json
import shutil
import sys
from itertools import product
from types import ModuleType

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.classes.table import CLASSES
from tests.commands import call
from tests.pages import blocks, check_examples
from tests.support import INSTANCES, ROOT, truth_table, verdicts

PAGE = ROOT / "docs" / "extending.md"


@pytest.fixture
def vote_rule(monkeypatch, tmp_path):
    (code,) = [text for language, text, _ in blocks(PAGE) if language == "python"]
    module = ModuleType("solverlearn.classes.votes")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.chdir(tmp_path)
    exec(code, vars(module))
    monkeypatch.setitem(CLASSES, "k-vote-rule", "votes.KVoteRule")
    return module.KVoteRule


def test_the_commands_print_what_is_shown(vote_rule):
    shutil.copytree(INSTANCES, "instances")
    check_examples(PAGE)


@pytest.mark.parametrize("k,seed", list(product((1, 2, 3), range(4))))
def test_fewest_errors_then_size_agree_with_brute_force_and_verify(vote_rule, k, seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(2, size=(14, 5))
    labels = (rows[:, :4].sum(axis=1) >= k) ^ (rng.random(14) < seed / 10)
    best = min((((rows @ chosen >= k) != labels).sum(), sum(chosen)) for chosen in product((0, 1), repeat=5))
    sample = sl.Sample(rows, labels)
    closest = sl.learn(sample, vote_rule(k), minimize="errors,size", certify=True)
    assert (closest.errors, closest.concept.size, closest.optimal) == (*best, True)
    exact = sl.learn(sample, vote_rule(k), certify=True)
    assert isinstance(exact, sl.Refuted if best[0] else sl.Found)
    for outcome in (closest, exact):
        sl.save(outcome, "result.json")
        assert verdicts(sl.load("result.json"), sample) == {"checked"}


def test_verify_refuses_a_concept_outside_the_class(vote_rule, tmp_path):
    sample = truth_table(3, lambda *bits: sum(bits) >= 2)
    sl.save(sl.learn(sample, vote_rule(2)), "result.json")
    saved = json.loads((tmp_path / "result.json").read_text())
    saved["concept"]["threshold"] = "7/4"
    (tmp_path / "result.json").write_text(json.dumps(saved))
    claims = {claim.statement: claim.verdict for claim in sl.verify(sl.load("result.json"), sample)}
    assert (claims["the concept is a 2-vote rule"], claims["it makes 0 errors"]) == ("false", "checked")


def test_the_other_commands_know_the_class(vote_rule):
    data = INSTANCES / "lecture-a.txt"
    asked = [data, "--class", "k-vote-rule", "-k", 2]
    assert "CASE" in call("learn", *asked, "--solutions", 3, "--format", "sql", "-o", "result.json").out
    assert [line[0] for line in call("predict", "result.json", data).out.replace("'", "").splitlines()[1:]] == [
        *"+++--"
    ]
    assert "found" in call("compare", *asked, "--jobs", 1).out
    assert "Recommended" in call("frontier", *asked, "--folds", 0, "--jobs", 1).out
    assert "Wrote" in call("encode", *asked, "-o", "votes.cnf").err
