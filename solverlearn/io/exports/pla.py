"""An Espresso PLA: each concept as the cubes of one output."""

import re
from collections.abc import Sequence

from solverlearn.core.column import Kind
from solverlearn.core.cubes import Cube, marks_of
from solverlearn.core.errors import InputError
from solverlearn.core.expansion import Expansion
from solverlearn.core.expression import features
from solverlearn.core.outcome import Found
from solverlearn.core.phrases import listed, printable

_CURE = "--format python and --format sql can write any concept"


def pla_text(outcomes: Sequence[Found]) -> str:
    kinds = outcomes[0].run.columns
    inputs = [name for name, kind in kinds.items() if kind == Kind.BOOLEAN]
    used = dict.fromkeys(name for outcome in outcomes for name in features(outcome.concept.expression))
    others = [repr(name) for name in used if kinds.get(name) != Kind.BOOLEAN]
    if others or not inputs:
        culprits = f"the concept tests {listed(others)}" if others else "the data has none"
        raise InputError(f"a PLA has only 0/1 columns, but {culprits}; {_CURE}")
    targets = [outcome.run.target for outcome in outcomes]
    one_column = len(targets) > 1 and len({target.name for target in targets}) == 1
    outputs = [target.positive if one_column else target.name for target in targets]
    expansion = Expansion(inputs, _CURE)
    marks: dict[Cube, list[str]] = {}
    for output, outcome in enumerate(outcomes):
        for cube in expansion.cubes(outcome.concept.expression, True):
            marks.setdefault(cube, ["0"] * len(outcomes))[output] = "1"
    marks = marks or {0: ["0"] * len(outcomes)}  # ABC crashes on a PLA without a cube.
    names = _words([*inputs, *outputs])
    return "\n".join(
        [
            f".i {len(inputs)}",
            f".o {len(outputs)}",
            f".ilb {' '.join(names[: len(inputs)])}",
            f".ob {' '.join(names[len(inputs) :])}",
            f".p {len(marks)}",
            *(f"{marks_of(cube, len(inputs))} {''.join(row)}" for cube, row in marks.items()),
            ".e",
        ]
    )


def _words(names: Sequence[str]) -> list[str]:
    """Names as distinct words: the format has no way to quote a space or a comment mark."""
    words: dict[str, None] = {}
    for name in names:
        word = re.sub(r"[\s#]", "_", printable(name)) or "_"
        while word in words:
            word += "_"
        words[word] = None
    return list(words)
