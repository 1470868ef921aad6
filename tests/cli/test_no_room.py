"""A full disk or a closed stream costs a proof or a notice at most, and never the result."""

import json
import os
import subprocess

import pytest

from tests.commands import SOLVERLEARN, call_after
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
