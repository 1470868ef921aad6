"""Real evidence, passed off as being for another class or cap, is accepted only where brute force agrees."""

import random
from collections import Counter
from dataclasses import replace

import solverlearn as sl
from solverlearn.engine.witness import among
from tests import oracle
from tests.search.alone import named, run_for, state_for
from tests.support import EVERY_CLASS, sample_of, verdicts

TABLES = [
    oracle.Tiny(((0, 0, 1, 1), (0, 1, 0, 1)), (0, 1, 1, 0)),
    oracle.Tiny(((0, 0, 1, 1, 0), (0, 1, 0, 1, 0)), (0, 1, 1, 0, 0), (1, 2, 2, 5, 1)),
    oracle.Tiny(((0, 0, 1, 1, 0), (0, 1, 0, 1, 0)), (0, 1, 1, 0, 1)),
    oracle.Tiny(((2, 3, 4, 5, 6),), (0, 1, 0, 1, 0), (1, 1, 2, 1, 5)),
    oracle.Tiny(((0, 0, 1, 1), (0, 1, 0, 1)), (0, 0, 0, 1)),
]


def evidence_in(outcome):
    if isinstance(outcome, sl.Refuted):
        return [outcome.certificate]
    return [goal.certificate for goal in outcome.objectives if goal.certificate]


def real_evidence(sample):
    """Each distinct certificate that any class gives, with its run."""
    found = {}
    for source in EVERY_CLASS:
        for goals in ("", "errors", "errors,size")[: 2 + source.has_size]:
            outcome = sl.learn(sample, source, minimize=goals, certify=True, jobs=1)
            found |= {(each.kind, each.rows, str(each.evidence)): (each, outcome.run) for each in evidence_in(outcome)}
    state = run_for(1, named(sl.DNF(), "contradictions", "greedy cover", "covering LP"), state_for(sample, sl.DNF()))
    duals = [among(bound.certificate(), sample.rows) for bound in state.bounds]
    return [*found.values(), *((each, outcome.run) for each in duals)]


def test_a_checked_none_is_true():
    rng, accepted, refused = random.Random(0), Counter(), Counter()
    for tiny in TABLES:
        sample, evidence = sample_of(tiny), real_evidence(sample_of(tiny))
        for concept_class in EVERY_CLASS:
            reachable = oracle.concepts(tiny, concept_class.name, concept_class.parameter)
            for (certificate, run), max_errors in ((each, errors) for each in evidence for errors in (0, 1)):
                max_size = rng.choice([None, 0, 1, 2, 3] if concept_class.has_size else [None])
                names = {"concept_class": concept_class.name, "k": concept_class.parameter}
                names["method"] = rng.choice(concept_class.routes()).name
                forged = sl.Refuted(certificate, run=replace(run, **names, max_errors=max_errors, max_size=max_size))
                is_checked = verdicts(forged, sample) == {"checked"}
                is_true = oracle.best(tiny, reachable, (), max_errors, max_size) is None
                assert is_true or not is_checked, (tiny, certificate, names, max_errors, max_size)
                accepted[certificate.kind] += is_checked
                refused[certificate.kind] += not is_true
    kinds = {"clash", "forced", "stuck", "parity-sum", "farkas", "clique", "weights", "leaves", "clausal", "set-cover"}
    assert set(+accepted) == set(+refused) == kinds
