"""An outside solver's answer comes back as a checked concept, and a wrong one does not."""

import json
import shutil
import subprocess
from itertools import product

import highspy
import pulp
import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF
from pysat.solvers import Glucose4

import solverlearn as sl
from tests.cli.test_encode import flags_for, is_linear
from tests.commands import call, write_table
from tests.support import WITH_A_SOLVER

CUBE = list(product((0, 1), repeat=3))
XOR = [a ^ b for a, b, _ in CUBE]
each_boolean_class = pytest.mark.parametrize(
    "concept_class", [c for c in WITH_A_SOLVER if not is_linear(c)], ids=lambda each: each.title
)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def learnable(concept_class):
    """Labels for the cube that the class fits; of several functions, the one that needs most of it."""
    for function in (lambda a, b, c: a ^ c, lambda a, b, c: a & c, lambda a, b, c: a | c):
        labels = [function(*row) for row in CUBE]
        cap = 3 if concept_class.has_size else None
        if isinstance(sl.learn(sl.Sample(CUBE, labels), concept_class, max_size=cap, jobs=1), sl.Found):
            return labels
    return [b for _, b, _ in CUBE]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def decode(tmp_path, answer, *flags):
    (tmp_path / "answer").write_text(answer)
    return call("decode", "data.csv", "answer", *flags)


