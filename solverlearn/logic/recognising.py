"""A user's formula as a concept of some class, over the columns of some data."""

from decimal import Decimal

from solverlearn.classes.base import ConceptClass
from solverlearn.core.concept import Concept
from solverlearn.core.errors import InputError
from solverlearn.core.expression import And, Cases, Expression, Linear, Literal, Not, Op, Sphere
from solverlearn.core.numbers import cut_between, exact_sum
from solverlearn.core.sample import Frame, Sample
from solverlearn.symbolic.formula import Formula
from solverlearn.symbolic.reshaping import children, rebuilt
from solverlearn.symbolic.rewriting import conformed, folded, joined


def concept_from(formula: Formula, concept_class: ConceptClass, sample: Sample, what: str = "the start") -> Concept:
    """Denials may be moved and brackets dropped, but the formula must otherwise have the class's shape."""
    frame = sample.frame
    expression = _on_data(conformed(formula.expression, frame), frame)
    concept = concept_class.form.written(expression)
    if concept is None and not isinstance(expression, Cases):
        concept = concept_class.form.written(folded(expression, frame))
    if concept is None:
        raise InputError(f"{what} does not have the form of a {concept_class.title}; write it as `learn` prints one")
    return concept


def _on_data(expression: Expression, frame: Frame) -> Expression:
    """With `x < t`, which no one literal says, as a threshold that passes the same rows."""
    if isinstance(expression, Literal | Linear | Sphere):
        return expression
    parts = list(children(expression))
    for place, part in enumerate(parts if isinstance(expression, And) else ()):
        match part:
            case Not(Literal(name, Op.GE, Decimal() as limit)) if Literal(name, Op.LE, limit) in parts:
                seen = frame.column(name).numbers
                below = seen.count_below(limit, inclusive=False)
                cut = cut_between(seen[below - 1] if below else type(limit)(exact_sum(limit, -1)), limit)
                parts[place] = parts[parts.index(Literal(name, Op.LE, limit))] = Literal(name, Op.LE, cut)
    parts = [_on_data(part, frame) for part in parts]
    return joined(And, parts) if isinstance(expression, And) else rebuilt(expression, parts)
