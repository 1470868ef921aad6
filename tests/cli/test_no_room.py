"""A disk that is full costs a proof at most, and never the result."""

import json

import pytest

from tests.commands import call_after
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
