"""SAT and MaxSAT, which decide any problem of a class that has a CNF encoding.

SAT asks for a concept within one cap at a time. It starts from a few rows, and adds those that each model gets wrong.
MaxSAT finds the fewest errors, with each row's clauses broken at the price of its weight.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from solverlearn.core import bits, limits
from solverlearn.core.phrases import counted
from solverlearn.core.problem import ERRORS, SIZE, Candidate, Constraint, Constraints, Problem
from solverlearn.core.tables import BitTable
from solverlearn.encodings.cnf import Encoding
from solverlearn.encodings.linear import CnfProblem
from solverlearn.encodings.variables import Model, SatClause
from solverlearn.search.base import LAST, Search, Sliced, Slices, Solver, always, finished, unproved
from solverlearn.search.contradictions import CONTRADICTIONS
from solverlearn.search.deepening import ascend
from solverlearn.search.state import LazyCertificate, SearchState
from solverlearn.solvers.maxsat import cheapest_model
from solverlearn.solvers.sat import Sat

Encoder = Callable[[BitTable, Constraints], Encoding]

_UNSATISFIABLE = "A SAT solver showed that every candidate gets too many of these rows wrong."


class LazySat:
    """Is there a concept within some constraints? Rows join the formula only as its models get them wrong.

    This is counterexample-guided refinement: if the formula for a few rows is unsatisfiable, so is that for all. The
    rows are kept for the next question. Where errors are allowed, all rows must be there from the start.
    """

    conflicts = 4_000
    """The length of a slice."""

    def __init__(self, state: SearchState, table: BitTable, encode: Encoder, rows: Iterable[int] = ()) -> None:
        self.state, self.table, self.rows = state, table, list(rows)
        self._encode = encode

    def decide(self, constraints: Constraints) -> Sliced[bool]:
        self.load(constraints)
        found = yield from self.solve()
        self.conclude(found)
        if not found:
            self.state.rule_out(constraints, self.certificate())
        yield self._new_effort()
        return True

    def load(self, constraints: Constraints) -> None:
        self.state.deadline.check()
        self.constraints, self.encoding = constraints, self._encode(self.table, constraints)
        self.sat = Sat(self.state.deadline)
        self.sat.add(self.clauses())
        self._models, self._reported = 0, 0.0

    def solve(self) -> Sliced[bool]:
        """Whether the loaded formula has a model that gets no row wrong. If so, its concept has been offered."""
        while True:
            answer = self.sat.advance(conflicts=self.conflicts)
            self.state.context.problem_size.update(variables=self.encoding.variables.count, clauses=self.sat.clauses)
            if answer:
                self._models += 1
                added = yield from self.counterexamples(self.sat.model())
                self.rows += added
                self.sat.add(self.encoding.hard(added))
            if answer is False or (answer and not added):
                return answer
            yield self._new_effort()

    def clauses(self) -> Iterable[SatClause]:
        return self.encoding.clauses(self.rows)

    def counterexamples(self, model: Model) -> Sliced[list[int]]:
        """Offer the model's concept, and return some rows that it gets wrong if it is not admitted."""
        yield from ()
        self.candidate = candidate = self.state.offer(self.encoding.decode(model))
        if self.constraints.admit(candidate, self.table.sample):
            return []
        # Decoding may drop a part that only rows outside the formula need, but never breaks one inside it.
        wrong = candidate.wrong & self.table.negatives or candidate.wrong
        added = bits.members(wrong)[:: 1 + wrong.bit_count() // (2 + len(self.rows) // 10)]
        if not added or not set(added).isdisjoint(self.rows) or self.constraints.errors != 0:
            raise AssertionError("an encoding's model breaks the constraints that it was given")
        return added

    def certificate(self) -> LazyCertificate:
        return unproved(_UNSATISFIABLE, self.rows.copy())

    def conclude(self, satisfiable: bool) -> None:
        """Say how a question came out."""
        measure = self.state.measure
        cap = self.constraints.cap(measure)
        self.state.context.explain(
            lambda: (
                f"{'Without a cap' if cap is None else f'With {measure.name} at most {cap}'}, the CNF for "
                f"{counted(len(self.rows), 'row')} has {counted(self.encoding.variables.count, 'variable')} and "
                f"{counted(self.sat.clauses, 'clause')}; it is {'' if satisfiable else 'un'}satisfiable."
            )
        )

    def _new_effort(self) -> float:
        decoded = self._models * self.encoding.variables.count
        earlier = self._reported
        self._reported = 2.2e-7 * self.sat.propagations + 6e-7 * self.sat.literals + 1.5e-7 * decoded
        return 1e-4 + self._reported - earlier


@dataclass(frozen=True)
class SatSolver(Solver):
    encode: Encoder
    size_per_row: int | None = None
    """For an encoding that grows with the cap on the size: a concept gains nothing from more than this for each row."""
    lazy: bool = True
    """Whether the solver is given rows only as it gets them wrong."""
    suits: Callable[[Problem], bool] = always

    @property
    def searches(self) -> Sequence[Search]:
        def for_errors(problem: Problem) -> bool:
            return problem.cost == ERRORS and self.suits(problem)

        def for_the_rest(problem: Problem) -> bool:
            return problem.cost != ERRORS and self.suits(problem)

        return (
            replace(CONTRADICTIONS, after=LAST),
            Search("MaxSAT", self._fewest_errors, for_errors, self.expresses, after=LAST),
            Search("SAT", self._ascend, for_the_rest, self.expresses, after=LAST),
        )

    def solutions(self, state: SearchState) -> Iterator[Candidate]:
        lazy = self._lazy(state, lazy=True)
        lazy.load(state.constraints)
        while finished(lazy.solve(), state.deadline):
            yield lazy.candidate
            lazy.sat.add(lazy.encoding.exclude(lazy.sat.model()))

    def as_cnf(self, table: BitTable, constraints: Constraints) -> CnfProblem:
        """Where errors have no cap, the cost is their weight."""
        encoding = self.encode(table, constraints)
        costs: list[tuple[int, int]] = []
        clauses, rows, size = [], [], 0
        for row, batch in encoding.clauses_by_row(None, costs):
            for clause in batch:
                size += len(clause)
                cure = "lower --max-size or -k"
                limits.require(size, limits.ENCODING_LITERALS // 2, "literals in an exported encoding", cure)
                clauses.append(clause)
                rows.append(row)
        minimised = costs if constraints.errors is None else ()
        return CnfProblem(encoding, encoding.variables.count, clauses, rows, minimised)

    def expresses(self, constraint: Constraint) -> bool:
        encoding = self.encode.func if isinstance(self.encode, partial) else self.encode
        return isinstance(encoding, type) and issubclass(encoding, Encoding) and encoding.expresses(constraint)

    def _lazy(self, state: SearchState, lazy: bool) -> LazySat:
        rows = () if lazy and state.constraints.errors == 0 else range(state.table.count)
        return LazySat(state, state.table, self.encode, rows)

    def _ascend(self, state: SearchState) -> Slices:
        """Some concept comes first, so that there is one to return if time runs out."""
        lazy = self._lazy(state, self.lazy)
        if state.incumbent is None:
            yield from self._any_concept(lazy, state.constraints)
        yield from ascend(state, lazy.decide)

    def _any_concept(self, lazy: LazySat, constraints: Constraints) -> Slices:
        """Without a cap on the size, an encoding that needs one gets caps that double."""
        size, per_row = 1, self.size_per_row if constraints.size is None else None
        while True:
            lazy.load(constraints.capped(SIZE, size) if per_row else constraints)
            found = yield from lazy.solve()
            lazy.conclude(found)
            if found:
                return
            if per_row is None or size >= per_row * len(lazy.rows) + lazy.state.problem.required:
                lazy.state.refute(lazy.certificate())
                return
            size *= 2

    def _fewest_errors(self, state: SearchState) -> Slices:
        """Core-guided MaxSAT, in which each row's clauses may be broken at the price of its weight.

        The solver is RC2: Ignatiev, Morgado and Marques-Silva, "RC2: an efficient MaxSAT solver", JSAT 11, 2019.
        """
        uncapped = state.constraints.capped(ERRORS, None)
        if state.incumbent is None:
            lazy = LazySat(state, state.table, self.encode, range(state.table.count))
            lazy.load(uncapped)
            if not (yield from lazy.solve()):
                state.refute(lazy.certificate())
        if state.closed:
            return
        encoding = self.encode(state.table, uncapped)

        def bound(lower: int) -> bool:
            state.context.problem_size.update(variables=encoding.variables.count)
            state.prove(ERRORS, lower, unproved(_UNSATISFIABLE, range(state.table.count)))
            return state.closed

        costs: list[tuple[int, int]] = []
        model = cheapest_model(encoding.clauses(costs=costs), costs, bound, state.deadline)
        if model is not None:
            state.offer(encoding.decode(model))
        state.context.explain(lambda: f"MaxSAT over {counted(len(costs), 'distinct row')} found the fewest errors.")
