"""Where new rows differ from the training file in ways that change predictions unnoticed."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from solverlearn.core.column import Column, Kind
from solverlearn.core.labels import level_texts, respelled
from solverlearn.core.phrases import counted, listed
from solverlearn.core.sample import Frame
from solverlearn.io.readers.recipe import Recipe
from solverlearn.io.readers.table import name_key, quoted


def scale_notes(frame: Frame, percentages: Collection[str], recipe: Recipe) -> Iterator[str]:
    """`percentages` names the columns that have a percent sign in the new file."""
    for column in frame.columns:
        had_sign = column.name in (recipe.percentages or ())
        if column.name in percentages and not had_sign:
            yield f"column {column.name!r} had no % in training: 12% is read as 12, so write 0.12 if it held fractions"
        elif had_sign and column.name not in percentages and column.kind is Kind.NUMBER:
            sizes = np.abs(column.numbers.floats)
            if 0 < sizes.max(initial=0) <= 1:
                yield f"column {column.name!r} had a % in training, so 0.12 is read as 0.12%: write 12% as 12 or 12%"


def unseen_notes(frame: Frame, tested: Mapping[str, Collection[str]], recipe: Recipe) -> Iterator[str]:
    for column in frame.columns:
        if column.kind is Kind.CATEGORY:
            seen = (recipe.categories or {}).get(column.name)
            if note := _unseen(column, seen or tested.get(column.name, ()), complete=bool(seen)):
                yield note


def _unseen(column: Column, known: Collection[str], complete: bool) -> str | None:
    """Without the complete list of categories, only another spelling of a known one can be pointed out."""
    texts, alike = level_texts(column), {name_key(text): text for text in known}
    codes = [
        code
        for code, text in enumerate(respelled(texts, known))
        if text and text not in known and (complete or name_key(text) in alike)
    ]
    if not codes:
        return None
    hints = {code: f" (not {quoted(twin)})" for code in codes if (twin := alike.get(name_key(texts[code])))}
    values = listed(
        (quoted(texts[code]) + hints.get(code, "") for code in sorted(codes, key=hints.__contains__)[::-1]), 4
    )
    rows = counted(int(np.isin(column.codes, codes).sum()), "row")
    return (
        f"column {column.name!r} has {values} in {rows}, {'never seen in training' if complete else 'unlike the rules'}"
    )
