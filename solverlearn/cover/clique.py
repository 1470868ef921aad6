"""A lower bound that anyone can check: positives of which no two fit in one term."""

import random

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.cover.instance import Instance
from solverlearn.cover.ledger import Clique, Ledger, Method

_NEAREST = 96
_TABU_MOVES = 7
_HEAD_START = 0.006
_LONGEST_START = 0.1


class _Conflicts(dict[int, Bits]):
    """For a positive, others that surely conflict with it, worked out on demand from its nearest negatives."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self.effort = 0.0

    def __missing__(self, positive: int) -> Bits:
        positives, negatives = self._instance.positives, self._instance.negatives
        distances = negatives.distances(positives.rows[positive])
        nearest = (
            distances.argpartition(_NEAREST)[:_NEAREST].tolist() if len(distances) > _NEAREST else range(len(distances))
        )
        row, columns, compatible = positives.rows[positive], positives.columns, positives.everything
        steps = 0
        for negative in nearest:
            # A partner must share one of the literals that reject this negative.
            rejecting, partners = row & ~negatives.rows[negative], 0
            steps += rejecting.bit_count()
            while rejecting:
                literal = rejecting.bit_length() - 1
                partners |= columns[literal]
                rejecting ^= 1 << literal
            compatible &= partners
        self.effort += 3e-5 + negatives.row_words.size * 6e-9 + steps * (1.2e-7 + len(positives.rows) * 3e-11)
        self[positive] = positives.everything ^ compatible
        return self[positive]


def grow_cliques(instance: Instance, ledger: Ledger, seed: int) -> Method:
    """Tabu search: add a positive that conflicts with the whole clique, else swap one in, else start afresh nearby."""
    rng, conflicts = random.Random(seed), _Conflicts(instance)
    count = len(instance.positives.rows)
    clique: list[int] = []
    recent: list[int] = []
    spent = improved_at = largest = 0.0
    while True:
        for _ in range(10):
            all_members, all_but_one = instance.positives.everything, 0
            for member in clique:
                rivals = conflicts[member]
                all_members, all_but_one = all_members & rivals, all_but_one & rivals | all_members & ~rivals
            swappable = all_but_one & ~bits.of(clique + recent[-_TABU_MOVES:])
            if all_members:
                some = {_any_member(all_members, rng) for _ in range(3)}
                newcomer = max(some, key=lambda p: (conflicts[p] & all_members).bit_count())
            elif swappable and rng.random() > 0.02:
                newcomer = _any_member(swappable, rng)
            else:
                newcomer = rng.randrange(count)
            staying = [member for member in clique if conflicts[member] >> newcomer & 1]
            recent = recent[-_TABU_MOVES:] + sorted(set(clique) - set(staying))
            clique = [*staying, newcomer]
            conflicts.effort += 1e-5 + len(clique) * 4e-7
            if len(clique) > len(ledger.clique):
                ledger.prove(len(clique), Clique(clique))
        effort, conflicts.effort = conflicts.effort, 0.0
        spent += effort
        improved_at = spent if len(ledger.clique) > largest else improved_at
        largest = len(ledger.clique)
        # A head start, so that SAT begins with a good clique; then ever fewer turns while nothing improves.
        yield (
            0.0
            if spent < _HEAD_START + improved_at < _LONGEST_START
            else effort * 3 * spent / (improved_at + _HEAD_START)
        )


def _any_member(rows: Bits, rng: random.Random) -> int:
    start = rng.randrange(rows.bit_length())
    return start + bits.lowest(rows >> start)
