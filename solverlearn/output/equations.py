"""The formula of a function, and its primes, in words. As in `summary`, all text here is plain."""

from solverlearn.core.expression import And, Expression, Or, parts_of
from solverlearn.core.outcome import Found
from solverlearn.core.phrases import counted, phrase, printable
from solverlearn.output.summary import TextTable

_LONGEST_LINE = 100


def equation_lines(name: str, formula: Expression) -> list[str]:
    """`f = a or (b and c)`. A long one has a line for each part."""
    name, parts = printable(name), parts_of(formula)
    if len(parts) < _LONGEST_LINE:
        line = f"{name} = {phrase(formula)}"
        if len(line) <= _LONGEST_LINE or len(parts) < 2 or not isinstance(formula, And | Or):
            return [line]
    joint = type(formula).__name__.lower()
    texts = (f"({phrase(part)})" if len(parts_of(part)) > 1 else phrase(part) for part in parts)
    return [f"{name} =", *(f"{joint * bool(place):>5} {text}" for place, text in enumerate(texts))]


def primes_caption(found: Found) -> str:
    primes, noun = found.primes or (), "prime implicant" if found.concept.unit == "term" else "prime implicate"
    essential = sum(prime.essential for prime in primes)
    return f"{counted(len(primes), noun)}, of which {essential:,} {'is' if essential == 1 else 'are'} essential" + (
        ":" if primes else "."
    )


def primes_table(found: Found) -> TextTable:
    table = [(found.concept.unit, "outputs", "")]
    table += [(str(p), printable(", ".join(p.outputs)), "essential" * p.essential) for p in found.primes or ()]
    return tuple(line if found.concept.outputs else line[::2] for line in table)
