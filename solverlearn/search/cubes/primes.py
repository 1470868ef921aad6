"""All the primes of the function: for the chart, for `--primes`, and for `--explain`."""

from collections.abc import Sequence
from itertools import starmap

from solverlearn.core import bits
from solverlearn.core.concept import Concept, Layout
from solverlearn.core.cubes import BooleanFunction, Cube, marks_of
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import And, Or
from solverlearn.core.outcome import Prime, Step
from solverlearn.core.phrases import counted, printable, worded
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
        if self.primes is None:
            self.primes = yield from _listed(self._implicants)
        return self.primes


def _listed(implicants: Implicants) -> Sliced[list[Cube]]:
    space, side = implicants.space, implicants.allowed if implicants.off is None else implicants.off
    widths = space.first_output // 2, space.outputs.bit_count()
    return space.terms((yield from list_primes(space.cover(side.members), implicants.off is None, *widths)))


def primes_of(function: BooleanFunction, layout: Layout, deadline: Deadline) -> tuple[Prime, ...]:
    """Terms, or for the layout ALL clauses: the essential ones first, and then the shortest.

    One that covers only don't-cares is left out.
    """
    are_clauses = layout is Layout.ALL
    implicants = Implicants(function.complement() if are_clauses else function, deadline)
    space = implicants.space

    def prime(term: Cube, essential: bool) -> Prime:
        cube = space.opposite(term & space.inputs) if are_clauses else term & space.inputs
        literals = tuple(map(function.literals.__getitem__, bits.members(cube)))
        outputs = tuple(function.outputs[literal - space.first_output] for literal in space.outputs_of(term))
        return Prime(Or(literals) if are_clauses else And(literals), outputs, essential)

    return tuple(starmap(prime, _useful(implicants, deadline)))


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
    primes, table = _useful(implicants, state.deadline), [("prime", "cube", *points.values(), "")]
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


def _useful(implicants: Implicants, deadline: Deadline) -> list[tuple[Cube, bool]]:
    """Each with whether it is essential."""
    space, found = implicants.space, []
    index = Index(space, finished(_listed(implicants), deadline))
    for place, term in enumerate(index.members):
        deadline.check()
        if implicants.is_needed(term, index, 0):
            found.append((term, implicants.is_needed(term, index, index.everything ^ 1 << place)))
    return sorted(found, key=lambda pair: (not pair[1], (pair[0] & space.inputs).bit_count()))
