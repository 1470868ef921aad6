import subprocess
import sys

import pytest

from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.jit import tiered
from solverlearn.proofs.kernels import drup
from tests.proofs.kernels.test_drup import pigeons, proof_of

SMALL = """
import sys, solverlearn as sl
from solverlearn.jit import tiered
from solverlearn.lab import families, hardness
tiered.INTERPRETED_SECONDS *= 100
sample = hardness.colouring_sample(families.mycielski(3))
result = sl.learn(sample, certify=True, jobs=1)
assert result.objectives[0].certificate.kind == "clausal" and sl.verify(result, sample)
assert "numba" not in sys.modules
"""


def test_a_small_certificate_is_checked_without_numba():
    subprocess.run([sys.executable, "-c", SMALL], check=True)


def test_a_kernel_goes_on_compiled_from_where_the_interpreter_stopped(monkeypatch):
    formula, function, results = pigeons(6), drup._follow.function, []

    def once(state, steps):
        monkeypatch.setattr(tiered, "INTERPRETED_SECONDS", 0)
        results.append(function(state, 500))
        return results[-1]

    drup._follow.load() or drup._follow.compile()
    monkeypatch.setattr(drup._follow, "function", once)
    monkeypatch.setattr(tiered, "INTERPRETED_SECONDS", float("inf"))
    assert drup.refutes(formula, proof_of(formula), Deadline())
    assert results == [tiered.PAUSED]


def test_it_stops_at_the_deadline():
    with pytest.raises(OutOfTime):
        tiered.run_tiered(drup._follow, None, Deadline(0))
