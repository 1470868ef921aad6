"""Finding, in a file, the columns that a result was learned from."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from solverlearn.core.arrays import default_names
from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, listed
from solverlearn.core.sample import Frame, Target
from solverlearn.io.readers.formats import read_table
from solverlearn.io.readers.identifiers import is_id_name, is_number_name
from solverlearn.io.readers.labelled import Labelled, labelled
from solverlearn.io.readers.novelty import scale_notes, unseen_notes
from solverlearn.io.readers.options import DEFAULTS, FILE_OPTIONS, ReadOptions
from solverlearn.io.readers.recipe import Recipe
from solverlearn.io.readers.source import ZIP
from solverlearn.io.readers.table import BITS, Cells, Request, name_key, quoted
from solverlearn.io.readers.values import Values


@dataclass(frozen=True)
class Shape:
    """What was learned from: each feature's kind, the target, how the file was read, and known categories."""

    kinds: Mapping[str, str]
    target: Target
    reading: Mapping[str, Any]
    categories: Mapping[str, Collection[str]] = field(default_factory=dict)


class Matched:
    """A file whose columns are found by name, or by position where it has no header."""

    def __init__(
        self, data: bytes, shape: Shape, needed: Collection[str], given: ReadOptions = DEFAULTS, every_row: bool = False
    ) -> None:
        """`needed` names the features to read. `given` overrides what the result remembers about its file."""
        self._shape, self._recipe = shape, Recipe.from_json(shape.reading)
        self._every_row = every_row
        stated = {
            name: getattr(given, name) for name in FILE_OPTIONS if getattr(given, name) != getattr(DEFAULTS, name)
        }
        remembered = self._recipe.options()
        if not data.startswith(ZIP):
            remembered = replace(remembered, sheet=None)
        # A file saved in another way shares only the spelling of its cells with the first one.
        afresh = ReadOptions(missing=remembered.missing, decimal=remembered.decimal, encoding=remembered.encoding)
        try:
            self._read(data, replace(remembered, **stated), needed)
        except InputError as error:
            if afresh == remembered:
                raise
            try:
                self._read(data, replace(afresh, **stated), needed)
            except InputError:
                raise error from None

    def label_position(self, target: Target) -> int | None:
        if self._by_position:
            return self._label
        position = self._named_position(target.name)
        if position is None and not self._recipe.named and target.name == Target().name:
            last = max(index for index in range(len(self.table.columns)) if not self.table.is_filler(index))
            return None if last in self._positions.values() or self.table.outputs > 1 else last
        return position

    def examples(self, label: int, name: str) -> Labelled:
        return labelled(self.table, self.values, self.frame, label, name, self._weight, self.notes)

    def identifier(self, targets: Iterable[int]) -> tuple[str, Cells] | None:
        """A column that is no feature, label or weight, and whose name or else whose cells tell the rows apart."""
        table, used = self.table, {*self._positions.values(), *targets, self._weight}
        if table.sparse or table.outputs:
            return None
        spare = [index for index in range(len(table.columns)) if index not in used and not table.is_filler(index)]
        named = (index for index in spare if is_id_name(table.name(index)) or is_number_name(table.name(index)))
        distinct = (index for index in spare if len(set(table.columns[index].texts) - {""}) == table.count)
        found = next(chain(named, distinct), None)
        return None if found is None else (table.name(found) or f"column {found + 1}", table.columns[found])

    def _read(self, data: bytes, options: ReadOptions, needed: Collection[str]) -> None:
        names = list(self._shape.kinds)
        named = self._recipe.named if self._recipe.named is not None else names != default_names(len(names))
        known = frozenset(map(name_key, [*names, self._shape.target.name] if named else names))
        request = Request(options, [], known, named, self._every_row)
        self.table, self.notes = read_table(data, request), request.notes
        self.values = Values(self.table, request)
        self._places: dict[str, list[int]] = {}
        for index in range(len(self.table.names or ())):
            self._places.setdefault(name_key(self.table.name(index) or ""), []).append(index)
        self._positions = {name: place for name in names if (place := self._named_position(name)) is not None}
        self._by_position = self.table.names is None or not (named or self._positions or self.table.sparse)
        if self._by_position:
            self._place_by_position(names)
        else:
            weight_name = self._recipe.weight_name
            self._weight = self.table.weight if weight_name is None else self._named_position(weight_name)
        absent = [name for name in needed if name not in self._positions]
        if absent := [name for name in absent if not (self.table.sparse and re.fullmatch(r"x\d+", name))]:
            present = listed(map(quoted, self.table.names or ()))
            cure = " (--sheet chooses another sheet)" if data.startswith(ZIP) else ""
            raise InputError(f"there is no column {listed(map(quoted, absent))}; the first row has {present}{cure}")
        self.frame = Frame(tuple(map(self._column, needed)), self.table.count)
        percentages = [name for name, index in self._positions.items() if index in self.values.percentages]
        self.notes += scale_notes(self.frame, percentages, self._recipe)
        if self._every_row:
            self.notes += unseen_notes(self.frame, self._shape.categories, self._recipe)

    def _named_position(self, name: str) -> int | None:
        """The column of that name, or else of that name in another case. Of twins, the one that was not left out."""
        places = self._places.get(name_key(name), [])
        exact = [index for index in places if self.table.name(index) == name]
        places = exact or [index for index in places if self.table.name(index) not in self._shape.kinds]
        if len(places) > 1:
            places = [index for index in places if index + 1 not in (self._recipe.left_out or ())]
            if len(places) != 1:
                raise InputError(f"several columns share the name {quoted(name)}")
        return places[0] if places else None

    def _place_by_position(self, names: Sequence[str]) -> None:
        """The file has the columns of the original, those without the labels, or the features alone."""
        recipe, width = self._recipe, len(self.table.columns)
        original = recipe.width or len(names) + 1
        label = recipe.label or original
        while width > original and self.table.is_filler(width - 1):
            width -= 1
        if width == len(names):
            self._label, self._weight, features = None, None, list(range(width))
        elif width in (original, original - 1):
            if width == original and label in (1, original) and self._has_signs(original - label, label - 1):
                label = original + 1 - label  # `+ 0 1 1` in one file, and `011 +` in the other
            present = [position for position in range(1, original + 1) if width == original or position != label]
            if width < original:
                self.notes.append(f"one column fewer than in training, so taking column {label}, the labels, as absent")
            index = {position: place for place, position in enumerate(present)}
            self._label, self._weight = index.get(label), index.get(recipe.weight or 0)
            others = {label, recipe.weight, *(recipe.left_out or ())}
            features = [index[position] for position in present if position not in others]
        else:
            raise InputError(
                f"there are {counted(width, 'column')} and no names to match, but the result was learned from "
                f"{counted(len(names), 'feature')} in {counted(original, 'column')}"
            )
        if len(features) != len(names):
            raise InputError("the result is damaged: its features do not match the columns that it remembers")
        if self.table.names is not None:
            self.notes.append("the result knows none of these column names, so columns are matched by position")
        self._positions = dict(zip(names, features, strict=True))

    def _has_signs(self, index: int, instead_of: int) -> bool:
        """Whether the labels + and - stand in one column, and bits where they were expected."""
        signs, bits = (set(self.table.columns[each].texts[:3]) for each in (index, instead_of))
        plain = not (self._recipe.left_out or self._recipe.weight)
        return plain and self._shape.target.positive in ("+", "-") and signs <= {"+", "-"} and bits <= set(BITS)

    def _column(self, name: str) -> Column:
        if name not in self._positions:
            return Column.of_bits(name, np.zeros(self.table.count, np.int8))
        kind = self._shape.kinds.get(name)
        if kind not in list(Kind):
            raise InputError(f"the result is damaged: it gives no kind for column {quoted(name)}")
        known = self._shape.categories.get(name, ()) if kind == Kind.CATEGORY else ()
        if known and self._every_row:
            known = {*known, *(self._recipe.categories or {}).get(name, ())}
        return self.values.feature(self._positions[name], name, Kind(kind), known)
