"""Each file that `encode` writes is read and solved by an outside reader, and gives `learn`'s verdict."""

import json
import re
import shutil
import subprocess
from itertools import product

import highspy
import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
from pysat.solvers import Glucose4

from tests.commands import call, write_table
from tests.support import WITH_A_SOLVER

CUBE = list(product((0, 1), repeat=3))
FUNCTIONS = [lambda a, b, c: a & b, lambda a, b, c: a | b, lambda a, b, c: a ^ b ^ c, lambda a, b, c: a + b + c > 1]
each_class = pytest.mark.parametrize("concept_class", WITH_A_SOLVER, ids=lambda each: each.title)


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


def by_cbc(path):
    said = subprocess.run(["cbc", path, "solve", "solution", path.with_suffix(".out")], capture_output=True, text=True)
    assert not re.search(r"(?i)[1-9]\d* errors|### |bad image|not valid", said.stdout)
    return {"Optimal": True, "Infeasible": False, "Integer": False}[path.with_suffix(".out").read_text().split()[0]]


def by_glpk(path):
    form = "--lp" if path.suffix == ".lp" else "--freemps"
    said = subprocess.run(["glpsol", form, path], capture_output=True, text=True, errors="replace", check=True).stdout
    fits, fails = (bool(re.search(words, said)) for words in (r"OPTIMAL (LP )?SOLUTION", "HAS NO .*FEASIBLE"))
    assert fits or fails
    return not fails


each_program = pytest.mark.parametrize(
    "solve",
    [
        pytest.param(solve, id=name, marks=pytest.mark.skipif(not shutil.which(name), reason=f"needs {name}"))
        for name, solve in (("cbc", by_cbc), ("glpsol", by_glpk))
    ],
)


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


@pytest.mark.parametrize("concept_class", [c for c in WITH_A_SOLVER if not is_linear(c)], ids=lambda each: each.title)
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
    plain, odd = ([line for line in lines if not line.startswith(("c ", "* ", "\\ "))] for lines in files)
    assert len(plain) == len(odd)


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


@each_program
@each_class
def test_cbc_and_glpk_agree_on_whether_a_concept_fits(tmp_path, concept_class, solve):
    for function in FUNCTIONS[::2]:
        data = write_table(tmp_path / "data.csv", CUBE, [function(*row) for row in CUBE])
        fits = {0: True, 3: False}[call("learn", data, *flags_for(concept_class)).code]
        for path in (tmp_path / "p.lp", tmp_path / "p.mps"):
            assert call("encode", data, *flags_for(concept_class), "-o", path).code == 0
            assert solve(path) == fits


@each_program
@pytest.mark.parametrize("suffix", [".lp", ".mps"])
@pytest.mark.parametrize(
    "text,flags,fits",
    [
        pytest.param(f"{'名' * 3000},y\n{'long text ' * 500},1\nb,0\nc,0\n", "--class conjunction", True, id="long"),
        pytest.param(f"a,b,y\n2.{'1' * 90},3,1\n5,4.{'3' * 90},0\n-3,2,0\n", "--class ball", True, id="digits"),
        pytest.param(f"a,b,y\n0.00000{'1' * 30},3,1\n5,4,0\n", "--class halfspace", True, id="small"),
        pytest.param("a,y\n1e3,1\n2e-3,0\n3e3,0\n", "--class halfspace", False, id="exponents"),
        pytest.param("a,y\n1,1\n1,1\n", "--class monotone-conjunction", True, id="no-clause"),
        pytest.param("a,y\n1,0\n0,1\n", "--class monotone-conjunction", False, id="empty-clause"),
        pytest.param("a,y\n1,0\n0,1\n", "--max-size 0", False, id="no-variable"),
    ],
)
def test_cbc_and_glpk_read_the_odd_cases(tmp_path, solve, suffix, text, flags, fits):
    (tmp_path / "data.csv").write_text(text, encoding="utf-8")
    assert call("encode", tmp_path / "data.csv", "--header", *flags.split(), "-o", tmp_path / f"p{suffix}").code == 0
    assert solve(tmp_path / f"p{suffix}") == satisfiable(tmp_path / f"p{suffix}") == fits
