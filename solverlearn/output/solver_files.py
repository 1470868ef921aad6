"""Problems in the formats that outside solvers read, each with a legend of its variables in comments."""

import textwrap
from collections.abc import Iterator
from decimal import Context
from fractions import Fraction
from itertools import chain

from solverlearn.encodings.programmes import CnfProblem, Legend, LinearSum, Programme
from solverlearn.encodings.variables import SatClause

_LP_DIGITS, _MPS_DIGITS = Context(prec=120), Context(prec=17)
"""The longest numbers that CBC reads in each format. Seventeen digits are all that a solver's floats hold."""
_COMMENT_WIDTH = 100
"""CBC fails on a long line, even in a comment."""


def dimacs(title: str, cnf: CnfProblem) -> Iterator[str]:
    yield from _comments("c", title, cnf.legend)
    yield f"p cnf {cnf.variables} {len(cnf.clauses)}\n"
    yield from (_clause_line(clause) for clause in cnf.clauses)


def wcnf(title: str, cnf: CnfProblem) -> Iterator[str]:
    """The format from before 2022, with a "p" line and a weight that marks a clause as hard."""
    top = sum(weight for _, weight in cnf.costs) + 1
    yield from _comments("c", title, cnf.legend)
    yield f"p wcnf {cnf.variables} {len(cnf.clauses) + len(cnf.costs)} {top}\n"
    yield from (f"{top} {_clause_line(clause)}" for clause in cnf.clauses)
    yield from (f"{weight} {-variable} 0\n" for variable, weight in cnf.costs)


def lp(title: str, programme: Programme) -> Iterator[str]:
    def total(terms: LinearSum) -> str:
        words = [f"{'- ' if a < 0 else '+ '}{_decimal(a, _LP_DIGITS).lstrip('-')} v{variable}" for variable, a in terms]
        words = words or ["0 v1"]
        return "\n   ".join(" ".join(words[i : i + 5]) for i in range(0, len(words), 5))

    rows = programme.rows or [((), 0)]  # GLPK wants at least one.
    yield from _comments("\\", title, programme.legend, "v", _COMMENT_WIDTH)
    yield f"Minimize\n cost: {total(programme.costs)}\nSubject To\n"
    yield from (f" c{i}: {total(terms)} >= {bound}\n" for i, (terms, bound) in enumerate(rows, 1))
    yield "Binary\n" if programme.binary else "Bounds\n"
    yield from (f" v{j}{'' if programme.binary else ' free'}\n" for j in range(1, max(1, programme.variables) + 1))
    yield "End\n"


def mps(title: str, programme: Programme) -> Iterator[str]:
    """Free-format MPS, since long decimals do not fit fixed fields. CBC must be told so, after the name."""
    costs = dict(programme.costs)
    numbers = range(1, max(1, programme.variables) + 1)
    columns: dict[int, list[tuple[str, int | Fraction]]] = {j: [("cost", costs.get(j, 0))] for j in numbers}
    for i, (terms, _) in enumerate(programme.rows, 1):
        for variable, a in terms:
            columns[variable].append((f"c{i}", a))
    yield from _comments("*", title, programme.legend, "v", _COMMENT_WIDTH)
    yield "NAME solverlearn FREE\nROWS\n N cost\n"
    yield from (f" G c{i + 1}\n" for i in range(len(programme.rows)))
    yield "COLUMNS\n"
    yield from (f" v{j} {row} {_decimal(a, _MPS_DIGITS)}\n" for j, entries in columns.items() for row, a in entries)
    yield "RHS\n"
    yield from (f" rhs c{i} {bound}\n" for i, (_, bound) in enumerate(programme.rows, 1) if bound)
    yield "BOUNDS\n"
    yield from (f" {'BV' if programme.binary else 'FR'} bound v{j}\n" for j in columns)
    yield "ENDATA\n"


def _comments(mark: str, title: str, legend: Legend, prefix: str = "", width: int | None = None) -> Iterator[str]:
    for text in chain([title], (f"{prefix}{variable}: {meaning}" for variable, meaning in legend)):
        lines = [text] if width is None or len(text) <= width else textwrap.wrap(text, width, subsequent_indent="  ")
        yield from (f"{mark} {line}\n" for line in lines)


def _clause_line(clause: SatClause) -> str:
    return " ".join(map(str, [*clause, 0])) + "\n"


def _decimal(number: int | Fraction, digits: Context) -> str:
    return str(digits.divide(number.numerator, number.denominator))
