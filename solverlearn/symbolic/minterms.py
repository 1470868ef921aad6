"""Lists of minterms or maxterms, such as `m(1, 3, 8-11) + d(0, 2)`."""

import re
from collections.abc import Sequence

from solverlearn.core import limits
from solverlearn.core.errors import InputError
from solverlearn.core.expression import And, Expression, Literal, Op, Or
from solverlearn.symbolic.scanning import Scanner

_SUM, _PRODUCT = r"(?:[Σ∑]|(?i:sum))", r"(?:[Π∏]|(?i:prod))"
_MINTERMS, _MAXTERMS = rf"(?:{_SUM} *m?|m) *\(", rf"(?:{_PRODUCT} *M?|M) *\("
_DONT_CARES = rf"[+*·,]?\s*(?:{_SUM}|{_PRODUCT})? *(?i:dc?) *\("
OPENING = re.compile(rf"(?:{_MINTERMS}|{_MAXTERMS})\s*[0-9)]")


def listed_terms(scanner: Scanner, variables: Sequence[str]) -> tuple[Expression, Expression]:
    """The function and its don't-cares. The first variable is the most significant bit of a row's number."""
    with scanner.blaming(scanner.position):
        if not variables:
            raise InputError("a list of minterms needs its variables, as in F(A,B,C) = m(1,3) + d(0)")
    are_zeros = scanner.take(_MINTERMS) is None and scanner.take(_MAXTERMS) is not None
    given = _numbers(scanner, len(variables), set())
    free = _numbers(scanner, len(variables), given) if scanner.take(_DONT_CARES) else set()
    if not scanner.ended:
        raise scanner.unexpected("the end, or don't-cares such as + d(0,2)")
    bits = [(Literal(name, Op.EQ, 0), Literal(name, Op.EQ, 1)) for name in reversed(variables)]

    def rows(numbers: set[int], kind: type[And] | type[Or]) -> tuple[Expression, ...]:
        places = range(len(bits) - 1, -1, -1)
        return tuple(kind(tuple(bits[i][(n >> i & 1) ^ (kind is Or)] for i in places)) for n in sorted(numbers))

    return And(rows(given, Or)) if are_zeros else Or(rows(given, And)), Or(rows(free, And))


def _numbers(scanner: Scanner, width: int, taken: set[int]) -> set[int]:
    numbers: set[int] = set()
    count = 0
    while not scanner.take(r"\)"):
        position = scanner.position
        first = last = int(scanner.expect(r"[0-9]{1,1000}(?![0-9])", "a row's number, or a closing bracket"))
        if scanner.take(r"-|\.\."):
            last = int(scanner.expect(r"[0-9]{1,1000}(?![0-9])", "the end of the range"))
        with scanner.blaming(position):
            if last < first:
                raise InputError("a range must run upwards")
            if last >> width:
                raise InputError(f"there is no row {last}: with {width} variables, the last is {(1 << width) - 1}")
            count += last - first + 1
            limits.require(count * width, limits.MINTERM_LITERALS, "literals in a list of minterms")
            if both := taken.intersection(range(first, last + 1)):
                raise InputError(f"row {min(both)} is given a value and is also a don't-care")
        numbers.update(range(first, last + 1))
        scanner.take(",")
    return numbers
