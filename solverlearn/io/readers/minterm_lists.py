"""A minterm or maxterm list, such as `F(A,B,C) = m(1,3) + d(0)`, as its whole truth table."""

import re
from collections.abc import Sequence

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.column import Column
from solverlearn.core.evaluation import evaluate
from solverlearn.core.sample import Frame
from solverlearn.data.cells import BITS, Cells, RawTable
from solverlearn.data.layout import ReadRequest
from solverlearn.io.readers.truth_tables import counting

_START = re.compile(r"\w+ *\([^()]*\) *= *(([Σ∑Π∏]|sum|prod) *m?|m) *\( *[\d)]", re.IGNORECASE)


def is_minterm_list(lines: Sequence[str]) -> bool:
    return bool(_START.match(lines[0]))


def read_minterm_list(text: bytes, request: ReadRequest) -> RawTable:
    from solverlearn.symbolic.parsing import parse

    formula = parse(text.decode().strip())
    names = formula.variables
    limits.require(len(names), limits.PLA_INPUTS, "variables in a truth table", "`simplify` takes any number")
    inputs = counting(len(names))
    frame = Frame(tuple(map(Column.of_bits, names, inputs)), 2 ** len(names))
    values, free = (bits.unpack(evaluate(each, frame), frame.count) for each in (formula.expression, formula.dont_care))
    columns = [*(Cells(BITS, codes) for codes in inputs), Cells((*BITS, ""), np.where(free, 2, values).astype(np.int8))]
    return RawTable(columns, [*names, formula.name or "y"], description="minterm list", outputs=1)
