"""The command line as scripts and people meet it: exit codes, messages and files."""

import json
import os
import subprocess
from itertools import product

import pytest

import solverlearn as sl
from solverlearn.engine.learn import Job
from solverlearn.output.files import write_atomically
from tests.commands import SOLVERLEARN, call, write_table
from tests.support import EVERY_CLASS

CUBE = list(product((0, 1), repeat=3))


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_table(tmp_path / "xor.csv", CUBE, [a ^ b for a, b, _ in CUBE])


@pytest.mark.parametrize(
    "flags,code,status",
    [("", 0, "found"), ("--class conjunction", 3, "none"), ("--class halfspace --method boosting", 4, "unknown")],
)
def test_the_exit_code_the_json_and_the_saved_file_agree(tmp_path, flags, code, status):
    ended = call("learn", "xor.csv", *flags.split(), "--json", "-o", "result.json")
    assert (ended.code, json.loads(ended.out)["status"]) == (code, status)
    assert (tmp_path / "result.json").read_text() == ended.out


@pytest.mark.parametrize(
    "command,cause",
    [
        ("learn absent.csv", "absent.csv"),
        ("learn .", "."),
        ("learn xor.csv --class dfn", "did you mean dnf"),
        ("learn xor.csv --class k-cnf", "needs -k"),
        ("learn xor.csv --class k-cnf -k 0", "at least 1"),
        ("learn xor.csv -k 2", "takes no -k"),
        ("learn xor.csv -k two", "-k"),
        ("learn xor.csv --method magic", "no method 'magic'"),
        ("learn xor.csv --minimize beauty", "beauty"),
        ("learn xor.csv --method memorize --minimize size", "cannot minimise"),
        ("learn xor.csv --class ball --solutions 2", "has no size"),
        ("learn xor.csv --max-errors -1", "--max-errors"),
        ("learn xor.csv --max-errors 0.1", "5%"),
        ("learn xor.csv --max-size -1", "--max-size"),
        ("learn xor.csv --max-cuts 0", "--max-cuts"),
        ("learn xor.csv --solutions 0", "--solutions"),
        ("learn xor.csv --jobs 0", "--jobs"),
        ("learn xor.csv --seed -1", "--seed"),
        ("learn xor.csv --time-limit 0", "--time-limit"),
        ("learn xor.csv --time-limit nan", "--time-limit"),
        ("learn xor.csv --target z", "'z'"),
        ("learn xor.csv --json --format sql", "keep one"),
        ("learn xor.csv -o -", "needs a file's name"),
        ("learn xor.csv --colour", "--colour"),
        ("verify xor.csv xor.csv", "not a result"),
        ("compare xor.csv xor.csv --test a.csv --test b.csv", "two test files"),
        ("predict absent.json xor.csv", "absent.json"),
        ("encode xor.csv -o out.txt", ".cnf"),
        ("encode xor.csv --class halfspace -o out.cnf", ".lp or .mps"),
        ("encode xor.csv --max-errors 1 -o out.wcnf", "takes no --max-errors"),
    ],
)
def test_bad_usage_gets_one_message(command, cause):
    ended = call(*command.split())
    (message,) = [line for line in ended.err.splitlines() if line.lower().startswith("error")]
    assert (ended.code, ended.out) == (2, "")
    assert cause in message


@pytest.mark.parametrize(
    "flag", ["-k", "--max-size", "--max-errors", "--max-cuts", "--solutions", "--seed", "--time-limit"]
)
@pytest.mark.parametrize("name", ["k-term-dnf", "k-cnf", "decision-list", "decision-tree"])
def test_a_huge_number_is_taken_at_its_word_and_can_be_loaded_again(name, flag):
    for number in (10**18, 10**30):
        ended = call("learn", "xor.csv", "--class", name, "-k", 2, "--certify", flag, number, "-o", "result.json")
        assert "past the limit" in ended.err if ended.code == 2 else call("verify", "result.json", "xor.csv").code == 0


