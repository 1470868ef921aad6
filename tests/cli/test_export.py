"""`export` hands over the saved concept, as `learn --format` would have."""

import builtins
import json
import keyword
import shutil
import subprocess
from pathlib import Path

import pytest
import sympy

import solverlearn as sl
from solverlearn.engine.learn import Job
from tests.commands import call, call_after, write_table
from tests.support import FORMAT_1

ROWS = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("labels", [[0, 1, 1, 0], [1, 2, 3, 1]], ids=["two-labels", "three-labels"])
@pytest.mark.parametrize("form", ["sympy", "latex", "python", "sql", "pla"])
def test_it_writes_what_learn_did_without_a_search_or_the_data(monkeypatch, form, labels):
    data = write_table(Path("d.csv"), ROWS, labels)
    learned = call("learn", data, "--format", form, "-o", "r.json")
    data.unlink()
    monkeypatch.setattr(Job, "run", lambda *_: pytest.fail("a search started"))
    assert call("export", "r.json", "--format", form)[:2] == (0, learned.out)
    assert call("export", "r.json", "--format", form, "-o", "rules")[:2] == (0, "")
    assert Path("rules").read_text() == learned.out != ""


def test_by_default_it_is_in_words():
    ended = call("export", FORMAT_1 / "files" / "truth-table.json")
    assert ended.out == "sum is 1 when (a and ~b) or (~a and b)\ncarry is 1 when a and b\n"


def test_the_first_releases_rules_run_with_their_merged_spellings():
    module = {}
    exec(call("export", FORMAT_1 / "files" / "yes-spellings.json", "--format", "python").out, module)
    assert [module["predict"]({"member": member, "age": 40}) for member in ("Yes", "Y", "No")] == [1, 1, 0]


@pytest.mark.parametrize(
    "command,cause",
    [
        ("absent.json", "cannot read absent.json"),
        ("d.csv", "d.csv is not a result"),
        ("none.json", "no concept for y = 1"),
        ("some.json", "no concept for y = 2 and y = 3"),
        ("r.json --format pla -o out", "a PLA has only 0/1 columns"),
        ("r.json --format yaml", "'sql'"),
        ("r.json -o r.json", "would be overwritten"),
        ("r.json -o absent/out", "cannot write"),
    ],
)
def test_what_cannot_be_exported_gets_its_cause(command, cause):
    call("learn", write_table(Path("d.csv"), [[2], [5]], [0, 1]), "-o", "r.json")
    call("learn", write_table(Path("d.csv"), [[2], [2], [5]], [0, 1, 0]), "-o", "none.json")
    call("learn", write_table(Path("d.csv"), [[2], [5], [5]] * 2, [1, 2, 3] * 2), "-o", "some.json")
    ended = call("export", *command.split())
    assert (ended.code, ended.out, Path("out").exists()) == (2, "", False)
    assert cause in ended.err


def constant_false():
    return sl.export(sl.learn(sl.Sample(ROWS, [0] * 4, positive=1)), "pla")


def test_a_pla_of_false_has_one_cube_that_is_off():
    assert constant_false().endswith(".p 1\n-- 0\n.e")
    Path("false.pla").write_text(constant_false())
    assert sl.read("false.pla").labels.tolist() == [False] * 4


@pytest.mark.skipif(not shutil.which("berkeley-abc"), reason="needs ABC")
def test_abc_reads_a_pla_of_false():
    Path("false.pla").write_text(constant_false() + "\n")
    script = "read_pla false.pla; strash; write_eqn false.eqn"
    subprocess.run(["berkeley-abc", "-c", script], capture_output=True, check=True)
    assert "y = 0;" in Path("false.eqn").read_text()


def test_the_saved_formula_depends_on_neither_builtins_nor_sympy():
    data = write_table(
        Path("d.csv"), [[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0]], [1, 0, 0, 0], ["display", "exit", "E"]
    )
    elsewhere = "import builtins, sys; builtins.display = print; del builtins.exit; sys.modules['sympy'] = None"
    for ended in call("learn", data, "--json"), call_after(elsewhere, "learn", data, "--json"):
        assert json.loads(ended.out)["formula"] == "display & Symbol('exit') & Symbol('E')"


def test_every_name_that_this_interpreter_takes_is_written_as_a_symbol():
    names = [name for name in {*sympy.__all__, *keyword.kwlist, *dir(builtins)} if name != "_"]
    found = sl.learn(sl.Sample([[1] * len(names)], [1], names=names), sl.MonotoneConjunction())
    assert sympy.sympify(sl.export(found, "sympy")) == sympy.And(*map(sympy.Symbol, names))


@pytest.mark.parametrize(
    "formula,code",
    [
        ("display & Symbol('exit') & Symbol('E')", 0),
        ("Symbol('display') & exit & Symbol('E')", 0),
        ("display & Symbol('exit') & E", 3),
        ("Symbol('Display') & Symbol('exit') & Symbol('E')", 3),
        (None, 3),
    ],
)
def test_only_a_harmless_difference_in_spelling_verifies(formula, code):
    data = write_table(
        Path("d.csv"), [[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0]], [1, 0, 0, 0], ["display", "exit", "E"]
    )
    Path("r.json").write_text(json.dumps(json.loads(call("learn", data, "--json").out) | {"formula": formula}))
    assert call("verify", "r.json", data).code == code


@pytest.mark.parametrize("name, is_told", [("rules.sql", True), ("rules.PLA", True), ("result.json", False)])
def test_a_result_named_like_an_export_is_said_to_be_json(tmp_path, name, is_told):
    ended = call("simplify", "a & b", "--format", "sql", "-o", tmp_path / name)
    assert ended.code == 0 and json.loads((tmp_path / name).read_text())["status"] == "found"
    assert ("-o saves the result as JSON" in ended.err) == is_told
