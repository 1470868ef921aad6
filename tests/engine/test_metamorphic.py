"""Beyond the reach of brute force, changes that mean nothing must change no verdict and no proved size."""

import numpy as np
import pytest

import solverlearn as sl

ROWS, COLUMNS = 48, 9
CONCEPTS = [
    lambda x: x[0] & x[3] & x[7],
    lambda x: x[0] ^ x[3] ^ x[7],
    lambda x: x[0] & x[1] | ~x[2] & x[5] | x[6] & ~x[8],
]
PAIRS = [
    (sl.DNF(), sl.CNF()),
    (sl.KTermDNF(2), sl.KClauseCNF(2)),
    (sl.KDNF(2), sl.KCNF(2)),
    (sl.Conjunction(), sl.Disjunction()),
    *((each, each) for each in (sl.Parity(), sl.DecisionTree(3), sl.DecisionList(1), sl.Halfspace())),
]


def answer(rows, labels, concept_class):
    outcome = sl.learn(sl.Sample(rows.astype(int), labels.astype(int)), concept_class, minimize="size", jobs=1)
    if isinstance(outcome, sl.Refuted):
        return None
    assert outcome.optimal
    return outcome.concept.size


@pytest.mark.parametrize("seed", range(len(CONCEPTS)))
@pytest.mark.parametrize("concept_class,dual", PAIRS, ids=[each.title for each, _ in PAIRS])
def test_the_answer_stays(concept_class, dual, seed):
    rng = np.random.default_rng(seed)
    rows = rng.random((ROWS, COLUMNS)) < 0.5
    labels = CONCEPTS[seed](rows.T)
    shuffled, repeated = rng.permutation(ROWS), np.r_[:ROWS, rng.integers(ROWS, size=20)]
    answers = {
        "shuffled rows": answer(rows[shuffled], labels[shuffled], concept_class),
        "repeated rows": answer(rows[repeated], labels[repeated], concept_class),
        "shuffled columns": answer(rows[:, rng.permutation(COLUMNS)], labels, concept_class),
        "complemented columns": answer(rows ^ (rng.random(COLUMNS) < 0.5), labels, concept_class),
        "dual class": answer(rows, ~labels, dual),
    }
    assert answers == dict.fromkeys(answers, answer(rows, labels, concept_class))
