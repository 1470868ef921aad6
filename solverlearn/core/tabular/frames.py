"""The features of data in memory: typed as a file's are for learning, and as in training for predicting."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.categories import respelled
from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError, warn
from solverlearn.core.expression import Expression, Literal, atoms, tested_categories
from solverlearn.core.moments import Moment
from solverlearn.core.phrases import listed, quoted
from solverlearn.core.tabular.arrays import table_of, vector_of
from solverlearn.core.tabular.cells import category_column
from solverlearn.core.tabular.identifiers import Suspicion, suspicion
from solverlearn.core.tabular.kinds import ColumnReader
from solverlearn.core.tabular.labels import weighed
from solverlearn.core.tabular.spellings import MISSING_MARKS
from solverlearn.core.tabular.table import RawTable
from solverlearn.core.tabular.text_column import CellFormat, formats_json
from solverlearn.core.weights import Weights


def features_of(
    X: Any, names: Sequence[str] | None = None, categorical: Collection[str] = ()
) -> tuple[tuple[Column, ...], dict[str, Any]]:
    """The columns, and the record of how they were read. `categorical` holds names, or is "all"."""
    table, notes = table_of(X, names), list[str]()
    names, reader = table.names or (), ColumnReader(table, notes)
    chosen = set(names if categorical == "all" else [categorical] if isinstance(categorical, str) else categorical)
    if unknown := chosen - set(names):
        raise InputError(f"categorical names {listed(sorted(map(repr, unknown)))}, but the columns are {listed(names)}")
    columns = [reader.feature(i, name, Kind.CATEGORY if name in chosen else None) for i, name in enumerate(names)]
    for index, column in enumerate(columns):
        if column.name not in chosen and suspicion(column, column.name, index == 0, columns) is not Suspicion.NONE:
            notes.append(f"{table.title(index)} may be an identifier, which predicts nothing; if so, leave it out")
    if marks := sorted(reader.marks_met - {""}):
        notes.append(f"{listed(map(quoted, marks))} read as missing")
    warn(notes)
    return tuple(columns), formats_json({names[index]: each for index, each in reader.formats.items()})


def weights_of(name: str, weights: Any, count: int) -> tuple[NDArray[np.intp], Weights]:
    """The positions of the rows that weigh anything, and their weights."""
    if weights is None:
        return np.arange(count), Weights()
    column = ColumnReader(vector_of(name, weights, count), []).feature(0, name)
    return weighed(column, lambda row: f"row {row + 1}")


def new_features(
    table: RawTable, expressions: Iterable[Expression], trained: Mapping[str, tuple[Kind, CellFormat]] | None = None
) -> tuple[Column, ...]:
    """The columns that the expressions test. Without a record of the training, the tests tell each column's kind."""
    expressions = list(expressions)
    reader, tested = ColumnReader(table, []), tested_categories(expressions)
    places = {name: index for index, name in enumerate(table.names or ())}
    columns = []
    for name, guessed in _kinds_tested(expressions).items():
        if name not in places:
            raise InputError(f"the data has no column {name!r}")
        known = trained[name] if trained else guessed
        columns.append(
            reader.as_trained(places[name], name, *known, tested.get(name, ()))
            if known
            else reader.feature(places[name], name)
        )
    return tuple(columns)


def aligned(column: Column, tested: Collection[str]) -> Column:
    """A column that is typed already, with its truth values and codes spelled as a concept spells them."""
    if not tested or column.kind is Kind.NUMBER:
        return column
    return category_column(column.name, respelled(column.level_texts(), tested), column.codes)


def _kinds_tested(expressions: Iterable[Expression]) -> dict[str, tuple[Kind, CellFormat] | None]:
    """None for a coordinate, which may be a number, a date or a duration."""
    kinds: dict[str, tuple[Kind, CellFormat] | None] = {}
    for atom in {atom for expression in expressions for atom in atoms(expression)}:
        match atom:
            case Literal(name, _, None):
                kinds.setdefault(name, (Kind.CATEGORY, CellFormat([" ", *MISSING_MARKS])))
            case Literal(name, _, value):
                kind = (
                    Kind.CATEGORY if isinstance(value, str) else Kind.BOOLEAN if isinstance(value, int) else Kind.NUMBER
                )
                kinds[name] = kind, CellFormat(moment=value.name if isinstance(value, Moment) else "")
            case str():
                kinds[atom] = None
    return kinds
