"""The covering LP at one node of the tree, over some of the pool's terms. `kernels/simplex.py` solves it."""

import mmap
from dataclasses import dataclass
from typing import Self

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Words
from solverlearn.search.rules.pricing import TOTAL_WEIGHT
from solverlearn.search.rules.simplex import DEAD, PRIMAL, SIZE, WORK, Basis, Bytes, Matrix, Singles, reoptimise, weigh
from solverlearn.solvers.kernels import SECONDS_PER_STEP, Floats, Ints

PERTURBATION = 1e-5
_SPARE_BASIS = 16
_PAIRED = 48
_PAIRS = 60
_HUGE_BYTES = 1 << 22


def matrix_over(holders: Words, terms: Ints, positives: int) -> Matrix:
    """Some of the pool's terms. The first rows of `holders` are positives; branches write the others."""
    rows, columns = len(holders), len(terms)
    return Matrix(
        holders,
        terms,
        _sparsely_used(rows, columns),
        np.zeros(rows, np.bool_),
        _sparsely_used(columns, positives),
        np.zeros(columns, np.bool_),
        np.zeros(rows, np.float32),
        np.zeros(rows, np.float32),
        np.zeros(columns, np.float32),
        np.ones(columns, np.float32),
    )


def _sparsely_used(lines: int, length: int) -> Bytes:
    """Room of which only the lines written take memory. numpy backs a large array with huge pages, which fill it."""
    if lines * length < _HUGE_BYTES:
        return np.empty((lines, length), np.uint8)
    return np.frombuffer(mmap.mmap(-1, lines * length), np.uint8).reshape(lines, length)


def write_row(matrix: Matrix, row: int, holders: Words) -> None:
    matrix.holders[row] = holders
    matrix.rows[row] = bits.words_to_flags(holders, 64 * len(holders)).take(matrix.terms)
    matrix.has_row[row] = True


@dataclass
class NodeLp:
    matrix: Matrix
    rows: int
    basis: Basis
    cost: float = 0.0
    solved: bool = False

    @classmethod
    def cold(cls, matrix: Matrix, rows: int) -> Self:
        return cls(matrix, rows, _basis(0, _costs(matrix.terms), rows))

    @property
    def size(self) -> int:
        return int(self.basis.state[SIZE])

    @property
    def values(self) -> Floats:
        return self.basis.values[: self.size]

    @property
    def tight(self) -> Ints:
        return self.basis.tight[: self.size]

    @property
    def basic_terms(self) -> Ints:
        return self.matrix.terms[self.basis.basic[: self.size]]

    def pivot(self, cutoff: float, pivots: int) -> float:
        """Work towards the optimum, and return the effort."""
        if self.size + 3 > len(self.basis.tight):
            self.basis = self._copied_basis(self.basis.reduced_costs, self.rows)
        self.basis.state[WORK] = 0
        self.cost, self.solved = reoptimise(self.matrix, self.basis, cutoff, pivots)
        return 3e-5 + int(self.basis.state[WORK]) * SECONDS_PER_STEP

    def whole_duals(self) -> tuple[Ints, float]:
        """Whole, non-negative weights on the tight rows whatever state the floats are in; and the weight of a 1."""
        duals = self.basis.duals[: self.size]
        duals = np.where((duals > 0) & (duals < 1e12), duals, 0)
        scale = (TOTAL_WEIGHT - 1) / max(1.0, float(duals.sum()))
        return (duals * scale).astype(np.int64), scale

    def moved_to(self, holders: Words, terms: Ints) -> Self:
        """The same basis over other terms. If the duals overload one, the basis must be optimal where it is."""
        size, basic = self.size, self.basic_terms
        wanted = np.zeros(64 * holders.shape[1], np.int8)
        wanted[basic], wanted[terms] = -1, 1
        matrix = matrix_over(holders, np.flatnonzero(wanted), self.matrix.columns.shape[1])
        weights, scale = self.whole_duals()
        costs = (_costs(matrix.terms) - weigh(matrix, self.tight, weights) / scale).astype(np.float32)
        lp = type(self)(matrix, self.rows, self._copied_basis(costs, self.rows), self.cost)
        lp.basis.basic[:size] = matrix.terms.searchsorted(basic)
        costs[lp.basis.basic[:size]] = 0
        costs[wanted[matrix.terms] < 0] = DEAD
        lp.basis.state[PRIMAL] = True
        return lp

    def with_next_row(self) -> Self:
        return type(self)(
            self.matrix, self.rows + 1, self._copied_basis(self.basis.reduced_costs.copy(), self.rows + 1)
        )

    def without_next_row_holders(self) -> Self:
        survivors = np.where(self.matrix.rows[self.rows], DEAD, self.basis.reduced_costs)
        return type(self)(self.matrix, self.rows, self._copied_basis(survivors, self.rows))

    def fractional_pairs(self) -> list[tuple[int, int, float]]:
        """Heavy rows that the LP half puts in one term, each pair with its promise as a split."""
        heavy = self.basis.duals[: self.size].argsort(kind="stable")[-_PAIRED:]
        rows, duals, terms = self.basis.tight[heavy], self.basis.duals[heavy], self.basic_terms
        used = (self.matrix.holders[rows[:, None], terms >> 6] >> (terms & 63).astype(np.uint64) & 1).astype(np.float32)
        together = (used * self.values.astype(np.float32)) @ used.T
        promise = np.minimum(together, 1 - together) * np.minimum.outer(duals, duals)
        promise *= np.tri(len(rows), k=-1, dtype=np.bool_)
        best = (-promise).argsort(axis=None, kind="stable")[:_PAIRS]
        i, j = np.unravel_index(best[promise.flat[best] > 1e-4], promise.shape)
        return list(zip(rows[i].tolist(), rows[j].tolist(), promise[i, j].tolist(), strict=True))

    def _copied_basis(self, reduced_costs: Singles, rows: int) -> Basis:
        size, old = self.size, self.basis
        new = _basis(size, reduced_costs, rows)
        new.inverse[:size, :size] = old.inverse[:size, :size]
        new.tight[:size], new.basic[:size], new.duals[:size] = old.tight[:size], old.basic[:size], old.duals[:size]
        new.state[PRIMAL] = old.state[PRIMAL]
        return new


def _basis(size: int, reduced_costs: Singles, rows: int) -> Basis:
    room = size + _SPARE_BASIS
    (tight, basic), (duals, values, direction) = np.empty((2, room), np.int64), np.empty((3, room))
    state = np.array([size, rows, 0, 0], np.int64)
    return Basis(np.empty((room, room)), tight, basic, duals, values, direction, reduced_costs, state)


def _costs(terms: Ints) -> Singles:
    """Each term costs 1, perturbed against stalling."""
    return (1 + PERTURBATION * (terms * 2654435761 & 1023) / 1024).astype(np.float32)
