"""The error-free searches for one monotone conjunction, in which every reduction between conjunctive classes ends.

Elimination is from Valiant, "A theory of the learnable", CACM 27, 1984. Shortening by greedy set cover is from
Haussler, "Quantifying inductive bias", Artificial Intelligence 36, 1988. An exact set cover then finds the shortest.
"""

from collections.abc import Sequence

from solverlearn.core import bits
from solverlearn.core.outcome import Certificate, Step
from solverlearn.core.phrases import abridged, bracketed, counted, joined
from solverlearn.core.problem import LITERALS, SIZE
from solverlearn.core.tables import BitTable
from solverlearn.encodings.terms import term_of, width, without_idle_variables
from solverlearn.reductions.base import cut_short
from solverlearn.search.base import Slices
from solverlearn.search.covering.chart import Columns, TableChart
from solverlearn.search.covering.set_cover import SetCover
from solverlearn.search.state import SearchState

_TOO_SHORT = "No formula that short tells these rows apart."
_MANY_VARIABLES = 200
_ROWS_SHOWN = 16


def most_specific(table: BitTable) -> list[int]:
    """The variables that are true on every positive."""
    positives = table.positives
    return [variable for variable, column in enumerate(table.columns) if column & positives == positives]


def eliminate(state: SearchState) -> None:
    """Any conjunction that accepts the positives accepts all that the most specific one does, so test that one."""
    table = state.table
    kept = most_specific(table)
    accepted = table.covered(kept) & table.negatives
    if not table.tightest:
        state.context.explain(lambda: _eliminations(table, kept))
    state.context.explain(lambda: _negatives_tested(table, kept, accepted))
    if not accepted or state.constraints.errors != 0:
        state.offer(term_of(table, kept))
    else:
        state.refute(lambda: _forced(table, bits.lowest(accepted)))


def shorten(state: SearchState) -> Slices:
    """The shortest conjunction is a smallest cover of the negatives by surviving variables: greedy, then exact."""
    table = state.table
    rejects = {v: table.negatives & ~table.columns[v] for v in most_specific(table)}
    if len(rejects) > _MANY_VARIABLES:
        rejects = _undominated(table, rejects, state)
    variables = list(rejects)
    widths = [width(table.variables[v]) for v in variables]
    counted_cost = LITERALS if state.measure == LITERALS else SIZE
    costs = dict(zip(variables, widths if counted_cost == LITERALS else [1] * len(variables), strict=True))

    def offer(chosen: list[int]) -> None:
        state.offer(term_of(table, _completed(table, [variables[i] for i in chosen], rejects, costs, state)))

    offer([])
    if state.closed or not variables:
        return
    cap = state.constraints.cap(SIZE if counted_cost == LITERALS else LITERALS) if max(widths) > 1 else None
    columns = Columns(list(rejects.values()), widths, counted_cost, cap)

    def prove(cover: SetCover, rows: Sequence[int]) -> None:
        proof = cover.proof()

        def certificate() -> Certificate:
            negatives = sorted(rows[row] for row in proof.rows)
            evidence = columns.evidence(proof, rows, negatives)
            named = tuple(bits.members(table.positives | bits.of(negatives)))
            return Certificate(named, _TOO_SHORT, "set-cover" if evidence else None, evidence or {})

        state.prove(counted_cost, cover.lower, certificate)

    yield from TableChart(state, columns, table.negatives, (), offer, prove).solve(state.deadline)


def _undominated(table: BitTable, rejects: dict[int, int], state: SearchState) -> dict[int, int]:
    """Without the variables for which one that is no wider rejects the same negatives."""
    narrowest = sorted(rejects, key=lambda v: width(table.variables[v]))
    first = [narrowest[i] for i in bits.firsts(map(rejects.__getitem__, narrowest))]
    state.deadline.check()
    return {variable: rejects[variable] for variable in first if rejects[variable]}


def _completed(
    table: BitTable, start: list[int], rejects: dict[int, int], costs: dict[int, int], state: SearchState
) -> list[int]:
    term, accepted = list(start), table.covered(start) & table.negatives
    while accepted:
        state.deadline.check()
        gains = {v: (rows & accepted).bit_count() / costs[v] for v, rows in rejects.items()}
        term.append(max(gains, key=gains.__getitem__))
        accepted &= table.columns[term[-1]]
    return without_idle_variables(table, term)


def _forced(table: BitTable, negative: int) -> Certificate:
    """The negative, and for each variable that would reject it a positive that rules the variable out."""
    rows = 1 << negative
    for column in table.columns:
        if not column >> negative & 1 and not rows & table.positives & ~column:
            rows |= 1 << bits.lowest(table.positives & ~column)
    others, label, value = ("negative", "positive", "false") if table.flipped else ("positive", "negative", "true")
    number = table.sample.rows[negative]
    reason = f"Every {table.noun} that is {value} on all the {others} rows here is {value} on {label} row {number} too."
    if rows.bit_count() == 1:
        reason = f"Every {table.noun} is {value} on {label} row {number}."
    return Certificate(tuple(bits.members(rows)), reason, "forced")


def _eliminations(table: BitTable, kept: list[int]) -> Step:
    thrown_out: dict[int, list[int]] = {}
    for variable, column in enumerate(table.columns):
        if against := table.positives & ~column:
            thrown_out.setdefault(bits.lowest(against), []).append(variable)
    rows = sorted(thrown_out)[:_ROWS_SHOWN]
    lines = [("row", "throws out"), *((str(table.sample.rows[row]), _names(table, thrown_out[row])) for row in rows)]
    text = (
        f"Start from the AND of all {counted(len(table.columns), 'variable')}. Each positive row throws out those "
        f"that are 0 in it, which leaves {len(kept):,}:"
    )
    return Step(text, (*cut_short(lines, len(thrown_out)), ("left", abridged(term_of(table, kept)))))


def _negatives_tested(table: BitTable, kept: list[int], accepted: bits.Bits) -> Step:
    if not table.negatives:
        return Step("There is no negative row to test.")
    rows = [*bits.members(accepted)[:_ROWS_SHOWN], *bits.members(table.negatives ^ accepted)[:_ROWS_SHOWN]]
    lines = [("row", "fails")]
    for row in sorted(rows[:_ROWS_SHOWN]):
        lines.append((str(table.sample.rows[row]), _names(table, [v for v in kept if not table.columns[v] >> row & 1])))
    text = "Test the negative rows. Each fails a part of this AND, so it fits:"
    if accepted:
        number = table.sample.rows[bits.lowest(accepted)]
        text = f"Test the negative rows. Row {number} passes this AND, so it passes any that accepts the positives:"
    return Step(text, cut_short(lines, table.negatives.bit_count()))


def _names(table: BitTable, variables: list[int]) -> str:
    return joined([bracketed(table.variables[variable]) for variable in variables]) or "nothing"
