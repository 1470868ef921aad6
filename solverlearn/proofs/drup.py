"""A checker of clausal proofs in which every lemma follows by unit propagation (DRUP)."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.deadline import Deadline
from solverlearn.solvers.kernels import PAUSED, inlined, kernel, run_tiered

_GIVEN, _LEMMA, _DELETION = range(3)
_REFUTED, _UNPROVED = 1, 2
_LINE, _ASSIGNED, _STEPS = range(3)


class _Propagation(NamedTuple):
    """Variables are renumbered from 0, and a literal is twice its variable, plus 1 if it is negated."""

    roles: NDArray[np.int64]
    subjects: NDArray[np.int64]
    """For each line, where its clause is in `clauses`."""
    clauses: NDArray[np.int32]
    """Each is its length and then its literals, of which the first two are watched. A deleted one has length 0."""
    watches: NDArray[np.int32]
    """Pairs of a clause and another of its literals. Each literal has room for all the clauses that it is in."""
    watch_starts: NDArray[np.int64]
    watch_ends: NDArray[np.int64]
    true: NDArray[np.bool_]
    kept: NDArray[np.bool_]
    trail: NDArray[np.int32]
    counters: NDArray[np.int64]


def refutes(clauses: Iterable[list[int]], proof: Iterable[str], deadline: Deadline) -> bool:
    """Whether the proof shows that the clauses are unsatisfiable.

    A line is a lemma, such as "1 -2 0", or the deletion of a clause, "d 1 -2 0". The empty clause may be left out.
    """
    numbers, roles, subjects = array("q"), array("q"), array("q")
    stored: dict[bytes, list[int]] = {}

    def record(role: int, literals: list[int]) -> None:
        deadline.check()
        key = array("q", sorted(literals)).tobytes()
        if role != _DELETION:
            stored.setdefault(key, []).append(len(numbers))
            roles.append(role)
            subjects.append(len(numbers))
            numbers.append(len(literals))
            numbers.extend(literals)
        elif copies := stored.get(key):
            roles.append(role)
            subjects.append(copies.pop())

    for clause in clauses:
        record(_GIVEN, clause)
    for line in proof:
        literals = list(filter(None, map(int, line.removeprefix("d").split())))
        record(_DELETION if line.startswith("d") else _LEMMA, literals)
    stored.clear()
    return (
        run_tiered(_follow, _propagation(*(np.array(each, np.int64) for each in (numbers, roles, subjects))), deadline)
        == _REFUTED
    )


def _propagation(numbers: NDArray[np.int64], roles: NDArray[np.int64], subjects: NDArray[np.int64]) -> _Propagation:
    if len(numbers) >= 2**30:
        raise ValueError("the proof is too long")
    is_literal = np.ones(len(numbers), np.bool_)
    is_literal[subjects] = False
    signed = numbers[is_literal]
    variables = np.unique(abs(signed))
    numbers[is_literal] = literals = 2 * variables.searchsorted(abs(signed)) + (signed < 0)
    room = 2 * np.bincount(literals, minlength=2 * len(variables))
    starts = room.cumsum() - room
    return _Propagation(
        roles,
        subjects,
        numbers.astype(np.int32),
        np.zeros(2 * len(literals), np.int32),
        starts,
        starts.copy(),
        np.zeros(len(room), np.bool_),
        np.zeros(len(room), np.bool_),
        np.zeros(len(variables), np.int32),
        np.zeros(3, np.int64),
    )


@inlined
def _assign(p: _Propagation, literal: int) -> None:
    p.true[literal] = True
    p.trail[p.counters[_ASSIGNED]] = literal
    p.counters[_ASSIGNED] += 1


@inlined
def _watch(p: _Propagation, literal: int, clause: int, other: int) -> None:
    end = p.watch_ends[literal]
    p.watches[end], p.watches[end + 1], p.watch_ends[literal] = clause, other, end + 2


@inlined
def _conflicts(p: _Propagation, position: int) -> bool:
    """Propagate the trail from this position on."""
    clauses, watches, true, conflict = p.clauses, p.watches, p.true, False
    while position < p.counters[_ASSIGNED] and not conflict:
        lost = p.trail[position] ^ 1
        position += 1
        start, end = p.watch_starts[lost], p.watch_ends[lost]
        p.counters[_STEPS] += 10 + 2 * (end - start)
        staying = start
        for watch in range(start, end, 2):
            clause, other = watches[watch], watches[watch + 1]
            if not (true[other] or conflict):
                if not clauses[clause]:
                    continue
                other = clauses[clause + 1] ^ clauses[clause + 2] ^ lost
                if not true[other]:
                    spare, last = clause + 3, clause + clauses[clause]
                    while spare <= last and true[clauses[spare] ^ 1]:
                        spare += 1
                    if spare <= last:
                        clauses[clause + 1], clauses[clause + 2], clauses[spare] = other, clauses[spare], lost
                        _watch(p, clauses[clause + 2], clause, other)
                        continue
                    conflict = true[other ^ 1]
                    if not conflict:
                        _assign(p, other)
            watches[staying], watches[staying + 1] = clause, other
            staying += 2
        p.watch_ends[lost] = staying
    return conflict


@inlined
def _is_implied(p: _Propagation, clause: int) -> bool:
    settled, implied = p.counters[_ASSIGNED], False
    for place in range(clause + 1, clause + 1 + p.clauses[clause]):
        literal = p.clauses[place]
        if p.true[literal]:
            implied = True
        elif not p.true[literal ^ 1]:
            _assign(p, literal ^ 1)
    implied = implied or _conflicts(p, settled)
    for position in range(settled, p.counters[_ASSIGNED]):
        p.true[p.trail[position]] = False
    p.counters[_ASSIGNED] = settled
    return implied


@inlined
def _add(p: _Propagation, clause: int) -> bool:
    """Take a clause in, without its false and repeated literals. Returns whether that ends in a conflict."""
    clauses, length, satisfied = p.clauses, 0, False
    for place in range(clause + 1, clause + 1 + clauses[clause]):
        literal = clauses[place]
        satisfied = satisfied or p.true[literal]
        if not (p.true[literal ^ 1] or p.kept[literal]):
            length += 1
            clauses[clause + length], p.kept[literal] = literal, True
    for place in range(clause + 1, clause + 1 + length):
        p.kept[clauses[place]] = False
    clauses[clause] = length
    if satisfied:
        return False
    if length == 1:
        _assign(p, clauses[clause + 1])
        return _conflicts(p, p.counters[_ASSIGNED] - 1)
    if length:
        _watch(p, clauses[clause + 1], clause, clauses[clause + 2])
        _watch(p, clauses[clause + 2], clause, clauses[clause + 1])
    return length == 0


@kernel
def _follow(p: _Propagation, steps: int) -> int:
    stop = p.counters[_STEPS] + steps
    while p.counters[_LINE] < len(p.roles):
        if p.counters[_STEPS] > stop:
            return PAUSED
        role, clause = p.roles[p.counters[_LINE]], p.subjects[p.counters[_LINE]]
        p.counters[_LINE] += 1
        p.counters[_STEPS] += 10 + 5 * p.clauses[clause]
        if role == _DELETION:
            # Deleting only saves time: every lemma is implied, so whatever was derived from one stays true.
            if p.clauses[clause] > 2:
                p.clauses[clause] = 0
        elif role == _LEMMA and not _is_implied(p, clause):
            return _UNPROVED
        elif _add(p, clause):
            return _REFUTED
    return _UNPROVED
