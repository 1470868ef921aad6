"""Searches that wait for a kernel, from an empty cache."""

import os
import re
from concurrent.futures import Future
from functools import partial
from pathlib import Path

import pytest

import solverlearn as sl
from solverlearn.cli.main import run
from solverlearn.core.deadline import OutOfTime
from solverlearn.engine.precompiling import all_kernels
from solverlearn.jit import notice
from solverlearn.jit.kernel import Kernel, kernel
from solverlearn.search.base import LAST, Search, reluctant
from solverlearn.search.compiling import compiled, is_compiled
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.rules import searches
from solverlearn.solvers import compiler
from tests.search.alone import in_a_worker, state_for

XOR = sl.Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])


@kernel
def double(number: int) -> int:
    return 2 * number


@pytest.fixture
def cold(tmp_path, monkeypatch):
    """Returns a function that forgets the kernel, as a new process would."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(compiler, "COMPILERS", compiler.Compilers())
    forget = partial(monkeypatch.setitem, globals(), "double")
    forget(Kernel(double.function, unrolled=False))
    yield lambda: forget(Kernel(double.function, unrolled=False))
    compiler.COMPILERS.stop()


def doubling(state):
    yield from reluctant(compiled(state, double), 3)
    state.note("answer", (double(21), "here" if double.dispatcher.stats.cache_misses else "elsewhere", os.getpid()))


def order_of_events():
    """Each search notes when it has run."""
    chosen = [
        Search("doubling", doubling),
        Search("other", lambda state: state.note("other")),
        Search("last", lambda state: state.note("last"), after=LAST),
    ]
    run_portfolio(chosen, state := state_for(XOR, sl.DNF()))
    return [key for key in state.notes if isinstance(key, str)], state.notes["answer"][:2]


def test_the_others_go_on_while_a_kernel_is_compiled_and_the_next_run_does_not_wait(cold, monkeypatch):
    told = []
    monkeypatch.setattr(notice, "listeners", [lambda: told.append("compiling")])
    assert order_of_events() == (["other", "answer", "last"], (42, "elsewhere"))
    cold()
    assert order_of_events() == (["answer", "other", "last"], (42, "elsewhere"))
    assert told == ["compiling"]


def test_a_worker_gets_its_kernel_even_without_a_cache(cold, tmp_path):
    (tmp_path / "cache").touch()
    run_portfolio([in_a_worker(Search("doubling", doubling))], state := state_for(XOR, sl.DNF(), 2))
    answer, where, process = state.notes["answer"]
    assert (answer, where) == (42, "elsewhere")
    assert process != os.getpid()


def test_without_room_for_a_process_the_search_compiles_for_itself(cold, monkeypatch):
    def refuse(*arguments):
        raise OSError

    monkeypatch.setattr(compiler, "Child", refuse)
    assert order_of_events()[1] == (42, "here")


def test_a_run_that_ends_before_its_kernel_says_so(cold, monkeypatch):
    def impatient(state):
        searches.cover_greedily(state)
        assert not is_compiled(state, double)
        raise OutOfTime

    monkeypatch.setattr(compiler.COMPILERS, "submit", lambda *request: Future())
    monkeypatch.setattr("solverlearn.classes.base.Route.portfolio", [Search("impatient", impatient)])
    with pytest.warns(UserWarning, match="solverlearn compile"):
        assert sl.learn(XOR).errors == 0


def test_the_command_finds_every_kernel(capsys):
    source = "".join(path.read_text() for path in Path(sl.__file__).parent.rglob("*.py"))
    written = re.findall(r"^@(?:unrolled_)?kernel\ndef (\w+)", source, re.MULTILINE)
    assert sorted(each.function.__name__ for each in all_kernels()) == sorted(written)
    assert run(["compile"]) == 0
    assert capsys.readouterr().out == f"All {len(written)} kernels are ready; none had to be compiled.\n"
