"""`compare`."""

import csv
import json
from types import SimpleNamespace

import numpy as np
import pytest
from markdown_it import MarkdownIt

import solverlearn as sl
from solverlearn.classes.table import CLASSES
from solverlearn.cli.main import run
from solverlearn.core.deadline import OutOfTime
from solverlearn.formulas.parser import parse
from solverlearn.lab import hardness
from solverlearn.lab.generators import truth_table
from solverlearn.output.markup import write_csv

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
    assert all(word in text for word in ("improper", "2 clauses", "test error", "clauses  seconds", "  xor.csv  "))


def test_a_refusal_or_time_out_does_not_stop_the_others():
    wide = sl.RandomBits(120).draw(parse("x1").expression, 12, np.random.default_rng(0))
    entries = {entry.outcome.run.method: entry for entry in sl.compare(wide, sl.KTermDNF(5), test=wide)}
    assert entries["reduction"].refused and "past the limit" in entries["reduction"].outcome.reason
    assert isinstance(entries["sat"].outcome, sl.Found) and entries["sat"].test_error.value == 0

    hard = hardness.colouring_sample(hardness.mycielski(6))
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
        ("cnf.csv --class parity --method magic", "no class compared has a method 'magic'"),
        ("cnf.csv --class parity --class dnf --method direct", "dnf has none of the methods"),
        ("cnf.csv --json --format csv", "keep one"),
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


def test_several_k_and_a_filter_on_methods(capsys):
    results = compared(capsys, "cnf.csv --class k-term-dnf --class parity -k 3 -k 4 --method sat")
    lines = [(r["class"], r["k"], r["method"], r["status"]) for r in results]
    assert lines == [
        ("k-term-dnf", 3, "sat", "none"),
        ("k-term-dnf", 4, "sat", "found"),
        ("parity", None, "sat", "none"),
    ]
    assert [r["class"] for r in compared(capsys, "cnf.csv --method memorize")] == ["dnf", "cnf"]


def test_shrinking_the_witness_is_not_charged_to_deciding(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr("solverlearn.core.deadline.time", SimpleNamespace(monotonic=lambda: clock.now))

    def slowly(witness, *_):
        clock.now += 1
        yield witness

    monkeypatch.setattr("solverlearn.engine.steps.smaller_witnesses", slowly)
    (entry,) = sl.compare(TABLE, sl.KTermDNF(2), method="sat")
    assert (entry.seconds, entry.outcome.run.seconds) == (0, 1)


@pytest.mark.parametrize("seed", range(3))
def test_two_concepts_share_a_function_exactly_if_they_agree_everywhere(seed):
    seen = TABLE.take(np.random.default_rng(seed).permutation(16)[:9])
    entries = [entry for entry in sl.compare({"part": seen, "whole": TABLE}) if isinstance(entry.outcome, sl.Found)]
    for name in ("part", "whole"):
        own = [entry for entry in entries if entry.data == name]
        pairs = {(entry.function, tuple(entry.outcome.concept.predict(TABLE))) for entry in own}
        assert len(pairs) == len(dict(pairs)) == len({values for _, values in pairs}) < len(own)
        assert None not in dict(pairs) and (len(pairs) == 1) == (name == "whole")


def test_a_comparison_that_fails_is_not_a_difference(monkeypatch):
    def too_slow(*_):
        raise OutOfTime

    monkeypatch.setattr("solverlearn.engine.contest.difference", too_slow)
    assert [entry.function for entry in sl.compare(TABLE, [sl.DNF(), sl.CNF()], method="sat")] == [1, None]


def test_many_samples_in_python():
    half = TABLE.take(range(8))
    entries = sl.compare([TABLE, half], sl.DNF(), method="sat", test=[half, TABLE])
    assert [(entry.data, entry.test_error.value > 0) for entry in entries] == [(0, False), (1, True)]
    with pytest.raises(sl.InputError, match="one for each sample"):
        sl.compare([TABLE, half], test=[half])
    with pytest.raises(sl.InputError, match="expected a Sample"):
        sl.compare([[0, 1], [1, 1]])


def test_one_table_as_markdown_and_as_csv(tmp_path, capsys):
    (tmp_path / "=a|b_.csv").write_text("<i>,*c*,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    line = ["compare", "cnf.csv", "=a|b_.csv", "--class", "k-term-dnf", "-k", "2", "--jobs", "1", "--format"]
    assert run([*line, "markdown"]) == 0
    tokens = MarkdownIt().enable("table").parse(capsys.readouterr().out)
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert {"=a|b_.csv", "<i> and *c*", "all 2", "2 decided", "1 decided, 1 improper"} <= {
        c[0].content for c in cells if c
    }
    assert sum(token.type == "table_open" for token in tokens) == 1
    assert run([*line, "csv"]) == 0
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [(row["data"], row["function"]) for row in rows[3:]] == [("'=a|b_.csv", "1")] * 3
    assert all(float(row["seconds_to_decide"]) <= float(row["seconds"]) for row in rows)
