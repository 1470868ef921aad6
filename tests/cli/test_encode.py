"""Each file that `encode` writes is read and solved by an outside reader, and gives `learn`'s verdict."""

import json
from itertools import product

import highspy
import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
from pysat.solvers import Glucose4

from tests.commands import call, write_table
from tests.support import EVERY_CLASS

CUBE = list(product((0, 1), repeat=3))
FUNCTIONS = [lambda a, b, c: a & b, lambda a, b, c: a | b, lambda a, b, c: a ^ b ^ c, lambda a, b, c: a + b + c > 1]
each_class = pytest.mark.parametrize("concept_class", EVERY_CLASS, ids=lambda each: each.title)


def satisfiable(path):
    if path.suffix == ".cnf":
        with Glucose4() as solver:
            for clause in CNF(from_file=str(path)).clauses:
                solver.add_clause(clause)
            return solver.solve()
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    assert highs.readModel(str(path)) == highspy.HighsStatus.kOk
    highs.run()
    return {"kOptimal": True, "kInfeasible": False}[highs.getModelStatus().name]


def flags_for(concept_class):
    k = ["-k", concept_class.parameter] if concept_class.parameter else []
    capped = concept_class.has_size and concept_class.name != "halfspace"
    return ["--class", concept_class.name, *k, *["--max-size", 3] * capped]


def is_linear(concept_class):
    return concept_class.name in ("halfspace", "ball")


@each_class
def test_an_outside_solver_agrees_on_whether_a_concept_fits(tmp_path, concept_class):
    for function in FUNCTIONS:
        data = write_table(tmp_path / "data.csv", CUBE, [function(*row) for row in CUBE])
        fits = {0: True, 3: False}[call("learn", data, *flags_for(concept_class)).code]
        for suffix in (".lp", ".mps") + (".cnf",) * (not is_linear(concept_class)):
            assert call("encode", data, *flags_for(concept_class), "-o", tmp_path / f"p{suffix}").code == 0
            assert satisfiable(tmp_path / f"p{suffix}") == fits


@pytest.mark.parametrize("concept_class", [c for c in EVERY_CLASS if not is_linear(c)], ids=lambda each: each.title)
def test_an_outside_solver_agrees_on_the_fewest_errors(tmp_path, concept_class):
    rows = [(*row, 1 + i % 3) for i, row in enumerate([*CUBE, CUBE[0]])]
    data = write_table(tmp_path / "data.csv", rows, [0, 1, 1, 0, 1, 0, 1, 1, 1])
    flags = [*flags_for(concept_class), "--weight", "x4"]
    assert call("encode", data, *flags, "-o", tmp_path / "p.wcnf").code == 0
    with RC2(WCNF(from_file=str(tmp_path / "p.wcnf"))) as solver:
        solver.compute()
        assert solver.cost == json.loads(call("learn", data, *flags, "--minimize", "errors", "--json").out)["errors"]


@pytest.mark.parametrize("name,suffix", [("conjunction", ".cnf"), ("conjunction", ".lp"), ("halfspace", ".mps")])
def test_names_and_values_stay_inside_comments(tmp_path, name, suffix):
    files = []
    for text in ("plain", "a\n0\r1 0\u2028End\x0c\nENDATA"):
        data = write_table(tmp_path / "data.csv", [[f'"{text}"'], ["b"], ["c"]], [1, 0, 0], [f'"{text}!"'])
        assert call("encode", data, "--class", name, "--header", "-o", tmp_path / f"p{suffix}").code == 0
        assert satisfiable(tmp_path / f"p{suffix}")
        files.append((tmp_path / f"p{suffix}").read_text().splitlines())
    assert len(files[0]) == len(files[1])


@pytest.mark.parametrize(
    "name,flags,question",
    [
        ("a.cnf", [], "a DNF of any size with no error on 8 rows"),
        ("a.cnf", ["--max-size", 2, "--max-errors", 1], "a DNF of at most 2 terms with at most 1 error on 8 rows"),
        ("a.wcnf", ["--class", "k-term-dnf", "-k", 2], "a 2-term DNF with the fewest errors on 8 rows"),
    ],
)
def test_the_file_says_what_it_asks(tmp_path, name, flags, question):
    data = write_table(tmp_path / "data.csv", CUBE, [a & b for a, b, _ in CUBE])
    assert question in call("encode", data, *flags, "-o", tmp_path / name).err
    assert question in (tmp_path / name).read_text().splitlines()[0]