@pytest.mark.parametrize(
    "output", ["xor.csv", "./xor.csv", "soft", "hard", ".", "", "absent/r.json", "xor.csv/r", "r" * 300, "loop"]
)
def test_a_bad_output_is_noticed_before_the_search(data, monkeypatch, output):
    os.symlink("xor.csv", "soft")
    os.symlink("loop", "loop")
    os.link("xor.csv", "hard")
    before = data.read_text()
    monkeypatch.setattr(Job, "run", lambda *_, **__: pytest.fail("the search started"))
    assert call("learn", "xor.csv", "-o", output).code == 2
    assert data.read_text() == before


def test_a_file_on_standard_input_is_an_input_too(data):
    before = data.read_text()
    with data.open() as rows:
        done = subprocess.run([*SOLVERLEARN, "learn", "-", "-o", "xor.csv"], stdin=rows, capture_output=True)
    assert (done.returncode, data.read_text()) == (2, before)


def test_a_write_that_is_cut_short_leaves_the_old_file_and_no_draft(tmp_path, data):
    def pieces():
        yield "half"
        raise KeyboardInterrupt

    before = data.read_text()
    with pytest.raises(KeyboardInterrupt):
        write_atomically(data, pieces())
    assert (data.read_text(), list(tmp_path.iterdir())) == (before, [data])


def test_a_closed_pipe_is_quiet_and_the_result_is_saved(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*SOLVERLEARN, "learn", "xor.csv", "-o", "r"], stdout=writing, stderr=subprocess.PIPE, text=True
    )
    os.close(writing)
    assert done.returncode == 141
    assert all(line.startswith("xor.csv") for line in done.stderr.splitlines())
    assert json.loads((tmp_path / "r").read_text())["size"] == 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_gets_a_message():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*SOLVERLEARN, "learn", "xor.csv"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1] == "error: No space left on device"


@pytest.mark.parametrize("concept_class", EVERY_CLASS, ids=lambda each: each.title)
def test_every_route_explains_itself_without_changing_its_answer(concept_class):
    named = ["--class", concept_class.name, *(["-k", concept_class.parameter] if concept_class.parameter else [])]
    for route in concept_class.routes():
        command = ["learn", "xor.csv", *named, "--method", route.name, "--jobs", 1]
        plain, explained = call(*command), call(*command, "--explain")
        assert explained.out.startswith(plain.out + "\nStep 1. ")


def test_a_tree_is_compared_with_the_next_smaller_size_that_exists():
    assert "5 nodes cannot do it" in call("learn", "xor.csv", "--class", "decision-tree", "--minimize", "size").out


def test_a_single_term_is_not_compared_with_none(tmp_path):
    write_table(tmp_path / "one.csv", [[2], [5]], [0, 1])
    assert "1 term that makes no error on the 2 rows.\n\ny is 1" in call("learn", "one.csv").out


@pytest.mark.parametrize(("rows", "form", "code"), [("1,b\n5,a\n6,a\n", "pla", 2), ("1,b\n5,a\n5,c\n", "sql", 3)])
def test_a_concept_that_is_not_exported_is_still_shown(tmp_path, rows, form, code):
    (tmp_path / "few.csv").write_text("x,y\n" + rows)
    ended = call("learn", "few.csv", "--format", form)
    assert (ended.code, ended.out) == (code, "")
    assert "y is b when x <= 3" in ended.err


@pytest.mark.parametrize("wrong", [[], "result.json", None])
def test_only_outcomes_can_be_saved(wrong):
    with pytest.raises(sl.InputError, match="takes an outcome"):
        sl.save(wrong, "result.json")


def test_too_few_cuts_never_give_a_false_none(tmp_path):
    write_table(tmp_path / "stripes.csv", [[x + 2] for x in range(12)], [x // 2 % 2 for x in range(12)])
    ended = call("learn", "stripes.csv", "--max-cuts", 1)
    assert (ended.code, "raise --max-cuts" in ended.out) == (4, True)
    assert call("learn", "stripes.csv", "--max-cuts", 5).code == 0


def test_the_help_lists_the_flags_in_groups():
    out = call("learn", "--help").out
    marks = ["Options:", "--class", "Rules that people can use:", "--penalty", "Output:", "--json", "Reading the data:"]
    assert sorted(marks, key=out.index) == marks
