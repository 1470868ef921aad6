"""Each export, really executed, predicts what the concept predicts."""

import itertools
import re
import sqlite3
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.core.concept import Concept
from solverlearn.core.decision import decisions
from solverlearn.core.errors import InputError
from solverlearn.core.expression import FALSE, TRUE, And, Cases, Linear, Literal, Not, Op, Or, Sphere, Xor
from solverlearn.core.outcome import Found, Run
from solverlearn.core.sample import Target
from solverlearn.engine.predictions import predictions
from solverlearn.formulas.latex import to_latex
from solverlearn.formulas.sympy_terms import sympy_text, to_sympy
from solverlearn.output.exports import export
from tests.data.files import sample_in, samples_in

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)

NUMBER, CATEGORY, BITS = 'petal "width" (cm)', "O'Brien\n-- a|b", ["lambda", "E", "x1"]
VALUES = ["it's", "2", "'); DROP TABLE data; --"]
MIXED = {
    **{name: [0, 1] for name in BITS},
    NUMBER: [None, -1, 2.5, 3],
    CATEGORY: [None, *VALUES],
}
BOOLEAN = {name: [0, 1] for name in BITS}
X1, X2, X3 = (Literal(name, Op.EQ, 1) for name in BITS)


@dataclass(frozen=True)
class Formula(Concept):
    unit = "node"
    size = to_json = from_json = None


def table(domains):
    rows = [dict(zip(domains, values, strict=True)) for values in itertools.product(*domains.values())]
    return rows, sl.Sample({name: [row[name] for row in rows] for name in domains}, [1] * len(rows)).frame


def found(expression, frame, target=Target(), positives=1):  # noqa: B008
    kinds = {column.name: column.kind for column in frame.columns}
    return Found(Formula(expression), run=Run("any", None, "none", target, frame.count, positives, kinds, {}))


def by_python(outcomes, rows):
    exec(export(outcomes, "python"), module := {})
    return [module["predict"](row) for row in rows]


def by_sql(outcomes, rows):
    database = sqlite3.connect(":memory:")
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in rows[0])
    database.execute(f"CREATE TABLE data ({names})")
    database.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(rows[0]))})", [[*r.values()] for r in rows])
    predicted = [row[-1] for row in database.execute(export(outcomes, "sql"))]
    database.close()
    return predicted


def by_pla(outcomes, rows):
    [sample] = samples_in(export(outcomes, "pla"))
    assert sample.names == tuple(rows[0])
    return sample.labels.tolist()


def expressions(literals, coordinates):
    halves = st.integers(-6, 6).map(lambda n: Fraction(n, 2))
    pairs = st.lists(st.tuples(coordinates | literals, halves), max_size=3).map(tuple)

    def compounds(inner):
        parts = st.lists(inner, max_size=3).map(tuple)
        cases = st.builds(Cases, st.lists(st.tuples(inner, inner), max_size=2).map(tuple), inner)
        return st.one_of(st.builds(Not, inner), *(st.builds(kind, parts) for kind in (And, Or, Xor)), cases)

    sums = st.builds(Linear, pairs, halves) | st.builds(Sphere, pairs, halves.map(abs))
    return st.recursive(st.one_of(literals, literals.map(Not), sums), compounds, max_leaves=8)


def literals(names, ops, values):
    return st.builds(Literal, *map(st.sampled_from, (names, ops, values)))


bit_tests = literals(BITS, [Op.EQ], [0, 1])
mixed_tests = st.one_of(
    bit_tests,
    literals([NUMBER], [Op.LE, Op.GT, Op.GE], [Decimal("2.5"), Decimal(-1)]),
    literals([CATEGORY], [Op.EQ, Op.NE], VALUES),
    literals([NUMBER, CATEGORY], [Op.MISSING, Op.PRESENT], [None]),
)
mixed_expressions = expressions(mixed_tests, st.sampled_from([NUMBER, *BITS]))


