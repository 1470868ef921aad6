"""All the primes of the function: for the chart, for `--primes`, and for `--explain`."""

from collections.abc import Sequence

from solverlearn.core import bits
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import Cube, marks_of
from solverlearn.core.expression import And, parts_of
from solverlearn.core.outcome import Prime, Step
from solverlearn.core.phrases import counted, printable
from solverlearn.core.wording import worded
from solverlearn.search.base import Sliced, finished
from solverlearn.search.covering.primes import list_primes
from solverlearn.search.cubes.algebra import Index
from solverlearn.search.cubes.implicants import Covers, Implicants
from solverlearn.search.state import SearchState

_MOST_INPUTS_CHARTED = 6
_MOST_POINTS_CHARTED = 40


class Listing:
    """Ask for it with `state.shared(Listing)`. It has the `primes` once `run` has ended."""

    def __init__(self, state: SearchState) -> None:
        self._implicants = state.shared(Covers)
        self.primes: list[Cube] | None = None

    def run(self) -> Sliced[list[Cube]]:
        """LimitError if they are too many."""
        implicants, space = self._implicants, self._implicants.space
        if self.primes is None:
            side = implicants.allowed if implicants.off is None else implicants.off
            widths = space.first_output // 2, space.outputs.bit_count()
            found = yield from list_primes(space.cover(side.members), implicants.off is None, *widths)
            self.primes = space.terms(found)
        return self.primes


def primes_of(state: SearchState) -> tuple[Prime, ...]:
    """The essential ones first, and then the shortest. One that covers only don't-cares is left out."""
    implicants, names = state.shared(Covers), state.table.outputs
    return tuple(
        Prime(
            parts_of(implicants.concept_of([term]).expression)[0],
            tuple(names[literal - implicants.space.first_output] for literal in implicants.space.outputs_of(term)),
            essential,
        )
        for term, essential in _useful(state)
    )


def explain_chart(state: SearchState, concept: Concept) -> None:
    """The prime chart of a small function, with the terms that were chosen."""
    implicants, function, explain = state.shared(Covers), state.table, state.context.explain
    space, inputs = implicants.space, len(function.names)
    points = _points(implicants, function.outputs) if inputs <= _MOST_INPUTS_CHARTED else None
    if points is None or len(points) > _MOST_POINTS_CHARTED:
        most = f"{_MOST_INPUTS_CHARTED} inputs and {_MOST_POINTS_CHARTED} rows to cover"
        explain(lambda: f"The prime chart is shown for functions of at most {most}.")
        return
    chosen = {term & space.inputs for term in implicants.terms_of(concept)}
    primes, table = _useful(state), [("prime", "cube", *points.values(), "")]
    for term, essential in primes:
        cube = term & space.inputs
        words = worded(And(tuple(function.literals[literal] for literal in bits.members(cube))))
        crosses = ("x" if term & point == term else "" for point in points)
        table.append(
            (words, marks_of(cube, inputs), *crosses, "essential" if essential else "chosen" * (cube in chosen))
        )
    text = (
        f"A prime is a term that implies the function and cannot lose a literal. The chart has all {len(primes):,}, "
        "and a column for each row to cover, by its number in binary."
    )
    explain(lambda: Step(text, tuple(table)) if primes else "There is no row to cover.")
    if primes:
        essentials = sum(essential for _, essential in primes)
        counts = f"That gives {counted(essentials, 'prime')}, and the rows left take {len(chosen) - essentials:,} more."
        explain(lambda: f"A prime that alone covers some row is essential. {counts}")


def _points(implicants: Implicants, outputs: Sequence[str]) -> dict[Cube, str]:
    """Those on which the function is 1, each with its title."""
    space, rows, points = implicants.space, [0], {}
    for zero in range(0, space.first_output, 2):
        rows = [row | 1 << zero + value for row in rows for value in (0, 1)]
    for literal, name in enumerate(outputs, space.first_output):
        for number, row in enumerate(rows):
            if implicants.is_positive(point := row | space.outputs ^ 1 << literal):
                points[point] = f"{printable(name)}:{number}" if outputs[1:] else str(number)
    return points


def _useful(state: SearchState) -> list[tuple[Cube, bool]]:
    """Each with whether it is essential."""
    implicants = state.shared(Covers)
    space, found = implicants.space, []
    index = Index(space, finished(state.shared(Listing).run(), state.deadline))
    for place, term in enumerate(index.members):
        state.deadline.check()
        if implicants.is_needed(term, index, 0):
            found.append((term, implicants.is_needed(term, index, index.everything ^ 1 << place)))
    return sorted(found, key=lambda pair: (not pair[1], (pair[0] & space.inputs).bit_count()))
