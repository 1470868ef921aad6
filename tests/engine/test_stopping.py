"""Time-outs, Ctrl-C and kills. How soon they take effect is measured by `tests/benchmarks/deadlines.py`."""

import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from tests.commands import SOLVERLEARN, write_table
from tests.support import EVERY_CLASS, eventually, random_bits, truth_table, verdicts

WITH_CONSTANTS = [each for each in EVERY_CLASS if each != sl.MOfN()]  # Clauses alone name no constant.

HARD = random_bits(400, 24, seed=0)
XOR = truth_table(2, lambda a, b: a ^ b)


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def learn_for(monkeypatch):
    """Learn with the clock replaced by a count of the search's looks at it. Also says whether they ran out."""
    looks = [0]

    def remaining(_):
        if threading.current_thread().name == "solverlearn":
            looks[0] -= 1
            return 60 * (looks[0] > 0)
        return 60

    def learn(allowed, *arguments, **settings):
        looks[0] = allowed
        return sl.learn(*arguments, jobs=1, **settings), looks[0] <= 0

    monkeypatch.setattr(Deadline, "remaining", property(remaining))
    return learn


@pytest.mark.parametrize("concept_class", EVERY_CLASS, ids=lambda each: each.title)
def test_running_out_of_time_at_any_point_gives_only_true_claims(learn_for, concept_class):
    """Every stage is cut short in turn. A concept, once found, is never lost by going on for longer."""
    sample = truth_table(3, lambda a, b, c: a)
    for route in concept_class.routes():
        goals = ("errors", "size")[: route.exact * (1 + concept_class.has_size)]
        for minimize in dict.fromkeys((goals, goals[1:])):
            asked = {"method": route.name, "minimize": minimize, "certify": True}
            outcomes, allowed, cut_short = [], 0, True
            while cut_short:
                outcome, cut_short = learn_for(allowed, sample, concept_class, **asked)
                outcomes.append(outcome)
                allowed += 1 + allowed // 2
            kinds = [type(outcome) for outcome in outcomes]
            undecided = (
                0 if "errors" in minimize and concept_class in WITH_CONSTANTS else max(1, kinds.count(sl.Unknown))
            )
            assert kinds == [sl.Unknown] * undecided + [sl.Found] * (len(kinds) - undecided)
            assert not any("false" in verdicts(outcome, sample) for outcome in outcomes)
            assert (outcomes[-1].errors, outcomes[-1].optimal) == (0, bool(minimize))
            assert verdicts(outcomes[-1], sample) == {"checked"}


@pytest.mark.parametrize("concept_class", WITH_CONSTANTS, ids=lambda each: each.title)
def test_the_fewest_errors_have_a_concept_before_any_search(concept_class):
    sample = sl.Sample([[0, 2.5, "a"], [1, 7, "b"], [1, 3, "c"], [0, 4, "a"]], [1, 1, 1, 0], positive=1)
    found = sl.learn(sample, concept_class, minimize="errors", time_limit=1e-12)
    assert (found.found_by, found.run.searches, found.optimal) == ("constant", (), False)
    assert found.errors == (3 if concept_class.name == "ball" else 1)
    assert "false" not in verdicts(found, sample)


def test_a_constant_hides_no_refusal(monkeypatch):
    monkeypatch.setattr("solverlearn.core.limits.LITERALS", 1)
    with pytest.raises(sl.InputError, match="past the limit"):
        sl.learn(XOR, sl.DecisionTree(), minimize="errors")


def test_a_time_out_gives_the_best_so_far_with_its_bounds(learn_for):
    found, cut_short = learn_for(600, sl.Sample(*HARD))
    (size,) = found.objectives
    assert (cut_short, found.errors, found.optimal) == (True, 0, False)
    assert 1 < size.lower_bound < size.value == found.concept.size


def test_ctrl_c_carries_the_best_so_far_and_leaves_the_library_usable():
    def interrupt(bounds):
        if bounds.upper is not None:
            os.kill(os.getpid(), signal.SIGINT)

    before = set(psutil.Process().children())
    with pytest.raises(sl.Interrupted) as stop:
        sl.learn(sl.Sample(*HARD), method="sat-plain", progress=interrupt)
    assert (stop.value.outcome.errors, stop.value.outcome.optimal) == (0, False)
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])
    assert sl.learn(XOR, method="sat-plain").concept.size == 2
    assert set(psutil.Process().children()) <= before


def test_several_threads_learn_at_once():
    classes = [sl.DNF(), sl.Halfspace(), sl.Parity(), sl.Ball()] * 2
    with ThreadPoolExecutor(4) as pool:
        outcomes = pool.map(lambda each: sl.learn(XOR, each, minimize="errors"), classes)
        assert [outcome.errors for outcome in outcomes] == [0, 1, 0, 1] * 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda stop: stop.name)
def test_a_stopped_command_leaves_no_process(tmp_path, stop):
    data, result = write_table(tmp_path / "hard.csv", *HARD), tmp_path / "result.json"
    command = [*SOLVERLEARN, "learn", data, "--jobs", "2", "--time-limit", "600", "-o", result]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        children = eventually(process.children)
        process.send_signal(stop)
        out, err = process.communicate()
    assert children
    assert eventually(lambda: not any(map(running, children)))
    if stop == signal.SIGINT:
        assert (process.returncode, "Traceback" in err) == (130, False)
        assert f"Found a DNF of {json.loads(result.read_text())['size']} terms" in out
