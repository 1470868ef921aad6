"""The one route of rules: the searches on columns go first, and a costly table of bits is built only on demand."""

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core import limits
from solverlearn.core.deadline import Deadline
from solverlearn.proofs.evidence import holds
from tests.rule_oracle import mixed_table
from tests.search.alone import named, run_for, state_for
from tests.support import sample_of, verdicts


def planted(rows, seed=0):
    matrix = np.random.default_rng(seed).random((rows, 10)).round(6)
    first, second = (matrix[:, 1] > 0.6) & (matrix[:, 4] < 0.5), (matrix[:, 6] < 0.3) & (matrix[:, 9] > 0.45)
    return sl.Sample(matrix, first | second)


@pytest.mark.parametrize("rows", [6_000, 35_000])
def test_a_planted_formula_on_many_thresholds_is_found_and_proved_without_the_table(rows):
    sample = planted(rows, seed=rows)
    found = sl.learn(sample, certify=True, jobs=1, time_limit=None)
    assert (found.concept.size, found.errors, found.optimal) == (2, 0, True)
    assert "greedy cover" not in found.run.searches
    assert verdicts(found, sample) == {"checked"}


def test_the_table_is_built_once_the_searches_on_columns_have_had_as_much_effort():
    state = state_for(planted(5_000), sl.DNF())
    cost, chosen = state.table_effort, named(sl.DNF(), "given rules", "greedy cover")
    assert run_for(cost / 2, chosen, state).table_effort == cost > 0
    assert (run_for(cost, chosen, state).table_effort, state.incumbent.search) == (0, "greedy cover")


def test_one_term_on_thousands_of_columns_is_proved_smallest():
    matrix = np.random.default_rng(1).random((150, 5_000)).round(3)
    found = sl.learn(sl.Sample(matrix, (matrix[:, 77] > 0.4) & (matrix[:, 4321] < 0.7)), jobs=1, time_limit=None)
    assert (found.concept.size, found.errors, found.optimal, found.objectives[0].bound_by) == (
        1,
        0,
        True,
        "given rules",
    )


@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.CNF()], ids=str)
def test_a_clique_on_columns_with_categories_and_missing_cells_passes_the_checker(concept_class, monkeypatch):
    largest = 0
    for seed in range(24):
        tiny = mixed_table(seed, 14)
        sample = sample_of(tiny).take(
            sorted({row: place for place, row in enumerate(zip(*tiny.columns, strict=True))}.values())
        )
        with monkeypatch.context() as without_room:
            without_room.setattr(limits, "TABLE_BITS", 0)
            state = run_for(0.02, named(concept_class, "clique"), state_for(sample, concept_class, seed=seed))
        assert state.lower <= sl.learn(sample, concept_class, method="sat-plain").concept.size
        for bound in state.bounds:
            assert holds(bound.certificate(), state.problem.capped(state.measure, bound.value - 1), Deadline())
        largest = max(largest, state.lower)
    assert largest >= 3
