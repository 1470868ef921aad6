"""`sl.simplify`, held to brute force and to changes that must not matter."""

import random
import shutil
import subprocess
from itertools import product

import pytest
import sympy

import solverlearn as sl
from solverlearn.core import limits
from solverlearn.core.cubes import marks_of
from tests import functions
from tests.functions import TYPES, agrees, best_covers, function_of, pla, random_lines, symmetric_lines, table_of

GOALS = (["size"], ["size", "literals"], ["literals"], ["literals", "size"])


def cubes_of(concept, function):
    return frozenset(marks_of(cube, len(function.names)) for cube in concept.cover(function))


@pytest.mark.parametrize(("kind", "form"), list(product(TYPES, ("dnf", "cnf"))))
def test_the_minima_are_those_of_brute_force_and_are_certified(kind, form):
    for seed in range(12):
        inputs, outputs, goals = 3 + seed % 2, 1 + seed % 3, GOALS[seed // 3]
        lines = random_lines(seed, inputs, outputs, 10, kind, "0101-")
        table, function = table_of(lines, kind), function_of(pla(lines, kind))
        found = sl.simplify(function, form=form, minimize=goals, certify=True, solutions=500)
        least, covers = best_covers(table, inputs, outputs, list(dict.fromkeys([*goals, "size"])), form == "dnf")
        assert found.optimal and [goal.value for goal in found.objectives] == least
        listed = [found.concept, *found.alternatives.concepts]
        assert found.alternatives.complete and {cubes_of(each, function) for each in listed} == covers
        assert all(agrees(each, table) for each in listed)
        assert [claim.statement for claim in sl.verify(found, function) if not claim] == [
            "there is no further concept as good"
        ]


@pytest.mark.parametrize("kind", TYPES)
def test_the_primes_and_the_essential_ones_are_those_of_brute_force(kind):
    for seed, form in product(range(5), ("dnf", "cnf")):
        lines = random_lines(seed, 4, 1 + seed % 3, 9, kind)
        function = function_of(pla(lines, kind))
        every = functions.primes(table_of(lines, kind), 4, len(function.outputs), form == "dnf")
        expected = {
            (cube, tuple(function.outputs[j] for j in right), bool(own.difference(*others)))
            for cube, (right, own) in every.items()
            if own and (others := [points for other, (_, points) in every.items() if other != cube]) is not None
        }
        found, single = sl.simplify(function, form=form, primes=True), function.by_output()[0]
        terms = (found.concept.of([prime.expression.parts]) for prime in found.primes)
        listed = [
            (*cubes_of(term, single), p.outputs, p.essential) for term, p in zip(terms, found.primes, strict=True)
        ]
        assert sorted(listed) == sorted(expected)


def test_small_answers_have_the_fewest_literals_without_being_asked():
    for seed in range(10):
        lines = random_lines(seed, 4, 2, 12, marks="0101-")
        concept = sl.simplify(function_of(pla(lines))).concept
        assert [concept.size, concept.literals] == best_covers(table_of(lines), 4, 2, ["size", "literals"])[0]


@pytest.mark.parametrize("seed", range(3))
def test_shuffling_and_complementing_inputs_keeps_the_size(seed):
    rng, lines = random.Random(seed), random_lines(seed, 9, 3, 30)
    order, flipped = rng.sample(range(9), 9), [str.maketrans("01", rng.choice(["01", "10"])) for _ in range(9)]
    moved = ["".join(line[i].translate(flipped[i]) for i in order) + line[9:] for line in rng.sample(lines, len(lines))]
    first, second = (sl.simplify(function_of(pla(each))) for each in (lines, moved))
    assert first.optimal and second.optimal and first.concept.size == second.concept.size < len(lines)


def test_outputs_share_terms_and_each_gets_only_those_that_it_needs():
    found = sl.simplify(["f = a & ~b | a & c", "g = ~a & b | b & c", "h = a"])
    assert (found.concept.size, found.optimal) == (4, True)
    assert str(found.concept.outputs["h"]) == "a"
    assert str(found.concept.outputs["f"]) == "(a and b and c) or (a and ~b)"
    assert found.concept.to_sympy()["h"] == sympy.Symbol("a")


def test_every_kind_of_source_gives_the_same_formula(tmp_path):
    a, b, c = sympy.symbols("a b c")
    rows = list(product((0, 1), repeat=3))
    sample = sl.Sample(rows, [x or (y and z) for x, y, z in rows], names=["a", "b", "c"])
    learned = [sl.learn(sample, each) for each in (sl.DecisionTree(), sl.Halfspace(), sl.DecisionList(2), sl.CNF())]
    sl.save(learned[0], tmp_path / "tree.json")
    (tmp_path / "f.txt").write_text("F(a,b,c) = m(3,4,5,6,7)\n")
    sources = [a & ~b | a & b | b & c, "ab' + ab + bc", sample, *learned, learned[2].concept]
    for source in [*sources, tmp_path / "tree.json", str(tmp_path / "f.txt")]:
        found = sl.simplify(source, certify=True)
        assert str(found.concept) == "a or (b and c)"
        assert sl.verify(found, source)


@pytest.mark.parametrize(
    ("formula", "dnf", "cnf"),
    [("true", 1, 0), ("false", 0, 1), ("a | ~a", 1, 0), ("a & ~a", 0, 1), ("F(a) = m() + d(0,1)", 0, 0)],
)
def test_constants(formula, dnf, cnf):
    for form, size in ("dnf", dnf), ("cnf", cnf):
        found = sl.simplify(formula, form=form, certify=True, primes=True, explain=True)
        assert (found.concept.size, found.concept.literals, found.optimal) == (size, 0, True)
        assert sl.verify(found, formula)


def test_dont_cares_are_used_and_kept_in_the_result(tmp_path):
    found = sl.simplify("a & b", dont_care="a & ~b", certify=True)
    sl.save(found, tmp_path / "r.json")
    claims = sl.verify(sl.load(tmp_path / "r.json"), "a & b")
    assert str(found.concept) == "a" and claims
    assert any("1 cube of don't-cares that the result lists" in claim.statement for claim in claims)
    assert not sl.verify(found, "a & b | ~a & ~b")


def test_a_start_is_checked_and_its_certified_bound_is_used():
    function = function_of(pla(symmetric_lines(5, (2, 3))))
    again = sl.simplify(function, start=sl.simplify(function, certify=True))
    assert (again.found_by, again.objectives[0].bound_by, again.optimal) == ("start", "start", True)
    with pytest.warns(UserWarning) as notices:
        other = sl.simplify(function_of(pla(["1---- 1"])), start=sl.simplify(function, certify=True))
    assert other.concept.size == 1 and other.optimal
    assert "another function" in str(notices[0].message)


def test_a_wide_function_whose_zeros_need_too_many_cubes(monkeypatch):
    """The 0s of 12 disjoint terms take 4^12 cubes."""
    terms = ["-" * 4 * i + "1111" + "-" * (252 - 4 * i) for i in range(12)]
    lines = [f"{term[:-1]}{bit} {'0' * i}1{'0' * (254 - i)}1" for i, term in enumerate(terms) for bit in "01"]
    function = function_of(pla(lines))
    found = sl.simplify(function, certify=True)
    assert (found.concept.size, found.concept.literals, found.optimal) == (12, 48, True)
    assert sl.verify(found, function)
    monkeypatch.setattr(limits, "PLA_CUBES", 1_000)
    with pytest.raises(sl.InputError, match="limit of 1,000"):
        sl.simplify(function, form="cnf")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"expression": "a + c > 3 | b"}, "function of bits, but this one tests the number 'a'"),
        ({"expression": "a", "form": "anf"}, "one of dnf, cnf, factored"),
        ({"expression": "a", "minimize": "errors"}, "without errors"),
        ({"expression": ["f = a", "f = b"]}, "share the name 'f'"),
        ({"expression": ["f = a", "g = b"], "dont_care": ["f = a", "h = b"]}, "the outputs 'f' and 'g'"),
        ({"expression": sl.Sample([[0], [0]], [0, 1])}, "the row 0 has both labels"),
        ({"expression": sl.Sample([[2], [0]], [0, 1])}, "unlike 'x1'"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(sl.InputError, match=message):
        sl.simplify(**arguments)


@pytest.mark.skipif(not shutil.which("berkeley-abc"), reason="needs Debian's berkeley-abc")
def test_abc_finds_the_exported_pla_equivalent_and_a_damaged_one_not(tmp_path):
    lines = [line[:14] + line[14:].replace("-", "0").replace("~", "0") for line in random_lines(1, 14, 5, 40)]
    names = ".ilb " + " ".join(f"x{i + 1}" for i in range(14)) + "\n.ob y1 y2 y3 y4 y5"
    (tmp_path / "source.pla").write_text(pla(lines).replace(".type fd", names))
    exported = sl.export(sl.simplify(tmp_path / "source.pla"), "pla").splitlines()
    for text, verdict in (exported, "are equivalent"), ([*exported[:4], *exported[6:]], "NOT EQUIVALENT"):
        (tmp_path / "answer.pla").write_text("\n".join(text) + "\n")
        command = ["berkeley-abc", "-c", "cec source.pla answer.pla"]
        assert verdict in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout


def test_a_clause_of_more_literals_than_the_stack_has_frames():
    lines = [f"{'-' * i + '1':-<600} 1" for i in range(600)]
    found = sl.simplify(function_of(pla(lines)), form="cnf")
    assert (found.concept.size, found.concept.literals, found.optimal) == (1, 600, True)
    with pytest.raises(sl.InputError, match="too many inputs"):
        sl.simplify(function_of(pla([f"{'--' * i + '11':-<1200} 1" for i in range(600)])), form="cnf")


def test_a_notice_about_a_formula_is_a_warning():
    with pytest.warns(UserWarning, match="Only the don't-cares mention 'c'"):
        sl.simplify("a & b", dont_care="c")
