"""Problems in the formats that outside solvers read, and those solvers' answers."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from itertools import chain
from typing import Any

from solverlearn.core.errors import InputError
from solverlearn.core.numbers import parse_decimal
from solverlearn.core.phrases import quoted
from solverlearn.encodings.linear import CnfProblem, Legend, LinearSum, Programme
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


_NO_MODEL = re.compile(r"(s |Status: +)?(UNSAT|UNDEFINED|(INTEGER )?(INFEASIBLE|EMPTY))", re.IGNORECASE)
_UNDECIDED = re.compile(r"(s |Status: +)?(UNKNOWN|INDET)", re.IGNORECASE)
"""A solver that was stopped may yet print its best model."""
_SOLVED = re.compile(r"(s |Status: +)?(SAT|(INTEGER )?OPTIM)", re.IGNORECASE)
_NAMED = re.compile(r"(?:\d+ +)?(v\d+) +(?:(?:\*|B|N[FLSU]) +)?(\S+)")
"""A variable's line in a solution file of CBC, HiGHS or GLPK."""
_LITERAL = re.compile(r"-?\d{1,18}", re.ASCII)


@dataclass(frozen=True)
class Assignment:
    """Values by the variable's number; one that is left out is 0. `maxsat` says that a MaxSAT solver gave them."""

    values: dict[int, Fraction]
    maxsat: bool = False


def assignment_of(model: Any) -> Assignment:
    """From a solver's output, a list of literals, or values by names such as "v1"."""
    if isinstance(model, str):
        return _read(model)
    if isinstance(model, Mapping):
        return Assignment(_by_name(model.items()))
    if model is None:
        raise InputError("there is no model to decode: the solver found none")
    if not isinstance(model, Iterable) or isinstance(model, bytes):
        raise InputError(f"expected literals, a solver's output or a solved PuLP problem, not {type(model).__name__}")
    return Assignment(_by_literal(map(str, model)))


def _read(text: str) -> Assignment:
    listed: list[str] | None = None
    bare: list[str] = []
    named: dict[str, str] = {}
    maxsat = solved = afresh = False
    undecided = ""
    for line in (" ".join(each.split()) for each in text.splitlines()):
        first, *rest = line.split(" ")
        if _NO_MODEL.match(line):
            raise _no_model(line)
        undecided = line if _UNDECIDED.match(line) else undecided
        if re.match(r"p w?cnf |Subject To|NAME solverlearn", line):
            raise InputError("this is the problem, not a solver's answer to it")
        solved |= bool(_SOLVED.match(line))
        if first == "o" or line.startswith("s OPTIMUM"):
            maxsat = afresh = True  # Each better model follows its cost.
        elif first == "v":
            listed = [] if afresh or listed is None else listed
            if not listed and re.fullmatch(r"v [01]{2,}", line):  # MaxSAT since 2020: a bit for each variable.
                rest = [str(number if bit == "1" else -number) for number, bit in enumerate(rest[0], 1)]
            listed, afresh = listed + rest, False
        elif match := _NAMED.match(line):
            named.setdefault(match[1], match[2])  # The dual values come later.
        elif re.fullmatch(r"\[?-?\d[-\d, ]*\]?", line):
            bare += re.findall(r"[-\d]+", line)
    if listed is None and named:
        return Assignment(_by_name(named.items()))
    if undecided and not (listed or bare):
        raise _no_model(undecided)
    # CBC leaves out what is 0, so its answer may be a status alone.
    if listed is None and not bare and not (solved and "objective value" in text):
        cure = "; have the solver print it" if solved else ""
        raise InputError(f"there is no model here: no line such as 'v 1 -2 3 0', and no values of v1, v2, …{cure}")
    return Assignment(_by_literal(bare if listed is None else listed), maxsat)


def _no_model(status: str) -> InputError:
    return InputError(f"the solver says {quoted(status)}, and gives no model; `learn --certify` can prove a 'none'")


def _by_literal(words: Iterable[str]) -> dict[int, Fraction]:
    values: dict[int, Fraction] = {}
    truth = Fraction(0), Fraction(1)
    for word in words:
        if not _LITERAL.fullmatch(word):
            raise InputError(f"{quoted(word)} is not a literal, such as 3 or -3")
        if (literal := int(word)) and values.setdefault(abs(literal), truth[literal > 0]) != truth[literal > 0]:
            raise InputError(f"the model makes variable {abs(literal):,} both true and false")
    return values


def _by_name(pairs: Iterable[tuple[Any, Any]]) -> dict[int, Fraction]:
    values = {}
    for name, value in pairs:
        if not re.fullmatch(r"v[1-9]\d{0,17}", str(name), re.ASCII):
            raise InputError(f"{quoted(str(name))} is not a variable's name, such as v1")
        if (number := parse_decimal(str(value))) is None:
            raise InputError(f"{name} has the value {quoted(str(value))}, which is not a number")
        values[int(name[1:])] = Fraction(number)
    return values