def deep(kind, depth):
    expression = X1
    for level in range(depth):
        test, other = Literal(BITS[level % 3], Op.EQ, level % 2), Literal(BITS[level // 3 % 3], Op.EQ, level % 5 % 2)
        rare = And((test, other, X3))
        if kind == "tree":
            expression = Cases(((Not(rare), expression),), other) if level % 2 else Cases(((rare, test),), expression)
        else:
            expression = Or((rare, expression)) if level % 2 else Not(And((Not(rare), expression)))
    return expression


def cuts(count):
    return [Literal(NUMBER, Op.GT, Decimal(count - number) / 100) for number in range(count)]


LARGE = {
    "terms": Or(tuple(And((cut, X1)) for cut in cuts(1700))),
    "clauses": And(tuple(Or((Not(cut), X1)) for cut in cuts(1700))),
    "parity": Xor(tuple(cuts(1200))),
    "list": Not(Cases(tuple((cut, X1 if n % 2 else X2) for n, cut in enumerate(cuts(1200))), X3)),
    "sum": Linear(tuple((cut, Fraction(1, 3)) for cut in cuts(1200)), Fraction(90)),
    "tree": deep("tree", 200),
    "formula": deep("formula", 130),
}


@seeded
@given(mixed_expressions)
def test_python_and_sql_agree_with_the_evaluator(expression):
    rows, frame = table(MIXED)
    outcome = found(expression, frame)
    assert by_python([outcome], rows) == by_sql([outcome], rows) == outcome.concept.predict(frame).tolist()


@seeded
@given(expressions(bit_tests, st.sampled_from(BITS)))
def test_a_pla_reads_back_as_the_truth_table(expression):
    rows, frame = table(BOOLEAN)
    outcome = found(expression, frame)
    assert by_pla([outcome], rows) == outcome.concept.predict(frame).tolist()


@pytest.mark.parametrize("name", LARGE)
def test_large_expressions_still_run(name):
    rows, frame = table({**BOOLEAN, NUMBER: [None, 2.5, 7.013]})
    outcome = found(LARGE[name], frame)
    assert by_python([outcome], rows) == by_sql([outcome], rows) == outcome.concept.predict(frame).tolist()
    assert compile(sympy_text(LARGE[name]), "formula", "eval")


@seeded
@given(mixed_expressions)
def test_the_formula_is_the_sympy_expression(expression):
    assert sympy.sympify(sympy_text(expression)) == to_sympy(expression)


@seeded
@given(expressions(bit_tests, st.nothing()).filter(lambda each: not re.search("Linear|Sphere", repr(each))))
def test_the_sympy_expression_is_the_same_function(expression):
    rows, frame = table(BOOLEAN)
    formula = to_sympy(expression)
    values = [bool(formula.subs({sympy.Symbol(name): bool(bit) for name, bit in row.items()})) for row in rows]
    assert values == Formula(expression).predict(frame).tolist()


def test_sympy_keeps_missing_cells_apart():
    low, high = (Literal("x", op, Decimal("2.45")) for op in (Op.LE, Op.GT))
    x, missing = sympy.Symbol("x"), sympy.Symbol("x is missing")
    assert to_sympy(Not(low)) == (x > sympy.Rational(49, 20)) | missing
    assert to_sympy(Or((low, high))).subs({x: 9, missing: True}) is sympy.false


def test_no_name_means_something_else_to_sympify():
    for name in [*dir(sympy), "lambda", "None", "print", "a b", "1", "é", "__import__('os')"]:
        assert sympy.sympify(sympy_text(Literal(name, Op.EQ, 1))) == sympy.Symbol(name)


def test_formulas_read_naturally():
    x1, x2, x10, rain = (Literal(name, Op.EQ, 1) for name in ("x1", "x2", "x10", "rain"))
    dnf = Or((And((x2, x10)), And((Literal("x1", Op.EQ, 0),)), rain))
    assert sympy_text(dnf) == "(x2 & x10) | ~x1 | rain"
    assert to_latex(dnf) == r"\left(x_{2} \wedge x_{10}\right) \vee \neg x_{1} \vee \text{rain}"
    halfspace = Linear((("x1", Fraction(-1)), ("x2", Fraction(3)), (x1, Fraction(-7, 3))), Fraction(1, 2))
    assert sympy_text(halfspace) == "-x1 + 3*x2 - 7/3*x1 > Rational('0.5')"
    assert [sympy_text(TRUE), sympy_text(FALSE)] == ["True", "False"]


@seeded
@given(mixed_expressions)
def test_latex_is_balanced(expression):
    latex = to_latex(expression)
    assert (latex.count("{"), latex.count(r"\left")) == (latex.count("}"), latex.count(r"\right"))


def test_names_stay_text_in_latex():
    assert to_latex(Literal(r"a_b%\input", Op.NE, "$")) == r"\text{a}\_\text{b}\%\backslash \text{input} \neq \$"


def test_several_labels_follow_one_rule_everywhere():
    rows, frame = table(BOOLEAN)
    outcomes = [
        found(expression, frame, Target("y", label, None), positives)
        for expression, label, positives in [(X1, "common", 9), (X2, "O'Hare", 1), (X3, "middling", 5)]
    ]
    made = predictions(decisions(outcomes)[0], frame)
    expected = ["O'Hare" if row["E"] else "middling" if row["x1"] else "common" for row in rows]
    assert by_python(outcomes, rows) == by_sql(outcomes, rows) == np.array(made.labels)[made.fired].tolist() == expected
    assert made.contested == 4
    assert export(outcomes, "sympy").splitlines()[2] == "x1  # y = middling"


def test_several_outputs():
    rows, frame = table(BOOLEAN)
    outcomes = [found(X1, frame, Target("first one")), found(Or((X1, X3)), frame, Target("second"))]
    assert by_python(outcomes, rows)[1] == {"first one": 0, "second": 1}
    assert by_sql(outcomes, rows) == [row["lambda"] or row["x1"] for row in rows]
    assert export(outcomes, "pla").endswith(".ob first_one second\n.p 2\n1-- 11\n--1 01\n.e")


def test_python_takes_cells_as_a_csv_reader_gives_them():
    expression = And((Literal(NUMBER, Op.LE, Decimal("0.1")), Literal(CATEGORY, Op.MISSING)))
    rows = [{NUMBER: number, CATEGORY: "?"} for number in (" 0.1", 0.1, "0.100000000000000000001", "", float("nan"))]
    assert by_python([found(expression, table(MIXED)[1])], rows) == [1, 1, 0, 0, 0]


def test_python_takes_a_bool_for_a_truth_value():
    outcome = found(Literal(CATEGORY, Op.EQ, "TRUE"), table(MIXED)[1])
    assert by_python([outcome], [{CATEGORY: cell} for cell in ("TRUE", True, False)]) == [1, 1, 0]


@pytest.mark.parametrize("value", ["1", "1.0"])
@pytest.mark.parametrize("op", [Op.EQ, Op.NE])
def test_a_code_may_have_become_a_float(value, op):
    outcome = found(Literal(CATEGORY, op, value), table(MIXED)[1])
    rows = [{CATEGORY: cell} for cell in (1, 1.0, "1", "1.0", 0.0, 10, None)]
    expected = [op is Op.EQ] * 4 + [op is Op.NE] * 3
    assert by_python([outcome], rows) == by_sql([outcome], rows) == expected


def test_python_knows_a_number_that_marks_a_missing_cell():
    outcome = found(Literal(NUMBER, Op.LE, Decimal(5)), table(MIXED)[1])
    outcome = replace(outcome, run=replace(outcome.run, reading={"missing": ["-999"]}))
    assert by_python([outcome], [{NUMBER: cell} for cell in (-999, -999.0, "-999.0", -998)]) == [0, 0, 0, 1]


def test_a_pla_refuses_other_columns():
    with pytest.raises(InputError, match=r"only 0/1 columns.*petal"):
        export([found(Literal(NUMBER, Op.MISSING), table(MIXED)[1])], "pla")


def test_the_public_export_takes_one_outcome_and_refuses_what_has_no_concept():
    xor = sl.Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert sl.export(sl.learn(xor, sl.Parity()), "sympy") == "Xor(x1, x2)"
    with pytest.raises(sl.InputError, match="nothing else has a concept"):
        sl.export(sl.learn(xor, sl.Conjunction()), "sql")
    with pytest.raises(sl.InputError, match="no format 'java'"):
        sl.export(sl.learn(xor), "java")


def test_sql_compares_numbers_that_were_imported_as_text():
    [sample] = samples_in("amount,paid\n5,no\n20,no\n90,no\n150,yes\n1000,yes\n")
    rows = [{"amount": text} for text in ("5", "20", "90", "150", "1000")]
    assert by_sql(sl.learn(sample), rows) == ["no", "no", "no", "yes", "yes"]


@pytest.mark.parametrize("run_export", [by_sql, by_python])
@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.CNF(), sl.DecisionTree(), sl.Halfspace()], ids=str)
def test_an_export_knows_the_spellings_that_were_read_as_one(run_export, concept_class):
    answers, labels = ["Yes", "yes", "Y", "No", "no", "yes"], [1, 1, 1, 0, 0, 1]
    [sample] = samples_in("active,y\n" + "".join(f"{a},{y}\n" for a, y in zip(answers, labels, strict=True)))
    assert run_export(sl.learn(sample, concept_class), [{"active": answer} for answer in answers]) == labels


def test_sql_does_not_hide_its_prediction_behind_a_column_of_that_name():
    [sample] = samples_in("Prediction,y\n0,0\n1,1\n")
    assert "END AS prediction_\n" in export(sl.learn(sample), "sql")


@pytest.mark.parametrize("cells", [("(5)", "3"), ("5-", "3"), ("\u22125", "3"), ("$ -", "$3"), ("1'200", "7'000")])
def test_python_reads_the_amounts_of_the_training_file(cells):
    module = {}
    exec(sl.export(sl.learn(sample_in(f"a,y\n{cells[0]},1\n{cells[1]},0\n", header=True)), "python"), module)
    assert [module["predict"]({"a": cell}) for cell in cells] == [1, 0]
