"""Processor instructions on 64-bit words, for kernels."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic


def _count_ones(context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _count_trailing_zeros(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), emit


popcount: Callable[[np.uint64], int] = intrinsic(_count_ones)
first: Callable[[np.uint64], int] = intrinsic(_count_trailing_zeros)
"""The place of the lowest bit that is set."""
