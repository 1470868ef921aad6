"""The one parser of formulas: in words, in logic's signs, as in a textbook, as sympy text or as LaTeX.

Nothing is evaluated. From tightest to loosest, the operators are: a prime and a square, a product, a sum, a comparison,
not, and, xor, or, -> and <->. A formula may also be a list of minterms or maxterms, such as `m(1, 3, 8-11) + d(0, 2)`.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple, cast

from solverlearn.core import limits
from solverlearn.core.concept import Concept
from solverlearn.core.errors import InputError
from solverlearn.core.expression import FALSE, TRUE, And, Cases, Expression, Literal, Not, Op, Or, features
from solverlearn.core.outcome import Found, Outcome
from solverlearn.core.phrases import listed, quoted
from solverlearn.formulas.latex import without_latex
from solverlearn.formulas.operations import HEADS, Operand, applied, condition, from_sympy, indicator
from solverlearn.formulas.rewriting import depth, literal_count, natural_order, substituted
from solverlearn.formulas.scanner import Scanner, exact_number
from solverlearn.formulas.sympy_terms import is_sympy
from solverlearn.formulas.textbook import QUOTED, factors_of, has_products, without_marks


@dataclass(frozen=True)
class ParsedFormula:
    """Where `dont_care` holds, its value is left open. `name` is what stood before its `=`."""

    expression: Expression
    variables: tuple[str, ...]
    """As declared, the most significant first; or else those that it reads, with x2 before x10."""
    dont_care: Expression = FALSE
    name: str | None = None
    bare_values: frozenset[str] = field(default=frozenset(), compare=False)
    """The categories that were written without quotes, and so may have been meant as variables."""


def formula_of(
    expression: Expression, declared: Iterable[str] = (), dont_care: Expression = FALSE, name: str | None = None
) -> ParsedFormula:
    limits.require(depth(expression), limits.FORMULA_NESTING, "levels of nesting in the formula")
    read = sorted({*features(expression), *features(dont_care)}, key=natural_order)
    return ParsedFormula(expression, tuple(dict.fromkeys([*declared, *read])), dont_care, name)


_ENDS = r"(?![\w.-])"
_NOT = re.compile(rf"[~¬]|!(?!=)|(?i:not){_ENDS}")
_CALL = re.compile(rf"(?:{'|'.join(sorted(HEADS))})\(")
_HEAD = re.compile(
    r"(?:assign +)?([^\W\d][\w.\[\]]*) *(?:\(([^()]*)\))? *=(?![=>])|(\S.{0,200}?) is \S.{0,200}? when (?=\S)"
)
_ARROWS = re.compile(r"<?[-=]>")
_COMPARES = re.compile(r"[<>≤≥≠]|[=!]=|\b(?:Eq|Ne|Symbol)\(|in *\{")

_LOGIC = {
    "Iff": r"<[-=]>|[↔⇔≡]",
    "Implies": r"[-=]>|[→⇒]",
    "Or": rf"\|\|?|∨|(?i:or){_ENDS}",
    "Xor": rf"[\^⊕]|(?i:xor){_ENDS}",
    "And": rf"&&?|∧|(?i:and){_ENDS}",
}
_ORDERS = {"Le": "<=|≤", "Ge": ">=|≥", "Lt": "<", "Gt": ">"}
_ARITHMETIC = {"Add": r"\+", "Subtract": "[-−]", "Mul": "[*·×]", "Rational": "/"}
_SWITCHING = {**_LOGIC, "Or": _LOGIC["Or"] + r"|\+", "And": _LOGIC["And"] + "|[*·×.]"}
_LEVELS = (*((name,) for name in _LOGIC), tuple(_ORDERS), ("Add", "Subtract"), ("Mul", "Rational"))


class _Item(NamedTuple):
    """An operand, with the operator and the count of nots before it."""

    operator: str
    position: int
    nots: int
    operand: Operand


def formula_from(value: Any, names: Collection[str] = ()) -> ParsedFormula:
    """From text, a sympy expression, a concept, or an outcome that has one."""
    if isinstance(value, ParsedFormula):
        return value
    if isinstance(value, str | bool):
        return parse(str(value), names)
    if isinstance(concept := getattr(value, "concept", value), Concept) and concept.outputs:
        raise InputError(f"this has {len(concept.outputs):,} outputs, and no one formula; take one of concept.outputs")
    if isinstance(concept, Concept) and concept.names_labels:
        raise InputError("this concept tells three labels or more apart, and is no formula that is true or false")
    if isinstance(value, Found):
        return formula_of(value.concept.expression, value.run.columns, name=value.run.target.name)
    if isinstance(value, Outcome):
        raise InputError("this result has no concept, so there is no formula in it")
    if not (isinstance(value, Concept) or is_sympy(value)):
        raise InputError(f"expected a formula as text or a sympy expression, not {type(value).__name__}")
    return formula_of(value.expression if isinstance(value, Concept) else from_sympy(value, names))


def parse(text: str, names: Collection[str] = ()) -> ParsedFormula:
    """The formula that the text spells. `names` are columns to read whole, even if they look like formulas.

    >>> from solverlearn.core.phrases import phrase
    >>> phrase(parse("A'B + AC").expression)
    '(~A and B) or (A and C)'
    """
    limits.require(len(text), limits.FORMULA_CHARACTERS, "characters in a formula")
    text = text if any("\\" in name and name in text for name in names) else without_latex(text)
    scanner = Scanner(without_marks(re.sub(r";(?=\s*(#\s.*)?$)", "", text), names), names)
    name, declared = _head(scanner)
    if scanner.sees(OPENING):
        expression, dont_care = listed_terms(scanner, declared)
        return formula_of(expression, declared, dont_care, name)
    formula = formula_of(_Parser(scanner).whole(), declared, FALSE, name)
    if declared and (strays := formula.variables[len(declared) :]):
        raise InputError(f"the formula has {strays[0]!r}, which is not among the variables of {name}")
    formula = replace(formula, bare_values=frozenset(scanner.bare_values))
    variables = set(formula.variables)
    for each in sorted(variables - scanner.names) if not re.search(r"[&∧*·×\"]|\b(?i:and)\b", text) else ():
        if factors_of(each) and factors_of(each) <= variables:
            raise InputError(
                f"in the formula, {quoted(each)} may be one name or a product: write & for and, or quote it"
            )
    return formula


def wired(formulas: Sequence[ParsedFormula], notify: Callable[[str], None]) -> tuple[ParsedFormula, ...]:
    """The outputs among several formulas. One that a later one uses by name is a wire, and is put in its place."""
    outputs, done = {each.name for each in formulas}, dict[str, ParsedFormula]()

    def meaning(test: Any) -> Expression:
        if not isinstance(test, Literal) or test.feature not in done:
            return cast(Expression, test)
        if done[test.feature].dont_care != FALSE or test.op is not Op.EQ or str(test.value) not in "01":
            raise InputError(f"the output {quoted(test.feature)} can be used further on only as a bit with a value")
        return done[test.feature].expression if str(test.value) == "1" else Not(done[test.feature].expression)

    result = []
    for formula in formulas:
        for name in (name for name in formula.variables if name in outputs and name not in done and formulas[1:]):
            raise InputError(f"{quoted(name)} is used before it is defined: move its line up, or rename that output")
        if not done.keys().isdisjoint(formula.variables):
            expression = substituted(formula.expression, meaning)
            limits.require(literal_count(expression), limits.FORMULA_CHARACTERS, "literals in a formula")
            formula = formula_of(expression, (), formula.dont_care, formula.name)
        done |= {formula.name: formula} if formula.name else {}
        result.append(formula)
    if wires := [name for name in done if formulas[1:] and any(name in each.variables for each in formulas)]:
        notify(f"read as wires, and not as outputs: {listed(map(quoted, wires))}")
    return tuple(each for each in result if each.name not in wires)


def _head(scanner: Scanner) -> tuple[str | None, Sequence[str]]:
    """Reads `F =`, `F(A, B) =` or `y is yes when`."""
    head = scanner.sees(_HEAD)
    if head is None or any(head[0] in name for name in scanner.names) or (head[3] and _COMPARES.search(head[3])):
        return None, ()
    declared = re.findall(r"[^,\s]+(?: [^,\s]+)*", head[2] or "")
    with scanner.blaming(scanner.position):
        if len(set(declared)) < len(declared):
            raise InputError("a variable is declared twice")
        rest = scanner.text[head.end() :]
        bit = head[1] and head[2] is None and re.match(r" *[01]\b( *[&|∧∨]| +(?i:and|or) )?", rest)
        if bit and (bit[1] or head[1] in scanner.names):
            raise InputError(f"= gives a formula its name; for a test, write {head[1]} ==")
    scanner.take(_HEAD)
    scanner.know(declared)
    return head[1] or head[3], declared


class _Parser:
    """It recurses only on brackets, and counts them."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner, self._depth = scanner, 0
        signs = _ARROWS.sub(" ", QUOTED.sub(" ", re.sub(r"(?m)#\s.*", "", scanner.text[scanner.position :])))
        # Where nothing is compared, + is or; and unless a sign is written for and, AB is a product.
        self._has_sums = bool(_COMPARES.search(signs))
        is_worded = re.search(r"\s(?i:and|or|xor)\s", signs)
        self._is_textbook = not (self._has_sums or is_worded) and bool(re.search(r"[+·]|[\w)]['’]", signs))
        factors = re.findall(r"[^\W\d_]\d*", word := signs.strip())
        if "".join(factors) == word and word not in scanner.names and scanner.names.issuperset(factors):
            self._is_textbook = True  # A lone AB, where A and B are known and AB is not.
        has_no_and = self._is_textbook and not re.search(r"[&∧*·×.]", signs)
        scanner.letters = has_no_and and has_products(signs, scanner.names)
        operators = {**_LOGIC, **_ORDERS, **_ARITHMETIC} if self._has_sums else _SWITCHING
        self._operator = re.compile("|".join(f"(?P<{name}>{sign})" for name, sign in operators.items()))

    def whole(self) -> Expression:
        start, operand = self._scanner.position, self._formula()
        if not self._scanner.ended:
            is_equals = self._scanner.sees("=")
            raise self._scanner.unexpected("== for a test, or <->" if is_equals else "an operator such as & or |")
        return self._condition(operand, start)

    def _formula(self) -> Operand:
        scanner, items, operator = self._scanner, list[_Item](), ""
        with scanner.blaming(scanner.position):
            limits.require(self._depth, limits.FORMULA_NESTING, "levels of brackets")
        self._depth += 1
        branches, position = [], scanner.position
        while scanner.take(r"if(?= (?![<>=!&|]))"):
            test = self._condition(self._formula(), position)
            scanner.expect(r"then\b", "then")
            branches.append((test, self._condition(self._formula(), position)))
            scanner.expect(r"else\b", "else")
        while operator or not items:
            nots = 0
            while (name := scanner.known_name()) is None and scanner.take(_NOT):
                nots += 1
            items.append(_Item(operator, position, nots, self._followed(self._operand() if name is None else name)))
            position, operator = scanner.position, self._next_operator(items[-1].operand)
        self._depth -= 1
        operand = self._combined(items)
        return Cases(tuple(branches), self._condition(operand, items[0].position)) if branches else operand

    def _next_operator(self, last: Operand) -> str:
        scanner = self._scanner
        if sign := scanner.sees(self._operator):
            scanner.take(self._operator)
            return str(sign.lastgroup)
        if self._has_sums and isinstance(last, Fraction) and scanner.sees(r"[^\W\d_]\d*\b"):
            return "Mul"
        return "And" if self._is_textbook and not scanner.on_new_line and scanner.sees(r"[\w(~¬!]") else ""

    def _operand(self) -> Operand:
        scanner, position = self._scanner, self._scanner.position
        if self._has_sums and (moment := scanner.moment()) is not None:
            return f"'{moment}'"
        if self._has_sums and scanner.take(r"[-−](?!\s*[-−])"):
            operand = scanner.known_name() or self._operand()
            operand = self._followed(operand)
            return (
                -operand if isinstance(operand, Fraction) else self._applied("Mul", [Fraction(-1), operand], position)
            )
        if opening := scanner.take(_CALL) or scanner.take(r"[(\[]"):
            operands = [self._formula()]
            while scanner.take(","):
                operands.append(self._formula())
            scanner.expect(r"\]" if opening == "[" else r"\)", "an operator or a closing bracket")
            return self._bracketed(opening, operands, position)
        if scanner.take(r"Symbol\("):
            if (name := scanner.string()) is None:
                raise scanner.unexpected("a name in quotes")
            scanner.expect(r"\)", "a closing bracket")
            return name
        if truth := scanner.take(rf"(?i:true|false){_ENDS}|[⊤⊥]"):
            return TRUE if truth[0] in "tT⊤" else FALSE
        if (number := scanner.number()) is not None:
            return number
        if (text := scanner.string()) is not None:
            is_value = self._has_sums and scanner.text[position] == "'" and text not in scanner.names
            return f"'{text}'" if is_value else text
        if (name := scanner.name(self._is_textbook)) is None:
            raise scanner.unexpected("a variable, ~ or (")
        return scanner.as_known(name)

    def _bracketed(self, opening: str, operands: list[Operand], position: int) -> Operand:
        with self._scanner.blaming(position):
            match opening, operands:
                case "[", [test] if self._has_sums:
                    return indicator(condition(test, self._scanner.names))
                case "(" | "[", [operand]:
                    return operand
                case "(" | "[", _:
                    return tuple(operands)
                case "Rational(", [str(text)]:
                    return exact_number(text.strip("'"))
            return applied(opening[:-1], operands, self._scanner.names)

    def _followed(self, operand: Operand) -> Operand:
        """The operand with what may follow it: a prime, a square, or a test for a category or a missing cell."""
        scanner, position = self._scanner, self._scanner.position
        if not scanner.sees(r"['’*^=!≠in]"):
            return operand
        while scanner.take("['’]"):
            operand = self._applied("Not", [operand], position)
        if self._has_sums and scanner.take(r"\*\*|\^(?=2\b)"):
            return self._applied("Pow", [operand, scanner.number() or Fraction(0)], position)
        if sign := scanner.take("[=!]=|≠"):
            return self._applied("Eq" if sign == "==" else "Ne", [operand, f"'{scanner.value()}'"], position)
        if isinstance(operand, str) and (words := scanner.take(r"is (?:not )?missing\b")):
            return Literal(operand, Op(words))
        if words := scanner.take(r"(?:not )?in *\{"):
            head, tests = "Ne" if words.startswith("not") else "Eq", list[Operand]()
            while not tests or scanner.take(","):
                tests.append(self._applied(head, [operand, f"'{scanner.value()}'"], position))
            scanner.expect(r"\}", "a comma or a closing bracket")
            return self._applied("And" if head == "Ne" else "Or", tests, position)
        return operand

    def _combined(self, items: Sequence[_Item], level: int = 0) -> Operand:
        """Operands with operators between them, and no brackets."""
        first = items[0]
        if first.nots and (len(items) == 1 or level == len(_LOGIC)):  # `not x > 2` denies the comparison.
            operand = self._combined([first._replace(nots=0), *items[1:]], level)
            return self._applied("Not" if first.nots % 2 else "And", [operand], first.position)
        if len(items) == 1:
            return first.operand
        cuts = [0, *(i for i, item in enumerate(items) if i and item.operator in _LEVELS[level]), len(items)]
        parts = [self._combined(items[start:stop], level + 1) for start, stop in pairwise(cuts)]
        return self._joined(parts, [items[cut] for cut in cuts[1:-1]]) if parts[1:] else parts[0]

    def _joined(self, parts: list[Operand], signs: list[_Item]) -> Operand:
        operator, position = signs[0].operator, signs[0].position
        if operator in ("Iff", "Implies"):  # An implication groups to the right.
            denied = [self._applied("Not", [part], position) for part in parts[:-1]]
            return self._applied("Xor" if operator == "Iff" else "Or", [*denied, parts[-1]], position)
        if operator in _LOGIC:
            return self._applied(operator, parts, position)
        if operator in _ORDERS:
            sides = zip(signs, pairwise(parts), strict=True)
            return self._applied("And", [self._applied(s.operator, pair, s.position) for s, pair in sides], position)
        if operator in ("Add", "Subtract"):
            for i, sign in enumerate(signs, 1):
                if sign.operator == "Subtract":
                    parts[i] = self._applied("Mul", [Fraction(-1), parts[i]], sign.position)
            return self._applied("Add", parts, position)
        product = parts[0]
        for sign, part in zip(signs, parts[1:], strict=True):
            product = self._applied(sign.operator, [product, part], sign.position)
        return product

    def _applied(self, head: str, operands: Sequence[Operand], position: int) -> Operand:
        with self._scanner.blaming(position):
            return applied(head, operands, self._scanner.names)

    def _condition(self, operand: Operand, position: int) -> Expression:
        with self._scanner.blaming(position):
            return condition(operand, self._scanner.names)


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
