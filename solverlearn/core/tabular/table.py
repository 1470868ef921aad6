"""What a reader makes of a file, and `arrays` of a data frame: cells that have no kind or role yet."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.tabular.cells import Cells

DIVIDERS = ("->", "=>", "→", "↦", ":", "│", "|")


@dataclass(frozen=True, eq=False)
class RawTable:
    columns: Sequence[Cells]
    names: Sequence[str] | None
    lines: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """The line of the file on which each row starts, if rows have lines."""
    description: str = ""
    label: int | None = None
    """The column of labels, where the format fixes it."""
    weight: int | None = None
    outputs: int = 0
    """How many of the last columns are outputs of a circuit, in which a missing cell is a don't-care."""
    sparse: bool = False
    """Whether a column that the file never mentions is all 0."""
    missing: tuple[str, ...] | None = None
    """The marks of a missing cell, where the format fixes them."""
    usual_decimal: str | None = "."
    """How to read 1.234 when nothing else tells."""
    in_memory: bool = False
    """A data frame could have held numbers and missing cells, so its text stays text in any doubt."""

    @property
    def count(self) -> int:
        return len(self.columns[0].codes)

    @property
    def used(self) -> list[int]:
        """The columns, without those that have neither name nor value, or only a divider such as `->`."""

        def is_filler(name: str, texts: Sequence[str]) -> bool:
            is_divider = len(texts) == 1 and texts[0] in DIVIDERS and name in ("", texts[0])
            return is_divider or not (name or any(texts))

        names = self.names or [""] * len(self.columns)
        return [index for index, cells in enumerate(self.columns) if not is_filler(names[index], cells.texts)]

    def take(self, rows: NDArray[np.intp]) -> "RawTable":
        return replace(self, columns=[cells.take(rows) for cells in self.columns], lines=self.lines[rows])

    def name(self, column: int) -> str | None:
        """None without a header. A column that the header leaves blank is called after its position."""
        if not self.names or self.names[column]:
            return self.names[column] if self.names else None
        name = f"column {column + 1}"
        while name in self.names:
            name += "'"
        return name

    def title(self, column: int) -> str:
        name = self.names[column] if self.names else ""
        return f"column {name!r}" if name else f"column {column + 1}"

    def place(self, row: int, column: int) -> str:
        line = "" if not len(self.lines) or self.lines[row] == row + 1 else f" (line {self.lines[row]})"
        return f"row {row + 1}{line}, {self.title(column)}"
