"""Which row of bits to ask about next: an *open* one, on which two concepts that fit the answers differ.

A few such concepts are drawn by SAT, and the row that splits them most evenly is asked. Where they all agree, SAT
finds an open row or proves that none is left. The idea is from Jha, Gulwani, Seshia and Tiwari, "Oracle-guided
component-based program synthesis", ICSE 2010.
"""

import random
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.column import Column
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Expression
from solverlearn.core.problem import Context
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.encodings.cnf import Encoding
from solverlearn.formulas.possible_rows import difference
from solverlearn.reductions.base import Reduced
from solverlearn.search.sat import SatSolver
from solverlearn.solvers.sat import Sat

LabelledRow = tuple[Bits, bool]
"""A row, as the set of its variables that are 1, and its label."""

_CHOSEN = {"enumerated": True}
"""The rows are not drawn at random, so they promise nothing about others."""
_COMMITTEE = 32
_NEAR, _RANDOM = 12, 64
"""The rows tried are the neighbours of so many answers, and so many others."""
_SPELLINGS = 200
_CHUNK = 256
_SCRAMBLE = 0x9E3779B97F4A7C15


def sample_of(answers: Sequence[LabelledRow], names: Sequence[str]) -> Sample:
    lines = bits.to_flags([row for row, _ in answers], len(names)).T.copy()
    frame, target = Frame(tuple(map(Column.of_bits, names, lines)), len(answers)), "y"
    while target in names:
        target += "_"
    return assemble(frame, np.array([label for _, label in answers], np.bool_), Target(target), reading=_CHOSEN)


def row_of(cells: dict[str, str | None], names: Sequence[str]) -> Bits:
    return bits.of(place for place, name in enumerate(names) if cells[name] == "1")


class OpenRows:
    """The answers may only grow from one call to the next."""

    def __init__(self, concept_class: ConceptClass, names: Sequence[str], max_size: int | None, seed: int) -> None:
        self._class, self._names, self._max_size = concept_class, names, max_size
        self._route, self._random = concept_class.route(None), random.Random(seed)
        if not isinstance(solver := self._route.solver, SatSolver):
            raise InputError(f"query needs a class with a CNF, and {concept_class.name} has none")
        self._solver = solver
        self._is_any_function = concept_class.capacity(len(names)).unrestricted and max_size is None
        self._settled = 0
        """So many rows, in a scrambled order, are known to be not open."""

    def dividing(self, answers: Sequence[LabelledRow], deadline: Deadline) -> tuple[Bits, float]:
        """The row that best splits some concepts that fit, and the share of them on its smaller side."""
        if self._is_any_function:
            return 0, 0
        rows = self._candidates(answers)
        sat, encoding, reduced = self._encoded(answers, [(row, True) for row in rows], deadline)
        frame, best = sample_of([(row, True) for row in rows], self._names).frame, (0, 0.0)
        some = encoding.variables.new()  # With no assumption, the solver would try all false and all true first.
        for density in (0.5, min(0.25, 1.5 / len(self._names))):
            functions = set[Bits]()
            for _ in range(_COMMITTEE):
                sat.prefer([x if self._random.random() < density else -x for x in encoding.choices])
                if not sat.satisfiable([some]):
                    return best
                functions.add(evaluate(reduced.lift(encoding.spelled(sat.model())), frame))
            votes = bits.to_flags(list(functions), len(rows)).mean(axis=0)
            shares = np.minimum(votes, 1 - votes)
            place = int((shares >= 0.8 * shares.max()).argmax())  # The candidates come most telling first.
            best = max(best, (rows[place], float(shares[place])), key=lambda each: each[1])
            if best[1] >= 0.25:
                break
        return best

    def any_open(self, answers: Sequence[LabelledRow], guess: Expression, deadline: Deadline) -> Bits | None:
        """A row on which some concept that fits differs from the `guess`, which fits too. None is a proof."""
        if self._solver.size_per_row is None:  # Then the encoding is the whole class, whatever its rows.
            sat, encoding, reduced = self._encoded(answers, [], deadline)
            for _ in range(_SPELLINGS):
                if not sat.satisfiable():
                    return None
                other = reduced.lift(encoding.spelled(model := sat.model()))
                if cells := difference(guess, other, encoding.table.sample.frame, deadline):
                    return row_of(dict(cells), self._names)
                sat.add(Encoding.exclude(encoding, model))
        count, asked = 2 ** len(self._names), dict(answers)
        while self._settled < count:
            chunk = range(self._settled, min(count, self._settled + _CHUNK))
            rows = [row for row in (each * _SCRAMBLE % count for each in chunk) if row not in asked]
            if rows and (row := self._open_among(rows, answers, guess, deadline)) is not None:
                return row
            self._settled = chunk.stop
        return None

    def _open_among(
        self, rows: list[Bits], answers: Sequence[LabelledRow], guess: Expression, deadline: Deadline
    ) -> Bits | None:
        if self._is_any_function:
            return rows[0]
        accepted = evaluate(guess, sample_of([(row, True) for row in rows], self._names).frame)
        sat, encoding, _ = self._encoded(answers, [(x, not accepted >> i & 1) for i, x in enumerate(rows)], deadline)
        differs = [encoding.variables.new() for _ in rows]
        for place, flag in enumerate(differs, len(answers)):
            demands, definitions = encoding.group(place)
            sat.add(chain(definitions, ([*demand, -flag] for demand in demands)))
        sat.add([differs])
        if not sat.satisfiable():
            return None
        model = sat.model()
        return next(row for row, flag in zip(rows, differs, strict=True) if flag in model)

    def _encoded(
        self, answers: Sequence[LabelledRow], others: Sequence[LabelledRow], deadline: Deadline
    ) -> tuple[Sat, Encoding, Reduced[Any]]:
        """The concepts that fit the answers, on a table that has other rows too."""
        problem = self._class.problem(sample_of([*answers, *others], self._names), max_size=self._max_size)
        reduced = self._route.reduction.with_every_cut().apply(problem.sample, Context(deadline))
        sat, encoding = Sat(deadline), self._solver.encode(reduced.image, problem.constraints)
        sat.add(encoding.clauses(range(len(answers))))
        return sat, encoding, reduced

    def _candidates(self, answers: Sequence[LabelledRow]) -> list[Bits]:
        """A neighbour of a row with the rarer label tests one variable alone."""
        width, asked = len(self._names), dict(answers)
        rarer = 2 * sum(asked.values()) <= len(asked)
        known = [row for row, label in answers if label == rarer]
        centres = [bits.everything(width), 0, *self._random.sample(known, min(_NEAR, len(known)))]
        near = (centre ^ 1 << place for centre in centres for place in range(width))
        far = (self._random.getrandbits(width) for _ in range(_RANDOM))
        return [row for row in dict.fromkeys([*near, *centres, *far]) if row not in asked] or [0]
