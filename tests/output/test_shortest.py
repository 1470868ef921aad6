"""A simplified formula is the same function, and is no longer than sympy's."""

import json
import os
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given

import solverlearn as sl
from solverlearn.classes.decision_tree import BranchingTree
from solverlearn.core.deadline import Deadline
from solverlearn.core.domain import domain_of
from solverlearn.formulas.parser import parse
from solverlearn.formulas.rewriting import folded, literal_count
from solverlearn.output.shortest import shortest
from tests.commands import call, call_after, write_table
from tests.formulas.expressions import CELLS, TABLE, boolean_formulas, rows
from tests.support import EVERY_CLASS, FORMAT_1, INSTANCES, seeded, truth_table, verdicts

SLOW = bool(os.environ.get("SOLVERLEARN_SLOW"))
"""At 7 and 8 variables, sympy takes seconds for each reference."""
TREE = "learn", INSTANCES / "lecture-b.txt", "--class", "decision-tree"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def literals(formula):
    return sum(node.is_Symbol for node in sympy.preorder_traversal(formula))


def random_concepts(concept_class, seeds):
    """Learned from the longest start of a random sample that the class fits, so that they are not all trivial."""
    for seed in seeds:
        rng = np.random.default_rng(seed)
        matrix = rng.permutation(list(product((0, 1), repeat=3 + seed % (6 if SLOW else 4))))[:24]
        labels = rng.integers(2, size=len(matrix))
        for route in concept_class.routes()[:: max(1, len(concept_class.routes()) - 1)]:
            for count in (24, 16, 11, 8, 6, 4, 3, 2):
                sample = sl.Sample(matrix[:count], labels[:count] == 1)
                if isinstance(found := sl.learn(sample, concept_class, method=route.name, jobs=1), sl.Found):
                    yield found.concept, sample.names
                    break


def assert_as_short_as_sympy(concept, names):
    table, symbols = np.array(list(product((0, 1), repeat=len(names)))), list(map(sympy.Symbol, names))
    labels, simplified = concept.predict(table), concept.simplified()
    function = sympy.lambdify(symbols, simplified, "math")
    assert [bool(function(*map(bool, row))) for row in table] == labels.tolist()
    assert not simplified.has(sympy.ITE, sympy.Rel)
    own = concept.to_sympy()
    forms = [sympy.SOPform(symbols, table[labels].tolist()), sympy.POSform(symbols, table[labels].tolist())]
    forms += [] if own.has(sympy.Rel) else [sympy.simplify_logic(own)]
    assert literals(simplified) <= min(map(literals, forms))


@pytest.mark.parametrize("concept_class", [each for each in EVERY_CLASS if each.name != "rectangle"], ids=repr)
def test_never_longer_than_sympy(concept_class):
    start = 2 * EVERY_CLASS.index(concept_class)
    concepts = list(random_concepts(concept_class, range(start, start + 6) if SLOW else [start, start + 3]))
    assert concepts
    for concept, names in concepts:
        assert_as_short_as_sympy(concept, names)


@seeded(40)
@given(boolean_formulas)
def test_thresholds_categories_and_missing_cells(expression):
    short = shortest(BranchingTree(expression, domain=domain_of(TABLE, CELLS)), Deadline())
    assert rows(short) == rows(expression)
    assert short is expression or literal_count(short) <= literal_count(folded(expression, TABLE))


def test_beyond_the_reach_of_sympy():
    cyclic = truth_table(10, lambda a, b, c, *rest: not a == b == c and all(rest[:6]) and not rest[6])
    assert literals(sl.learn(cyclic, method="memorize").concept.simplified()) == 6 + 7
    either = truth_table(9, lambda a, b, c, *rest: (a and not b) or (b and not c) or (c and not a) or all(rest))
    assert literals(sl.learn(either, method="memorize").concept.simplified()) == 6 + 6


def test_a_long_list_becomes_ands_and_ors():
    text = "".join(f"if x{i} then {i % 2 == 0} else " for i in range(20)) + "true"
    simplified = BranchingTree(parse(text).expression).simplified()
    assert literals(simplified) == 20 and not simplified.has(sympy.ITE) and sl.equivalent(simplified, text)


