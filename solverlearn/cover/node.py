"""A node of the branch and bound: the covering LP over some of the pool's terms, under the branches taken."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Flags, Words
from solverlearn.cover.kernels.dual_simplex import DEAD, SIZE, WORK, Basis, Matrix, Singles, reoptimise, weigh
from solverlearn.cover.kernels.pricing import TOTAL_WEIGHT
from solverlearn.cover.kernels.words import SECONDS_PER_STEP, Floats, Ints
from solverlearn.cover.pool import Pool

Group = tuple[int, ...]
"""Positives. As a row of the LP, it demands one term that covers them all."""
Split = tuple[Group, Words]
"""A group, and the pool's terms that cover it."""

PERTURBATION = 1e-5
MOST_REQUIRED = 200
_SPARE_BASIS = 16
_PAIRED = 48


@dataclass
class Node:
    """Nodes share a matrix. Each uses its first rows: the positives, then the groups that its branches require."""

    groups: list[Group]
    forbidden: tuple[Group, ...]
    matrix: Matrix
    basis: Basis
    bound: float = 0.0
    solved: bool = False

    @classmethod
    def over(cls, pool: Pool, positives: int, groups: list[Group], forbidden: tuple[Group, ...]) -> Self:
        """A node with an empty basis, over all the terms that cover no forbidden group."""
        holders = np.zeros((positives + MOST_REQUIRED, pool.holders.shape[1]), np.uint64)
        holders[: len(groups)] = pool.holders_of(groups)
        matrix = _matrix(holders, pool.avoiding(forbidden), positives)
        return cls(groups, forbidden, matrix, _basis(0, _costs(matrix.terms), len(groups)))

    @property
    def size(self) -> int:
        return int(self.basis.state[SIZE])

    @property
    def alive(self) -> Flags:
        return self.basis.reduced_costs < DEAD / 2

    @property
    def values(self) -> Floats:
        return self.basis.values[: self.size]

    @property
    def basic_terms(self) -> Ints:
        return self.matrix.terms[self.basis.basic[: self.size]]

    @property
    def tight_groups(self) -> list[Group]:
        return [self.groups[row] for row in self.basis.tight[: self.size].tolist()]

    def pivot(self, cutoff: float, pivots: int) -> float:
        """Work towards the optimum, and return the effort."""
        if self.size + 2 > len(self.basis.tight):
            self.basis = self._copied_basis(self.basis.reduced_costs, len(self.groups))
        self.basis.state[WORK] = 0
        self.bound, self.solved = reoptimise(self.matrix, self.basis, cutoff, pivots)
        return 3e-5 + int(self.basis.state[WORK]) * SECONDS_PER_STEP

    def whole_duals(self) -> Ints:
        """Whole, non-negative weights on the tight rows, whatever state the floats are in."""
        duals = self.basis.duals[: self.size]
        duals = np.where((duals > 0) & (duals < 1e12), duals, 0)
        return (duals * ((TOTAL_WEIGHT - 1) / max(1.0, duals.sum()))).astype(np.int64)

    def loads(self, weights: Ints) -> Ints:
        """The weight that each column covers, or -1 if it is dead."""
        return np.where(self.alive, weigh(self.matrix, self.basis.tight[: self.size], weights), np.int64(-1))

    def loads_of(self, other: "Node", weights: Ints) -> Ints:
        """The same for weights on the tight rows of another node with the same groups."""
        return weigh(self.matrix, other.basis.tight[: other.size], weights).astype(np.int64)

    def restart(self) -> None:
        self.basis = _basis(0, np.where(self.alive, _costs(self.matrix.terms), DEAD), len(self.groups))
        self.solved = False

    def kill(self, columns: Flags) -> None:
        self.basis.reduced_costs[columns] = DEAD

    def moved_to(self, holders: Words, terms: Ints) -> Self:
        """The same node and basis over other terms, which the duals must not overload."""
        size, basic = self.size, self.basic_terms
        wanted = np.zeros(64 * holders.shape[1], np.int8)
        wanted[basic], wanted[terms] = -1, 1
        matrix = _matrix(holders, np.flatnonzero(wanted), self.matrix.columns.shape[1])
        node = type(self)(self.groups, self.forbidden, matrix, self._copied_basis(_costs(matrix.terms), len(self.groups)))
        node.basis.basic[:size] = matrix.terms.searchsorted(basic)
        scale = TOTAL_WEIGHT / max(1.0, self.basis.duals[:size].sum())
        node.basis.reduced_costs[:] = (node.basis.reduced_costs - node.loads(self.whole_duals()) / scale).clip(0)
        node.kill(wanted[matrix.terms] < 0)
        return node

    def fractional_pairs(self, count: int) -> list[Split]:
        """Groups that the LP half puts in one term, the most promising first."""
        basis, size = self.basis, self.size
        heavy = basis.duals[:size].argsort()[-_PAIRED:]
        rows, duals = basis.tight[heavy], basis.duals[heavy]
        terms = self.basic_terms
        used = (self.matrix.holders[rows[:, None], terms >> 6] >> (terms & 63).astype(np.uint64) & 1).astype(np.float32)
        together = (used * self.values.astype(np.float32)) @ used.T
        promise = np.minimum(together, 1 - together) * np.minimum.outer(duals, duals)
        promise *= np.tri(len(rows), k=-1, dtype=np.bool_)
        pairs = []
        for _ in range(count if len(rows) else 0):
            i, j = divmod(int(promise.argmax()), len(rows))
            if not promise[i, j] > 1e-4:
                break
            promise[i, j] = 0
            holders = self.matrix.holders[rows[i]] & self.matrix.holders[rows[j]]
            pairs.append((self.groups[rows[i]] + self.groups[rows[j]], holders))
        return pairs

    def children(self, split: Split) -> tuple[Self, Self]:
        """Some term covers the group, or none does. The first child's row lasts until the next call of `require`."""
        self.require(split)
        group, rows, costs = split[0], len(self.groups), self.basis.reduced_costs
        survivors = np.where(self.matrix.rows[rows], DEAD, costs)
        return (
            type(self)([*self.groups, group], self.forbidden, self.matrix, self._copied_basis(costs.copy(), rows + 1)),
            type(self)(self.groups, (*self.forbidden, group), self.matrix, self._copied_basis(survivors, rows)),
        )

    def require(self, split: Split) -> None:
        matrix, row = self.matrix, len(self.groups)
        matrix.holders[row] = split[1]
        matrix.rows[row] = bits.words_to_flags(split[1], 64 * len(split[1])).take(matrix.terms)
        matrix.has_row[row] = True

    def _copied_basis(self, reduced_costs: Singles, rows: int) -> Basis:
        size, old = self.size, self.basis
        new = _basis(size, reduced_costs, rows)
        new.inverse[:size, :size] = old.inverse[:size, :size]
        new.tight[:size], new.basic[:size], new.duals[:size] = old.tight[:size], old.basic[:size], old.duals[:size]
        return new


def _matrix(holders: Words, terms: Ints, positives: int) -> Matrix:
    rows, columns = len(holders), len(terms)
    return Matrix(
        holders,
        terms,
        np.empty((rows, columns), np.uint8),
        np.zeros(rows, np.bool_),
        np.empty((columns, positives), np.uint8),
        np.zeros(columns, np.bool_),
        np.zeros(rows, np.float32),
        np.zeros(columns, np.float32),
    )


def _basis(size: int, reduced_costs: Singles, rows: int) -> Basis:
    room = size + _SPARE_BASIS
    indices, numbers = np.empty((2, room), np.int64), np.empty((2, room))
    state = np.array([size, rows, 0], np.int64)
    return Basis(np.empty((room, room)), indices[0], indices[1], numbers[0], numbers[1], reduced_costs, state)


def _costs(terms: Ints) -> Singles:
    """Each term costs 1, perturbed against stalling."""
    return (1 + PERTURBATION * (terms * 2654435761 & 1023) / 1024).astype(np.float32)
