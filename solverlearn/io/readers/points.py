"""Reading a table that has no labels."""

from collections.abc import Callable

from solverlearn.core.column import Kind
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted
from solverlearn.core.sample import Frame
from solverlearn.core.tabular.kinds import ColumnReader
from solverlearn.io.readers.formats import read_table
from solverlearn.io.readers.options import ReadOptions
from solverlearn.io.readers.request import ReadRequest
from solverlearn.io.readers.roles import roles_of
from solverlearn.io.readers.source import Source, content, naming, notices


def read_points(source: Source, options: ReadOptions, notify: Callable[[str], None]) -> Frame:
    """Every column that is not ignored is a feature, even one that numbers the rows."""
    with naming(source):
        request = ReadRequest(options, lambda table: None, every_row=True, of_points=True)
        table = read_table(content(source), request)
        if not table.count:
            raise InputError("there are no points" + (", only a header" if table.names else ""))
        roles = roles_of(table, options, labelled=False)
        reader = ColumnReader(table, request.notes, options.missing, options.decimal, options.date_format)
        columns = tuple(
            reader.feature(
                index, table.name(index) or f"x{place}", Kind.CATEGORY if index in roles.categorical else None
            )
            for place, index in enumerate(roles.features, 1)
        )
    layout = ", ".join([table.description, *([] if table.names else ["no header"])])
    summary = f"{counted(table.count, 'point')}, {counted(len(columns), 'feature')} ({layout})"
    for note in notices(source, [summary, *request.notes]):
        notify(note)
    return Frame(columns, table.count)
