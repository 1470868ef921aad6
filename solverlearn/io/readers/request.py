"""What the reader of a format is told, and what it reports back."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from solverlearn.core.tabular.cells import cleaned
from solverlearn.core.tabular.table import RawTable
from solverlearn.io.readers.options import ReadOptions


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


@dataclass
class ReadRequest:
    options: ReadOptions
    label_of: Callable[[RawTable], int | None]
    """Finds the column of labels."""
    layout: FileLayout = field(default_factory=FileLayout)
    replay: bool = False
    """Whether the layout is known, and not to be worked out."""
    notes: list[str] = field(default_factory=list)

    # For a file to which a result is applied:
    names: Collection[str] = ()
    """The result's columns, as `name_key` spells them."""
    had_header: bool | None = None
    every_row: bool = False
    """Whether any row that could be data counts, as it must if predictions are to line up with rows."""
    released_rows: int | None = None
    """How many rows the first release read in this file."""
    categories: Collection[str] = ()
    """Those that its columns are known to hold."""

    ragged: dict[int, list[str]] = field(default_factory=dict)
    """By line, the rows that are not of the table's width."""

    of_points: bool = False
    """Whether the rows have no labels, and no result to say what they should hold."""
    keeps_cubes: bool = False
    """Whether a PLA is wanted as it is written, with a row for each cube."""
    pla_type: str | None = None

    @property
    def replays_rows(self) -> bool:
        """A row that training passed over for want of a label may still be one to predict."""
        return self.replay and not self.every_row

    def knows(self, cells: Iterable[str]) -> bool:
        """Whether each filled cell is a known category or a stated mark for a missing one, which makes a row data."""
        return all(not cell or cell in self.categories or cell in (self.options.missing or ()) for cell in cells)


def name_key(name: str) -> str:
    return " ".join(cleaned(name).casefold().split())
