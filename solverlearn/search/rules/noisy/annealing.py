"""Simulated annealing for the fewest errors within the size that is wanted, which falls as formulas are found.

The method is that of Kirkpatrick, Gelatt and Vecchi, "Optimization by simulated annealing", Science 220, 1983.
"""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from solverlearn.core import bits
from solverlearn.core.problem import ERRORS, SIZE, Constraints
from solverlearn.search.ascent import typical_weight
from solverlearn.search.base import Slices
from solverlearn.search.kernels.annealing import ABSENT, FEWEST, WORK, Annealing, anneal
from solverlearn.search.kernels.words import SECONDS_PER_STEP, SLICE, random_state
from solverlearn.search.rules.noisy.formulas import Formulas, Terms
from solverlearn.search.rules.noisy.greedy import cut_down

_UNLIMITED = 1 << 60
_COOLING = 8
_SPARE_VARIABLES = 48
_SECONDS_PER_OFFERED_WORD = 5e-8


def search_by_annealing(formulas: Formulas) -> Slices:
    """Cool again and again, ever more slowly."""
    unit = typical_weight(formulas.table.sample)
    while True:
        shape = _shape(formulas)
        walk = _walk(formulas, _fitted(formulas, shape), shape)
        for heat in _heats():
            in_use = [variable for term in _terms(walk.terms) for variable in term]
            # Errors vary between good formulas by about their square root.
            temperature = heat * unit * max(0.7, math.sqrt(walk.state[FEWEST] / unit / len(walk.terms)) / 2)
            before, effort = int(walk.state[WORK]), 0.0
            if anneal(walk, formulas.scoring.candidates(formulas.rng, in_use), temperature, SLICE):
                formulas.offer(_terms(walk.best_terms))
                effort = len(in_use) * (200 + len(walk.free)) * _SECONDS_PER_OFFERED_WORD
            yield effort + (int(walk.state[WORK]) - before) * SECONDS_PER_STEP
            if _shape(formulas) != shape:
                break


def _heats() -> Iterator[float]:
    yield 1 / _COOLING
    for lap in count():
        slices = 4 + 4 * lap * lap // (lap + 4)
        yield from (_COOLING ** -(step / (slices - 1)) for step in range(slices))


def _shape(formulas: Formulas) -> Constraints:
    """The limits to search within. With none on the terms, a few more than are known to do."""
    constraints = formulas.state.wanted.capped(ERRORS, None)
    if formulas.one_term or constraints.size is not None:
        return constraints
    return constraints.capped(SIZE, len(formulas.terms) + 1)


def _fitted(formulas: Formulas, shape: Constraints) -> Terms:
    """The best formula, cut down to the shape."""
    terms = [list(term) for term in formulas.terms]
    if formulas.one_term:
        terms = [terms[0][: shape.size]]
    elif shape.size is not None:
        terms = cut_down(formulas, terms, shape.size)
    while shape.literals is not None and sum(formulas.widths[term].sum() for term in terms) > shape.literals:
        max(terms, key=len).pop()
    return terms


def _walk(formulas: Formulas, terms: Terms, shape: Constraints) -> Annealing:
    table, layers = formulas.table, formulas.scoring.layers
    slots = 1 if formulas.one_term else max(1, min(shape.size or 0, table.positives.bit_count()), len(terms))
    longest = 2 * max(map(len, terms), default=0) + _SPARE_VARIABLES
    if formulas.one_term and shape.size is not None:
        longest = min(longest, shape.size)
    lines = np.full((slots, 1 + longest), ABSENT, np.int64)
    for line, term in zip(lines, terms, strict=False):
        line[: 1 + len(term)] = len(term), *term
    covers = [table.covered(term) for term in terms] + [0] * (slots - len(terms))
    spare = (
        _UNLIMITED if shape.literals is None else shape.literals - sum(formulas.widths[term].sum() for term in terms)
    )
    errors = formulas.errors(terms)
    return Annealing(
        table.words,
        formulas.widths,
        layers,
        formulas.scoring.amounts,
        lines,
        lines.copy(),
        bits.to_words(covers, table.count),
        np.array([errors, errors, _UNLIMITED, spare, not formulas.one_term, 0, 0, 0], np.int64),
        random_state(int(formulas.rng.integers(1 << 62))),
        np.zeros(longest, np.int64),
        np.zeros(layers.shape[1], np.uint64),
        np.zeros(layers.shape[1], np.uint64),
        np.zeros(layers.size, np.int64),
        np.zeros(layers.size, np.uint64),
        np.zeros(layers.size, np.int64),
    )


def _terms(lines: np.ndarray) -> Terms:
    return [line[1 : 1 + line[0]].tolist() for line in lines if line[0] != ABSENT]
