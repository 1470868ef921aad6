"""One reader for each file format. The content says which, so that names and pipes do not matter."""

import codecs
import re
from collections.abc import Callable, Sequence
from itertools import islice

from solverlearn.core.errors import InputError
from solverlearn.data import arff, bit_strings, libsvm, pla, records
from solverlearn.data import truth_tables as minterm_lists
from solverlearn.data.cells import RawTable
from solverlearn.data.data_rows import without_filler, without_footer
from solverlearn.data.layout import ReadRequest
from solverlearn.data.source import ENCODINGS, ZIP, decoded, lines_of
from solverlearn.data.truth_tables import with_outputs
from solverlearn.data.workbook import read_workbook

_READERS: dict[str, tuple[Callable[[Sequence[str]], bool], Callable[[bytes, ReadRequest], RawTable]]] = {
    "jsonl": (records.is_json_lines, records.read_json_lines),
    "arff": (arff.is_arff, arff.read_arff),
    "pla": (pla.is_pla, pla.read_pla),
    "minterms": (minterm_lists.is_minterm_list, minterm_lists.read_minterm_list),
    "libsvm": (libsvm.is_libsvm, libsvm.read_libsvm),
    "bits": (bit_strings.is_bit_strings, bit_strings.read_bit_strings),
}
_NOT_TABLES = {
    r'(\[\s*)?\{\s*"[^"]*"\s*:': "JSON, not a table of examples",
    r"<(\?xml|!doctype|html)": "a web page or XML, not a table of examples",
    r"targets, *factors\n": "a Boolean network; write each line as a formula with a new name, as in next_a = b & !c",
    r"version https://git-lfs": "a Git LFS pointer, not a table of examples",
    r"(c([ \t].*)?\n)*p (edge|col|w?cnf) \d": "a DIMACS graph or formula, not a table of examples",
    r"\\begin\{tabular|.* & .*\\\\.*\n.* & .*\\\\": "LaTeX, not a table of examples",
    r"(.* \d+:\S+\n)*\d+(,\d+)+ \d+:\S+( \d+:|$)": "LIBSVM with several labels a row; keep one label in each",
    r".*\t.*\n(?=.*(continuous|discrete))((continuous|discrete|string|time)(\t|\n))+(class|meta|ignore)": (
        "Orange's table with three lines of header; delete the second and the third, and name the class with --target"
    ),
}


def read_table(data: bytes, request: ReadRequest) -> RawTable:
    """It fills in the request's layout, unless that is to be replayed."""
    options, layout = request.options, request.layout
    if options.input_format == "xlsx" or data.startswith(ZIP):
        layout.format, table = "xlsx", read_workbook(data, request)
    elif options.sheet is not None:
        raise InputError("--sheet chooses a sheet of an xlsx workbook, but this is a text file")
    elif options.input_format == "parquet" or data.startswith(records.PARQUET):
        layout.format = "parquet"
        return records.read_parquet(data)
    else:
        text = _trimmed(_text(data, request), options.skip, options.skip_footer or 0)
        if request.of_points and not options.input_format and (plain := bit_strings.without_tuples(text)) != text:
            layout.format, text = "csv", plain
        elif not request.replay:
            layout.format = options.input_format or ("csv" if options.delimiter else _recognised(text, request))
        if layout.format in _READERS:
            return _READERS[layout.format][1](text, request)
        from solverlearn.data.delimited import read_delimited

        table = read_delimited(text, request)
    return without_footer(with_outputs(without_filler(table, request), request), request)


def _text(data: bytes, request: ReadRequest) -> bytes:
    stated = request.layout.encoding if request.replay else request.options.encoding
    try:
        own = stated and codecs.lookup(stated).name.replace("-", "_")
    except (LookupError, ValueError):
        raise InputError(f"{stated!r} is not a known text encoding") from None
    is_sure = request.replay or request.encoding_is_stated or b"\x1b" in data  # ISO 2022 passes for UTF-8.
    text, request.layout.encoding = decoded(data, [*ENCODINGS[: 0 if is_sure else 3], own] if own else ENCODINGS)
    if request.layout.encoding == "cp1252" and not stated:
        request.notes.append("not UTF-8, so read as Windows-1252 (--encoding chooses)")
    return text


def _trimmed(text: bytes, above: int, below: int) -> bytes:
    """Without its last lines, and with its first ones empty, so that the others keep their numbers."""
    if below:
        text = (b"\n" + text.rstrip(b" \n")).rsplit(b"\n", min(below, len(text)))[0][1:]
    if above:
        *skipped, rest = (text + b"\n").split(b"\n", min(above, len(text) + 1))
        return b"\n".join(
            [skipped[0] if skipped[0].startswith((b"sep=", b'"sep=')) else b"", *[b""] * len(skipped[1:]), rest[:-1]]
        )
    return text


def _recognised(text: bytes, request: ReadRequest) -> str:
    stripped = (line.strip() for line in lines_of(text))
    lines = list(islice((line for line in stripped if line and not line.startswith(("#", "%", "```"))), 40))
    for pattern, what in () if records.is_json_lines(lines) else _NOT_TABLES.items():
        if re.match(pattern, "\n".join(line[:200] for line in lines), re.IGNORECASE):
            raise InputError(f"this is {what}")
    name = next((name for name, (fits, _) in _READERS.items() if lines and fits(lines)), "csv")
    if name == "csv" and not request.had_header:
        bit_strings.refuse_near_misses(lines)
    return name
