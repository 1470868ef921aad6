"""A lower bound that anyone can check: positives of which no two fit in one term, so that each needs its own.

They are a clique in the graph of conflicts between positives, and a tabu search looks for a large one, as in Gendreau,
Soriano and Salvail, "Solving the maximum clique problem using a tabu search approach", Annals of Operations
Research 41, 1993.
"""

import random

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.phrases import listed
from solverlearn.search.base import Slices
from solverlearn.search.rules.conflicts import Conflicts
from solverlearn.search.rules.covering import Covering
from solverlearn.search.state import SearchState

_TABU_MOVES = 7
_HEAD_START = 0.006
_LONGEST_START = 0.1


def grow_cliques(state: SearchState) -> Slices:
    """Tabu search: add a positive that conflicts with the whole clique, else swap one in, else start afresh nearby."""
    covering = state.shared(Covering)
    instance, conflicts, rng = covering.instance, state.shared(Conflicts), random.Random(state.context.seed)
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
            if len(clique) > len(covering.clique):
                covering.prove_by_clique(clique)
        effort = conflicts.spent() + 1e-4 + len(clique) * 4e-6
        spent += effort
        improved_at = spent if len(covering.clique) > largest else improved_at
        largest = len(covering.clique)
        if spent < _HEAD_START + improved_at < _LONGEST_START:  # So that SAT begins with a good clique.
            yield 0.0
        else:  # Ever fewer turns while nothing improves, and fewer still once another bound is out of reach.
            overtaken = state.lower > len(covering.clique) + 1
            yield effort * (30 if overtaken else 3) * spent / (improved_at + _HEAD_START)


def explain_clique(state: SearchState) -> None:
    """Name the rows, where the final bound is a clique's."""
    if state.context.explaining and state.lower > 1 and len((covering := state.shared(Covering)).clique) == state.lower:
        rows = covering.table.sample.rows[[covering.instance.positives.origins[i] for i in covering.clique]].tolist()
        state.context.explain(lambda: f"No two of rows {listed(sorted(rows))} fit in one term, so each needs its own.")


def _any_member(rows: Bits, rng: random.Random) -> int:
    start = rng.randrange(rows.bit_length())
    return start + bits.lowest(rows >> start)
