"""A full disk or a closed stream costs a proof or a notice at most, and never the result."""

import json
import os
import subprocess

import pytest

from tests.commands import SOLVERLEARN, call, call_after
from tests.support import INSTANCES

pytest.importorskip("resource")


def files_up_to(size):
    """Python itself would leave bytecode cut short, and fail on it ever after."""
    return (
        f"import resource, sys; sys.dont_write_bytecode = True; resource.setrlimit(resource.RLIMIT_FSIZE, [{size}] * 2)"
    )


@pytest.mark.parametrize("size", [0, 100])
def test_a_proof_that_was_cut_short_is_left_out(size):
    asked = "--class", "k-term-dnf", "-k", 3, "--method", "sat-plain", "--certify", "--json"
    ended = call_after(files_up_to(size), "learn", INSTANCES / "mycielski-3.csv", *asked)
    result = json.loads(ended.out)
    assert (ended.code, result["status"], result["certificate"]) == (3, "none", None)
    assert "no room in the folder for temporary files" in ended.err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["learn", "frontier --folds 0"])
@pytest.mark.parametrize(
    "streams,code,printed",
    [
        (">&-", 0, False),
        ("2>&-", 0, True),
        ("<&- >&- 2>&-", 0, False),
        ("2>/dev/full", 0, True),
        (">/dev/full 2>/dev/full", 2, False),
    ],
)
def test_the_result_is_saved_whatever_the_streams(tmp_path, command, streams, code, printed):
    line = [*SOLVERLEARN, *command.split(), INSTANCES / "xor.txt", "-o", tmp_path / "r.json"]
    done = subprocess.run(["sh", "-c", f'exec "$@" {streams}', "sh", *line], capture_output=True, text=True)
    assert (done.returncode, "~x1 and x2" in done.stdout, "Traceback" in done.stderr) == (code, printed, False)
    assert json.loads((tmp_path / "r.json").read_text())["size"] == 2


def test_notices_that_nobody_reads_any_more_cost_nothing():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*SOLVERLEARN, "learn", INSTANCES / "xor.txt"], stdout=subprocess.PIPE, stderr=writing)
    os.close(writing)
    assert (done.returncode, b"~x1 and x2" in done.stdout) == (0, True)


def in_a_shell(line, folder):
    script = f'solverlearn() {{ "$PYTHON" -m solverlearn "$@"; }}; {line}'
    names = os.environ | {"PYTHON": SOLVERLEARN[0], "DATA": str(INSTANCES / "xor.txt")}
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True, cwd=folder, env=names)


@pytest.mark.parametrize("output", ["/dev/stdout >> log", "/dev/fd/5 5>> log"])
def test_an_output_that_the_shell_opened_is_added_to(tmp_path, output):
    call("learn", INSTANCES / "xor.txt", "-o", tmp_path / "r.json")
    (tmp_path / "log").write_text("yesterday\n")
    assert in_a_shell(f'solverlearn predict r.json "$DATA" -o {output}', tmp_path).returncode == 0
    predictions = call("predict", tmp_path / "r.json", INSTANCES / "xor.txt").out
    assert (tmp_path / "log").read_text() == "yesterday\n" + predictions


@pytest.mark.parametrize("command", ['predict r.json "$DATA"', "export r.json -o /dev/stdout"])
def test_an_answer_that_has_nowhere_to_go_is_an_error(tmp_path, command):
    call("learn", INSTANCES / "xor.txt", "-o", tmp_path / "r.json")
    done = in_a_shell(f"solverlearn {command} >&-", tmp_path)
    assert done.returncode == 2 and done.stderr.splitlines()[-1].startswith("error: ")


def test_a_run_that_finds_nothing_replaces_nothing(tmp_path):
    good, page, fresh = tmp_path / "good.json", tmp_path / "page.html", tmp_path / "fresh.json"
    call("learn", INSTANCES / "xor.txt", "-o", good)
    page.write_text("the page")
    before, hopeless = good.read_text(), ("learn", INSTANCES / "monks-2.csv", "--time-limit", 1e-9)
    ended = call(*hopeless, "-o", good, "--html", page)
    assert (ended.code, good.read_text(), page.read_text()) == (4, before, "the page")
    assert f"{good} is left as it was" in ended.err
    call(*hopeless, "-o", fresh)
    assert json.loads(fresh.read_text())["status"] == "unknown"
    call("learn", INSTANCES / "xor.txt", "--class", "conjunction", "-o", good)
    assert json.loads(good.read_text())["status"] == "none"
