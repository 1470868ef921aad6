"""Every notation means what its users mean, and a bad formula is refused with its place and cause."""

from itertools import product

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.core import limits
from solverlearn.core.expression import Literal, Op
from solverlearn.core.phrases import phrase
from solverlearn.engine.sources import resolve
from solverlearn.formulas.latex import to_latex
from solverlearn.formulas.operations import from_sympy
from solverlearn.formulas.parser import formula_from, parse
from solverlearn.formulas.sympy_terms import sympy_text, to_sympy
from solverlearn.lab.generators import truth_table
from tests.formulas.expressions import NUMBER, formulas, rows
from tests.support import seeded


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("a and not b or c", lambda a, b, c: (a and not b) or c),
        ("A'B + AC", lambda a, b, c: (not a and b) or (a and c)),
        ("(A + B)(A’ + C)'", lambda a, b, c: (a or b) and not (not a or c)),
        ("x1x2' + x10", lambda a, b, c: (a and not b) or c),
        ("rain*sun' + wind", lambda a, b, c: (a and not b) or c),
        ("F(Cin, A, B) = CinA + B'", lambda a, b, c: (a and b) or not c),
        ("F(C,B,A) = m(1, 4-6)", lambda *bits: 4 * bits[0] + 2 * bits[1] + bits[2] in (1, 4, 5, 6)),
        ("f(a,b,c) = ΠM(0,6)", lambda a, b, c: c or a != b),
        ("ITE(a, Xor(b, c), Implies(b, c))", lambda a, b, c: b ^ c if a else not b or c),
        ("Equivalent(a, b, c)", lambda a, b, c: a == b == c),
        ("y is 1 when if a then false else b xor c", lambda a, b, c: not a and b ^ c),
        (r"$\lnot a \land (b \lor c)$", lambda a, b, c: not a and (b or c)),
        ("a &  # a comment\n  (b | c)", lambda a, b, c: a and (b or c)),
    ],
    ids=range(13),
)
def test_notations(text, function):
    assert truth_table(parse(text)).labels.tolist() == [bool(function(*row)) for row in product((0, 1), repeat=3)]


def test_dont_cares_are_left_out_of_the_table():
    table = truth_table(parse("F(A,B) = Σm(1) + d(0,2)"))
    assert (table.rows.tolist(), table.labels.tolist()) == ([2, 4], [True, False])


@seeded(80)
@given(formulas, st.sampled_from([phrase, sympy_text, to_latex]))
def test_what_is_printed_reads_back(expression, printer):
    assert rows(parse(printer(expression)).expression) == rows(expression)


@seeded(25)
@given(formulas)
def test_what_sympy_makes_and_prints_reads_back(expression):
    built, text = to_sympy(expression), sympy_text(expression)
    read = formula_from(built), parse(text), parse(to_latex(expression))
    present = rows(Literal(NUMBER, Op.PRESENT))  # Sympy itself turns the denial of x > t into x <= t.
    assert [rows(each.expression) & present for each in read] == [rows(expression) & present] * 3


@pytest.mark.parametrize("text", ["x^2 + [colour == red]^2 <= 4", "[x is missing] > 0"])
def test_a_sum_that_sympy_tidies_reads_back(text):
    assert sl.equivalent(to_sympy(parse(text).expression), text)


@pytest.mark.parametrize("text", ["when > 2024-01-09 12:30:00", "wait <= -00:30:00", "1e-20 < x <= 2.5e+30"])
def test_dates_durations_and_exponents_read_back(text):
    expression = parse(text).expression
    assert phrase(expression) == text
    assert all(sl.equivalent(printer(expression), text) for printer in (sympy_text, to_latex))