@each_boolean_class
def test_a_model_from_glucose_fits_and_a_broken_one_is_refused(concept_class):
    sample = sl.Sample(CUBE, learnable(concept_class))
    encoded = sl.encode(sample, concept_class, max_size=3)
    formula = encoded.to_pysat()
    with Glucose4(bootstrap_with=formula) as solver:
        assert solver.solve()
        model = solver.get_model()
    concept = encoded.decode(model)
    assert concept.predict(sample).tolist() == sample.labels.tolist()
    assert concept.size <= 3 and concept_class.contains(concept, sample.frame)
    for clause in formula.clauses[:: 1 + len(formula.clauses) // 10]:
        broken = [x for x in model if x not in clause and -x not in clause] + [-x for x in clause]
        with pytest.raises(sl.InputError, match="breaks clause"):
            encoded.decode(broken)


@needs("cadical")
@each_boolean_class
def test_a_model_from_cadical_gives_a_result_that_verifies(tmp_path, concept_class):
    write_table(tmp_path / "data.csv", CUBE, learnable(concept_class))
    assert call("encode", "data.csv", *flags_for(concept_class), "-o", "p.cnf").code == 0
    printed = subprocess.run(["cadical", "p.cnf"], capture_output=True, text=True).stdout
    ended = decode(tmp_path, printed, *flags_for(concept_class), "-o", "result.json")
    assert ended.code == 0 and "no error on the 8 rows" in ended.out
    assert "Every claim holds" in call("verify", "result.json", "data.csv").out


@pytest.mark.parametrize("concept_class", [sl.KTermDNF(2), sl.Parity(), sl.Halfspace(), sl.Ball()], ids=str)
def test_a_solved_pulp_problem_decodes(concept_class):
    sample = sl.Sample(CUBE, learnable(concept_class))
    encoded = sl.encode(sample, concept_class)
    problem = encoded.to_pulp()
    with pytest.raises(sl.InputError, match="no solution"):
        encoded.decode(problem)
    problem.solve(pulp.HiGHS(msg=False))
    assert encoded.decode(problem).predict(sample).tolist() == sample.labels.tolist()


@pytest.mark.parametrize("name", ["conjunction", "halfspace", "ball"])
@pytest.mark.parametrize(
    "command",
    [
        pytest.param("cbc p.lp solve solution answer", marks=needs("cbc")),
        pytest.param("glpsol --lp p.lp -o answer", marks=needs("glpsol")),
    ],
)
def test_a_solution_file_decodes(tmp_path, name, command):
    for labels, code in (([a & b for a, b, _ in CUBE], 0), (XOR, 2)):
        write_table(tmp_path / "data.csv", CUBE, labels)
        call("encode", "data.csv", "--class", name, "-o", "p.lp")
        subprocess.run(command.split(), capture_output=True, check=True)
        ended = call("decode", "data.csv", "answer", "--class", name)
        assert ended.code == code and ("no error" in ended.out if code == 0 else "gives no model" in ended.err)


@needs("glpsol")
def test_rounding_is_named_as_the_cause_and_its_cure_works(tmp_path):
    points = [(5000 + x, 7000 + y) for x in range(-3, 4) for y in range(-3, 4)]
    write_table(tmp_path / "data.csv", points, [(x - 5000) ** 2 + (y - 7000) ** 2 < 5 for x, y in points])
    call("encode", "data.csv", "--class", "ball", "-o", "p.lp")
    subprocess.run(["glpsol", "--exact", "--lp", "p.lp", "-o", "answer"], capture_output=True, check=True)
    ended = call("decode", "data.csv", "answer", "--class", "ball")
    assert ended.code == 2 and "rounded" in ended.err and "question" not in ended.err
    highs = highspy.Highs()
    highs.silent()
    highs.readModel("p.lp")
    highs.run()
    highs.writeSolution("answer", 0)
    assert call("decode", "data.csv", "answer", "--class", "ball").code == 0


@pytest.mark.parametrize(
    "layout",
    ["o 2\ns UNKNOWN\nv {literals}", "o 9\nv 1\no 2\ns OPTIMUM FOUND\nv {literals}", "o 2\nv {bits}", "{literals}"],
)
def test_a_maxsat_model_gives_its_errors_but_no_proof(tmp_path, layout):
    write_table(tmp_path / "data.csv", CUBE, XOR)
    call("encode", "data.csv", "--class", "conjunction", "-o", "p.wcnf")
    with RC2(WCNF(from_file="p.wcnf")) as solver:
        model = solver.compute()
    answer = layout.format(literals=" ".join(map(str, model)), bits="".join(str(int(x > 0)) for x in model))
    ended = decode(tmp_path, answer, "--class", "conjunction", "--json", "-o", "result.json")
    result = json.loads(ended.out)
    assert (result["errors"], result["optimal"]) == (2, False) and "solver's word" in ended.err
    assert "Every claim holds" in call("verify", "result.json", "data.csv").out


def test_a_model_for_the_larger_class_takes_the_way_back():
    sample = sl.Sample(CUBE, [a & b | c for a, b, c in CUBE])
    encoded = sl.encode(sample, sl.KTermDNF(2), method="reduction")
    with Glucose4(bootstrap_with=encoded.to_pysat()) as solver:
        assert solver.solve()
        assert str(encoded.decode(solver.get_model())) == "x3 or (x1 and x2)"


def test_the_fewest_errors_in_python():
    sample = sl.Sample(CUBE, XOR, weights=[1, 1, 3, 3, 1, 1, 1, 1])
    encoded = sl.encode(sample, sl.Conjunction(), minimize="errors")
    with RC2(encoded.to_pysat()) as solver:
        assert (str(encoded.decode(solver.compute())), solver.cost) == ("~x1 and x2", 2)


@pytest.mark.parametrize(
    "answer",
    ["c hello\ns SATISFIABLE\nv 1 -2\nv -3 0\n", "SAT\n1 -2 -3 0", "[1, -2]", "v 100", "v1 1", "s UNKNOWN\nv 1 0"],
)
def test_the_ways_to_write_a_model(tmp_path, answer):
    write_table(tmp_path / "data.csv", CUBE, [a for a, _, _ in CUBE])
    assert json.loads(decode(tmp_path, answer, "--class", "monotone-conjunction", "--json").out)["formula"] == "x1"


@pytest.mark.parametrize(
    "answer,flags,complaint",
    [
        ("v -1 -2 -3 0", "", "breaks clause 1, which comes from row 1"),
        ("v 1 2 0", "", "row 5"),
        ("v 1 -2 -3 4 0", "", "has only 3"),
        ("v 1 -1 0", "", "both true and false"),
        ("v 1 two 0", "", "'two' is not a literal"),
        ("v1 0.5", "", "neither 0 nor 1"),
        ("v1 nan", "", "not a number"),
        ("s UNSATISFIABLE", "", "gives no model"),
        ("s UNKNOWN", "", "gives no model"),
        ("s SATISFIABLE", "", "have the solver print it"),
        ("", "", "no model here"),
        ("p cnf 3 1\n1 0", "", "this is the problem"),
        ("v 1 0", "-o p.cnf", "would overwrite"),
        ("v1 1\nv4 1", "--class halfspace", "gets row 5 wrong"),
        ("v1 1\nv4 1", "--class halfspace", "this same question"),
        ("v1 2\nv5 1", "--class ball", "no centre"),
        ("v1 1", "--class halfspace --method boosting", "hands no problem"),
    ],
)
def test_a_wrong_answer_is_refused(tmp_path, answer, flags, complaint):
    write_table(tmp_path / "data.csv", CUBE, [a for a, _, _ in CUBE])
    ended = decode(tmp_path, answer, "--class", "monotone-conjunction", *flags.split())
    assert (ended.code, ended.out) == (2, "") and complaint in ended.err


def test_what_python_cannot_decode_or_encode():
    sample = sl.Sample(CUBE, XOR)
    for attempt, complaint in [
        (lambda: sl.encode(sample).decode(None), "found none"),
        (lambda: sl.encode(sample).decode(3), "not int"),
        (lambda: sl.encode(sample).decode([True, False]), "not a literal"),
        (lambda: sl.encode(sample, sl.Halfspace()).to_pysat(), "plain LP"),
        (lambda: sl.encode(sample, minimize="size"), "only errors"),
    ]:
        with pytest.raises(sl.InputError, match=complaint):
            attempt()
