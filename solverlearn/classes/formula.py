"""Formulas of any shape, with or without XOR, measured by their leaves: the occurrences of literals."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from typing import ClassVar

from solverlearn.classes.base import Capacity, ConceptClass, Route, Seedbed, all_functions
from solverlearn.classes.dnf import CNF, DNF
from solverlearn.classes.parity import Parity
from solverlearn.classes.saved import AnyFormula
from solverlearn.core import limits
from solverlearn.core.concept import Concept
from solverlearn.core.expression import FALSE, TRUE, And, Expression, Literal, Not, Or, Xor, constant
from solverlearn.core.problem import ERRORS, SIZE, Constraints, Problem
from solverlearn.core.sample import Frame
from solverlearn.core.tables import BitTable
from solverlearn.encodings.cnf import Encoding, RowClauses
from solverlearn.encodings.counting import at_most_one
from solverlearn.encodings.variables import Model
from solverlearn.formulas.rewriting import children, factored, with_plain_leaves
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements
from solverlearn.search.base import Search, Slices
from solverlearn.search.contradictions import CONTRADICTIONS
from solverlearn.search.formulas.synthesis import formula_searches
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.sat import SatSolver
from solverlearn.search.state import SearchState

_Operator = type[And] | type[Or] | type[Xor]

_EFFORTS = (0.02, 0.3, 3.0)
_LONGEST_PARITY = 64
_CHEAP_BITS = 50_000_000


class FormulaTree(AnyFormula):
    unit = "leaf"


class FormulaEncoding(Encoding):
    """A binary tree whose nodes are numbered level by level: gate g joins the nodes 2g + 1 and 2g + 2.

    It has as many leaves as are allowed, since `x & x` pads a smaller formula. Only a lone leaf may be a constant.
    """

    def __init__(self, operators: tuple[_Operator, ...], table: BitTable, constraints: Constraints) -> None:
        super().__init__(table, constraints)
        new, cap = self.variables.new, constraints.single_literals
        leaves = 2 * table.count if cap is None else min(cap, 2 * table.count)  # A decision tree needs no more.
        limits.require(leaves * (leaves + len(table.variables)), limits.ENCODING_LITERALS // 50, "choices in a formula")
        tests = [each for variable in table.variables for each in (variable, Not(variable))] if leaves > 0 else []
        self._tests = tests + [TRUE, FALSE] * (leaves <= 1 or not tests)
        self._holds = [
            {test: new("node", node + 1, "is", test) for test in self._tests} for node in range(max(1, 2 * leaves - 1))
        ]
        self._joins = [
            {kind: new("gate", gate + 1, "is", kind.__name__.upper()) for kind in operators}
            for gate in range(leaves - 1)
        ]
        self._stands = [
            [new("gate", gate + 1, "is node", node + 1) for node in range(2 * gate + 1)] for gate in range(leaves - 1)
        ]
        self.fixed += [[]] * (leaves < 0)
        for node, tested in enumerate(self._holds):
            self._choose_one([*tested.values(), *(places[node] for places in self._stands if node < len(places))])
        for gate, (kinds, places) in enumerate(zip(self._joins, self._stands, strict=True)):
            self._choose_one(list(kinds.values()))
            self._choose_one(places)
            for node, stands in enumerate(places if gate else ()):
                self.fixed.append([-stands, *self._stands[gate - 1][:node]])
                if node % 2 == 0 and node:  # Of two children, a gate comes before a leaf.
                    self.fixed.append([-stands, *self._stands[gate - 1][node - 1 : node]])
            for one, other in combinations(self._tests, 2):  # Two leaves come in order.
                self.fixed += [[-self._holds[2 * gate + 1][other], -self._holds[2 * gate + 2][one]]] * (len(tests) < 50)

    def _choose_one(self, choices: list[int]) -> None:
        self.choices += choices
        self.fixed += [choices, *at_most_one(choices, self.variables)]

    def group(self, row: int) -> RowClauses:
        own = [value == plain for value in self.table.row(row).tolist() for plain in (True, False)]
        truths = [test == TRUE if test in (TRUE, FALSE) else own[place] for place, test in enumerate(self._tests)]
        values, clauses = [self.variables.new() for _ in self._holds], []
        for value, tested in zip(values, self._holds, strict=True):
            clauses += [
                [-holds, value if true else -value] for holds, true in zip(tested.values(), truths, strict=True)
            ]
        for gate, (kinds, places) in enumerate(zip(self._joins, self._stands, strict=True)):
            out, left, right = self.variables.new(), values[2 * gate + 1], values[2 * gate + 2]
            for (kind, joins), a, b in product(kinds.items(), (False, True), (False, True)):
                result = {And: a and b, Or: a or b, Xor: a != b}[kind]
                clauses.append([-joins, -left if a else left, -right if b else right, out if result else -out])
            for stands, value in zip(places, values, strict=False):
                clauses += [[-stands, -out, value], [-stands, out, -value]]
        return RowClauses([[values[0] if self.table.labels[row] else -values[0]]], clauses)

    def decode(self, model: Model) -> Expression:
        def subformula(node: int) -> Expression:
            for gate, (kinds, places) in enumerate(zip(self._joins, self._stands, strict=True)):
                if node < len(places) and places[node] in model:
                    kind = next(kind for kind, joins in kinds.items() if joins in model)
                    return kind((subformula(2 * gate + 1), subformula(2 * gate + 2)))
            return next(test for test, holds in self._holds[node].items() if holds in model)

        return with_plain_leaves(subformula(0), self.table.sample.frame)


def _factor(classes: Sequence[ConceptClass], with_xor: bool, state: SearchState) -> Slices:
    """First formulas: what the searches of narrower classes find, with common factors taken out."""
    problem, context = state.problem, state.context.aside()
    caps = Constraints(
        None, problem.constraints.single_literals if problem.cost == ERRORS else None, problem.constraints.errors
    )
    inner = {}
    for effort, each in product(_EFFORTS, classes):
        route, own = (
            each.route(None),
            Problem(problem.sample, each, caps, (ERRORS if problem.cost == ERRORS else SIZE,)),
        )
        if each == Parity() and (state.table_effort or caps.errors != 0):
            continue
        if each not in inner:
            inner[each] = SearchState(own, route.deferred(own, context), context)
        elif inner[each].closed:
            continue
        try:
            run_portfolio(route.searches, inner[each], effort)
        finally:
            if (best := inner[each].incumbent) and (each != Parity() or best.size <= _LONGEST_PARITY):
                plain = with_plain_leaves(best.concept.expression, problem.sample.frame)
                if isinstance(plain, Xor) and not with_xor:
                    plain = with_plain_leaves(_without_xor(plain.parts), problem.sample.frame)
                state.offer_concept(
                    FormulaTree(with_plain_leaves(factored(plain), problem.sample.frame)), state.searching
                )
        yield 0 if effort == _EFFORTS[0] and each != classes[-1] else 10 * effort


def _without_xor(parts: Sequence[Expression]) -> Expression:
    """Halved again and again, the XOR of n literals takes about n² leaves."""
    if len(parts) == 1:
        return parts[0]
    a, b = _without_xor(parts[: len(parts) // 2]), _without_xor(parts[len(parts) // 2 :])
    return Or((And((a, Not(b))), And((Not(a), b))))


class Formula(ConceptClass):
    """Any formula of AND, OR and NOT. Unless told otherwise, it is learned with the fewest leaves."""

    name = "formula"
    summary = "any formula of AND, OR and NOT"
    form = FormulaTree
    default_objective = (SIZE,)
    operators: ClassVar[tuple[_Operator, ...]] = (And, Or)

    def contains(self, concept: Concept, frame: Frame) -> bool:
        def is_formula(node: Expression) -> bool:
            return isinstance(node, (Literal, Not, *self.operators)) and all(map(is_formula, children(node)))

        return isinstance(concept, FormulaTree) and is_formula(concept.expression)

    def constants(self, frame: Frame) -> Iterable[Concept]:
        return (FormulaTree(constant(value)) for value in (False, True))

    def capacity(self, n: int) -> Capacity:
        return all_functions(n)

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        def grown(leaves: tuple[Expression, ...]) -> Expression:
            cut = bed.rng.randrange(1, len(leaves)) if leaves[1:] else 0
            return bed.rng.choice(self.operators)((grown(leaves[:cut]), grown(leaves[cut:]))) if cut else leaves[0]

        size = size or 6
        pool = [each for _ in range(-(-size // len(bed.names))) for each in bed.literals(len(bed.names))]
        return FormulaTree(grown(tuple(bed.rng.sample(pool, size))))

    def routes(self) -> tuple[Route, ...]:
        # Without XOR each leaf pulls one way, so that a threshold inside a run of equal labels is of no use.
        with_xor = Xor in self.operators
        tests = Binarise(every_cut=with_xor).then(AppendComplements(only_new=True))
        solver = SatSolver(partial(FormulaEncoding, self.operators), size_per_row=2)
        first = Search("factoring", partial(_factor, [Parity(), DNF(), CNF()], with_xor), on_columns=True)
        searches = first, replace(CONTRADICTIONS, on_columns=True), *formula_searches(tests, with_xor)
        return Route("split", tests, solver, searches, table_effort=_table_effort), Route("sat", tests, solver)


class XorFormula(Formula):
    """Any formula of AND, OR, XOR and NOT. Unless told otherwise, it is learned with the fewest leaves."""

    name = "xor-formula"
    summary = "any formula of AND, OR, XOR and NOT"
    operators = (And, Or, Xor)


def _table_effort(problem: Problem) -> float:
    """Only SAT needs the whole table of bits, so a large one is put off."""
    return float(len(problem.sample) * sum(len(column.levels) for column in problem.sample.frame.columns) > _CHEAP_BITS)
