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
from tests.support import EVERY_CLASS, eventually, random_bits, truth_table

HARD = random_bits(400, 24, seed=0)
XOR = truth_table(2, lambda a, b: a ^ b)


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("concept_class", EVERY_CLASS, ids=lambda each: each.title)
def test_running_out_of_time_at_any_point_is_never_a_none(monkeypatch, concept_class):
    """The clock is replaced by a count of looks at it, so that every stage is cut short in turn."""
    sample, looks = truth_table(3, lambda a, b, c: a), [0]

    def remaining(_):
        if threading.current_thread().name == "solverlearn":
            looks[0] -= 1
            return 60 * (looks[0] > 0)
        return 60

    monkeypatch.setattr(Deadline, "remaining", property(remaining))
    for route in concept_class.routes():
        goals = ("errors", "size")[: route.exact * (1 + concept_class.has_size)]
        for allowed in (0, 1, 2, 3, 5, 8, 13, 21):
            for minimize in (goals, goals[1:]):
                looks[0] = allowed
                outcome = sl.learn(sample, concept_class, method=route.name, minimize=minimize, certify=True, jobs=1)
                assert isinstance(outcome, sl.Found | sl.Unknown)


def test_a_time_out_gives_the_best_so_far_with_its_bounds():
    found = sl.learn(sl.Sample(*HARD), time_limit=0.5, jobs=1)
    assert isinstance(found, sl.Unknown) or found.objectives[0].lower_bound < found.concept.size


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
        assert out.startswith(f"Found a DNF of {json.loads(result.read_text())['size']} terms")
