"""What docs/extending.md adds, taken from the page, gets everything that the page promises."""

import json
import sys
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.classes.constraints import CONSTRAINTS
from solverlearn.search.rules import searches
from tests import oracle
from tests.pages import blocks, check_examples
from tests.support import ROOT, random_bits, sample_of, truth_table, verdicts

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
def single_literals(saved_as, monkeypatch):
    search = saved_as("solverlearn.search.rules.single_literals", 1).SINGLE_LITERALS
    monkeypatch.setattr(searches, "DNF_SEARCHES", (search, *searches.DNF_SEARCHES))


@pytest.fixture
def max_columns(saved_as, monkeypatch):
    monkeypatch.setitem(CONSTRAINTS, "max_columns", saved_as("solverlearn.classes.max_columns", 2).MaxColumns)


def test_the_commands_print_what_is_shown(saved_as, single_literals):
    Path("votes.py").write_text(next(text for language, text, _ in blocks(PAGE) if language == "python"))
    check_examples(PAGE)


def test_the_class_is_the_built_in_one(saved_as):
    votes = saved_as("votes", 0).Votes()
    assert sl.check_class(votes) > 100
    for seed in range(4):
        sample = sl.Sample(*random_bits(12, 4, seed))
        own, built_in = (sl.learn(sample, each, minimize="errors,size") for each in (votes, sl.MOfN()))
        assert own.optimal and own.objectives == built_in.objectives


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
