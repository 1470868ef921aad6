"""A query that adds the prediction, and the rule that gave it, to a table called `data`.

A test on NULL is unknown, which AND, OR and WHEN treat as false, as a literal treats a missing cell. Only NOT would
tell the two apart, so negations are pushed down to the literals, which test for NULL themselves.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache

from solverlearn.core.decision import Decision, score_text, scores
from solverlearn.core.expression import (
    TRUE,
    And,
    Cases,
    Coordinate,
    Expression,
    Linear,
    Literal,
    Not,
    Op,
    Or,
    Sphere,
    Xor,
    atoms,
    feature_of,
    negate,
)
from solverlearn.data.recipe import Recipe
from solverlearn.formulas.rewriting import OPPOSITES, shallow
from solverlearn.output.code import chained, has_integer_labels, unwrapped, with_sets
from solverlearn.output.sql_cells import EXACT_INTEGERS, CleanCells, among, identifier, quoted, threshold

_HEADER = """\
-- Rules learned by solverlearn. Each tested column is cleaned once, and then the rules are tried in order.
-- A row with a cell that cannot be read for certain, such as 1,5 or 31.01.2024, gets NULL.
"""
_ROUNDING = "1e-12"


def sql_text(columns: Sequence[Decision], score: bool = False) -> str:
    outcomes = [outcome for decision in columns for outcome in decision.outcomes]
    kinds = outcomes[0].run.columns
    taken = {each.casefold() for each in (*kinds, columns[0].name)}
    recipe = Recipe.of(each.run.reading for each in outcomes)

    def title(name: str, among_several: str, decision: Decision) -> str:
        while name in taken:
            name += "_"
        return name if len(columns) == 1 else identifier(f"{among_several} {decision.name}")

    fired, labels, scored = [], [], []
    for decision in columns:
        rule, texts = title("rule", "rule", decision), _rule_texts(decision)
        fired.append(f"{_RuleWriter(decision, kinds, recipe).first_rule(texts)} AS {rule}")
        own = [each.label if has_integer_labels(decision) else quoted(each.label) for each in decision.branches]
        labels.append(f"{_looked_up(rule, texts, own)} AS {title('prediction', 'predicted', decision)}")
        if score:
            own = list(map(score_text, scores(decision)))
            scored.append(f"{_looked_up(rule, texts, own)} AS {title('score', 'score', decision)}")
    first, second = (",\n".join(each) for each in (["data.*", *fired], ["*", *labels, *scored]))
    return f"{_HEADER}WITH fired AS (\n  SELECT {first}\n  FROM data\n)\nSELECT {second}\nFROM fired;"


def _rule_texts(decision: Decision) -> list[str]:
    """As `predict` names the rules. The label is looked up by this text, so one that recurs is numbered."""
    first = {each.text: place for place, each in reversed(list(enumerate(decision.branches)))}
    return [
        x.text if first[x.text] == place else f"{x.text} ({place + 1})" for place, x in enumerate(decision.branches)
    ]


def _looked_up(rule: str, texts: Sequence[str], values: Sequence[str]) -> str:
    usual = Counter(values).most_common(1)[0][0]
    cases = [f"WHEN {quoted(text)} THEN {value}" for text, value in zip(texts, values, strict=True) if value != usual]
    lines = [f"  CASE COALESCE({rule}, '')", "WHEN '' THEN NULL", *cases, f"ELSE {usual}\n  END"]
    return "\n    ".join(lines)


class _RuleWriter:
    def __init__(self, decision: Decision, kinds: Mapping[str, str], recipe: Recipe) -> None:
        uses: dict[str, list[Coordinate]] = {}
        for atom in dict.fromkeys(atom for each in decision.outcomes for atom in atoms(each.concept.expression)):
            uses.setdefault(feature_of(atom), []).append(atom)
        self._decision, self._cells = decision, CleanCells(uses, kinds, recipe)
        self._literal = cache(self._written)  # A long formula has the same few literals over and over.

    def first_rule(self, texts: Sequence[str]) -> str:
        """A subquery, so that the cleaned columns stay out of the result."""
        rules = []
        for branch, text in zip(self._decision.branches, map(quoted, texts), strict=True):
            if branch.reach == TRUE:
                break
            rules.append(f"WHEN {self._test(shallow(branch.reach))} THEN {text}")
        if not (steps := self._cells.steps):
            return "    " + (f"CASE {' '.join(rules)} ELSE {text} END" if rules else text)
        names, parts = [*(f"step_{number}" for number in range(1, len(steps))), "clean"], []
        for name, earlier, added in zip(names, [None, *names], steps, strict=False):
            columns = "\n      " + ",\n      ".join(added)
            select = f"SELECT *,{columns}\n      FROM {earlier}" if earlier else f"SELECT{columns}"
            parts.append(f"{name} AS ({select} LIMIT 1)")  # Or a planner would work a step out anew at each use.
        doubts = [f"WHEN {each} THEN NULL" for each in dict.fromkeys(self._cells.doubts)]
        cases = "\n      ".join([*doubts, "-- The rules", *rules, f"ELSE {text}"])
        return "  (\n    WITH " + ",\n    ".join(parts) + f"\n    SELECT CASE\n      {cases}\n    END FROM clean\n  )"

    def _test(self, expression: Expression) -> str:
        match expression := unwrapped(expression):
            case Literal():
                return self._literal(expression, True)
            case Not(Literal() as literal):
                return self._literal(literal, False)
            case Not(Not() | And() | Or() as part):
                return self._operand(negate(part))
            case Not(part):
                return f"{self._bit(part)} = 0"
            case And(parts):
                return chained(self._operands(parts, Op.NE), " AND ") or "1 = 1"
            case Or(parts):
                return chained(self._operands(parts, Op.EQ), " OR ") or "1 = 0"
            case Xor(parts):
                return f"({chained(list(map(self._bit, parts)), ' + ') or 0}) % 2 = 1"
            case Cases(branches, otherwise):
                return f"{self._bit(expression)} = 1" if branches else self._operand(otherwise)
            case Linear(weights, bound):
                scale = _scale([bound, *(weight for _, weight in weights)])
                terms = [f"{_rounded(scale * weight)} * {self._coordinate(each)}" for each, weight in weights]
                return self._sum(expression, terms, ">", scale * bound, [scale * weight for _, weight in weights])
            case Sphere(centre, radius_squared):
                scale = Fraction(math.lcm(*(at.denominator for _, at in centre)))
                scale = scale if scale**2 * (1 + radius_squared) < EXACT_INTEGERS else Fraction(1)
                shifted = [f"({scale} * {self._coordinate(x)} - ({_rounded(scale * at)}))" for x, at in centre]
                terms = [f"{each} * {each}" for each in shifted]
                return self._sum(expression, terms, "<=", scale**2 * radius_squared, [scale * at for _, at in centre])
        raise AssertionError(expression)

    def _written(self, literal: Literal, holds: bool) -> str:
        column, op, value = identifier(literal.feature), literal.op if holds else OPPOSITES[literal.op], literal.value
        if self._cells.holds_categories(literal.feature):
            return among(column, ["" if value is None else str(value)], op in (Op.EQ, Op.MISSING))
        if value is None:
            return f"{column} IS {'NOT ' * (op is Op.PRESENT)}NULL"
        if op in (Op.EQ, Op.NE):
            return f"{column} = {int(value)}" if op is Op.EQ else f"({column} <> {int(value)} OR {column} IS NULL)"
        test = f"{column} {op} {threshold(op, value if isinstance(value, Decimal) else Decimal(value))}"
        return test if holds else f"({test} OR {column} IS NULL)"

    def _sum(self, test: Expression, terms: list[str], op: str, bound: Fraction, numbers: list[Fraction]) -> str:
        """Floats add whole numbers exactly. With any others, a row within rounding of the boundary is in doubt."""
        total, cells = chained(terms, " + ") or "0", [self._coordinate(x) for x in atoms(test) if isinstance(x, str)]
        parts = [f"ABS({each})" for each in terms] + [f"{each} * {each}" for each in cells if op == "<="]
        size = chained([*parts, _rounded(abs(bound))], " + ")
        inexact = [f"{each} <> ROUND({each})" for each in cells] + [f"{size} > {EXACT_INTEGERS}"]
        are_whole = all(each.denominator == 1 for each in (bound, *numbers))
        is_near = f"ABS({total} - ({_rounded(bound)})) <= {_ROUNDING} * ({size})"
        self._cells.doubts.append(is_near + f" AND ({chained(inexact, ' OR ')})" * are_whole)
        return f"{total} {op} {_rounded(bound)}"

    def _bit(self, expression: Expression) -> str:
        if isinstance(expression, Cases) and expression.branches:
            steps = (f"WHEN {self._test(test)} THEN {self._bit(then)}" for test, then in expression.branches)
            return f"CASE {' '.join(steps)} ELSE {self._bit(expression.otherwise)} END"
        return f"CASE WHEN {self._test(expression)} THEN 1 ELSE 0 END"

    def _operand(self, expression: Expression) -> str:
        expression = unwrapped(expression)
        return f"({self._test(expression)})" if isinstance(expression, And | Or) else self._test(expression)

    def _operands(self, parts: Sequence[Expression], op: Op) -> list[str]:
        texts = []
        for part in with_sets(parts, op):
            if not isinstance(part, tuple):
                texts.append(self._operand(part))
            elif self._cells.holds_categories(part[0]):
                texts.append(among(identifier(part[0]), part[1], op is Op.EQ))
            else:
                texts += [self._literal(Literal(part[0], op, value), True) for value in part[1]]
        return texts

    def _coordinate(self, coordinate: Coordinate) -> str:
        if isinstance(coordinate, str):
            return f"CAST(COALESCE({identifier(coordinate)}, 0) AS DOUBLE PRECISION)"
        return self._bit(coordinate)


def _scale(numbers: Sequence[Fraction]) -> Fraction:
    """A factor that makes them whole if they then fit a float, and else at most 1."""
    scale, largest = Fraction(math.lcm(*(number.denominator for number in numbers))), max(map(abs, numbers))
    return scale if scale * largest <= EXACT_INTEGERS else 1 / largest


def _rounded(number: Fraction) -> str:
    """With an exponent, so that a database neither overflows an integer nor rounds to a fixed point."""
    return f"{number}e0" if number.denominator == 1 else f"{Decimal(number.numerator) / number.denominator:.17e}"
