"""A search waits for its kernels while they are compiled in another process, and the other searches go on.

The request and the code are notes on the state, so they pass between the first process and its workers like any other.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from solverlearn.search.base import WAIT, Slices
from solverlearn.search.state import News, Note, SearchState
from solverlearn.solvers.child import available_cores

if TYPE_CHECKING:
    from concurrent.futures import Future

    from solverlearn.jit.kernel import Kernel


@dataclass(frozen=True)
class _Request:
    kernel: str


@dataclass(frozen=True)
class _Code:
    kernel: str


def compiled(state: SearchState, *kernels: "Kernel[..., Any]") -> Slices:
    """Wait for these kernels. If they are in the cache it yields nothing, so the turns are the same on every run."""
    while not is_compiled(state, *kernels):
        yield WAIT


def is_compiled(state: SearchState, *kernels: "Kernel[..., Any]") -> bool:
    """Whether to call these kernels now. Those that are missing are asked for.

    If the other process failed on one, the answer is yes: the call then compiles it here, and raises any error.
    """
    for kernel in kernels:
        if _Code(kernel.name) in state.notes:
            kernel.load(state.notes[_Code(kernel.name)])
        elif _Request(kernel.name) not in state.notes and not kernel.load():
            state.note(_Request(kernel.name))
    return not any(_is_awaited(state, kernel.name) for kernel in kernels)


def awaits_kernels(state: SearchState) -> bool:
    return any(isinstance(key, _Request) and _is_awaited(state, key.kernel) for key in state.notes)


def _is_awaited(state: SearchState, name: str) -> bool:
    return _Request(name) in state.notes and _Code(name) not in state.notes


class Compilations:
    """The first process's part: it passes a state's requests on to the compilers, and their code back."""

    def __init__(self, state: SearchState) -> None:
        self._state = state
        self.pending: dict[str, Future[bytes]] = {}
        for key in state.notes:
            self._hear(Note(key, None))
        state.listeners.append(self._hear)

    @property
    def take_every_core(self) -> bool:
        return bool(self.pending) and min(len(self.pending), self._state.context.jobs) >= available_cores()

    def deliver(self) -> None:
        for name in [name for name, future in self.pending.items() if future.done()]:
            self._state.note(_Code(name), self.pending.pop(name).result())
            self._state.context.uncompiled.discard(name)

    def _hear(self, news: News) -> None:
        if isinstance(news, Note) and isinstance(news.key, _Request) and _is_awaited(self._state, news.key.kernel):
            from solverlearn.solvers.compiler import COMPILERS

            self.pending[news.key.kernel] = COMPILERS.submit(news.key.kernel, self._state.context.jobs)
            self._state.context.uncompiled.add(news.key.kernel)
