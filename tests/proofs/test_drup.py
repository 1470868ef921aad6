"""The DRUP checker, against truth tables and against an independent checker."""

import random
from dataclasses import replace
from itertools import combinations, product

import dratify
import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Constraints, Problem
from solverlearn.proofs.drup import refutes
from solverlearn.proofs.evidence import cnf_of
from solverlearn.solvers.sat import Sat
from tests.support import random_bits


def line(clause):
    return " ".join(map(str, [*clause, 0]))


def second_opinion(clauses, proof):
    count = max(abs(literal) for clause in clauses for literal in clause)
    formula = dratify.parse_dimacs("\n".join([f"p cnf {count} {len(clauses)}", *map(line, clauses)]))
    # A trivial refutation from python-sat may lack its final empty clause.
    return dratify.check_proof(formula, "\n".join([*proof, "0"]), check_rat=False, apply_deletions=False).ok


def pigeons(count):
    seats = [[pigeon * (count - 1) + hole for hole in range(1, count)] for pigeon in range(count)]
    return seats + [[-a, -b] for hole in zip(*seats, strict=True) for a, b in combinations(hole, 2)]


def proof_of(clauses):
    sat = Sat(Deadline(), with_proof=True)
    sat.add(clauses)
    assert not sat.satisfiable()
    return sat.proof


def test_no_proof_refutes_a_satisfiable_formula():
    rng, accepted = random.Random(0), 0

    def clauses(count, widths):
        return [[rng.choice((-1, 1)) * rng.randint(1, 5) for _ in range(rng.choice(widths))] for _ in range(count)]

    for _ in range(1500):
        formula, lemmas = clauses(rng.randint(8, 26), (2, 3, 3, 4)), clauses(rng.randint(0, 4), (1, 1, 2, 3))
        proof = list(map(line, lemmas))
        verdict = refutes(formula, proof)
        accepted += verdict
        if verdict or refutes(formula, [*proof[:1], f"d {line(rng.choice(formula))}", *proof[1:]]):
            models = product(*[(-v, v) for v in range(1, 6)])
            assert not any(all(set(clause) & set(model) for clause in formula) for model in models)
    assert 100 < accepted < 1400


def test_a_real_proof_is_whole_and_needs_its_lemmas_and_its_formula():
    formula = pigeons(6)
    proof = proof_of(formula)
    assert refutes(formula, proof)
    assert second_opinion(formula, proof)
    assert not refutes(formula, proof[: len(proof) // 4])
    assert not refutes(formula, proof[::-1])
    assert not any(refutes(formula[:i] + formula[i + 1 :], proof) for i in range(0, len(formula), 7))


def test_a_trivial_refutation_needs_no_empty_clause():
    assert refutes([[1], [-1]], proof_of([[1], [-1]]))


@pytest.mark.parametrize(
    "concept_class,method",
    [(sl.DNF(), "sat-plain"), (sl.CNF(), "sat-plain"), (sl.KDNF(4), "sat"), (sl.DecisionList(3), "sat")],
    ids=str,
)
def test_certified_bounds_get_a_second_opinion(concept_class, method):
    sample = sl.Sample(*random_bits(16, 5, seed=2))
    (goal,) = sl.learn(sample, concept_class, method=method, minimize="size", certify=True, jobs=1).objectives
    certificate = replace(goal.certificate, rows=[row - 1 for row in goal.certificate.rows])
    formula = cnf_of(certificate, Problem(sample, concept_class, Constraints(size=goal.value - 1)), Deadline())
    assert certificate.kind == "clausal"
    assert second_opinion(list(formula), certificate.evidence["proof"])
