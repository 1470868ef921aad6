"""Messages name flags on the command line, and keywords in Python."""

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core.errors import with_keywords


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("Try --penalty auto for short rules", "Try penalty='auto' for short rules"),
        ("use --method dp", "use method='dp'"),
        ("Leave out --form factored, since", "Leave out form='factored', since"),
        ("--penalty minimises errors", "penalty= minimises errors"),
        ("the label '--method sat'", "the label '--method sat'"),
    ],
)
def test_a_value_stays_with_its_keyword(flags, keywords):
    assert with_keywords(flags) == keywords


def test_the_advice_for_a_wide_expansion_can_be_typed():
    sample = sl.Sample(np.eye(300, dtype=int), np.arange(300) % 2)
    with pytest.raises(sl.InputError, match="the class cnf with method='sat', which"):
        sl.learn(sample, sl.KCNF(3), jobs=1)
