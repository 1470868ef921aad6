"""Functions on a 64-bit word, each of which is one instruction in a kernel."""

import numpy as np


def popcount(word: np.uint64) -> int:
    return int(word).bit_count()


def first(word: np.uint64) -> int:
    """The place of the lowest bit that is set."""
    return (int(word) & -int(word)).bit_length() - 1
