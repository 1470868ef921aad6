"""What a user can say about a data file. The command line imports this at start-up, so it stays light."""

from collections.abc import Sequence
from dataclasses import dataclass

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