@pytest.mark.parametrize("name", ["a and b", "x > 3", "2019", "not", "~a", "F = m(1)", "x is missing", r"\text"])
def test_a_known_column_may_look_like_anything(name):
    assert parse(f"{name} or z", [name]).expression.parts[0] == Literal(name, Op.EQ, 1)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "ends at character 1; expected a variable"),
        ("a & | b", "'|' at character 5; expected a variable"),
        ("a nand b", "'nand' at character 3; expected an operator"),
        ("a &\n(b c", "'c' at character 4 of line 2; expected an operator or a closing bracket"),
        ("a | b = c", "character 7; expected == for a test"),
        ("x + y | z > 2", "character 7, a number or a sum is not true or false"),
        ("x * y > 2", "character 3, in a sum, only a number can multiply"),
        ("x / 0 > 1", "character 3, only a number other than 0"),
        ("x > 1e9999", "character 5, '1e9999' is not a number within the limits"),
        ("x**99999999 > 1", "character 2, the only power"),
        ("ITE(a, b)", "character 1, ITE takes 3 arguments, not 2"),
        ("a == 1 + b == 0", "character 6; expected one value"),
        ("a == ~b", "character 6; expected one value"),
        ("c == red implies d", "'implies' at character 10"),
        ("a = 1 and b", "for a test, write a =="),
        ("day > 01/02/2020", "character 7; expected a date written in full"),
        ("day > 2020-01", "character 7; expected a date written in full"),
        ("m(1,2)", "needs its variables"),
        ("F(A,B) = m(1,4)", "character 14, there is no row 4"),
        ("F(A,B) = m(1) + d(1)", "row 1 is given a value and is also a don't-care"),
        ("F(A,A) = m(1)", "declared twice"),
        ("F(A,B) = A + C", "'C', which is not among the variables of F"),
        ("__import__('os').system('true')", "'\\(' at character 11"),
        (f"F({','.join(f'x{i}' for i in range(60))}) = m(0-{2**59})", "past the limit"),
        ("Not(" * 5000, "past the limit of 200"),
        ("if " * 5000, "past the limit of 200"),
        ("-(" * 5000 + "x > 1", "past the limit of 200"),
        ("1e300*" * 5000 + "x > 1", "digits in a number is past the limit"),
        ("a" * (limits.FORMULA_CHARACTERS + 1), "characters in a formula is past the limit"),
    ],
    ids=range(29),
)
def test_a_bad_formula_gets_its_place_and_cause(text, complaint):
    with pytest.raises(sl.InputError, match=complaint.replace("|", r"\|")):
        parse(text)


@pytest.mark.parametrize("text", ["~" * 5000 + "a", "a" + "'" * 5000, "if b then a else " * 3000 + "a"], ids=range(3))
def test_long_chains_need_no_recursion(text):
    assert sl.equivalent(text, "a")


_WORDS = [*"ab1(),[]{}'\"+-*/^<=~\\\n ", "==", " in ", "if ", " then ", " else ", "Eq(", "Piecewise(", "Rational("]
_WORDS += ["F(a)=", "m(", r"\text{", r"\frac{", r"\begin{cases}", r"\end{cases}", " is missing", "**2", "1:00", "true"]


@seeded(200)
@given(st.lists(st.sampled_from(_WORDS), max_size=9).map("".join))
def test_any_text_is_a_formula_or_is_refused(text):
    try:
        same = sl.equivalent(text, text)
    except sl.InputError as error:
        assert str(error)
    else:
        assert same


def test_other_sympy_objects_are_refused():
    x = deep = sympy.Symbol("x")
    for level in range(201):
        deep = sympy.Implies(sympy.Symbol(f"y{level}"), deep, evaluate=False)
    for bad, complaint in [(sympy.sin(x) > 0, "sin has no meaning"), (x + 1, "not true or false"), (deep, "limit")]:
        with pytest.raises(sl.InputError, match=complaint):
            from_sympy(bad)


def test_a_target_may_be_a_sympy_expression():
    x1, x3 = sympy.symbols("x1 x3")
    trial = sl.pac_learn(sl.Conjunction(), x1 & ~x3, sl.RandomBits(5), epsilon=0.1, delta=0.05)
    assert str(trial.outcome.concept) == "x1 and ~x3"


@pytest.mark.parametrize("text", ["c == red → d", "c == red ⇒ d", "c==red->d"])
def test_an_arrow_ends_a_value(text):
    assert sl.equivalent(text, "c != red or d")


@pytest.mark.parametrize("value", ["a->b", "x→y", "~5", "a==b", "<=50K", "this implies that"])
def test_a_value_that_looks_like_a_formula_reads_back(value):
    literal = Literal("c", Op.EQ, value)
    assert parse(phrase(literal)).expression == literal


def test_a_column_is_not_taken_for_the_name_of_a_constant():
    with pytest.raises(sl.InputError, match="write x1 =="):
        parse("x1 = 1", ["x1"])


@pytest.mark.parametrize(
    "text,name", [("AB' xor C", "'AB'"), ("AB + A*C", "'AB'"), ("x' Cin + x", "'Cin'"), ("A'B + C", "")]
)
def test_a_name_that_may_be_a_product_gets_a_notice(text, name):
    said = []
    resolve(text, notify=said.append)
    assert [name in each for each in said] == [True] * bool(name)


@pytest.mark.parametrize("name", ["if", "if paid", "and", "NOT", "true"])
@pytest.mark.parametrize("shape", ['"{}" and b', 'if "{0}" then b else "{0}"', '1 < "{}" <= 2', '"{}" - 2*b > 1'])
def test_a_column_named_as_a_keyword_reads_back(name, shape):
    expression = parse(shape.format(name)).expression
    for names in (), (name,):
        again = parse(phrase(expression), names)
        assert name in again.variables and sl.equivalent(again, shape.format(name))
