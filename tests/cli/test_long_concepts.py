"""A concept that takes long to write out does not make the command late, and costs as little of the answer as can be.

Length is faked: a concept of over `MOST` literals counts as long, and writing it waits until the test ends.
"""

import json
import signal
import threading

import pytest

import solverlearn as sl
from solverlearn.cli import drafting, label_by_label
from solverlearn.cli.answers import Answers
from solverlearn.cli.exits import before_output
from solverlearn.core.board import Board
from solverlearn.core.deadline import Deadline
from solverlearn.engine.job import Job
from solverlearn.io.results.writing import document, joined, json_text, written_result
from solverlearn.report.easel import Easel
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


def test_a_short_concept_stands_in_where_there_is_no_draft(tmp_path, stall, monkeypatch):
    seen_short, update, offer = threading.Event(), drafting.Drafts.update, Board.offer

    def offer_in_step(board, offered):
        candidate = offer(board, offered)
        if candidate.literals <= MOST:
            seen_short.clear()
            seen_short.wait()
        return candidate

    monkeypatch.setattr(Board, "offer", offer_in_step)
    monkeypatch.setattr(drafting.Drafts, "update", lambda self: (update(self), seen_short.set()))
    stall(0, once(ctrl_c))
    data = write_table(tmp_path / "d.csv", *HARD)
    ended = call("learn", data, "--class", "decision-tree", "--minimize", "errors,size", "--json", "--jobs", 1)
    result = json.loads(ended.out)
    assert (ended.code, result["status"], result["optimal"]) == (130, "found", False)
    assert result["literals"] <= MOST
    assert "an earlier concept stands in" in ended.err


@pytest.mark.parametrize("owner,step", [(Job, "__init__"), (Job, "run"), (Answers, "write")])
@pytest.mark.parametrize("last_call,statuses", [(600, ["found"] * 3), (0, ["found", None, "unknown"])])
def test_ctrl_c_at_any_step_keeps_the_labels_before_it(tmp_path, monkeypatch, owner, step, last_call, statuses):
    calls, original = [], getattr(owner, step)

    def interrupted_after_the_second(*arguments):
        calls.append(original(*arguments))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return calls[-1]

    monkeypatch.setattr(owner, step, interrupted_after_the_second)
    monkeypatch.setattr(label_by_label, "_LAST_CALL_SECONDS", last_call)
    ended = call("learn", write_table(tmp_path / "d.csv", [[0, 0], [0, 1], [1, 0]] * 2, [1, 2, 3] * 2), "--json")
    assert ended.code == 130
    for result, status in zip(json.loads(ended.out)["results"], statuses, strict=True):
        assert result["status"] == (status or ("unknown" if step == "__init__" else "found"))
        assert result.get("reason") in (None, "interrupted")


@pytest.mark.parametrize("flags,code", [(["--class", "parity", "--minimize", "size"], 0), (["--max-size", 1], 3)])
def test_a_proof_that_comes_too_late_costs_only_the_certificate(tmp_path, monkeypatch, flags, code):
    data, saved = write_table(tmp_path / "d.csv", [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]), tmp_path / "r.json"
    command = ["learn", data, *flags, "--method", "sat-plain" if code else "sat", "--certify", "-o", saved]
    assert (call(*command).code, '"proof"' in saved.read_text()) == (code, True)
    monkeypatch.setattr(drafting, "writing_seconds", lambda now: 1e9 * (now.proof_lines > 0))
    ended = call(*command)
    assert (ended.code, '"proof"' in saved.read_text()) == (code, False)
    assert "left without a certificate" in ended.err
    assert "not certified" in call("verify", saved, data).out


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


def test_a_search_leaves_time_to_multiply_out_a_pla():
    assert before_output(Deadline(40), draws_page=False, multiplies_out=True).remaining <= 30


@pytest.mark.parametrize("labels", [1, 3])
def test_json_written_in_pieces_is_the_same_json(labels):
    xor = truth_table(2, lambda a, b: a ^ b)
    classes = [sl.DecisionTree(), sl.Conjunction(), sl.DNF()][:labels]
    outcomes = [sl.learn(xor, each, certify=True, solutions=2) for each in classes]
    pieces = json_text(joined(list(map(written_result, outcomes))))
    assert json.loads(pieces) == json.loads(json.dumps(document(outcomes)))


@pytest.mark.parametrize("seconds_left,drawn", [(600, True), (-600, False)])
def test_a_page_that_is_begun_late_keeps_its_rules_and_drops_its_pictures(tmp_path, seconds_left, drawn):
    xor, page = truth_table(2, lambda a, b: a ^ b), tmp_path / "page.html"
    answers = Answers("xor.csv", [xor], None, False, None, str(page), Deadline(seconds_left))
    answers.ready.append(answers.write(0, sl.learn(xor, sl.DecisionTree())))
    answers.deliver()
    text = page.read_text(encoding="utf-8")
    assert "The rules" in text
    assert ("<figure" in text, "No time was left to draw" in text) == (drawn, not drawn)


def test_a_picture_cut_short_by_ctrl_c_is_not_begun_again():
    deadline, ended = Deadline(600), threading.Event()
    with pytest.raises(KeyboardInterrupt):
        Easel(deadline).draw(lambda: (ctrl_c(None), ended.wait()))
    ended.set()
    again = Easel(deadline)
    assert (again.draw(pytest.fail), again.ran_out) == ([], True)
