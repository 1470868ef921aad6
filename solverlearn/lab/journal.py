"""A CSV that grows as tasks finish, with a journal beside it from which an interrupted run resumes."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from solverlearn.core import limits
from solverlearn.core.errors import InputError
from solverlearn.lab.runner import Row
from solverlearn.output.files import StrPath, require_writable, write_atomically
from solverlearn.output.markup import csv_table


class Journal:
    """`done` holds the rows of each finished task. Without a path, that is all there is."""

    def __init__(
        self, path: StrPath | None, keys: Iterable[str], columns: Sequence[str], cells: Callable[[Row], Row] = dict
    ) -> None:
        """`cells` picks from a row what the CSV shows of it."""
        self._keys, self._columns, self._cells = list(keys), columns, cells
        self._files = None if path is None else (Path(path), _journal_path(path))
        self._started = False
        self.done: dict[str, list[Row]] = {}
        if self._files is not None:
            self._resume(self._files[1])

    @property
    def rows(self) -> list[Row]:
        """In the order of the tasks, whichever finished first."""
        return [row for key in self._keys for row in self.done.get(key, ())]

    @property
    def resumable(self) -> bool:
        return self._files is not None and bool(self.done)

    def add(self, key: str, rows: list[Row]) -> None:
        """Nothing is overwritten before the first result, so that a run which cannot start costs no earlier one."""
        self.done[key] = rows
        if self._files is None:
            return
        table, journal = self._files
        if not self._started:
            write_atomically(journal, (_entry(*each) for each in self.done.items()))
            self._rewrite(table)
            self._started = True
        else:
            _append(journal, _entry(key, rows))
            _append(table, self._lines(rows))

    def close(self) -> None:
        """Put the rows in order, and drop the journal if nothing is left to resume."""
        if self._files is not None and self.done:
            table, journal = self._files
            self._rewrite(table)
            if len(self.done) == len(self._keys):
                journal.unlink(missing_ok=True)

    def _resume(self, journal: Path) -> None:
        """A line that was cut short, or that belongs to other data or settings, is passed over."""
        wanted = set(self._keys)
        with suppress(FileNotFoundError), journal.open("rb") as file:
            limits.require(journal.stat().st_size, limits.RESULT_BYTES, f"bytes in {journal}", "delete it")
            for line in file:
                with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
                    key, rows = json.loads(line)
                    if key in wanted and self._lines(rows):
                        self.done[key] = rows

    def _rewrite(self, table: Path) -> None:
        write_atomically(table, [csv_table([self._columns]), self._lines(self.rows)])

    def _lines(self, rows: Iterable[Row]) -> str:
        return csv_table([[cells[name] for name in self._columns] for cells in map(self._cells, rows)])


def _journal_path(path: StrPath) -> Path:
    return Path(f"{path}.journal")


def require_journal(path: StrPath, inputs: Sequence[StrPath] = ()) -> None:
    require_writable(path, inputs)
    if Path(path).exists() and not Path(path).is_file():
        raise InputError(f"{path} is not an ordinary file, which rows need in order to be sorted and resumed")
    require_writable(_journal_path(path), inputs)


def _entry(key: str, rows: list[Row]) -> str:
    return json.dumps([key, rows]) + "\n"


def _append(path: Path, text: str) -> None:
    try:
        with path.open("ab") as file:
            file.write(text.encode(errors="replace"))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