def test_a_parity_is_an_xor():
    odd = truth_table(4, lambda a, b, c, d: a ^ b ^ d)
    for concept_class in (sl.Parity(), sl.DNF(), sl.DecisionTree()):
        assert sl.learn(odd, concept_class).concept.simplified() == sympy.Xor(*sympy.symbols("x1 x2 x4"))


def test_a_missing_number_keeps_its_side():
    def simplified(cells):
        sample = sl.Sample({"x": cells}, [0, 0, 1, 1])
        return sl.learn(sample, sl.DecisionTree()).concept.simplified()

    assert simplified([9, 8, 3, 2]) == (sympy.Symbol("x") <= 6)
    assert simplified([9, 8, 4, None]) == (sympy.Symbol("x") <= 6) | sympy.Symbol("x is missing")


def test_two_answers_are_all_that_there_are():
    data = write_table(Path("d.csv"), list(product(["no", "yes"], repeat=2)), [0, 0, 1, 1], ["rain", "wind"])
    ended = call("learn", data, "--method", "memorize", "-o", "r.json")
    assert "Simplified: rain == yes\n" in ended.out
    assert call("equivalent", "r.json", "rain != no").code == call("verify", "r.json", data).code == 0


def test_a_tree_in_the_text_the_result_and_the_page():
    assert "Simplified: x3 and ~x4\n" in call(*TREE, "-o", "r.json", "--html", "r.html").out
    saved = json.loads(Path("r.json").read_text())
    assert (saved["formula"], saved["simplified"]) == ("ITE(x3, ITE(x4, false, true), false)", "x3 & ~x4")
    assert "Simplified: x3 and ~x4" in Path("r.html").read_text()
    assert call("export", "r.json", "--form", "simplified", "--format", "latex").out == "x_{3} \\wedge \\neg x_{4}\n"
    assert "Simplified" not in call("learn", INSTANCES / "lecture-b.txt").out


def test_what_needs_no_search_needs_no_sympy():
    ended = call_after("import sys; sys.modules['sympy'] = None", *TREE, "--json")
    assert json.loads(ended.out)["simplified"] == "x3 & ~x4"


def test_a_redundant_2_dnf_loses_a_term():
    found = sl.learn(truth_table(3, lambda a, b, c: (a, b, c) not in [(0, 0, 1), (1, 1, 0)]), sl.KDNF(2))
    simplified = found.concept.simplified()
    assert (found.concept.size, type(simplified), len(simplified.args)) == (4, sympy.Or, 3)


def test_the_factored_form():
    table = list(product((0, 1), repeat=5))
    data = write_table(Path("d.csv"), table, [a & (b & (c | d) | e) for a, b, c, d, e in table], "abcde")
    assert call("learn", data, "--form", "factored", "--format", "sympy").out == "(e | (b & (c | d))) & a\n"
    ended = call("learn", data, "--form", "factored", "--format", "sql")
    assert ended.code == 2 and "--form is for formulas" in ended.err


@pytest.mark.parametrize(
    ("text", "code"), [("~(x4 | ~x3)", 0), ("x3", 3), ("x3 & ~x4 & x2", 3), ("x3 & ~x4 & z", 3), ("x3 &", 2), (7, 2)]
)
def test_an_altered_simplified_formula_does_not_verify(text, code):
    Path("r.json").write_text(json.dumps(json.loads(call(*TREE, "--json").out) | {"simplified": text}))
    assert call("verify", "r.json", TREE[1]).code == code
    assert code == 2 or ("false" in verdicts(sl.load("r.json"), sl.read(TREE[1]))) == bool(code)


def test_a_narrowed_domain_does_not_excuse_it():
    data = write_table(Path("d.csv"), [["a"], ["b"], ["c"]], [1, 0, 0])
    saved = json.loads(call("learn", data, "--json").out)
    saved |= {"simplified": "x1 != b", "domain": {"x1": {"missing": False, "categories": ["a", "b"]}}}
    Path("r.json").write_text(json.dumps(saved))
    assert call("verify", "r.json", data).code == 3


def test_the_first_release_s_results_are_simplified_too():
    paths = [path for path in sorted(FORMAT_1.rglob("*.json")) if '"status": "found"' in path.read_text()[:300]]
    assert len(paths) > 5
    for found in (each for path in paths[::3] for each in sl.load_all(path) if isinstance(each, sl.Found)):
        assert sl.equivalent(found, sl.export(found, "sympy", form="factored"))
