"""Real evidence, passed off as being for another class or cap, is accepted only where brute force agrees."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

import solverlearn as sl
from tests import oracle
from tests.support import EVERY_CLASS, sample_of, seeded, tiny_tables, verdicts


def evidence_in(outcome):
    if isinstance(outcome, sl.Refuted):
        return [outcome.certificate]
    return [goal.certificate for goal in outcome.objectives if goal.certificate]


@seeded(8)
@given(tiny=tiny_tables(numeric=True, weighted=True), source=st.sampled_from(EVERY_CLASS), rng=st.randoms())
def test_a_checked_none_is_true(tiny, source, rng):
    sample = sample_of(tiny)
    goals = rng.choice(["errors", "size" * source.has_size])
    outcome = sl.learn(sample, source, minimize=goals, certify=True, jobs=1)
    for concept_class in EVERY_CLASS:
        reachable = oracle.concepts(tiny, concept_class.name, concept_class.parameter)
        for certificate in evidence_in(outcome):
            for route in concept_class.routes():
                sizes = [None, 0, 1, 2, 3] if concept_class.has_size else [None]
                caps = {"max_errors": rng.choice([0, 0, 1]), "max_size": rng.choice(sizes)}
                names = {"concept_class": concept_class.name, "k": concept_class.parameter, "method": route.name}
                forged = sl.Refuted(certificate, run=replace(outcome.run, **names, **caps))
                if verdicts(forged, sample) == {"checked"}:
                    assert oracle.best(tiny, reachable, **caps) is None, (names, caps)
