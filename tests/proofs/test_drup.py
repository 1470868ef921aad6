"""The DRUP checker, against truth tables and against an independent checker."""

import random
from dataclasses import replace
from itertools import combinations, product

import dratify
import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Constraints, Problem
from solverlearn.proofs import drup
from solverlearn.proofs.evidence import cnf_of
from solverlearn.solvers.sat import Sat
from tests.support import random_bits


def refutes(clauses, proof):
    return drup.refutes(clauses, proof, Deadline())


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


def test_no_proof_refutes_a_satisfiable_formula(tier):
    rng, accepted = random.Random(0), 0

    def clauses(count, widths):
        return [[rng.choice((-1, 1)) * rng.randint(1, 5) for _ in range(rng.choice(widths))] for _ in range(count)]

    for _ in range(800):
        formula, lemmas = clauses(rng.randint(8, 26), (2, 3, 3, 4)), clauses(rng.randint(0, 4), (1, 1, 2, 3))
        proof = list(map(line, lemmas))
        verdict = refutes(formula, proof)
        accepted += verdict
        if verdict or refutes(formula, [*proof[:1], f"d {line(rng.choice(formula))}", *proof[1:]]):
            models = product(*[(-v, v) for v in range(1, 6)])
            assert not any(all(set(clause) & set(model) for clause in formula) for model in models)
    assert 50 < accepted < 750


def test_a_real_proof_is_whole_and_needs_its_lemmas_and_its_formula(tier):
    formula = pigeons(5)
    proof = proof_of(formula)
    assert refutes(formula, proof)
    assert second_opinion(formula, proof)
    assert not refutes(formula, proof[: len(proof) // 4])
    assert not refutes(formula, proof[::-1])
    assert not any(refutes(formula[:i] + formula[i + 1 :], proof) for i in range(0, len(formula), 7))


def test_variables_may_have_any_numbers_and_literals_may_repeat(tier):
    far, least = 2**63 - 1, -(2**63)
    formula = [[1, far, 1], [-1, far], [1, -far, -far], [-1, -far], [7, -7, 7]]
    assert refutes(formula, [f"{far} {least} 0", f"{far} {far} 0"])
    assert not refutes(formula[1:], [f"{far} {least} 0", f"{far} 0"])
    assert not refutes(formula, [f"{least} 0", "0"])
    assert not refutes([], [])
    assert refutes([[]], [])


def test_a_deleted_clause_is_gone_and_an_unknown_one_is_ignored(tier):
    formula = [[a, 2 * b, 3 * c] for a, b, c in product((1, -1), repeat=3)]
    proof = ["1 2 0", "1 0", "2 0"]
    assert refutes(formula, ["d 1 2 4 0", "d 0", *proof])
    assert not refutes(formula, ["d 3 2 1 0", *proof])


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
