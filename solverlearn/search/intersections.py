"""An intersection of k halfspaces, by SAT over the conflicts of an exact LP.

Every halfspace keeps the positives, and each negative is cut off by one of them: its colour. Where no halfspace cuts
off the negatives of a colour, the LP gives a few rows that show it, and those become a clause for every colour. The
problem is NP-hard from k = 2: Blum and Rivest, "Training a 3-node neural network is NP-complete", 1992.
"""

from collections.abc import Iterator

import numpy as np

from solverlearn.core import bits
from solverlearn.core.expression import TRUE, And, Linear
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.problem import Constraints
from solverlearn.encodings.counting import at_most
from solverlearn.encodings.linear import Conflict
from solverlearn.encodings.variables import SatClause, Variables
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.deepening import ascend
from solverlearn.search.halfspaces import saved_conflicts, separator_of
from solverlearn.search.state import SearchState
from solverlearn.solvers.sat import Sat

_SECONDS_AN_LP = 0.005


def search_by_colours(state: SearchState) -> Slices:
    search = _ColourSearch(state)
    state.offer(TRUE)
    if state.incumbent is None and state.cost is not None and not state.cost.errors:
        yield from search.decide(state.constraints)  # So that there is a concept if time runs out.
    yield from ascend(state, search.decide)
    state.context.explain(
        lambda: (
            f"SAT gave a halfspace to each of {counted(len(search.order), 'negative')}, and an exact LP answered "
            f"with {counted(len(search.conflicts), 'conflict')}: a few rows that no one halfspace separates."
        )
    )


class _ColourSearch:
    """Negatives get a colour only once some concept has accepted them. Conflicts hold for every question."""

    def __init__(self, state: SearchState) -> None:
        self._state, self._table, self._separator = state, state.table, state.shared(separator_of)
        self.conflicts: list[Conflict] = []
        self.order: list[int] = []

    def decide(self, constraints: Constraints) -> Sliced[bool]:
        table, variables, sat = self._table, Variables(), Sat(self._state.deadline)
        colours = range(min(constraints.size or 0, table.count))
        dimensions = range(self._separator.encoding.dimension)
        weighs = [[variables.new() for _ in dimensions] for _ in colours]
        wrong = {row: variables.new() for row in range(table.count if constraints.errors != 0 else 0)}
        weights, cuts = table.sample.weights.array(table.count).tolist(), dict[int, list[int]]()

        def colouring(row: int) -> SatClause:
            """Colours are alike, so the nth negative needs none beyond the nth."""
            cuts[row] = [variables.new() for _ in colours]
            return [*cuts[row][: len(cuts)], *filter(None, [wrong.get(row)])]

        def resolving(conflict: Conflict) -> Iterator[SatClause]:
            for colour in colours:
                ways = (wrong.get(row) if table.labels[row] else -cuts[row][colour] for row in conflict.rows)
                yield [*filter(None, ways), *(weighs[colour][j] for j in conflict.coordinates)]

        sat.add([[]] * ((constraints.size or 0) < 0))
        sat.add(at_most(((each, 1) for own in weighs for each in own), constraints.literals, variables))
        sat.add([each] for own in weighs for each in own if constraints.literals is None)
        sat.add(at_most(((each, weights[row]) for row, each in wrong.items()), constraints.errors, variables))
        sat.add(map(colouring, self.order))
        sat.add(clause for conflict in self.conflicts for clause in resolving(conflict))
        while sat.satisfiable():
            model, halfspaces, known = sat.model(), list[Linear](), len(self.conflicts)
            kept = np.array([wrong.get(row) not in model for row in range(table.count)], np.bool_)
            left = [row for row in self.order if kept[row]]
            for colour in colours:
                if not (own := [row for row in left if cuts[row][colour] in model]):
                    continue
                rows, left = kept & table.labels, [row for row in left if row not in own]
                rows[own] = True
                answer = self._separator.separate(rows, [j for j in dimensions if weighs[colour][j] in model])
                if isinstance(answer, Conflict):
                    self.conflicts.append(answer)
                    sat.add(resolving(answer))
                else:
                    halfspaces.append(self._separator.encoding.decode(answer))
                yield _SECONDS_AN_LP
            if len(self.conflicts) == known:
                candidate = self._state.offer(And(tuple(halfspaces)))
                if constraints.admit(candidate, table.sample):
                    return True
                accepted = [row for row in bits.members(candidate.wrong & table.negatives) if row not in cuts]
                self.order += (added := accepted[:: 1 + len(accepted) // (1 + len(cuts) // 8)])
                sat.add(map(colouring, added))
                assert added
        order, conflicts = self.order.copy(), self.conflicts.copy()
        self._state.rule_out(constraints, lambda: _certificate(order, conflicts))
        return True


def _certificate(order: list[int], conflicts: list[Conflict]) -> Certificate:
    position = {row: i for i, row in enumerate(sorted({*order, *(row for each in conflicts for row in each.rows)}))}
    evidence = {"conflicts": saved_conflicts(conflicts, position), "order": [position[row] for row in order]}
    reason = "However these negatives are shared out, some halfspace would have to cut off a positive with them."
    return Certificate(tuple(position), reason, evidence=evidence)
