"""Whatever befalls the kernels' cache costs a compilation, and never the answer."""

import errno
import importlib.util
import sys
from pathlib import Path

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
def afresh(tmp_path, monkeypatch):
    """`afresh()` imports a kernel as a new process would."""
    for name, text in {"deeper": "STEP = 1", "helper": HELPER, "user": KERNEL}.items():
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def imported():
        caching._read.cache_clear()
        for name in ("deeper", "helper", "user"):
            spec = importlib.util.spec_from_file_location(name, tmp_path / f"{name}.py")
            monkeypatch.setitem(sys.modules, name, importlib.util.module_from_spec(spec))
            spec.loader.exec_module(sys.modules[name])
        return sys.modules["user"].advance

    return imported


@pytest.fixture
def run(afresh):
    """`run()` gives a fresh kernel's answer, and whether it had to be compiled."""

    def called():
        advance = afresh()
        return advance(1), "loaded" if advance.dispatcher.stats.cache_hits else "compiled"

    return called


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
    (tmp_path / "unrelated.py").write_text("STEP = 9")
    assert run() == (2, "loaded")
    (tmp_path / "helper.py").write_text(HELPER.replace("x + STEP", "x + 5 * STEP"))
    assert [run(), run()] == [(6, "compiled"), (6, "loaded")]
    (tmp_path / "deeper.py").write_text("STEP = 2")
    assert [run(), run()] == [(11, "compiled"), (11, "loaded")]
    assert len(cached_files(tmp_path)) == 1


def test_a_full_disk_leaves_no_file_behind(run, tmp_path, monkeypatch):
    def half_written(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", half_written)
    assert (run(), cached_files(tmp_path)) == ((2, "compiled"), [])


def test_the_users_folder_serves_where_the_packages_own_cannot_be_written(run, tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "__pycache__").touch()
    assert [run(), run()] == [(2, "compiled"), (2, "loaded")]
    assert len(cached_files(tmp_path)) == 1


def test_loading_never_compiles_and_needs_no_folder_if_given_the_code(afresh, tmp_path):
    (tmp_path / "cache").touch()
    code, advance = afresh().compile(), afresh()
    assert not advance.load()
    assert advance.load(code)
    assert (advance(1), advance.dispatcher.stats.cache_misses) == (2, {})
