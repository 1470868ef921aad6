"""Words for yes and no, the order of categories, and which spellings in new rows mean a known category."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from solverlearn.core.numbers import number_text, parse_decimal

ON_AND_OFF = [
    *(("1", "0"), ("1", "-1"), ("+", "-"), ("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("on", "off")),
    *(("positive", "negative"), ("pos", "neg"), ("ja", "nein"), ("wahr", "falsch"), ("oui", "non"), ("vrai", "faux")),
]
_TRUTH = {word: word == on for on, off in ON_AND_OFF for word in (on, off)}
BIT_WORDS = {word: int(value) for word, value in _TRUTH.items() if parse_decimal(word) is None}
"""What new rows may hold for 0 and 1, in a column of bits."""
_ANSWERS = _TRUTH | dict.fromkeys(("si", "sí", "sì", "sim"), True) | dict.fromkeys(("nee", "nej", "não"), False)
# A letter is not taken for another word's: among categories, `t` need not mean what `y` does.
_SYNONYMS = [("1", "yes", "true"), ("0", "no", "false"), ("y", "yes"), ("n", "no"), ("t", "true"), ("f", "false")]
_MIXED_ANSWERS = [{"yes", "no", "y", "n"}, {"true", "false", "t", "f"}, {"yes", "no", "true", "false"}]
_RUN = 50_000


class Verbatim(str):
    """A category that no other spelling stands for, such as the allele `T`, or `1.10` beside `1.1`."""


def plain(text: str) -> str:
    """One spelling for `+1` and `1.0`, and one for `Yes` and `YES`."""
    number = parse_decimal(text)
    return text.casefold() if number is None else number_text(number)


def truth(text: str) -> bool | None:
    """What a customary word such as `yes`, `-` or `1` means; None for any other."""
    return _TRUTH.get(plain(text))


def answers(texts: Collection[str]) -> dict[str, bool]:
    """What each text means, if they are plainly yes and no, with both among them. Otherwise nothing."""
    words = set(map(plain, texts)) if len(texts) < 20 else set()
    is_plain = len(words) == 2 or any(words <= mixed for mixed in _MIXED_ANSWERS)
    return {t: _ANSWERS[plain(t)] for t in texts} if is_plain and set(map(_ANSWERS.get, words)) == {False, True} else {}


def synonyms(category: str) -> list[str]:
    """The `plain` spellings that stand for a category in new rows: `2` for `2.0`, and `true` for `Yes`."""
    key = plain(category)
    if isinstance(category, Verbatim) or (key not in _ANSWERS and parse_decimal(category) is None):
        return []
    stored = [str(_ANSWERS[key]).lower(), str(int(_ANSWERS[key]))] if key.isalpha() else []  # as a database's boolean
    return list(dict.fromkeys([key, *(word for words in _SYNONYMS if key in words for word in words), *stored]))


def confusable(categories: Iterable[str]) -> set[str]:
    """The categories that share a synonym with another."""
    each = {category: words for category in categories if (words := synonyms(str(category)))}
    uses = Counter(word for words in each.values() for word in words)
    return {category for category, words in each.items() if any(uses[word] > 1 for word in words)}


def marked(categories: Sequence[str]) -> list[str]:
    """A column's categories, as `Verbatim` where a synonym could mean something else."""
    exact = confusable(categories)
    if not all(plain(category) in _ANSWERS for category in categories):
        exact |= {each for each in categories if each.casefold() in _ANSWERS and parse_decimal(each) is None}
    return [Verbatim(category) if category in exact else category for category in categories]


def respelled(texts: Sequence[str | None], known: Collection[str]) -> Sequence[str | None]:
    """New rows' categories as the known ones are spelled. No text bears on another."""
    meant = {word: category for category in sorted(known) for word in synonyms(category)}
    return [t if t is None or t in known else meant.get(plain(t), t) for t in texts] if meant else texts


def ordered(levels: Collection[str]) -> list[str]:
    """Distinct categories in an order that does not depend on the rows. Of two, the customary "on" comes second."""
    numbers = {level: number for level in levels if (number := parse_decimal(level)) is not None}
    result = [level for _, level in _sorted([(number, level) for level, number in numbers.items()])]
    result += _sorted([level for level in levels if level not in numbers])
    return result[::-1] if len(result) == 2 and truth(result[0]) and not truth(result[1]) else result


def _sorted(items: list[Any]) -> Iterable[Any]:
    """In runs, since one long sort would hold the interpreter's lock past a time limit."""
    return heapq.merge(*(sorted(items[start : start + _RUN]) for start in range(0, len(items), _RUN)))
