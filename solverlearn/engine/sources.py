"""What a command means by SOURCE: a file if one has that name, and otherwise a formula."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Outcome, Run
from solverlearn.core.phrases import listed, quoted
from solverlearn.core.sample import Sample
from solverlearn.data.new_rows import read_again
from solverlearn.data.pla import is_pla
from solverlearn.data.recipe import DEFAULTS, ReadOptions
from solverlearn.data.samples import read_function, read_samples
from solverlearn.data.source import Source, content, decoded, naming, source_name
from solverlearn.formulas.parser import ParsedFormula, parse, wired
from solverlearn.output.result_reader import outcomes_in, parse_document

_FILE_NAME = re.compile(r"[\w.~-]*([/\\][\w.-]+)*\.(?i:json|pla|csv|tsv|txt|arff|xlsx|gz|zip)|[.~]*(/[\w.-]+)+")
_COMMENT = re.compile(r"\s*(#\s.*)?")
_NAMED = re.compile(r"\s*(assign +)?[^\W\d][\w.\[\]]* *(\([^()]*\))? *=(?![=>])|.*  # (?P<name>.+ = .+)")
_LIKE_A_HEADER = re.compile(r'[\w\s,;|".\[\]]+')
_CONTINUED = re.compile(r"[^\W\d].*([&|^+(]|\b(and|or))\s*\n\s*[~(]*[^\W\d]|\n\s*([&|^+]|(and|or)\b) *[~(]*[^\W\d]")


def is_path(source: object) -> bool:
    """Whether it is a path, or text that can only be meant as one."""
    return isinstance(source, os.PathLike) or (isinstance(source, str) and bool(_FILE_NAME.fullmatch(source)))


def resolve(
    source: Source,
    names: Collection[str] = (),
    notify: Callable[[str], None] = lambda _: None,
    as_function: ReadOptions | None = None,
    like: Sequence[Run] = (),
) -> tuple[ParsedFormula, ...] | tuple[Outcome, ...] | tuple[Sample, ...]:
    """The formulas, saved outcomes or labelled tables that the source holds: one for each output.

    `names` are columns that a formula may mention, and `notify` hears how a table was read. With options
    `as_function`, a table or a PLA comes as one `BooleanFunction` with all its outputs. A table that has the columns
    of the runs `like` is read as their data was.
    """
    if isinstance(source, str) and source != "-" and not os.path.exists(os.path.expanduser(source)):
        if _FILE_NAME.fullmatch(source) and source not in names:
            raise InputError(f"cannot read {source_name(source)}: no such file")
        return _announced((parse(source, names),), source, names, notify)
    with naming(source):
        text = _text(data := content(source))
        lines = [line for line in text.splitlines() if not _COMMENT.fullmatch(line)]
        is_result = bool(re.match(r"\s*\{(?![\\<>|'}])", text))  # LaTeX may begin with a sign such as {\mu}.
        if not is_result and (formulas := _formulas(text, lines, names)):
            return _announced(wired(formulas, notify), text, names, notify)
    if is_result:
        return outcomes_in(parse_document(text, source), source)

    if as_function is not None:
        return (read_function(source, data, as_function, notify),)
    if lines and is_pla(lines):
        return read_function(source, data, DEFAULTS, notify).by_output()
    if like and os.path.isfile(source):
        with suppress(InputError):
            return read_again(source, like, notify)
    return read_samples(source, notify=notify, cubes=True, data=data)


def _announced(
    formulas: tuple[ParsedFormula, ...], text: str, names: Collection[str], notify: Callable[[str], None]
) -> tuple[ParsedFormula, ...]:
    """Beside a textbook's signs, a name of several letters may have been meant as a product."""
    unknown = dict.fromkeys(name for formula in formulas for name in formula.variables if name not in names)
    if re.search(r"\+|\w['’](?![)\w])", text) and (long := [x for x in unknown if re.fullmatch(r"(\D\d*){2,}", x)]):
        notify(f"read as whole names: {listed(map(quoted, long))}; for a product, write & between its variables")
    return formulas


def _text(data: bytes) -> str:
    """Nothing for a workbook, or whatever else is not text."""
    try:
        return decoded(data)[0].decode()
    except InputError:
        return ""


def _formulas(text: str, lines: list[str], names: Collection[str]) -> tuple[ParsedFormula, ...]:
    """One formula, which may go on over lines that an operator joins; or one on each line, with its name."""
    if lines[1:] and re.fullmatch(r'"?sep=\W"?', lines[0]):  # A spreadsheet's line above a table.
        return ()
    if len(lines) > 1 and all(map(_NAMED.match, lines)):
        formulas = list[ParsedFormula]()
        for line in lines:
            formulas.append(_on_line(line, [*names, *(each.name for each in formulas if each.name)]))
        return tuple(formulas)
    if lines and re.fullmatch(r"targets, *factors", lines[0].strip(), re.IGNORECASE):
        return ()
    is_formula = len(lines) == 1 or (lines and (_NAMED.match(lines[0]) or _CONTINUED.search("\n".join(lines[:2]))))
    try:
        return (parse(text.rstrip(), names),) if is_formula else ()
    except InputError as error:
        if lines[1:] or not _LIKE_A_HEADER.fullmatch(lines[0]):
            raise
        raise InputError(f"as a table this is only a header, with no rows of data; and {error.with_flags}") from None


def _on_line(line: str, names: Collection[str]) -> ParsedFormula:
    formula, named = parse(line, names), _NAMED.match(line)
    return replace(formula, name=formula.name or (named and named["name"]))
