"""A user's formula as a concept of some class, over the columns of some data."""

from solverlearn.classes.base import ConceptClass
from solverlearn.core.concept import Concept
from solverlearn.core.errors import InputError
from solverlearn.core.expression import And, Cases, Expression, Linear, Literal, Sphere
from solverlearn.core.sample import Sample
from solverlearn.formulas.parser import Formula
from solverlearn.formulas.rewriting import children, conformed, folded, joined, rebuilt


def concept_from(formula: Formula, concept_class: ConceptClass, sample: Sample, what: str = "the start") -> Concept:
    """Denials may be moved and brackets dropped, but the formula must otherwise have the class's shape."""
    frame = sample.frame
    expression = _flattened(conformed(formula.expression, frame))
    concept = concept_class.form.written(expression)
    if concept is None and not isinstance(expression, Cases):
        concept = concept_class.form.written(folded(expression, frame))
    if concept is None:
        raise InputError(f"{what} does not have the form of a {concept_class.title}; write it as `learn` prints one")
    return concept


def _flattened(expression: Expression) -> Expression:
    """With each AND inside an AND merged into it, as that of a range such as `1 < x < 5` must be."""
    if isinstance(expression, Literal | Linear | Sphere):
        return expression
    parts = list(map(_flattened, children(expression)))
    return joined(And, parts) if isinstance(expression, And) else rebuilt(expression, parts)
