"""Tables of bits for `--explain`."""

from solverlearn.core.outcome import Step
from solverlearn.core.phrases import phrase
from solverlearn.core.tables import BitTable

_ROWS = 16
_COLUMNS = 20


def table_step(text: str, table: BitTable) -> Step:
    more = ("...",) if len(table.columns) > _COLUMNS else ()
    lines = [("row", *map(phrase, table.variables[:_COLUMNS]), *more, "label")]
    for row in range(min(table.count, _ROWS)):
        cells = (str(column >> row & 1) for column in table.columns[:_COLUMNS])
        lines.append((str(table.sample.rows[row]), *cells, *more, "+" if table.labels[row] else "-"))
    if table.count > _ROWS:
        lines.append(("...", *[""] * (len(lines[0]) - 1)))
    return Step(text, tuple(lines))
