"""Past a stated limit the refusal comes before the memory is spent, so it works under a cap on memory."""

import gzip
import sys

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core import limits
from tests.commands import call_after, write_table
from tests.support import random_bits, truth_table, verdicts

CAPPED = "import resource; resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))"
WIDE_XOR = " ^ ".join(f"x{i}" for i in range(60))


def numbers(path, rows, columns):
    rng = np.random.default_rng(0)
    write_table(path, (2 + rng.random((columns, rows)).argsort().T).tolist(), rng.integers(2, size=rows))


def sparse_file(path, size):
    with path.open("wb") as file:
        file.truncate(size)


def bomb(path):
    path.write_bytes(gzip.compress(b"0,1\n" * 2_500_000) * (limits.DECOMPRESSED_BYTES // 10_000_000 + 1))


def wide_parity(path):
    rows = np.random.default_rng(0).integers(2, size=(120, 60))
    write_table(path, rows, rows.sum(axis=1) % 2)


CASES = {
    "CELLS": ("d.libsvm", lambda path: path.write_text("1 1:1\n0 150000:1\n" * 1_000), "learn FILE"),
    "COLUMNS": ("d.libsvm", lambda path: path.write_text("1 1:1\n0 900000000:1\n"), "learn FILE"),
    "DECOMPRESSED_BYTES": ("d.csv.gz", bomb, "learn FILE"),
    "PLA_INPUTS": ("d.pla", lambda path: path.write_text(f".i 40\n.o 1\n{'-' * 39}1 1\n.e\n"), "frontier FILE"),
    "PLA_OUTPUTS": ("d.pla", lambda path: path.write_text(f".i 1\n.o 2000\n1 {'1' * 2000}\n.e\n"), "learn FILE"),
    "PLA_CUBES": ("d.csv", wide_parity, "learn FILE --class parity --format pla"),
    "PLA_CUBES in a formula": ("f.txt", lambda path: path.write_text(WIDE_XOR), "simplify FILE"),
    "LITERALS": ("d.csv", lambda path: numbers(path, 3_000, 200), "learn FILE --class decision-tree --method sat"),
    "TABLE_BITS": ("d.csv", lambda path: numbers(path, 100_000, 1), "learn FILE --class decision-tree --method sat"),
    "EXPANDED_FEATURES": ("d.csv", wide_parity, "learn FILE --class k-cnf -k 9"),
    "LP_CELLS": ("d.libsvm", lambda path: path.write_text("1 1:1\n0 11000:1\n"), "learn FILE --class halfspace"),
    "RESULT_BYTES": ("r.json", lambda path: sparse_file(path, 2 * 10**9), "verify FILE FILE"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
@pytest.mark.parametrize("limit", CASES)
def test_a_refusal_names_its_limit(tmp_path, limit):
    name, write, command = CASES[limit]
    write(tmp_path / name)
    ended = call_after(CAPPED, *(tmp_path / name if word == "FILE" else word for word in command.split()))
    assert ended.code == 2
    assert f"limit of {getattr(limits, limit.split()[0]):,}" in ended.err.splitlines()[-1]


def test_an_encoding_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ENCODING_LITERALS", 100)
    with pytest.raises(sl.InputError, match="SAT encoding is past the limit of 100"):
        sl.learn(truth_table(5, lambda *row: sum(row) % 2), sl.Parity(), method="sat")


def test_a_proof_past_its_limit_costs_the_certificate_and_not_the_answer(monkeypatch):
    monkeypatch.setattr(limits, "PROOF_BYTES", 10)
    sample = sl.Sample(*random_bits(24, 6, seed=1))
    found = sl.learn(sample, method="sat-plain", certify=True)
    assert found.optimal
    assert verdicts(found, sample) == {"checked", "not certified"}
