"""`compare`."""

import csv
import json

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.classes.table import CLASSES
from solverlearn.cli.main import run
from solverlearn.io.exports.csv_writing import write_csv
from solverlearn.lab import families, hardness
from solverlearn.lab.truth_tables import truth_table
from solverlearn.symbolic.parsing import parse

TABLE = truth_table(parse("(x1 | x2) & (x3 | x4)"))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(TABLE, "cnf.csv")
    write_csv(truth_table(parse("x1 ^ x4"), 4), "xor.csv")


def compared(capsys, line):
    assert run(["compare", "--jobs", "1", "--json", *line.split()]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_ladder_has_every_class(capsys):
    results = compared(capsys, "cnf.csv")
    assert [result["class"] for result in results] == list(CLASSES)
    verdicts = {result["class"]: (result["status"], result["size"]) for result in results}
    assert [verdicts[name] for name in ("k-cnf", "k-term-dnf", "dnf")] == [("found", 2), ("none", None), ("found", 4)]


def test_every_route_of_a_class_on_many_files_with_a_test(capsys):
    line = "cnf.csv xor.csv --class k-term-dnf --class parity -k 2 --test xor.csv"
    results = {(r["data"], r["class"], r["method"]): r for r in compared(capsys, line + " -o rows.csv")}
    assert len(results) == 2 * (len(sl.KTermDNF(2).routes()) + len(sl.Parity().routes()))
    improper = results["cnf.csv", "k-term-dnf", "reduction"]
    assert (improper["proper"], improper["test_error"], improper["problem_size"]["features"]) == (False, 9 / 16, 32)
    assert results["xor.csv", "parity", "sat"]["test_interval"] == pytest.approx([0, 1 - 0.025 ** (1 / 16)])
    with open("rows.csv") as file:
        assert [row["verdict"] for row in csv.DictReader(file)] == [result["status"] for result in results.values()]
    assert run(["compare", "--jobs", "1", *line.split()]) == 0
    text = capsys.readouterr().out
    assert all(word in text for word in ("improper", "2 clauses", "test error", "clauses  seconds", "xor.csv\n"))


def test_a_refusal_or_time_out_does_not_stop_the_others():
    wide = sl.RandomBits(120).draw(parse("x1").expression, 12, np.random.default_rng(0))
    entries = {entry.outcome.run.method: entry for entry in sl.compare(wide, sl.KTermDNF(5), test=wide)}
    assert entries["reduction"].refused and "past the limit" in entries["reduction"].outcome.reason
    assert isinstance(entries["sat"].outcome, sl.Found) and entries["sat"].test_error.value == 0

    hard = hardness.colouring_sample(families.mycielski(6))
    *slow, last = sl.compare(hard, [sl.KTermDNF(6), sl.MonotoneConjunction()], time_limit=0.003)
    assert isinstance(slow[0].outcome, sl.Unknown) and not slow[0].refused
    assert last.outcome.run.concept_class == "monotone-conjunction"


def test_each_label_is_compared_by_itself(tmp_path, capsys):
    (tmp_path / "three.csv").write_text("a,b,kind\n0,0,=red\n0,1,green\n1,0,blue\n1,1,blue\n")
    results = compared(capsys, "three.csv --class conjunction -o rows.csv")
    assert len({result["title"] for result in results}) == 3 and {result["status"] for result in results} == {"found"}
    assert ",'=red," in (tmp_path / "rows.csv").read_text()


def test_a_weighted_test_set_gets_no_interval():
    rows, labels = [[0], [1]], [0, 1]
    entry, *_ = sl.compare(sl.Sample(rows, labels), sl.Parity(), test=sl.Sample([[1], [1]], labels, weights=[1, 3]))
    assert (entry.test_error.value, entry.test_error.low, entry.test_error.high) == (0.25, 0, 1)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("cnf.csv absent.csv", "absent.csv"),
        ("cnf.csv --class k-cnf", "needs -k"),
        ("cnf.csv --class parity -k 2", "takes no -k"),
        ("cnf.csv --minimize beauty", "cannot minimise"),
        ("cnf.csv --time-limit 0", "--time-limit"),
        ("cnf.csv --jobs 0", "--jobs"),
        ("cnf.csv --jobs 2 --scheduler tcp://127.0.0.1:1", "keep one"),
        ("cnf.csv --test xor.csv --test cnf.csv", "once for each"),
        ("cnf.csv --test xor.csv -o xor.csv", "is an input"),
        ("cnf.csv -o out --html out", "two outputs"),
        ("- --test -", "only once"),
    ],
)
def test_bad_requests_are_refused_before_any_work(capsys, line, complaint):
    assert run(["compare", *line.split()]) == 2
    captured = capsys.readouterr()
    assert complaint in captured.err and not captured.out
