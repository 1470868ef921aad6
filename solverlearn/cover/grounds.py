"""From a method's proof to a certificate about the table's rows."""

from itertools import combinations

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.outcome import Certificate
from solverlearn.cover.instance import Instance
from solverlearn.cover.ledger import Clique, Exhaustion, Proof, Weighting


def certificate_of(proof: Proof, instance: Instance, flipped: bool) -> Certificate:
    part, label, other = ("clause", "negative", "positive") if flipped else ("term", "positive", "negative")
    match proof:
        case Clique(members):
            reason = (
                f"Each of the {len(members)} {label} rows here needs a {part} of its own: "
                f"any {part} that decides two of them gets one of the {other} rows wrong."
            )
            rows = _table_rows(instance, members, bits.members(_separating(instance, members)))
            return Certificate(tuple(sorted(rows)), reason, "clique")
        case Weighting(weights, per_term, per_literal):
            reason = f"The {label} rows here can be weighted so that so few {part}s cannot carry the whole weight."
            ascending = [weights[p] for p in sorted(weights, key=instance.positives.origins.__getitem__)]
            evidence = {"weights": ascending, "per_term": per_term, "per_literal": per_literal}
            return Certificate(tuple(sorted(_table_rows(instance, list(weights), None))), reason, "weights", evidence)
        case Exhaustion(positives, negatives, pinned):
            if negatives is not None:
                negatives = sorted({*negatives, *bits.members(_separating(instance, positives[:pinned]))})
            order = _table_rows(instance, positives, negatives)
            position = {row: i for i, row in enumerate(sorted(order))}
            reason = f"However the {label} rows here are shared among so few {part}s, one gets a {other} row wrong."
            return Certificate(tuple(position), reason, evidence={"order": [position[row] for row in order]})


def _table_rows(instance: Instance, positives: list[int], negatives: list[int] | None) -> list[int]:
    origins = instance.negatives.origins
    chosen = origins if negatives is None else [origins[negative] for negative in negatives]
    return [*(instance.positives.origins[positive] for positive in positives), *chosen]


def _separating(instance: Instance, clique: list[int]) -> Bits:
    """A few negatives that make every two members conflict."""
    chosen = 0
    for pair in combinations(clique, 2):
        accepted = instance.negatives.covered(instance.closure(pair))
        if not accepted & chosen:
            chosen |= accepted & -accepted
    return chosen
