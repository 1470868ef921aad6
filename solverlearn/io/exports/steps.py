"""The steps of `--explain` as LaTeX for a document's body, cut to fit its pages."""

from collections.abc import Iterator

from solverlearn.core.outcome import Outcome
from solverlearn.core.phrases import printable
from solverlearn.io.exports.tables import latex_table, latex_words
from solverlearn.io.summary import TextTable, verdict, wordy_columns

_LINE = 74
"""About how many characters of a small type fill a line of an article."""
_GAP = 3
_NARROW = 14
_LINES_A_BLOCK = 24
"""A page can break between two `tabular`s, but not inside one."""


def latex_steps(outcome: Outcome, formula: str | None, titled: bool) -> str:
    """The verdict, the concept's `formula` if there is one, and the steps. A title tells several labels apart."""
    target = outcome.run.target
    title = rf"\textbf{{{latex_words(printable(f'{target.name} = {target.positive}'))}.}} " if titled else ""
    paragraphs = [rf"\par\bigskip\noindent {title}{latex_words(' '.join(verdict(outcome)))}"]
    if formula is not None:
        paragraphs.append(rf"\begin{{center}} ${formula}$ \end{{center}}")
    for number, step in enumerate(outcome.run.steps, 1):
        paragraphs.append(rf"\medskip\noindent\textbf{{Step {number}.}} {latex_words(step.text)}")
        for position, block in enumerate(_blocks(step.table)):
            keep = r"\nopagebreak" * (position == 0)
            paragraphs.append(f"{keep}\\medskip{{\\centering\\small\n{block}\\par}}")
    return "\n\n".join(paragraphs)


def _blocks(table: TextTable) -> Iterator[str]:
    widths, left = [max(map(len, column)) + _GAP for column in zip(*table, strict=True)], wordy_columns(table)
    for chosen in _side_by_side(widths):
        spare = _LINE - sum(widths[i] for i in chosen if widths[i] <= _NARROW)
        long = sum(widths[i] for i in chosen if widths[i] > _NARROW)
        share = {i: spare * widths[i] / long for i in chosen if widths[i] > _NARROW and long > spare}
        types = "".join(
            rf"p{{{max(0.1, (share[i] - _GAP) / _LINE):.2f}\linewidth}}" if i in share else "l" if i in left else "r"
            for i in chosen
        )
        header, *body = (tuple(cells[i] for i in chosen) for cells in table)
        count = max(1, int(_LINES_A_BLOCK * min(1, spare / long) if share else _LINES_A_BLOCK))
        for start in range(0, max(1, len(body)), count):
            lines = (header, *body[start : start + count])
            yield latex_table(lines, types, ragged=[chosen.index(i) for i in share])


def _side_by_side(widths: list[int]) -> Iterator[list[int]]:
    """Sets of columns that share a line, each led by the first. A few columns stay together, and wrap instead."""
    chosen = [0]
    for column in range(1, len(widths)):
        if len(widths) > 5 and len(chosen) > 1 and sum(widths[i] for i in (*chosen, column)) > _LINE:
            yield chosen
            chosen = [0]
        chosen.append(column)
    if widths:
        yield chosen
