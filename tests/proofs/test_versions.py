"""Certificates name their encoding, and version 1 stays as the first release had it."""

import hashlib
import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import Constraints, Problem
from solverlearn.encodings.variables import Variables
from solverlearn.proofs.evidence import cnf_of
from solverlearn.proofs.frozen import BY_CLASS
from solverlearn.reductions.literals import with_fewer_cuts
from tests.support import EVERY_CLASS, FORMAT_1, INSTANCES, truth_table, verdicts

CAPS = [(3, None, 0), (7, 4, 0), (5, None, 2), (None, None, 9000)]
"""Size, literals and errors."""
RELEASED = json.loads((FORMAT_1 / "formulas" / "digests.json").read_text())
"""From the first release's own encodings. Never regenerate them."""


def samples():
    alphabets = [(0, 1), (2, 2.5, 4, 7, 9), (2, 3, 5, None), ("a", "b", "c", None), ("u", "v"), (7,)]
    cells = [
        [alphabet[(row * row + j * row // 2) % len(alphabet)] for j, alphabet in enumerate(alphabets)]
        for row in range(14)
    ]
    labels = [row * row // 3 % 2 for row in range(14)]
    plain = sl.Sample(np.array(cells, object), labels, positive=1)
    weighted = sl.Sample(np.array(cells, object), labels, positive=1, weights=[3, 1000, 7777] * 4 + [1, 1])
    return plain, with_fewer_cuts(weighted, 2)


def digest(formulas):
    return hashlib.sha256(repr([sorted(sorted(map(int, c)) for c in each) for each in formulas]).encode()).hexdigest()[
        :16
    ]


@pytest.mark.parametrize("concept_class", [c for c in EVERY_CLASS if repr(c) in RELEASED], ids=repr)
def test_version_1_gives_the_first_releases_clauses(concept_class):
    certificate = Certificate(tuple(range(1, 13)), "", evidence={"order": [5 * row % 12 for row in range(12)]})
    problems = (Problem(sample, concept_class, Constraints(*caps)) for sample, caps in product(samples(), CAPS))
    assert digest(cnf_of(certificate, problem, Deadline()) for problem in problems) == RELEASED[repr(concept_class)]


def test_a_change_to_the_live_encodings_touches_no_certificate(monkeypatch, tmp_path):
    sample, new = sl.read(INSTANCES / "mycielski-3.csv"), Variables.new
    before = sl.learn(sample, certify=True, jobs=1)
    monkeypatch.setattr(Variables, "new", lambda variables, *meaning: new(variables) and new(variables, *meaning))
    after = sl.learn(sample, certify=True, jobs=1)
    monkeypatch.undo()
    assert after.run.problem_size["variables"] > before.run.problem_size["variables"]
    sl.save(after, tmp_path / "result.json")
    saved = json.loads((tmp_path / "result.json").read_text())
    certificate = saved["objectives"][0]["certificate"]
    assert (certificate["kind"], certificate["encoding"]) == ("clausal", 1)
    assert verdicts(sl.load(tmp_path / "result.json"), sample) == {"checked"}


def with_certificate(found, **changes):
    *others, last = found.objectives
    return replace(found, objectives=(*others, replace(last, certificate=replace(last.certificate, **changes))))


def test_evidence_of_an_unknown_version_is_neither_checked_nor_false():
    sample = sl.read(INSTANCES / "mycielski-3.csv")
    found = with_certificate(sl.learn(sample, certify=True, jobs=1), encoding=99)
    assert verdicts(found, sample) == {"checked", "not certified"}


def test_a_majority_counts_only_where_no_error_is_to_spare():
    rows = [*product((0, 1), repeat=3), (0, 0, 0)]
    sample = sl.Sample(rows, [sum(row) % 2 for row in rows[:-1]] + [1], positive=1)
    found = sl.learn(sample, max_errors=1, certify=True, jobs=1)
    (size,) = found.objectives
    evidence = size.certificate.evidence
    assert (size.certificate.kind, verdicts(found, sample)) == ("clique", {"checked"})
    assert "false" in verdicts(replace(found, run=replace(found.run, max_errors=2)), sample)
    tied = size.certificate.rows.index(9)
    for majority in ([*evidence["majority"], tied], [*evidence["majority"], 99], [-1], "all"):
        assert "false" in verdicts(with_certificate(found, evidence={"majority": majority}), sample)


@pytest.mark.parametrize("rule,kind", [(all, sl.Found), (any, sl.Refuted)])
def test_an_added_class_that_borrows_a_route_gets_clausal_proofs(rule, kind, monkeypatch):
    monkeypatch.delitem(BY_CLASS, "conjunction")
    sample = truth_table(3, lambda *bits: rule(bits))
    outcome = sl.learn(sample, sl.Conjunction(), minimize="size", certify=True, jobs=1)
    assert isinstance(outcome, kind)
    assert verdicts(outcome, sample) == {"checked"}
