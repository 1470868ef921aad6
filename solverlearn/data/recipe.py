"""What a user can say about a data file, and what a result remembers about it, to read it and others like it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin

from solverlearn.core import limits
from solverlearn.core.categories import answers
from solverlearn.core.errors import InputError

INPUT_FORMATS = ("csv", "bits", "xlsx", "parquet", "jsonl", "arff", "libsvm", "pla")
FILE_OPTIONS = (
    "header",
    "missing",
    "skip",
    "skip_footer",
    "delimiter",
    "decimal",
    "date_format",
    "encoding",
    "input_format",
    "sheet",
)
"""The options that describe a file itself, whatever is learned from it."""

ColumnRef = str | int
"""A name, or a position from 1. Where several columns may be given, also a list or a range such as "1,4-6"."""


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left at its default is worked out from the file."""

    target: ColumnRef | None = None
    positive: str | None = None
    ignore: tuple[ColumnRef, ...] = ()
    keep: tuple[ColumnRef, ...] = ()
    categorical: tuple[ColumnRef, ...] = ()
    weight: ColumnRef | None = None
    header: bool | None = None
    missing: Sequence[str] | None = None
    skip: int = 0
    skip_footer: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    encoding: str | None = None
    input_format: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        if self.input_format not in (None, *INPUT_FORMATS):
            raise InputError(f"--input-format is one of {', '.join(INPUT_FORMATS)}, not {self.input_format!r}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is '.' or ',', not {self.decimal!r}")
        for flag, lines in ("--skip", self.skip), ("--skip-footer", self.skip_footer or 0):
            if not isinstance(lines, int) or lines < 0:
                raise InputError(f"{flag} is a number of lines, not {lines!r}")
        if self.date_format is not None and "%" not in str(self.date_format):
            raise InputError(f"--date-format is a pattern such as '%d/%m/%Y', not {self.date_format!r}")
        if not isinstance(self.header, bool | None):  # To pandas, header=0 means that there is one.
            raise InputError(f"header is True or False, not {self.header!r}; skip= leaves out lines above it")
        delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(self.delimiter or "", self.delimiter)
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n\0'):
            raise InputError(f"--delimiter is one character, 'tab' or 'space', not {self.delimiter!r}")
        object.__setattr__(self, "delimiter", delimiter)


DEFAULTS = ReadOptions()


_VALUES = ("categories", "example")
"""The fields of a `CellFormat` that quote the data."""


@dataclass
class FileLayout:
    """Where a file's table is. A result saves it, and so reads the file with this checksum again without a guess."""

    checksum: int = -1
    format: str = ""
    encoding: str = ""
    sheet: str = ""
    delimiter: str = ""
    groups: list[int] = field(default_factory=list)
    """How many values each cell holds, in a table such as `a b | y`."""
    width: int = 0
    header: int = 0
    """The line that names the columns, if any."""
    unnamed: int = 0
    """How many columns come before its first name."""
    first_line: int = 1
    skipped: list[int] = field(default_factory=list)
    """The later lines that hold something, but no data."""
    outputs: int = 0
    """How many of the last columns are outputs; -1 if the labels come first."""

    def __post_init__(self) -> None:
        counts = (self.width, self.header, self.unnamed, self.first_line - 1, self.outputs + 1, *self.groups)
        fits = self.unnamed <= self.width <= limits.COLUMNS and all(0 <= count <= limits.CELLS for count in counts)
        is_separator = len(self.delimiter) == 1 and self.delimiter not in '"\r\n\0'
        if not fits or (self.format == "csv" and not (self.width and is_separator)):
            raise InputError("the result is damaged: its layout is that of no file")


@dataclass
class CellFormat:
    """How a column's cells were written. A result saves it, so that new rows are read in the same way."""

    missing: list[str] = field(default_factory=list)
    """The texts that were read as missing."""
    decimal: str = ""
    """The decimal mark, where the numbers were not plain."""
    symbols: str = ""
    """The characters in those numbers that a plain one would not have, with "-" only where it came last."""
    moment: str = ""
    """"date" or "duration", for such a column."""
    dates: list[str] = field(default_factory=list)
    """The dates' formats for `strptime`, or "iso"."""
    example: str = ""
    """The longest of the dates or durations, as it was written."""
    categories: list[str] = field(default_factory=list)
    """All of them, if they are few."""
    spellings: dict[str, str] = field(default_factory=dict)
    """The texts that were read as another: `Y` as `yes`."""

    @property
    def is_of_bits(self) -> bool:
        """Whether the categories are the numbers 0 and 1, as they are where such a column has missing cells."""
        return self.categories == ["0", "1"]

    def written(self, categories: Collection[str]) -> list[str]:
        """The categories, and the texts that were read as one of them."""
        return [*categories, *(spelling for spelling, meaning in self.spellings.items() if meaning in categories)]


