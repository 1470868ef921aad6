"""Whatever was found is written whole, whenever the time limit, Ctrl-C or SIGTERM comes.

Signals are sent from inside the command, at a chosen step, so that no verdict depends on the clock.
"""

import json
import signal
from importlib import import_module
from pathlib import Path

import pytest

import solverlearn as sl
from solverlearn.cli import process
from solverlearn.engine.learn import Job
from tests.commands import call, call_after, write_table
from tests.support import random_bits

HARD = random_bits(400, 24, seed=0)
THREE_LABELS = [[0, 0], [0, 1], [1, 0]] * 2, [1, 2, 3] * 2
FOREVER = "--time-limit", 1e9
CONSTANT_ERRORS = min(sum(HARD[1]), len(HARD[1]) - sum(HARD[1]))
ONCE_THERE_IS_A_CONCEPT = f"""
import signal
from solverlearn.engine.learn import Job
run, waiting = Job.run, [signal.SIGTERM] * 2

def signalling(job):
    def look(bounds):
        while bounds.upper is not None and bounds.upper < {CONSTANT_ERRORS} and waiting:
            signal.raise_signal(waiting.pop())
    job.findings.options["progress"] = look
    run(job)

Job.run = signalling
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def after(monkeypatch):
    """`after(owner, name, action, nth)` has the action follow that call of the function."""

    def arrange(owner, name, action, nth=1):
        calls, original = [], getattr(owner, name)

        def followed(*arguments, **keywords):
            calls.append(original(*arguments, **keywords))
            if len(calls) == nth:
                action()
            return calls[-1]

        monkeypatch.setattr(owner, name, followed)

    return arrange


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("command,said", [("learn", "Not proved best"), ("frontier --folds 0", ": interrupted.")])
def test_sigterm_saves_and_prints_the_best_so_far(command, said):
    data = write_table(Path("d.csv"), *HARD)
    ended = call_after(ONCE_THERE_IS_A_CONCEPT, *command.split(), data, "--jobs", 1, *FOREVER, "-o", "r.json")
    assert (ended.code, "Traceback" in ended.err, said in ended.out) == (143, False, True)
    assert isinstance(sl.load("r.json"), sl.Found)
    assert call("verify", "r.json", data).code == 0


def test_sigterm_ends_any_other_command_quietly_and_leaves_no_part_of_a_file():
    terminating = "import os, signal; os.fsync = lambda file: signal.raise_signal(signal.SIGTERM)"
    assert call_after(terminating, "generate", "formula", "a & b", "-o", "t.csv") == (143, "", "")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("last_call,third", [(600, "found"), (0, "unknown")])
def test_ctrl_c_keeps_the_labels_before_it_and_gives_the_rest_a_last_call(after, monkeypatch, last_call, third):
    after(Job, "run", ctrl_c, nth=2)
    monkeypatch.setattr(process, "_LAST_CALL_SECONDS", last_call)
    ended = call("learn", write_table(Path("d.csv"), *THREE_LABELS), "--json", *FOREVER)
    results = json.loads(ended.out)["results"]
    assert (ended.code, [each["status"] for each in results]) == (130, ["found", "found", third])
    assert results[2].get("reason") == (None if last_call else "interrupted")


def test_a_second_ctrl_c_ends_the_last_call_and_still_saves(after, monkeypatch):
    after(Job, "run", lambda: (ctrl_c(), ctrl_c()))
    after(import_module("solverlearn.output.result_writer"), "json_text", ctrl_c)
    monkeypatch.setattr(process, "_LAST_CALL_SECONDS", 600)
    assert call("learn", write_table(Path("d.csv"), *THREE_LABELS), "-o", "r.json", *FOREVER).code == 130
    assert list(map(type, sl.load_all("r.json"))) == [sl.Found, sl.Unknown, sl.Unknown]


@pytest.mark.parametrize("presses,page", [(1, True), (2, False)])
def test_only_a_repeated_ctrl_c_gives_up_a_page(after, presses, page):
    after(import_module("solverlearn.report.pages"), "outcome_section", lambda: [ctrl_c() for _ in range(presses)])
    ended = call("learn", write_table(Path("d.csv"), [[2], [5]], [0, 1]), "-o", "r.json", "--html", "p.html", *FOREVER)
    assert (ended.code, Path("p.html").exists(), "x1 > " in ended.out) == (130, page, True)
    assert sl.load("r.json").optimal


@pytest.mark.parametrize("stop,code", [("limit", 0), ("ctrl-c", 130)])
def test_nothing_is_left_out_once_the_time_is_up(after, monkeypatch, stop, code):
    deadlines = []
    enter = process.Stop.__init__
    monkeypatch.setattr(
        process.Stop, "__init__", lambda self, deadline: (deadlines.append(deadline), enter(self, deadline))[1]
    )
    after(Job, "run", ctrl_c if stop == "ctrl-c" else lambda: deadlines[0].cancel())
    data = write_table(Path("d.csv"), [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    asked = "--class", "decision-tree", "--method", "sat", "--certify", "--format", "pla", "--html", "p.html"
    ended = call("learn", data, *asked, "-o", "r.json", *FOREVER)
    assert deadlines[0].passed
    assert (ended.code, ".p 2\n" in ended.out, "<figure" in Path("p.html").read_text("utf-8")) == (code, True, True)
    assert call("verify", "r.json", data).out.endswith("Every claim holds.\n")


def test_a_long_concept_is_written_whole_after_ctrl_c(after):
    rows, labels = random_bits(2000, 24, seed=0)
    after(Job, "run", ctrl_c)
    ended = call("learn", write_table(Path("d.csv"), rows, labels), "--method", "memorize", "--json", *FOREVER)
    assert (ended.code, json.loads(ended.out)["literals"]) == (130, 24 * sum(labels))


def test_the_handlers_are_put_back():
    before = signal.getsignal(signal.SIGINT)
    assert call("learn", write_table(Path("d.csv"), [[2], [5]], [0, 1])).code == 0
    assert signal.getsignal(signal.SIGINT) is before
