"""Sets of rows, or of variables, as Python integers: bit i says whether i is a member."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bits = int
Flags = NDArray[np.bool_]
Words = NDArray[np.uint64]

_BLOCK_CELLS = 1 << 24
_PRIME = 1_000_000_007


def everything(count: int) -> Bits:
    return (1 << count) - 1


def pack(flags: NDArray[Any]) -> Bits:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def unpack(bits: Bits, count: int) -> Flags:
    octets = np.frombuffer(bits.to_bytes((count + 7) // 8, "little"), np.uint8)
    return np.unpackbits(octets, count=count, bitorder="little").view(np.bool_)


def members(bits: Bits) -> list[int]:
    """The members, ascending."""
    if bits.bit_count() > 24:
        many: list[int] = np.flatnonzero(unpack(bits, bits.bit_length())).tolist()
        return many
    few = []
    while bits:
        few.append(bits.bit_length() - 1)
        bits ^= 1 << few[-1]
    return few[::-1]


def lowest(bits: Bits) -> int:
    return (bits & -bits).bit_length() - 1


def of(indices: Iterable[int]) -> Bits:
    bits = 0
    for index in indices:
        bits |= 1 << index
    return bits


def key(bits: Bits) -> Hashable:
    """The set as a key for a dict. An int's own hash folds bit 61 onto bit 0, so that runs of bits collide, and so
    do all rows of 61 variables followed by their complements."""
    return bits % _PRIME, bits


def firsts(sets: Iterable[Bits]) -> list[int]:
    """The position of the first of each distinct set."""
    first: dict[Hashable, int] = {}
    for position, each in enumerate(sets):
        first.setdefault(key(each), position)
    return list(first.values())


def to_words(sets: Sequence[Bits], count: int) -> Words:
    """A matrix with one line of 64-bit words for each set."""
    width = max(1, (count + 63) // 64)
    octets = bytearray().join(bits.to_bytes(8 * width, "little") for bits in sets)
    return np.frombuffer(octets, "<u8").reshape(len(sets), width)


def flags_to_words(flags: Flags) -> Words:
    """A matrix of words with the same lines as a Boolean one."""
    octets = np.zeros((len(flags), 8 * max(1, (flags.shape[1] + 63) // 64)), np.uint8)
    octets[:, : (flags.shape[1] + 7) // 8] = np.packbits(flags, axis=1, bitorder="little")
    return octets.view("<u8")


def words_to_flags(words: Words, count: int) -> Flags:
    return np.unpackbits(words.view(np.uint8), axis=-1, count=count, bitorder="little").view(np.bool_)


def from_words(words: NDArray[Any]) -> list[Bits]:
    return [int.from_bytes(line.tobytes(), "little") for line in words]


def to_flags(sets: Sequence[Bits], count: int) -> Flags:
    """A Boolean matrix with one line for each set."""
    return words_to_flags(to_words(sets, count), count)


def select(sets: Sequence[Bits], count: int, indices: Sequence[int]) -> list[Bits]:
    """Each set cut down to `indices`, which are renumbered from 0 in the order given."""
    chosen = np.asarray(indices, np.intp)
    step = max(1, _BLOCK_CELLS // max(1, count))
    selected: list[Bits] = []
    for start in range(0, len(sets), step):
        flags = to_flags(sets[start : start + step], count).take(chosen, axis=1)
        selected += from_words(np.packbits(flags, axis=1, bitorder="little"))
    return selected


def transpose(sets: Sequence[Bits], count: int) -> list[Bits]:
    """For each of `count` elements, the set of the indices of the sets that hold it."""
    octets = np.empty((count, (len(sets) + 7) // 8), np.uint8)
    step = 8 * max(1, _BLOCK_CELLS // max(1, 8 * count))
    for start in range(0, len(sets), step):
        block = [*sets[start : start + step], *[0] * (-len(sets[start : start + step]) % 8)]
        flags = to_flags(block, count).view(np.uint8).reshape(len(block) // 8, 8, count)
        # Packing before transposing leaves an eighth as much to move.
        packed = flags[:, 0].copy()
        for place in range(1, 8):
            packed += flags[:, place] * np.uint8(1 << place)
        octets[:, start // 8 : (start + step) // 8] = packed.T
    return from_words(octets)
