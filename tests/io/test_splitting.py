"""A large table, which is split column by column, gives what it would row by row."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solverlearn.core.errors import InputError
from solverlearn.io.readers import delimited, splitting
from tests.io.files import contents, samples_in
from tests.io.test_any_bytes import seeded


def result(text, **options):
    try:
        return list(map(contents, samples_in(text, **options)))
    except InputError as error:
        return str(error).partition(": ")[2]


def assert_same_both_ways(text, **options):
    with patch.object(delimited, "LARGE_BYTES", 0):
        fast = result(text, **options)
    with patch.object(delimited, "LARGE_BYTES", len(text) * 4):
        assert fast == result(text, **options)


def tables(cells):
    return st.lists(st.lists(st.sampled_from(cells), min_size=3, max_size=3), min_size=1, max_size=6)


@seeded
@given(
    tables(["0", "1"])
    | tables(list("01ab?- "))
    | tables(["", "1", " 1.5", "-2", "é", "a", "yes", "a longer category", "Total", "---", "1,2"]),
    st.sampled_from(", \t"),
    st.booleans(),
)
def test_small_tables(rows, delimiter, header):
    text = "".join(delimiter.join(row) + "\n" for row in [["a", "b", "y"]] * header + rows)
    assert_same_both_ways(text, header=header, delimiter=delimiter)


@pytest.mark.parametrize("style", ["{:.4f}", " {:.3f}", "{!r}", "{:.18e}", "{:.0f}"])
@pytest.mark.parametrize("odd", ["", "NA", "1e-999", "1-2", "0.10000000000000000001"])
def test_measurements(style, odd):
    numbers = [*map(style.format, np.random.default_rng(0).uniform(1, 900, 1000).tolist()), "0.1" * (len(odd) > 9), odd]
    assert_same_both_ways("n;y\n" + "".join(f"{number};1\n" for number in numbers))


@pytest.mark.parametrize("shift", range(12))
def test_a_quoted_line_break_at_the_end_of_a_block(shift):
    rows = [f"{'w' * shift}x,0\n", *["ab,0\ncd,1\n"] * 38, 'e,"1\nf,0"\n', "ab,0\ncd,1\n" * 50]
    with patch.object(splitting, "_BLOCK_BYTES", 400):
        assert_same_both_ways("g,y\n" + "ab,1\n" + "".join(rows), header=True)
