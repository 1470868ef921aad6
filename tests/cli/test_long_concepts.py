"""A concept that takes long to write out does not make the command late, and costs as little of the answer as can be.

Length is faked: a concept of over `MOST` literals counts as long, and writing it waits until the test ends.
"""

import json
import signal
import threading

import pytest

import solverlearn as sl
from solverlearn.cli import drafting
from solverlearn.cli.answers import Answers
from solverlearn.core.deadline import Deadline
from solverlearn.formats.result import document, joined, json_text, written_result
from tests.commands import call, write_table
from tests.support import random_bits, truth_table

MOST = 20
HARD = random_bits(400, 24, seed=0)


@pytest.fixture
def stall(monkeypatch):
    """`stall(n, then)` lets n long concepts be written. The next never is, and `then` is called as it starts."""
    ended, write, written = threading.Event(), Answers.write, []
    monkeypatch.setattr(drafting, "_QUICK_SECONDS", 1e-6)
    monkeypatch.setattr(drafting, "_SHORT_SECONDS", 1e-6)
    monkeypatch.setattr(drafting, "writing_seconds", lambda now: 1e-3 * bool(now.best and now.best.literals > MOST))

    def start(allowed, then):
        def stalling(self, position, outcome):
            if isinstance(outcome, sl.Found) and outcome.concept.literals > MOST:
                if len(written) == allowed:
                    then(self.deadline)
                    ended.wait()
                written.append(outcome)
            return write(self, position, outcome)

        monkeypatch.setattr(Answers, "write", stalling)
        return written

    yield start
    ended.set()


def once(action):
    waiting = [action]
    return lambda deadline: waiting and waiting.pop()(deadline)


def ctrl_c(_):
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


@pytest.mark.parametrize("stop,code", [(Deadline.cancel, 0), (ctrl_c, 130)], ids=["limit", "ctrl-c"])
def test_the_last_draft_stands_in_and_verifies(tmp_path, stall, stop, code):
    data, saved, drafts = write_table(tmp_path / "d.csv", *HARD), tmp_path / "r.json", stall(1, once(stop))
    ended = call("learn", data, "--jobs", 1, "--time-limit", 600, "-o", saved)
    assert ended.code == code
    assert ended.out.startswith(f"Found a DNF of {drafts[0].concept.size} terms that makes no error")
    assert sl.load(saved).concept == drafts[0].concept
    assert call("verify", saved, data).code == 0


def test_ctrl_c_without_a_draft_says_what_was_given_up(tmp_path, stall):
    rows, labels = HARD
    stall(0, once(ctrl_c))
    ended = call("learn", write_table(tmp_path / "d.csv", rows, labels), "--method", "memorize", "--json")
    result = json.loads(ended.out)
    assert (ended.code, result["status"]) == (130, "unknown")
    assert result["reason"] == f"interrupted before a candidate of {24 * sum(labels):,} literals could be written out"


def test_labels_that_were_finished_survive_ctrl_c(tmp_path, stall):
    rows, labels = HARD
    labels = [0 if number == 0 else 1 + label for number, label in enumerate(labels)]
    stall(1, once(ctrl_c))
    ended = call("learn", write_table(tmp_path / "d.csv", rows, labels), "--method", "memorize", "--json")
    results = json.loads(ended.out)["results"]
    assert (ended.code, [each["status"] for each in results]) == (130, ["found", "unknown", "unknown"])
    assert results[2]["reason"] == "interrupted"


def test_with_time_to_spare_a_long_concept_is_written_whole(tmp_path, stall):
    rows, labels = HARD
    stall(9, None)
    ended = call("learn", write_table(tmp_path / "d.csv", rows, labels), "--method", "memorize", "--json")
    assert (ended.code, json.loads(ended.out)["size"]) == (0, sum(labels))


def test_a_pla_that_there_is_no_time_for_leaves_the_concept(tmp_path, monkeypatch):
    monkeypatch.setattr("solverlearn.cli.answers._EXPORTING_SECONDS", -1000)
    ended = call("learn", write_table(tmp_path / "d.csv", [[0], [1]], [0, 1]), "--format", "pla")
    assert (ended.code, ended.out) == (2, "")
    assert "Not exported: y is 1 when x1\nerror: no time was left" in ended.err


@pytest.mark.parametrize("labels", [1, 3])
def test_json_written_in_pieces_is_the_same_json(labels):
    xor = truth_table(2, lambda a, b: a ^ b)
    classes = [sl.DecisionTree(), sl.Conjunction(), sl.DNF()][:labels]
    outcomes = [sl.learn(xor, each, certify=True, solutions=2) for each in classes]
    pieces = json_text(joined(list(map(written_result, outcomes))))
    assert json.loads(pieces) == json.loads(json.dumps(document(outcomes)))
