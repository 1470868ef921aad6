"""Problems in the formats that outside solvers read, each with a legend of its variables in comments."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from itertools import chain

from solverlearn.encoding.cnf import Clause

Legend = Iterable[tuple[int, str]]
Terms = Sequence[tuple[int, int | Fraction]]
"""Pairs of a variable's number, from 1, and its coefficient."""

_LP_DIGITS, _MPS_DIGITS = Context(prec=120), Context(prec=17)
"""The longest numbers that CBC reads in each format. Seventeen digits are all that a solver's floats hold."""
_COMMENT_WIDTH = 100
"""CBC fails on a long line, even in a comment."""


@dataclass(frozen=True)
class Programme:
    """Minimise `costs` subject to each row's terms adding up to at least its bound. Variables are 0/1, or free."""

    variables: int
    binary: bool
    rows: Sequence[tuple[Terms, int]]
    costs: Terms = ()


def clauses_as_programme(clauses: Iterable[Clause], variables: int, costs: Terms) -> Programme:
    rows = []
    for clause in map(set, clauses):
        if not any(-literal in clause for literal in clause):
            terms = [(abs(literal), 1 if literal > 0 else -1) for literal in sorted(clause, key=abs)]
            rows.append((terms, 1 - sum(literal < 0 for literal in clause)))
    return Programme(variables, True, rows, costs)


def dimacs(title: str, legend: Legend, variables: int, clauses: Sequence[Clause]) -> Iterator[str]:
    yield from _comments("c", title, legend)
    yield f"p cnf {variables} {len(clauses)}\n"
    yield from (_clause_line(clause) for clause in clauses)


def wcnf(title: str, legend: Legend, variables: int, clauses: Sequence[Clause], costs: Terms) -> Iterator[str]:
    """The format from before 2022, with a "p" line and a weight that marks a clause as hard."""
    top = sum(weight for _, weight in costs) + 1
    yield from _comments("c", title, legend)
    yield f"p wcnf {variables} {len(clauses) + len(costs)} {top}\n"
    yield from (f"{top} {_clause_line(clause)}" for clause in clauses)
    yield from (f"{weight} {-variable} 0\n" for variable, weight in costs)


def lp(title: str, legend: Legend, programme: Programme) -> Iterator[str]:
    def total(terms: Terms) -> str:
        words = [f"{'- ' if a < 0 else '+ '}{_decimal(a, _LP_DIGITS).lstrip('-')} v{variable}" for variable, a in terms]
        words = words or ["0 v1"]
        return "\n   ".join(" ".join(words[i : i + 5]) for i in range(0, len(words), 5))

    rows = programme.rows or [((), 0)]  # GLPK wants at least one.
    yield from _comments("\\", title, legend, "v", _COMMENT_WIDTH)
    yield f"Minimize\n cost: {total(programme.costs)}\nSubject To\n"
    yield from (f" c{i}: {total(terms)} >= {bound}\n" for i, (terms, bound) in enumerate(rows, 1))
    yield "Binary\n" if programme.binary else "Bounds\n"
    yield from (f" v{j}{'' if programme.binary else ' free'}\n" for j in range(1, max(1, programme.variables) + 1))
    yield "End\n"


def mps(title: str, legend: Legend, programme: Programme) -> Iterator[str]:
    """Free-format MPS, since long decimals do not fit fixed fields. CBC must be told so, after the name."""
    costs = dict(programme.costs)
    numbers = range(1, max(1, programme.variables) + 1)
    columns: dict[int, list[tuple[str, int | Fraction]]] = {j: [("cost", costs.get(j, 0))] for j in numbers}
    for i, (terms, _) in enumerate(programme.rows, 1):
        for variable, a in terms:
            columns[variable].append((f"c{i}", a))
    yield from _comments("*", title, legend, "v", _COMMENT_WIDTH)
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


def _clause_line(clause: Clause) -> str:
    return " ".join(map(str, [*clause, 0])) + "\n"


def _decimal(number: int | Fraction, digits: Context) -> str:
    return str(digits.divide(number.numerator, number.denominator))
