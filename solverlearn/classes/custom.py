"""Classes that users bring: a list of formulas, a class from a file, and the check of a class's clauses."""

import copyreg
import importlib.util
import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import islice, product
from pathlib import Path
from typing import Any, cast

import numpy as np

from solverlearn.classes.base import Capacity, ConceptClass, Quantity, Route
from solverlearn.classes.user_encoding import EveryLiteral, UserEncoding, table_of
from solverlearn.core.column import Column
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Expression
from solverlearn.core.phrases import phrase
from solverlearn.core.problem import Constraints, Context
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.core.tables import BitTable
from solverlearn.encodings.cnf import Encoding, RowClauses
from solverlearn.encodings.counting import at_most_one
from solverlearn.encodings.variables import Model
from solverlearn.formulas.parser import formula_from
from solverlearn.formulas.rewriting import conformed, literal_count
from solverlearn.reductions.base import Reduced, Reduction
from solverlearn.search.sat import SatSolver
from solverlearn.solvers.sat import Sat

_MOST_MODELS = 400
_MOST_COLUMNS = 3


@dataclass(frozen=True)
class _EachFormula(Reduction[Sample, BitTable]):
    formulas: tuple[Expression, ...]

    def apply(self, source: Sample, context: Context) -> Reduced[BitTable]:
        return Reduced(table_of(source, [conformed(each, source.frame) for each in self.formulas], context))


class _OneFormula(Encoding):
    def __init__(self, table: BitTable, constraints: Constraints) -> None:
        super().__init__(table, constraints)
        self.choices, cap = [self.variables.new("it is", each) for each in table.variables], constraints.single_literals
        small = [
            x
            for x, each in zip(self.choices, table.variables, strict=True)
            if cap is None or literal_count(each) <= cap
        ]
        self.fixed = [small, *at_most_one(self.choices, self.variables)]

    def group(self, row: int) -> RowClauses:
        right = self.table.row(row) == self.table.labels[row]
        return RowClauses([[choice for choice, fits in zip(self.choices, right, strict=True) if fits]])

    def decode(self, model: Model) -> Expression:
        return next(each for x, each in zip(self.choices, self.table.variables, strict=True) if x in model)


class FiniteClass(ConceptClass):
    """The class of just these formulas, each as text, in sympy or as a concept.

    >>> from solverlearn import learn
    >>> print(learn(Sample([[0, 1], [1, 0], [1, 1]], [0, 0, 1]), FiniteClass("mine", ["x1", "x1 & x2"])).concept)
    x1 and x2
    """

    def __init__(self, name: str, formulas: Iterable[Any]) -> None:
        if not isinstance(name, str) or isinstance(formulas, str) or not (formulas := list(formulas)):
            raise InputError('FiniteClass takes a name and a list of formulas, as in FiniteClass("mine", ["x1", "x2"])')
        vars(self).update(name=name, formulas=tuple(dict.fromkeys(formula_from(each).expression for each in formulas)))

    formulas: tuple[Expression, ...]

    def contains(self, concept: Concept, frame: Frame) -> bool:
        return any(conformed(each, frame) == concept.expression for each in self.formulas)

    def capacity(self, n: int) -> Capacity:
        return Capacity(Quantity(math.log(len(self.formulas)), f"log({len(self.formulas)})"))

    def routes(self) -> tuple[Route, ...]:
        return (Route("sat", _EachFormula(self.formulas), SatSolver(_OneFormula)),)


class AbsentClass(ConceptClass):
    """Stands in for the user's class that a result names. Its concept can be used, but its claims cannot be checked."""

    def __init__(self, name: str, k: int | None) -> None:
        vars(self).update(name=name, k=k)


