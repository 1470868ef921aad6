"""Many tasks: local processes, a real Dask cluster on loopback, interruptions and deaths."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from solverlearn.cli.main import run
from solverlearn.lab import hardness
from solverlearn.lab.journal import Journal
from solverlearn.lab.runner import run_tasks
from solverlearn.output.markup import write_csv

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")

EXPERIMENT = ["experiment", "pac", "--trials", "250", "--samples", "10,20,40", "--no-plot"]
PATIENCE = 120


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """The rows of a run in one process."""
    path = tmp_path_factory.mktemp("serial") / "rows.csv"
    assert run([*EXPERIMENT, "--jobs", "1", "-o", str(path)]) == 0
    return untimed(path)


def untimed(path):
    with open(path) as file:
        return [
            row | {"seconds": None, "seconds_to_decide": None, "seconds_back": None} for row in csv.DictReader(file)
        ]


def wait_for(condition):
    give_up = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.01)
    return result


def has_rows(name):
    return Path(name).exists() and Path(name).read_text().count("\n") > 1


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def started(module, *arguments, **streams):
    with subprocess.Popen([sys.executable, "-m", module, *arguments], start_new_session=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("stop,code", [(signal.SIGINT, 130), (signal.SIGTERM, 143)], ids=["ctrl-c", "sigterm"])
def test_an_interrupted_run_resumes_to_the_same_rows(expected, capsys, stop, code):
    with started("solverlearn", *EXPERIMENT, "--jobs", "2", stderr=subprocess.PIPE, text=True) as command:
        wait_for(lambda: has_rows("pac.csv"))
        os.killpg(command.pid, stop)
        complaints = command.communicate(timeout=PATIENCE)[1]
    assert command.returncode == code and "resumes" in complaints and "Traceback" not in complaints
    assert 0 < len(untimed("pac.csv")) < len(expected)
    with open("pac.csv.journal", "a") as journal:
        journal.write('["cut short')
    assert run([*EXPERIMENT, "--jobs", "2"]) == 0
    assert "Resuming" in capsys.readouterr().err
    assert untimed("pac.csv") == expected and os.listdir() == ["pac.csv"]


def test_no_worker_outlives_a_killed_command():
    write_csv(hardness.colouring_sample(hardness.mycielski(6)), "hard.csv")
    line = "compare hard.csv --class parity --class k-term-dnf -k 6 --time-limit 3600 --jobs 2 -o rows.csv"
    with started("solverlearn", *line.split(), stderr=subprocess.DEVNULL) as command:
        wait_for(lambda: has_rows("rows.csv"))
        children = psutil.Process(command.pid).children(recursive=True)
    assert len(children) >= 2
    wait_for(lambda: all(map(gone, children)))


def test_a_task_that_kills_its_worker_costs_only_itself():
    tasks = {
        "fatal": SimpleNamespace(run=partial(os._exit, 9), lost=lambda: ["lost"]),
        **{word: SimpleNamespace(run=partial(list, word)) for word in ("ab", "cd")},
    }
    assert dict(run_tasks(tasks, 2, None)) == {"fatal": ["lost"], "ab": ["a", "b"], "cd": ["c", "d"]}


def test_a_journal_of_other_work_is_not_resumed():
    first = Journal("rows.csv", ["a", "b"], ["x"])
    first.add("b", [{"x": 1}])
    first.close()
    assert Journal("rows.csv", ["b", "c"], ["x"]).rows == [{"x": 1}]
    assert Journal("rows.csv", ["c", "d"], ["x"]).rows == []


def test_changed_data_is_compared_afresh(monkeypatch, capsys):
    monkeypatch.setattr(Journal, "close", lambda self: None)  # as if killed just before the end
    line = ["compare", "data.csv", "--class", "conjunction", "--jobs", "1", "--json", "-o", "rows.csv"]
    for labels, resumed, formula in (("01", False, "a"), ("01", True, "a"), ("10", False, "~a")):
        Path("data.csv").write_text("a,y\n0,{}\n1,{}\n".format(*labels))
        assert run(line) == 0
        output, notices = capsys.readouterr()
        assert ("Resuming" in notices, json.loads(output)[0]["text"]) == (resumed, formula)


def test_a_cluster_gives_the_same_rows_although_a_worker_is_killed(expected, capsys):
    distributed = pytest.importorskip("distributed")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(started("dask", "scheduler", *loopback, "--port", "0", "--scheduler-file", "at", **quiet))
        wait_for(lambda: Path("at").exists() and Path("at").read_text().rstrip().endswith("}"))
        address = json.loads(Path("at").read_text())["address"]
        worker = ["worker", address, *loopback, "--nthreads", "1", "--no-nanny", "--local-directory", "."]
        victim, _ = (stack.enter_context(started("dask", *worker, "--name", name, **quiet)) for name in "ab")
        watcher = stack.enter_context(distributed.Client(address, set_as_default=False))
        watcher.wait_for_workers(2, PATIENCE)
        place = next(at for at, facts in watcher.scheduler_info()["workers"].items() if facts["name"] == "a")

        command = stack.enter_context(started("solverlearn", *EXPERIMENT, "--scheduler", address, **quiet))
        wait_for(lambda: command.poll() is not None or (has_rows("pac.csv") and watcher.processing()[place]))
        assert command.poll() is None
        victim.kill()
        assert command.wait(PATIENCE) == 0
        assert untimed("pac.csv") == expected and len(watcher.nthreads()) == 1

        write_csv(hardness.colouring_sample(hardness.fano()), "fano.csv")
        for name, where in (("here.csv", ["--jobs", "1"]), ("there.csv", ["--scheduler", address])):
            assert run(["compare", "fano.csv", "--class", "k-term-dnf", "-k", "3", "-o", name, *where]) == 0
        assert untimed("here.csv") == untimed("there.csv")
