"""A decision list that fits, built from the top: take a test whose remaining rows share a label, and repeat.

No choice can be wrong, so getting stuck proves that no list fits. The learner is from Rivest,
"Learning decision lists", Machine Learning 2, 1987.
"""

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.outcome import Certificate, Step
from solverlearn.core.phrases import worded
from solverlearn.encodings.lists import list_of
from solverlearn.search.state import SearchState


def peel(state: SearchState) -> None:
    table, (rules, default, left) = state.table, state.shared(peeled)
    if left & table.positives and left & table.negatives and state.constraints.errors == 0:
        state.context.explain(
            lambda: f"Each test takes both labels, or nothing, of the {left.bit_count():,} rows left."
        )
        reason = f"Every {table.noun} that holds on any of these rows holds on both labels, so no rule can come first."
        state.refute(lambda: Certificate(tuple(bits.members(left)), reason, "stuck"))
    else:
        state.offer(list_of(table, rules, default))


def peeled(state: SearchState) -> tuple[list[tuple[int, bool]], bool, Bits]:
    """The rules as variables with labels, the best default, and the rows that reach it."""
    table, left = state.table, state.table.everything
    rules: list[tuple[int, bool]] = []
    lines = [("test", "label", "rows taken")]
    while left & table.positives and left & table.negatives:
        state.deadline.check()
        taken = (column & left for column in table.columns)
        sizes = [0 if rows & table.positives and rows & table.negatives else rows.bit_count() for rows in taken]
        if not any(sizes):
            break
        best = sizes.index(max(sizes))
        rules.append((best, bool(table.columns[best] & left & table.positives)))
        lines.append((worded(table.variables[best]), "+" if rules[-1][1] else "-", str(sizes[best])))
        left &= ~table.columns[best]
    if rules:
        state.context.explain(lambda: Step("Take a test whose remaining rows share a label, and repeat:", tuple(lines)))
    total = table.sample.weights.total
    return rules, total(left & table.positives) > total(left & table.negatives), left
