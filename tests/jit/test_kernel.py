"""A compiled kernel does what its source does in the interpreter."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import pytest
from numpy.typing import NDArray

from solverlearn.core.bits import Flags, Words
from solverlearn.jit.intrinsics import first, popcount
from solverlearn.jit.kernel import ThreeD, TwoD, inlined, kernel


class Room(NamedTuple):
    words: Words
    flags: TwoD[Flags]
    block: ThreeD[NDArray[np.int32]]
    shift: int


@inlined
def _weight(room: Room, place: int) -> int:
    return popcount(room.words[place]) - first(room.words[place]) + room.shift


@kernel
def _scramble(room: Room, places: TwoD[NDArray[np.int8]], scale: tuple[float, bool]) -> float:
    total = 0.0
    for n in range(len(places)):
        i, j, k = places[n, 0], places[n, 1], places[n, -1]
        room.block[i, j, k] += _weight(room, k) + _weight(room, 0)
        room.flags[j, np.uint8(n % 3)] = room.block[k, i][j] & 1 != scale[1]
        total += scale[0] * room.block[j, k, i] * room.flags[i, -1]
    return total


@pytest.mark.parametrize("strided", [False, True], ids=["as-declared", "strided"])
def test_indexing_structs_helpers_and_intrinsics(strided, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    rng = np.random.default_rng(0)
    block = rng.integers(-99, 99, (3, 4, 5), np.int32)
    words = rng.integers(1, 2**64, 5, np.uint64) << np.uint64(3)
    room = Room(words, rng.random((4, 3)) < 0.5, block.T if strided else block, 7)
    places, expected = rng.integers(-3, 3, (200, 3), np.int8), deepcopy(room)
    assert _scramble(room, places, (0.5, True)) == _scramble.function(expected, places, (0.5, True))
    assert all(map(np.array_equal, room, expected))
    assert (_scramble.dispatcher.signatures[-1] == _scramble.dispatcher.declared) != strided
