"""One reader for each file format. The content says which, so that names and pipes do not matter."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from solverlearn.core.errors import InputError
from solverlearn.io.readers import arff, bit_strings, delimited, libsvm, notations, pla
from solverlearn.io.readers.source import ZIP, decoded, lines_of
from solverlearn.io.readers.table import Request, Table

_READERS: dict[str, tuple[Callable[[Sequence[str]], bool], Callable[[str, Request], Table]]] = {
    "arff": (arff.is_arff, arff.read_arff),
    "pla": (pla.is_pla, pla.read_pla),
    "libsvm": (libsvm.is_libsvm, libsvm.read_libsvm),
    "bits": (bit_strings.is_bit_strings, bit_strings.read_bit_strings),
    "csv": (lambda _: True, delimited.read_delimited),
}
_NOT_TABLES = {
    r'(\[\s*)?\{\s*"[^"]*"\s*:': "JSON",
    r"<(\?xml|!doctype|html)": "a web page or XML",
    r"version https://git-lfs": "a Git LFS pointer",
    r"(c([ \t].*)?\n)*p (edge|col|w?cnf) \d": "a DIMACS graph or formula",
    r"\\begin\{tabular|.* & .*\\\\.*\n.* & .*\\\\": "LaTeX",
}


def read_table(data: bytes, request: Request) -> Table:
    options = request.options
    if options.input_format == "xlsx" or data.startswith(ZIP):
        from solverlearn.io.readers.workbook import read_workbook  # zipfile is slow to import

        return read_workbook(data, request)
    if options.sheet is not None:
        raise InputError("--sheet chooses a sheet of an xlsx workbook, but this is a text file")
    text = decoded(data, options.encoding, request.notes)
    body = _blanked(text, options.skip)
    name = options.input_format or ("csv" if options.delimiter else _recognised(body, request))
    return _READERS[name][1](text if name == "csv" else body, request)  # A skipped line may name the delimiter.


def _blanked(text: str, lines: int) -> str:
    """With its first lines empty, so that the others keep their numbers."""
    if not lines:
        return text
    *skipped, rest = (text + "\n").split("\n", min(lines, len(text) + 1))
    return "\n" * len(skipped) + rest


def _recognised(text: str, request: Request) -> str:
    stripped = (line.strip() for line in lines_of(text))
    lines = list(islice((line for line in stripped if line and not line.startswith(("#", "%", "```"))), 40))
    for pattern, what in _NOT_TABLES.items():
        if re.match(pattern, "\n".join(line[:200] for line in lines), re.IGNORECASE):
            raise InputError(f"this is {what}, not a table of examples")
    name = next(name for name, (fits, _) in _READERS.items() if fits(lines)) if lines else "csv"
    if name == "csv" and not request.had_header:
        notations.refuse_near_misses(lines)
    return name
