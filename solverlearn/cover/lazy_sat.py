"""SAT on a few rows at a time, with a clique pinned to the first terms."""

from collections.abc import Generator
from itertools import pairwise

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.board import Caps, Context
from solverlearn.core.phrases import counted
from solverlearn.core.tables import BitTable
from solverlearn.cover.instance import Instance, Term
from solverlearn.cover.ledger import Exhaustion, Ledger, Method
from solverlearn.encoding.terms import NONE, TermsEncoding
from solverlearn.solvers.sat import Sat

_ABSORPTIONS = 60


class LazySat:
    """Asks for as many terms as the lower bound allows: a cover is then optimal, and a failure raises the bound."""

    def __init__(self, table: BitTable, instance: Instance, ledger: Ledger, context: Context) -> None:
        self._table, self._instance, self._ledger, self._context = table, instance, ledger, context
        self._weaker = _chains(table)
        self._positives: list[int] = []
        self._negatives: list[int] = []

    def run(self) -> Method:
        while True:
            yield from self._decide(self._target())

    def _target(self) -> int:
        return self._ledger.lower if self._ledger.wanted is None else self._ledger.wanted

    def _decide(self, terms: int) -> Method:
        instance, ledger = self._instance, self._ledger
        clique = list(ledger.clique)
        self._positives = positives = list(dict.fromkeys(clique + self._positives))
        encoding = TermsEncoding(self._table, Caps(size=terms), weaker=self._weaker)
        sat = Sat(self._context.deadline)
        sat.add(encoding.fixed)
        origins = instance.positives.origins
        sat.add(clause for positive in clique for clause in encoding.pin(origins[positive]))
        sat.add(encoding.hard(origins[positive] for positive in positives[len(clique) :]))
        sat.add(encoding.hard(instance.negatives.origins[negative] for negative in self._negatives))
        spent, answer = 0.0, None
        while self._target() == terms and len(ledger.clique) == len(clique) and answer is not False:
            answer = sat.advance(conflicts=2000)
            effort = 1e-4 + 6e-8 * sat.propagations + 3e-7 * sat.literals
            self._context.problem_size.update(variables=encoding.variables.count, clauses=sat.clauses)
            if answer:
                model = sat.model()
                groups = [[positive] for positive in clique] + [[] for _ in range(len(encoding.has) - len(clique))]
                for positive in positives[len(clique) :]:
                    covers = encoding.covers[origins[positive]]
                    groups[next(j for j, cover in enumerate(covers) if cover in model)].append(positive)
                rows = yield from self._counterexamples([instance.closure(group) for group in groups])
                sat.add(encoding.hard(rows))
                yield 5e-8 * encoding.variables.count
            yield effort - spent + 1e-4
            spent = effort
        if answer is False:
            ledger.prove(terms + 1, Exhaustion(list(positives), list(self._negatives), len(clique)))
            self._context.explain(
                lambda: (
                    f"With {counted(terms, 'term')}, the CNF for {len(positives)} positive and {len(self._negatives)} "
                    f"negative rows ({sat.clauses:,} clauses) is already unsatisfiable."
                )
            )
            yield 0.0

    def _counterexamples(self, terms: list[Term]) -> Generator[float, None, list[int]]:
        """The table rows to add: negatives that are let in, or else a positive that no term can stretch to."""
        positives, negatives = self._instance.positives, self._instance.negatives
        accepted = [rows for term in terms if (rows := negatives.covered(term))]
        if accepted:
            added = list(dict.fromkeys(self._hardest_negative(rows) for rows in accepted))
            self._negatives += added
            return [negatives.origins[negative] for negative in added]
        distances = np.array([self._distances(term) for term in terms])
        for step in range(_ABSORPTIONS + 1):
            yield 4e-5 + 1e-8 * positives.row_words.size
            nearest = distances.min(axis=0)
            farthest = int(nearest.argmax())
            if not nearest[farthest]:
                self._ledger.offer([term for term in terms if positives.covered(term)])
                return []
            stretched = ((j, terms[j] & positives.rows[farthest]) for j in distances[:, farthest].argsort().tolist())
            fit = next(((j, term) for j, term in stretched if not negatives.covered(term)), None)
            if fit is None or step == _ABSORPTIONS:
                break
            terms[fit[0]], distances[fit[0]] = fit[1], self._distances(fit[1])
        self._positives.append(farthest)
        return [positives.origins[farthest]]

    def _distances(self, term: Term) -> np.ndarray:
        words = bits.to_words([term], self._instance.literals)
        distances: np.ndarray = np.bitwise_count(words & ~self._instance.positives.row_words).sum(axis=1)
        return distances

    def _hardest_negative(self, accepted: Bits) -> int:
        return bits.lowest(accepted)


def _chains(table: BitTable) -> list[int]:
    """Neighbouring variables of which one implies the other on every row, as thresholds do however they are named."""
    weaker = [NONE] * len(table.columns)
    for (i, a), (j, b) in pairwise(enumerate(table.columns)):
        if a & b == a:
            weaker[i] = j
        elif a & b == b:
            weaker[j] = i
    return weaker
