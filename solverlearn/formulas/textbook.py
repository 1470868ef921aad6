"""A textbook's notation, in which `AB` is a product and a prime or an overbar is a denial.

A formula gets one reading: its runs of letters are all products, or all names. Where both are plausible, it is refused.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from solverlearn.core.errors import InputError
from solverlearn.core.expression import TRUE, And, Expression, Literal, Not, Or, Xor, features
from solverlearn.core.phrases import printable, quoted

VARIABLE = re.compile(r"[^\W\d_](?:_?\d+)?")
"""One factor of a product: a letter, perhaps with a number."""
QUOTED = re.compile(r"""(?<![\w)'’])(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')""")

_BARS = "\u0304\u0305"
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_PIECE = re.compile(
    rf"(?P<before>[=!]= *)?\b(?P<literal>\d+'[bdhBDH]\w+)|{QUOTED.pattern}|[=!]= *[^\s&|)]+|\{{[^{{}}]*\}}"
    rf"|(?P<run>[\w{_BARS}]+)"
)


def without_marks(text: str, names: Collection[str]) -> str:
    """With a prime for each overbar, plain digits for subscripts, and 0 and 1 for Verilog's `1'b0` and `1'b1`."""

    def plain(piece: re.Match[str]) -> str:
        if literal := piece["literal"]:
            if not re.fullmatch(r"1'.[01]", literal):
                raise InputError(f"the formula has {quoted(literal)}, but only the single bits 1'b0 and 1'b1 are read")
            return ((piece["before"] or "") + literal[-1]).ljust(len(piece[0]))
        if not (run := piece["run"]) or run.isascii() or run in names:
            return piece[0]
        barred = unicodedata.normalize("NFD", run).translate(_SUBSCRIPTS)
        primed = re.sub(rf"[{_BARS}][\d_{_BARS}]*", lambda bar: re.sub(f"[{_BARS}]", "", bar[0]) + "'", barred)
        return primed if _looks_like_a_product(primed.replace("'", "")) or "\u0305" in run else run

    return _PIECE.sub(plain, text) if not text.isascii() or "'" in text else text


def has_products(text: str, names: Collection[str]) -> bool:
    """Whether the runs of letters are products, in a formula that has no sign for AND. `names` are never split."""
    known = "|".join(map(re.escape, sorted((name for name in names if name in text), key=len, reverse=True)))
    rest = re.sub(rf"(?<!\w)(?:{known})+(?!\w)", "0", text) if known else text
    runs = set(re.findall(r"[^\W\d]\w*", re.sub(r"\b(?i:true|false|not)\b ?", "", rest)))
    uses = Counter(factor for run in runs for factor in set(VARIABLE.findall(run)))
    long = sorted(run for run in runs if not VARIABLE.fullmatch(run))
    shared = [run for run in long if _is_spelled(run) and all(uses[x] > 1 for x in VARIABLE.findall(run))]
    products = [run for run in long if run in shared or _looks_like_a_product(run)]
    is_spaced = re.search(r"\w['’]* +\w", rest)
    if long == (shared if is_spaced else products):
        return True
    if is_spaced and not products:
        return False
    doubtful = next((run for run in long if run not in products), long[0])
    raise InputError(
        f"in the formula, {quoted(doubtful)} may be one name or a product: write & for and, and | for or; "
        "or declare the variables, as in F(EN, A) = EN A'"
    )


def factors_of(name: str) -> frozenset[str]:
    """The variables that a name would be the product of; none if it could not be one."""
    factors = VARIABLE.findall(name)
    return frozenset(factors if factors[1:] and _is_spelled(name) else ())


def twin(name: str) -> str:
    """`x2` for `x_2`, and the reverse. Any other name is its own twin."""
    if not re.fullmatch(r"[^\W\d_]_?\d+", name):
        return name
    return name.replace("_", "") if "_" in name else f"{name[0]}_{name[1:]}"


def _is_spelled(run: str) -> bool:
    """Whether it is made of variables in one case. In `IN1` the number belongs to the whole name."""
    is_numbered_name = re.search(r"[^\W\d_]{2}_?\d", run)
    return not VARIABLE.sub("", run) and not is_numbered_name and run in (run.lower(), run.upper())


def _looks_like_a_product(run: str) -> bool:
    """As `BA`, `abd` and `x3x1` do. Three letters out of alphabetical order look like a word."""
    return _is_spelled(run) and all(list(each) == sorted(each) for each in re.findall(r"[^\W\d_]{3,}", run))


def textbook_text(expression: Expression) -> str:
    """A formula of bits as in `A'B + AC`. Where some name is longer than a letter and a number, AND is a dot."""
    times = "" if all(map(VARIABLE.fullmatch, features(expression))) else "·"

    def text(node: Expression, tightest: int = 0) -> str:
        match node:
            case Literal(name, _, bit):
                is_plain = re.fullmatch(r"(?!(?i:and|or|xor|not|true|false|if)$)[^\W\d]\w*", name)
                return (name if is_plain else printable(json.dumps(name, ensure_ascii=False))) + "'" * (not bit)
            case Not(part):
                return text(part, len(signs)) + "'"
            case And((part,)) | Or((part,)) | Xor((part,)):
                return text(part, tightest)
            case And(parts) | Or(parts) | Xor(parts):
                rank = list(signs).index(type(node))
                joined = signs[type(node)].join(text(part, rank) for part in parts) or str(int(node == TRUE))
                return f"({joined})" if rank < tightest and parts else joined
        raise InputError("a textbook's formula has no sums, and this one is too wide to be rewritten without them")

    signs: dict[type, str] = {Or: " + ", Xor: " ⊕ ", And: times}
    return text(expression)
