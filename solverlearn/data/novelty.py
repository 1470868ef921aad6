"""Where new rows differ from the training rows in ways that would change predictions unnoticed."""

from collections.abc import Collection, Iterator

import numpy as np

from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.phrases import counted, listed, quoted
from solverlearn.data.cells import BITS, name_key
from solverlearn.data.recipe import CellFormat


def novelty_notes(
    column: Column, found: CellFormat | None, kind: Kind, trained: CellFormat, tested: Collection[str] | None
) -> Iterator[str]:
    """Unseen values are looked for only in rows to predict, where `tested` holds the categories that rules name."""
    has_sign, had_sign = found is not None and "%" in found.symbols, "%" in trained.symbols
    if has_sign and not had_sign:
        yield f"column {column.name!r} had no % in training: 12% is read as 12, so write 0.12 if it held fractions"
    elif (
        had_sign and not has_sign and column.kind is Kind.NUMBER and 0 < abs(column.numbers.floats).max(initial=0) <= 1
    ):
        yield f"column {column.name!r} had a % in training, so 0.12 is read as 0.12%: write 12% as 12 or 12%"
    if tested is None:
        return
    if not trained.missing and (gaps := int((column.codes == MISSING).sum())):
        effect = "such a cell passes only != and 'is missing'"
        yield f"column {column.name!r} is missing in {counted(gaps, 'row')}, where training recorded no gap: {effect}"
    if kind is Kind.BOOLEAN or trained.is_of_bits:
        others = found.spellings if found and trained.is_of_bits else column.level_texts()
        if new := [text for text in others if text not in BITS]:
            effect = "above 0.5 counts as 1"
            yield f"column {column.name!r} has {listed(new, 4)}, but had only 0 and 1 in training: {effect}"
    if kind is Kind.BOOLEAN or not isinstance(column.levels, tuple) or not (known := trained.categories or tested):
        return
    # Without the complete list, only another spelling of a known category can be pointed out.
    alike = {name_key(text): f" (not {quoted(text)})" for text in known}
    hints = {code: alike.get(name_key(text), "") for code, text in enumerate(column.levels) if text not in known}
    if codes := sorted(
        (code for code, hint in hints.items() if hint or trained.categories), key=lambda code: not hints[code]
    ):
        values = listed((quoted(column.levels[code]) + hints[code] for code in codes), 4)
        rows = counted(int(np.isin(column.codes, codes).sum()), "row")
        verdict = "never seen in training" if trained.categories else "unlike the rules"
        yield f"column {column.name!r} has {values} in {rows}, {verdict}"