def defined_at(place: str) -> ConceptClass | type[ConceptClass]:
    """From `FILE.py:NAME` or `MODULE:NAME`, which only the user gives, and never a result."""
    source, _, name = place.rpartition(":")
    try:
        found = getattr(_module_in(Path(source)) if source.endswith(".py") else import_module(source), name)
    except Exception as error:
        raise InputError(f"cannot load the class {place}: {type(error).__name__}: {error}") from error
    if not issubclass(found if isinstance(found, type) else type(found), ConceptClass):
        raise InputError(f"{place} is neither a subclass of solverlearn.ConceptClass nor a FiniteClass")
    if isinstance(found, type) and source.endswith(".py"):  # No other process could import it by its module's name.
        copyreg.pickle(found, lambda each: (_restored, (f"{Path(source).resolve()}:{name}", vars(each))))
    return cast(ConceptClass | type[ConceptClass], found)


def _restored(place: str, attributes: dict[str, Any]) -> ConceptClass:
    made = object.__new__(cast(type[ConceptClass], defined_at(place)))
    vars(made).update(attributes)
    return made


def _module_in(path: Path) -> Any:
    name = f"solverlearn_user:{path.resolve()}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        sys.modules[name] = module = importlib.util.module_from_spec(spec)  # A dataclass looks itself up there.
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def check_class(concept_class: ConceptClass) -> int:
    """Test a class's clauses against its own formulas, on the rows of up to three bits. Returns how many it tried.

    On a fault it raises InputError, whose `sample` holds a row on which the clauses are wrong, if there is one.
    """
    if isinstance(concept_class, FiniteClass):
        return len(concept_class.formulas)
    if not isinstance(concept_class, ConceptClass) or type(concept_class).routes is not ConceptClass.routes:
        raise InputError("check_class takes an instance of a class that defines variables, clauses and formula")
    tried = 0
    for width in range(1, _MOST_COLUMNS + 1):
        rows = np.array([*product((0, 1), repeat=width)] * 2)
        frame = Frame(tuple(Column.of_bits(f"x{j + 1}", rows[:, j]) for j in range(width)), len(rows))
        sample = assemble(frame, np.arange(len(rows)) < 2**width, Target())
        table = EveryLiteral().apply(sample, Context(Deadline())).image
        concepts = list(_checked_concepts(concept_class, table, None))
        for size in sorted(set(map(literal_count, concepts))):
            within = list(_checked_concepts(concept_class, table, size))
            functions = {evaluate(each, frame) for each in within}
            for each in concepts if len(within) < _MOST_MODELS else ():
                if literal_count(each) <= size and evaluate(each, frame) not in functions:
                    encoding = UserEncoding(concept_class, table, Constraints(size))
                    raise encoding.broken(f"with size={size}, its variables do not allow {phrase(each)!r}")
        tried += len(concepts)
    if not tried:
        raise UserEncoding(concept_class, table, Constraints()).broken("its variables allow no concept at all")
    return tried


def _checked_concepts(concept_class: ConceptClass, table: BitTable, size: int | None) -> Iterator[Expression]:
    """Some of the class's formulas. Each row's clauses can be met beside a formula just if it gets the row right."""
    encoding, sat = UserEncoding(concept_class, table, Constraints(size)), Sat(Deadline())
    sat.add(encoding.fixed)
    listing, demanded = encoding.variables.new(), [encoding.variables.new() for _ in range(table.count)]
    sat.add([*clause, -flag] for row, flag in enumerate(demanded) for clause in encoding.group(row).demands)

    def models() -> Iterator[Model]:
        while sat.satisfiable([listing]):
            yield (model := sat.model())
            sat.add([*clause, -listing] for clause in encoding.exclude(model))

    for model in islice(models(), _MOST_MODELS):
        formula = encoding.decode(model)
        chosen = [choice if choice in model else -choice for choice in encoding.choices]
        wrong = evaluate(formula, table.sample.frame) ^ table.positives
        for row, flag in enumerate(demanded):
            if (is_allowed := sat.satisfiable([*chosen, flag])) and wrong >> row & 1:
                raise encoding.broken(f"its clauses allow {phrase(formula)!r}, which is wrong", row)
            if not is_allowed and not wrong >> row & 1:
                raise encoding.broken(f"its clauses rule out {phrase(formula)!r}, which is right", row)
        yield formula