def formats_json(formats: Mapping[str, CellFormat]) -> dict[str, Any]:
    """The part of a result's `reading` that holds whatever is not the default."""
    saved = {name: {key: value for key, value in vars(each).items() if value} for name, each in formats.items()}
    return {"formats": {name: each for name, each in saved.items() if each}}


@dataclass(frozen=True)
class Recipe:
    """Positions count from 1. For a result that was learned from data in memory, only `formats` is set."""

    named: bool | None = None
    """Whether the file named its columns."""
    width: int | None = None
    label: int | None = None
    outputs: list[int] | None = None
    """All the columns of labels, if there are several."""
    weight: int | None = None
    weight_name: str | None = None
    left_out: list[int] = field(default_factory=list)
    layout: FileLayout | None = None
    """The first release saved none."""
    formats: dict[str, CellFormat] = field(default_factory=dict)
    """By the column's name."""
    enumerated: bool | None = None
    """Whether the rows were listed from cubes, and so were not drawn."""

    # The rest is what the user said about the file.
    header: bool | None = None
    missing: list[str] | None = None
    skip: int | None = None
    skip_footer: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    encoding: str | None = None
    input_format: str | None = None
    sheet: str | int | None = None

    def format_of(self, name: str) -> CellFormat:
        return self.formats.get(name) or CellFormat()

    def options(self) -> ReadOptions:
        return ReadOptions(**{name: value for name in FILE_OPTIONS if (value := getattr(self, name)) is not None})

    def to_json(self) -> dict[str, Any]:
        stated = {name: value for name, value in vars(self).items() if value is not None}
        return stated | formats_json(self.formats) | ({"layout": vars(self.layout)} if self.layout else {})

    @staticmethod
    def of(readings: Iterable[Mapping[str, Any]]) -> "Recipe":
        """For the results of several labels or outputs. Each knows the values only of the columns that it tests."""
        first, *others = map(Recipe.from_json, readings)
        for name, other in (item for recipe in others for item in recipe.formats.items()):
            first.formats[name] = max(first.format_of(name), other, key=lambda x: sum(map(bool, vars(x).values())))
        return first

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Recipe":
        """The data may come from anyone's file. Keys that a later version added are passed over."""
        recipe: Recipe = _checked(dict(data), Recipe, "reading")
        if "formats" not in data:  # The first release had a field for each part of a format.
            for name, categories in _checked(data.get("categories", {}), dict[str, list[str]], "categories").items():
                recipe.formats[name] = CellFormat(categories=categories)
            for name in _checked(data.get("percentages", []), list[str], "percentages"):
                recipe.formats[name] = CellFormat(symbols="%")
            for name, merged in _checked(data.get("spellings", {}), dict[str, dict[str, str]], "spellings").items():
                saved = recipe.format_of(name)
                if answers(saved.categories) or any(len(a + b) > 2 for a, b in merged.items()):
                    saved.spellings = merged
                else:  # It took the alleles T and t for one, and what it proved about them must not pass.
                    saved.categories += merged
        return recipe


def without_values(reading: Mapping[str, Any], kept: Collection[str]) -> Mapping[str, Any]:
    """A recipe's JSON in which every column but those `kept` says how its cells are written, and not what they hold."""
    if "formats" not in reading:
        return reading
    formats = {
        name: {key: value for key, value in each.items() if name in kept or key not in _VALUES}
        for name, each in reading["formats"].items()
    }
    return {**reading, "formats": {name: each for name, each in formats.items() if each}}


def _checked(value: Any, kind: Any, path: str) -> Any:
    """JSON data as the type that is declared for it."""
    if isinstance(kind, UnionType):
        kind = next((each for each in get_args(kind) if type(value) is each), get_args(kind)[0])
    if type(value) is not (dict if is_dataclass(kind) else get_origin(kind) or kind):
        raise InputError(f"the result is damaged: {path} has the wrong type")
    if isinstance(value, list):
        return [_checked(item, get_args(kind)[0], path) for item in value]
    if get_origin(kind) is dict:
        return {key: _checked(item, get_args(kind)[1], path) for key, item in value.items()}
    if isinstance(value, dict):
        return kind(
            **{f.name: _checked(value[f.name], f.type, f"{path}.{f.name}") for f in fields(kind) if f.name in value}
        )
    return value
