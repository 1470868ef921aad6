"""Whatever befalls the kernels' cache costs a compilation, and never the answer."""

import errno
import importlib.util
import shutil
import sys
from pathlib import Path

import numba
import pytest

from solverlearn.jit import caching, kernel

KERNEL = f"""
from {kernel.__name__} import kernel
from helper import step

@kernel
def advance(x: int) -> int:
    return step(x)
"""
HELPER = f"""
from {kernel.__name__} import inlined
from deeper import STEP

@inlined
def step(x):
    return x + STEP
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`run()` imports a kernel afresh, as a new process would, and gives its answer and whether it was compiled."""
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels" / "helper.py").write_text(HELPER)
    (tmp_path / "user.py").write_text(KERNEL)
    monkeypatch.setattr(caching, "__file__", str(tmp_path / "kernels" / "caching.py"))
    (tmp_path / "kernels" / "deeper.py").write_text("STEP = 1")
    monkeypatch.setattr(caching, "_sources", caching._sources.__wrapped__)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def imported(path):
        spec = importlib.util.spec_from_file_location(path.stem, path)
        monkeypatch.setitem(sys.modules, path.stem, importlib.util.module_from_spec(spec))
        spec.loader.exec_module(sys.modules[path.stem])
        return sys.modules[path.stem]

    def afresh(before_the_call=lambda: None):
        imported(tmp_path / "kernels" / "deeper.py")
        imported(tmp_path / "kernels" / "helper.py")
        advance = imported(tmp_path / "user.py").advance
        before_the_call()
        return advance(1), "loaded" if advance.stats.cache_hits else "compiled"

    return afresh


def cached_files(folder):
    return [path for path in (folder / "cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    "damage",
    [lambda old: b"", lambda old: old[: len(old) // 2], lambda old: old[:500] + bytes(500) + old[1000:]],
    ids=["emptied", "cut-short", "zeroed"],
)
def test_a_damaged_file_is_replaced(run, tmp_path, damage):
    assert [run(), run()] == [(2, "compiled"), (2, "loaded")]
    (path,) = cached_files(tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [(2, "compiled"), (2, "loaded")]


def test_editing_a_file_compiles_again_only_the_kernels_that_import_it(run, tmp_path):
    assert run() == (2, "compiled")
    (tmp_path / "kernels" / "unrelated.py").write_text("STEP = 9")
    assert run() == (2, "loaded")
    (tmp_path / "kernels" / "helper.py").write_text(HELPER.replace("x + STEP", "x + 5 * STEP"))
    assert [run(), run()] == [(6, "compiled"), (6, "loaded")]
    (tmp_path / "kernels" / "deeper.py").write_text("STEP = 2")
    assert [run(), run()] == [(11, "compiled"), (11, "loaded")]
    assert len(cached_files(tmp_path)) == 1


def test_a_full_disk_leaves_no_file_behind(run, tmp_path, monkeypatch):
    def half_written(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", half_written)
    assert (run(), cached_files(tmp_path)) == ((2, "compiled"), [])


def test_a_folder_that_goes_away_is_not_needed(run, tmp_path):
    def replace_it_with_a_file():
        shutil.rmtree(tmp_path / "cache")
        (tmp_path / "cache").touch()

    assert run(replace_it_with_a_file) == (2, "compiled")
