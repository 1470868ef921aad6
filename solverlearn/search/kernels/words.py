"""Bit operations and random numbers for kernels."""

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Words
from solverlearn.jit.intrinsics import first
from solverlearn.jit.kernel import inlined

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

SECONDS_PER_STEP = 1e-9
"""Kernels count their work in steps of about this long."""
SLICE = 5_000_000

ONE = np.uint64(1)
NOTHING = np.uint64(0)


@inlined
def bit(index: int) -> np.uint64:
    return ONE << np.uint64(index & 63)


@inlined
def uniform(state: Words) -> float:
    """Xorshift: a number in [0, 1) from a one-word state."""
    word = state[0]
    word ^= word << np.uint64(13)
    word ^= word >> np.uint64(7)
    word ^= word << np.uint64(17)
    state[0] = word
    return float(np.float64(word >> np.uint64(11)) * 2.0**-53)


@inlined
def below(state: Words, count: int) -> int:
    return int(uniform(state) * count)


@inlined
def list_members(words: Words, members: Ints, start: int) -> int:
    """Append a set's members to `members[:start]`, and return the new length."""
    for index in range(len(words)):
        word = words[index]
        while word:
            members[start] = 64 * index + first(word)
            start += 1
            word &= word - ONE
    return start


def random_state(seed: int) -> Words:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64) | ONE
