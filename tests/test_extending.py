"""What docs/extending.md adds, taken from the page, gets everything that the page promises."""

import json
import shutil
import sys
from dataclasses import replace
from itertools import combinations, product
from types import ModuleType

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.classes.constraints import CONSTRAINTS
from solverlearn.classes.table import CLASSES
from solverlearn.search.rules import searches
from tests import oracle
from tests.commands import call
from tests.pages import blocks, check_examples
from tests.support import INSTANCES, ROOT, sample_of, truth_table, verdicts

PAGE = ROOT / "docs" / "extending.md"


@pytest.fixture
def saved_as(monkeypatch, tmp_path):
    """Make a module of one of the page's blocks of Python."""
    monkeypatch.chdir(tmp_path)

    def module_of(name, position):
        monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
        exec([text for language, text, _ in blocks(PAGE) if language == "python"][position], vars(module))
        return module

    return module_of


@pytest.fixture
def vote_rule(saved_as, monkeypatch):
    monkeypatch.setitem(CLASSES, "k-vote-rule", "votes.KVoteRule")
    return saved_as("solverlearn.classes.votes", 0).KVoteRule


@pytest.fixture
def single_literals(saved_as, monkeypatch):
    search = saved_as("solverlearn.search.rules.single_literals", 1).SINGLE_LITERALS
    monkeypatch.setattr(searches, "DNF_SEARCHES", (search, *searches.DNF_SEARCHES))


@pytest.fixture
def max_columns(saved_as, monkeypatch):
    monkeypatch.setitem(CONSTRAINTS, "max_columns", saved_as("solverlearn.classes.max_columns", 2).MaxColumns)


def test_the_commands_print_what_is_shown(vote_rule, single_literals):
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


def test_the_new_search_runs_only_where_it_is_supported_and_gets_its_credit(single_literals):
    sample = truth_table(4, lambda a, b, c, d: a and (b or c or d))
    sl.save(sl.learn(sample, sl.CNF(), minimize="errors", max_size=1), "result.json")
    found = sl.load("result.json")
    assert (str(found.concept), found.found_by, found.optimal) == ("x1", "single literals", True)
    assert "single literals" not in sl.learn(sample).run.searches


@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.CNF(), sl.KTermDNF(2)], ids=repr)
@pytest.mark.parametrize("seed", range(4))
def test_the_new_constraint_agrees_with_brute_force_and_verifies(max_columns, concept_class, seed):
    rng = np.random.default_rng(seed)
    columns = [*rng.integers(2, size=(3, 8)).tolist(), rng.choice([2, 3, 5, 8], 8).tolist()]
    tiny = oracle.Tiny(tuple(map(tuple, columns)), (0, 1, *rng.integers(2, size=6).tolist()))
    sample = sample_of(tiny)
    for most, goals, max_errors in product((1, 2), (("size",), ("errors", "size")), (0, 2)):
        narrow = (replace(tiny, columns=some) for some in combinations(tiny.columns, most))
        reachable = set().union(*(oracle.concepts(t, concept_class.name, concept_class.parameter) for t in narrow))
        expected = oracle.best(tiny, reachable, goals, max_errors)
        asked = {"minimize": goals, "max_errors": max_errors, "max_columns": most, "certify": True}
        sl.save(sl.learn(sample, concept_class, **asked), "result.json")
        outcome = sl.load("result.json")
        assert isinstance(outcome, sl.Refuted if expected is None else sl.Found)
        assert expected is None or [(o.value, o.lower_bound) for o in outcome.objectives] == [(v, v) for v in expected]
        assert verdicts(outcome, sample) == {"checked"}


def test_a_result_is_held_to_the_constraint_that_it_stores(max_columns, monkeypatch, tmp_path):
    sample = truth_table(3, lambda a, b, c: a ^ b)
    found, none = (sl.learn(sample, max_columns=most, certify=True) for most in (2, 1))
    for outcome, forged in ((found, 1), (none, 2)):
        assert "false" in verdicts(
            replace(outcome, run=replace(outcome.run, constraints=(("max_columns", forged),))), sample
        )
    sl.save(found, "result.json")
    saved = json.loads((tmp_path / "result.json").read_text())
    assert saved["constraints"] == {"max_columns": 2}
    monkeypatch.delitem(CONSTRAINTS, "max_columns")
    with pytest.raises(sl.InputError, match="there is no constraint 'max_columns'"):
        sl.load("result.json")


def test_a_constraint_is_refused_where_it_cannot_be_kept(max_columns):
    sample = truth_table(2, lambda a, b: a)
    with pytest.raises(sl.InputError, match="method dp cannot hold a decision tree to max_columns 1"):
        sl.learn(sample, sl.DecisionTree(), max_columns=1)
    with pytest.raises(sl.InputError, match="at least 1"):
        sl.learn(sample, max_columns=0)
    with pytest.raises(TypeError, match="unexpected keyword argument 'max_rows'"):
        sl.learn(sample, max_rows=1)
