"""Concepts as formulas, programs and circuits. Each writer reads the expression tree, and nothing of its class."""

import re
from collections.abc import Sequence
from typing import Any, Literal, get_args

from solverlearn.core.column import Kind
from solverlearn.core.cubes import Cube, Expansion, marks_of
from solverlearn.core.decision import Decision, decisions
from solverlearn.core.domain import frame_for
from solverlearn.core.errors import InputError
from solverlearn.core.expression import Expression, features, has_sum
from solverlearn.core.outcome import Found, distinct
from solverlearn.core.phrases import listed, printable
from solverlearn.formulas.latex import to_latex
from solverlearn.formulas.rewriting import folded, has_cases, with_presence
from solverlearn.formulas.sympy_terms import sympy_text
from solverlearn.formulas.textbook import textbook_text
from solverlearn.output.python import python_text
from solverlearn.output.shortest import Form, in_form
from solverlearn.output.sql import sql_text

Language = Literal["sympy", "latex", "textbook", "python", "sql", "pla"]


def export(outcomes: Any, format: Language, form: Form | None = None, *, score: bool = False) -> str:
    """A `Found`, one for each label or output, or a fitted estimator, as text without a final line end.

    For sympy and LaTeX, `form` may be "simplified" or "factored"; by default it is the class's own.
    For Python and SQL, `score` adds each row's score beside its prediction.
    """
    decision: Decision | None = getattr(outcomes, "decision_", None)
    given = decision.outcomes if decision else distinct(outcomes)
    several = given if isinstance(given, Sequence) else [given]
    if not several or not all(isinstance(each, Found) for each in several):
        raise InputError("export takes a Found, a list of them or a fitted estimator: nothing else has a concept")
    require_printable(form, format, score)
    split = Found.as_formulas if form is not None or format in ("pla", "textbook") else Found.by_output
    found = [each for outcome in several for each in split(outcome)]
    match format:
        case "sympy":
            expressions = (with_presence(expression_in(form, each), each.concept.domain) for each in found)
            return _formulas(found, list(map(sympy_text, expressions)), "#")
        case "latex":
            return _formulas(found, [to_latex(expression_in(form, each)) for each in found], "%")
        case "textbook":
            return _formulas(found, [textbook_text(_of_bits(each, form)) for each in found], "#")
        case "python" | "sql":
            return (python_text if format == "python" else sql_text)(
                [decision] if decision else decisions(found), score
            )
        case "pla":
            return pla_text(found)
    raise InputError(f"there is no format {format!r}; there are {listed(get_args(Language))}")


def require_printable(form: Form | None, format: str, score: bool = False) -> None:
    if score and format not in ("python", "sql"):
        raise InputError("--score is for --format python and --format sql, and for `solverlearn predict`")
    if form is not None and format in ("python", "sql", "pla"):
        cause = "a PLA has only two levels" if format == "pla" else f"as {format}, a concept keeps its own rules"
        raise InputError(
            f"--form is for formulas: sympy, latex, textbook and text. Leave out --form {form}, since {cause}"
        )


def expression_in(form: Form | None, found: Found) -> Expression:
    if form is None:
        return found.concept.expression

    return in_form(found.concept, form)


def _of_bits(found: Found, form: Form | None) -> Expression:
    """With no if / else and no sum, for which a textbook has no signs."""
    concept = found.concept
    if others := [repr(name) for name in features(concept.expression) if found.run.columns[name] != Kind.BOOLEAN]:
        raise InputError(f"a textbook's formula has only 0/1 columns, but the concept tests {listed(others)}; {_CURE}")
    expression = expression_in(form or ("simplified" if has_sum(concept.expression) else None), found)
    return folded(expression, frame_for([expression], concept.domain)) if has_cases(expression) else expression


def _formulas(outcomes: Sequence[Found], formulas: Sequence[str], comment: str) -> str:
    """One formula a line; of several, each ends in a comment that says what it describes."""
    if len(formulas) == 1:
        return formulas[0]
    targets = [outcome.run.target for outcome in outcomes]
    return "\n".join(
        f"{formula}  {comment} {printable(target.name)} = {printable(target.positive)}"
        for formula, target in zip(formulas, targets, strict=True)
    )


_CURE = "--format python and --format sql can write any concept"


def pla_text(outcomes: Sequence[Found]) -> str:
    kinds = outcomes[0].run.columns
    inputs = [name for name, kind in kinds.items() if kind == Kind.BOOLEAN]
    used = dict.fromkeys(name for outcome in outcomes for name in features(outcome.concept.expression))
    others = [repr(name) for name in used if kinds.get(name) != Kind.BOOLEAN]
    if others or not inputs:
        culprits = f"the concept tests {listed(others)}" if others else "the data has none"
        raise InputError(f"a PLA has only 0/1 columns, but {culprits}; {_CURE}")
    targets = [outcome.run.target for outcome in outcomes]
    one_column = len(targets) > 1 and len({target.name for target in targets}) == 1
    outputs = [target.positive if one_column else target.name for target in targets]
    expansion = Expansion(inputs, _CURE)
    marks: dict[Cube, list[str]] = {}
    for output, outcome in enumerate(outcomes):
        for cube in expansion.cubes(outcome.concept.expression, True):
            marks.setdefault(cube, ["0"] * len(outcomes))[output] = "1"
    marks = marks or {0: ["0"] * len(outcomes)}  # ABC crashes on a PLA without a cube.
    names = _words([*inputs, *outputs])
    return "\n".join(
        [
            f".i {len(inputs)}",
            f".o {len(outputs)}",
            f".ilb {' '.join(names[: len(inputs)])}",
            f".ob {' '.join(names[len(inputs) :])}",
            f".p {len(marks)}",
            *(f"{marks_of(cube, len(inputs))} {''.join(row)}" for cube, row in marks.items()),
            ".e",
        ]
    )


def _words(names: Sequence[str]) -> list[str]:
    """Names as distinct words: the format has no way to quote a space or a comment mark."""
    words: dict[str, None] = {}
    for name in names:
        word = re.sub(r"[\s#]", "_", printable(name)) or "_"
        while word in words:
            word += "_"
        words[word] = None
    return list(words)
