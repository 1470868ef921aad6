"""A class that a user writes gets all that a built-in one has, and a faulty one gets an error."""

import json
import pickle

import pytest
from pysat.solvers import Glucose4

import solverlearn as sl
from solverlearn.estimators import ConceptClassifier
from tests.commands import call
from tests.support import INSTANCES, truth_table, verdicts

SOURCE = '''
import solverlearn as sl

class ShortClause(sl.ConceptClass):
    """An OR of at most k literals."""

    def __init__(self, k):
        self.k = k

    def variables(self, cnf, literals, size):
        has = {literal: cnf.variable("it has", literal) for literal in literals}
        cnf.at_most(has.values(), self.k if size is None else min(self.k, size))
        return has

    def clauses(self, cnf, has, row, label):
        true = [has[literal] for literal in has if row[literal]]
        if label:
            cnf.add(true)
        else:
            cnf.at_most(true, 0)

    def formula(self, has, model):
        return " | ".join(literal for literal in has if has[literal] in model) or "false"

few = sl.FiniteClass("few", ["x1", "x1 & x2", "x1 ^ x2"])
'''
EITHER = truth_table(3, lambda a, b, c: a or not c)
XOR = truth_table(2, lambda a, b: a ^ b)


def defined(old="", new=""):
    exec(SOURCE.replace(old, new), module := {"__name__": "notebook"})
    return module["ShortClause"]


def test_it_learns_refutes_lists_and_certifies():
    mine = defined()(2)
    assert sl.check_class(mine) > 20
    found = sl.learn(EITHER, mine, minimize="size", certify=True, explain=True, solutions=3)
    assert (str(found.concept), found.optimal, found.alternatives.concepts) == ("x1 or ~x3", True, ())
    assert "false" not in verdicts(found, EITHER) and found.run.steps
    none = sl.learn(XOR, mine, certify=True)
    assert len(none.certificate.rows) == 3 and verdicts(none, XOR) == {"checked"}
    closest = sl.learn(XOR, mine, minimize="errors,size", certify=True)
    assert closest.errors == 1 and verdicts(closest, XOR) == {"checked"}


def test_it_is_encoded_compared_and_fitted():
    mine = defined()(2)
    encoded = sl.encode(EITHER, mine)
    with Glucose4(bootstrap_with=encoded.to_pysat()) as solver:
        assert solver.solve() and str(encoded.decode(solver.get_model())) == "x1 or ~x3"
    assert {entry.function for entry in sl.compare(EITHER, [mine, sl.DNF()])} == {1}
    model = ConceptClassifier(mine).fit({"a b": [1.5, 4, 9], "hue": ["x | y", "n", "n"]}, [1, 0, 1])
    assert model.predict({"a b": [1.5, 4, 9], "hue": ["x | y", "n", "n"]}).tolist() == [1, 0, 1]


def test_a_saved_result_needs_the_class_only_for_claims_about_it(tmp_path):
    mine, path = defined()(2), tmp_path / "r.json"
    sl.save(sl.learn(EITHER, mine, minimize="size", certify=True), path)
    loaded = sl.load(path)
    assert loaded.concept.predict(EITHER).tolist() == EITHER.labels.tolist() and "CASE" in sl.export(loaded, "sql")
    assert verdicts(loaded, EITHER) == {"checked", "not certified"} and sl.verify(loaded, EITHER, mine)
    with pytest.raises(sl.InputError, match="is about the class 'short-clause' with k = 2"):
        sl.verify(loaded, EITHER, defined()(1))


def test_a_concept_from_outside_the_class_is_false(tmp_path):
    both, path = truth_table(2, lambda a, b: a and b), tmp_path / "r.json"
    sl.save(sl.learn(both, sl.FiniteClass("short-clause", ["x1 & x2"])), path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"k": 2}))
    claims = sl.verify(sl.load(path), both, defined()(2))
    assert [claim.statement for claim in claims if not claim] == ["the concept is a short-clause concept"]


def test_from_the_command_line(tmp_path):
    (file := tmp_path / "mine.py").write_text(SOURCE + f"open({str(tmp_path / 'ran')!r}, 'w').close()\n")
    data, result, place = INSTANCES / "xor.txt", tmp_path / "r.json", f"{file}:ShortClause"
    assert call("learn", data, "--class", place, "-k", 2, "--minimize", "errors", "--certify", "-o", result).code == 0
    assert "mine" not in result.read_text() and call("predict", result, data).code == 0
    assert "name it with --class" in call("verify", result, data).err
    assert call("verify", result, data, "--class", place).out.endswith("Every claim holds.\n")
    assert "x1 xor x2" in call("learn", data, "--class", f"{file}:few").out
    table = call("compare", data, "--class", place, "--class", "k-term-dnf", "-k", 2, "--jobs", 2).out
    assert "short-clause -k 2" in table and "none" in table
    for name, cause in (":Absent", "AttributeError"), (":sl", "neither a subclass"), (":ShortClause", "needs -k"):
        assert cause in call("learn", data, "--class", f"{file}{name}").err


def test_a_finite_class():
    mine = sl.FiniteClass("mine", ["x1 | x2 | x1", sl.learn(XOR).concept, "x1 & x2", "x1 | x2"])
    assert sl.learn(XOR, mine).concept.size == 4
    either = truth_table(2, lambda a, b: a or b)
    found = sl.learn(either, pickle.loads(pickle.dumps(mine)), minimize="size", certify=True)
    assert str(found.concept) == "x1 or x2" and verdicts(found, either) == {"checked"}
    assert verdicts(none := sl.learn(EITHER, mine, certify=True), EITHER) == {"checked"} and isinstance(
        none, sl.Refuted
    )
    with pytest.raises(sl.InputError, match="name of a built-in class"):
        sl.learn(XOR, sl.FiniteClass("dnf", ["x1"]))


FAULTS = {
    "allow .* which is wrong on the negative row": ("cnf.at_most(true, 0)", "cnf.at_most(true, 1)"),
    r"with size=\d, its variables allow": ("min(self.k, size)", "self.k"),
    "clauses\\(\\) raised KeyError": ("row[literal]", "row[0]"),
    "is not a variable from cnf.variable": ("cnf.add(true)", "cnf.add([0])"),
    "formula\\(\\) raised InputError": ('" | ".join', '" ) ".join'),
    "not among the literals": ('or "false"', 'and "z" or "false"'),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_class_gets_an_error_and_no_concept(cause):
    broken = defined(*FAULTS[cause])(3)
    with pytest.raises(sl.InputError, match=cause):
        sl.check_class(broken)
    with pytest.raises(sl.InputError, match="the class 'short-clause' is faulty"):
        sl.learn(XOR if "wrong" in cause else EITHER, broken, minimize="errors,size")


def test_the_check_finds_a_clause_too_many():
    with pytest.raises(sl.InputError, match=r"rule out .* which is right on the positive row x1 = ") as caught:
        sl.check_class(defined("cnf.add(true)", "cnf.add(true[:1])")(2))
    assert len(caught.value.sample) == 1
    with pytest.raises(sl.InputError, match="with size=1, its variables do not allow"):
        sl.check_class(defined("min(self.k, size)", "size - 1 if size else 0")(2))


def test_m_of_n():
    assert sl.check_class(sl.MOfN()) > 100
    sample = truth_table(5, lambda a, b, c, d, e: a + (1 - c) + d + e >= 2)
    found = sl.learn(sample, sl.MOfN(), minimize="size", certify=True)
    assert sl.equivalent(found, "x1 + [~x3] + x4 + x5 >= 2") and verdicts(found, sample) == {"checked"}
