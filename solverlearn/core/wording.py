"""Text with formulas in it, which a terminal prints as it is and LaTeX typesets."""

from collections.abc import Sequence

from solverlearn.core.expression import FALSE, TRUE, And, Expression, Literal, Not, Or, Xor, atoms
from solverlearn.core.phrases import phrase

_MOST_PARTS = 12
_MOST_LITERALS = 60


class Wording(str):
    """Plain text that remembers which of its `pieces` are formulas."""

    pieces: tuple[str | Expression, ...]


def pieces_of(text: str | Expression) -> tuple[str | Expression, ...]:
    return text.pieces if isinstance(text, Wording) else (text,)


def worded(*parts: str | Expression) -> Wording:
    """The parts one after another, with nothing between them."""
    pieces = tuple(piece for part in parts for piece in pieces_of(part))
    text = Wording("".join(piece if isinstance(piece, str) else phrase(piece) for piece in pieces))
    text.pieces = pieces
    return text


def bracketed(expression: Expression) -> Wording:
    """The formula as an item among others: in brackets, unless it is a single test."""
    while isinstance(expression, And | Or | Xor) and len(expression.parts) == 1:
        expression = expression.parts[0]
    single = isinstance(expression, Literal | Not) or expression in (TRUE, FALSE)
    return worded(expression) if single else worded("(", expression, ")")


def joined(items: Sequence[str], between: str = ", ", last: str | None = None) -> Wording:
    """A list that is cut short if it is long. `last` stands before its final item."""
    if len(items) > _MOST_PARTS:
        items = [*items[:_MOST_PARTS], f"{len(items) - _MOST_PARTS:,} more"]
    gaps = ["", *[between] * (len(items) - 2), last or between]
    return worded(*(piece for gap, item in zip(gaps, items, strict=False) for piece in (gap, item)))


def abridged(expression: Expression) -> Wording:
    """The formula; of a long one, only the start or the length."""
    shown, rest = expression, ""
    if isinstance(expression, And | Or | Xor) and len(expression.parts) > _MOST_PARTS:
        shown = type(expression)(expression.parts[:_MOST_PARTS])
        rest = f" {type(expression).__name__.lower()} {len(expression.parts) - _MOST_PARTS:,} more"
    if sum(1 for _ in atoms(shown)) > _MOST_LITERALS:
        return worded(f"a formula of {sum(1 for _ in atoms(expression)):,} literals")
    return worded(shown, rest)
