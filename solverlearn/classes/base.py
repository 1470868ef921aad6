"""What a concept class tells the engine. Minimising, noise, witnesses and verifying all follow from it."""

import math
import random
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any, ClassVar, NamedTuple

from solverlearn.classes.saved import AnyFormula
from solverlearn.classes.user_encoding import ClauseWriter, EveryLiteral, UserEncoding, is_member
from solverlearn.core import limits
from solverlearn.core.concept import Concept, Layout
from solverlearn.core.cubes import CUBES, TOO_WIDE, BooleanFunction
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.expression import And, Cases, Expression, Linear, Literal, Op, Sphere
from solverlearn.core.outcome import Amount
from solverlearn.core.phrases import listed
from solverlearn.core.problem import (
    ERRORS,
    PENALISED,
    SIZE,
    Constraint,
    Constraints,
    Context,
    Cost,
    CostCap,
    Grammar,
    Problem,
    RuleConstraint,
)
from solverlearn.core.sample import Frame, Sample, require_two_labels
from solverlearn.formulas.parser import ParsedFormula
from solverlearn.formulas.rewriting import children, conformed, folded, joined, rebuilt
from solverlearn.reductions.base import Reduced, Reduction
from solverlearn.search.base import Search, Solver, always
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.sat import SatSolver
from solverlearn.search.state import Deferred, SearchState

_HUGE = 10**300


class Quantity(NamedTuple):
    """A number, which is infinite if no float holds it, and its formula in n and k as sympy reads it."""

    value: float
    formula: str


@dataclass(frozen=True)
class Capacity:
    """Upper bounds for n columns of 0 and 1. The VC dimension of a geometric class holds for real numbers too."""

    log_size: Quantity | None = None
    vc_dimension: Quantity | None = None
    unrestricted: bool = False
    """Whether the class holds every Boolean function, so that only a concept's own size can say much."""


def power_of_two(exponent: int) -> float:
    return 2.0**exponent if exponent < 1000 else math.inf


def all_functions(n: int) -> Capacity:
    rows = power_of_two(n)
    return Capacity(Quantity(rows * math.log(2), "2**n * log(2)"), Quantity(rows, "2**n"), unrestricted=True)


def log_terms(n: int) -> Quantity:
    """A term has each variable plain, negated or not at all; or else it is false."""
    return Quantity(n * math.log(3) + math.log1p(3.0**-n), "log(3**n + 1)")


def short_terms(n: int, k: int) -> Quantity:
    """How many terms have 1 to k literals."""
    count = 0
    for length in range(1, min(n, k) + 1):
        count += math.comb(n, length) << length
        if count > _HUGE:
            break
    return Quantity(math.inf if count > _HUGE else float(count), "Sum(2**i * binomial(n, i), (i, 1, k))")


@dataclass(frozen=True)
class Seedbed:
    """Columns of 0 and 1, or for a geometric class of numbers between `-reach` and `reach`."""

    names: Sequence[str]
    rng: random.Random
    reach: Decimal = Decimal(1)

    def columns(self, count: int) -> list[str]:
        """So many different columns, or all if there are fewer, in their own order."""
        return [self.names[i] for i in sorted(self.rng.sample(range(len(self.names)), min(count, len(self.names))))]

    def variables(self, count: int) -> tuple[Literal, ...]:
        return tuple(Literal(name, Op.EQ, 1) for name in self.columns(count))

    def literals(self, count: int) -> tuple[Literal, ...]:
        return tuple(Literal(name, Op.EQ, self.rng.randrange(2)) for name in self.columns(count))

    def groups(self, count: int, width: int | None = None) -> list[tuple[Literal, ...]]:
        """Terms or clauses; by default so wide that about half of all rows satisfy their DNF or CNF."""
        return list(dict.fromkeys(self.literals(width or count.bit_length() + 1) for _ in range(count)))


@dataclass(frozen=True)
class Variant:
    """The reduction that some problems need in place of their route's own, and the solver for it if that differs."""

    applies: Callable[[Problem], bool]
    reduction: Reduction[Sample, Any]
    solver: Solver | None = None


@dataclass(frozen=True)
class Route:
    """One way to learn a class, as `--method` names it: a reduction, some searches, and a solver for what is left."""

    name: str
    reduction: Reduction[Sample, Any]
    solver: Solver | None
    searches: Sequence[Search] = ()
    exact: bool = True
    """If not, only the searches run, and neither an objective nor errors can be asked for."""
    outputs: "ConceptClass | None" = None
    """The larger class in which an improper route's concepts lie."""
    returns: bool = False
    """Whether an improper route goes on to ask if the function that it found is in the smaller class after all."""
    simplifies: bool = True
    variants: tuple[Variant, ...] = ()
    table_effort: Callable[[Problem], float] = lambda problem: 0.0
    """The effort that its searches on columns get before its table is built. If it is infinite, none is built."""
    finishing_seconds: Callable[[Problem], float] = lambda problem: 0.0
    """The time that its search must leave to tidy and check a concept."""
    brings_evidence: bool = False
    """Whether its bounds and refutations come with their evidence, so that none is shrunk or proved afresh."""
    explains: Callable[[SearchState, Concept], None] | None = None
    """Ends `--explain`, in place of the compiled problem and the way back."""

    def keeps(self, constraint: Constraint) -> bool:
        return any(search.honours(constraint) for search in self.portfolio)

    @property
    def portfolio(self) -> tuple[Search, ...]:
        solvers = filter(None, (self.solver, *(variant.solver for variant in self.variants))) if self.exact else ()
        return *self.searches, *(search for solver in solvers for search in solver.searches)

    @property
    def compiles(self) -> bool:
        """Whether the method is SAT or LP by name, so that `--explain` shows that problem whichever search ends it."""
        return self.solver is not None and (self.name.startswith("sat") or not self.searches)

    def solver_for(self, problem: Problem) -> Solver | None:
        return self._variant(problem).solver or self.solver

    def reduction_for(self, problem: Problem) -> Reduction[Sample, Any]:
        return self._variant(problem).reduction

    def reduced(self, problem: Problem, context: Context) -> Reduced[Any]:
        return self.reduction_for(problem).apply(problem.sample, context)

    def deferred(self, problem: Problem, context: Context) -> Reduced[Any] | Deferred:
        """As `reduced`, but a costly table is put off where some search can do without it."""
        can_wait = any(search.on_columns and search.supports(problem) for search in self.searches)
        if not (can_wait and (effort := self.table_effort(problem))):
            return self.reduced(problem, context)
        context.explain(lambda: "The table of bits would be large, so the columns are scanned first.")
        return Deferred(partial(self.reduced, problem, context), effort)

    def solve(self, state: SearchState) -> None:
        run_portfolio(self.portfolio, state)

    def _variant(self, problem: Problem) -> Variant:
        return next((each for each in self.variants if each.applies(problem)), Variant(always, self.reduction))


@dataclass(frozen=True, eq=False)
class ConceptClass:
    """A set of concepts, as a value such as `KCNF(3)`. A class with a parameter has it as the attribute `k`.

    To add one of your own, subclass it and write `variables`, `clauses` and `formula`; `check_class` tests them. The
    size of such a concept is the number of literals in its formula. The built-in classes have `routes` instead.
    """

    name: ClassVar[str]
    summary: ClassVar[str]
    form: ClassVar[type[Concept]] = AnyFormula
    default_objective: ClassVar[tuple[Cost, ...]] = ()
    has_size: ClassVar[bool] = True
    size_step: ClassVar[int] = 1
    """From size 1, the step to the next size that a concept can have."""
    least_k: ClassVar[int] = 1
    geometric: ClassVar[bool] = False
    """Whether its examples are by nature points, not rows of bits."""

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls) and not cls.__module__.startswith("solverlearn."):
            cls.name = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", cls.__name__).lower()

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.name, self.parameter))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"

    def variables(self, cnf: ClauseWriter, literals: Sequence[str], size: int | None) -> Any:
        """Make the SAT variables that spell out a concept of at most `size` literals, and return them in any shape."""
        raise NotImplementedError("the class does not define it")

    def clauses(self, cnf: ClauseWriter, variables: Any, row: Mapping[str, bool], label: bool) -> None:
        """Add clauses that can be met just if the concept gives this label to a row with these literals' values."""
        raise NotImplementedError("the class does not define it")

    def formula(self, variables: Any, model: Collection[int]) -> Any:
        """The concept, as text over the literals or in sympy. `model` holds the variables that are true."""
        raise NotImplementedError("the class does not define it")

    def __post_init__(self) -> None:
        k = self.parameter
        if k is not None and (isinstance(k, bool) or not hasattr(k, "__index__") or k < self.least_k):
            raise InputError(f"{self.name} needs a whole number k of at least {self.least_k}, not {k!r}")
        if k is not None:
            object.__setattr__(self, "k", int(k))

    @property
    def parameter(self) -> int | None:
        return getattr(self, "k", None)

    @property
    def title(self) -> str:
        """The name of one concept in a sentence, such as "2-term DNF"."""
        if self.form is AnyFormula:
            return f"{self.name} concept"
        words = self.name.replace("k-", f"{self.parameter}_", 1).replace("-", " ").replace("_", "-")
        return words.replace("dnf", "DNF").replace("cnf", "CNF")

    @property
    def takes_many_labels(self) -> bool:
        """Whether one concept can tell three labels or more apart."""
        return self.form.layout is Layout.STEPS

    @property
    def size_limit(self) -> int | None:
        return None

    @property
    def grammar(self) -> Grammar | None:
        """What its rules look like, if it is a formula of ANDs and ORs of literals."""
        return None

    def with_longest_rule(self, conditions: int) -> "ConceptClass | None":
        """The part of the class whose rules are so short, if that is the class with another k."""
        return None

    def routes(self) -> tuple[Route, ...]:
        """The default comes first."""
        return (Route("sat", EveryLiteral(), SatSolver(partial(UserEncoding, self))),)

    def route_for_cubes(self) -> Route | None:
        """The way to learn it from a `BooleanFunction`, whose rows cannot be listed."""
        return None

    def contains(self, concept: Concept, frame: Frame) -> bool:
        if type(self).routes is ConceptClass.routes:
            return is_member(self, concept.expression, frame)
        return isinstance(concept, self.form) and (self.size_limit is None or concept.size <= self.size_limit)

    def simplify(self, concept: Concept, sample: Sample, deadline: Deadline) -> Concept:
        """The same function, no larger and still in the class. At the deadline it returns what it has."""
        return concept

    def constants(self, frame: Frame) -> Iterable[Concept]:
        """Concepts that take no search, of which the best stands in if time runs out before the fewest errors."""
        return ()

    def stand_ins(self, sample: Sample) -> list[Concept]:
        """The constants that are in the class, for whatever labels the sample has."""
        leaves = (self.form.written(sample.target.leaf(code)) for code in range(len(sample.target.many)))
        return [x for x in list(leaves) or self.constants(sample.frame) if x and self.contains(x, sample.frame)]

    def capacity(self, n: int) -> Capacity:
        """How rich the class is on n features. Without it, only the bound for a concept's own size is known."""
        return Capacity()

    def plant(self, bed: Seedbed, size: int | None) -> Concept | None:
        """A random concept, of about this size if one is given. Without it, one is learned from random labels."""
        return None

    def route(self, name: str | None) -> Route:
        if name == CUBES and (route := self.route_for_cubes()) is not None:
            return route
        routes = {route.name: route for route in self.routes()}
        if name is not None and name not in routes:
            raise InputError(f"{self.name} has no method {name!r}; it has {listed(routes)}")
        return routes[name or next(iter(routes))]

    def output_class(self, method: str | None) -> "ConceptClass":
        """The class of what a method finds: this one, unless the method is improper."""
        return self.route(method).outputs or self

    def problem(
        self,
        sample: Sample,
        method: str | None = None,
        objective: Sequence[Cost] = (),
        max_errors: Amount | None = 0,
        max_size: int | None = None,
        further: Sequence[Constraint] = (),
    ) -> Problem:
        """The problem that `learn` solves and `verify` checks a result against.

        Both come through here, so whatever has no meaning in a request is refused in a result too.
        """
        route, output_class = self.route(method), self.output_class(method)
        if not self.takes_many_labels:
            require_two_labels(sample, self.name)
        for flag, cap in (("-k", self.parameter), ("--max-size", max_size)):
            limits.require(cap or 0, limits.SIZE_CAP, f"as {flag}")
        if any(cost.name == PENALISED for cost in objective[1:]):
            raise InputError("--penalty minimises errors and conditions together, so leave out --minimize")
        if sample.weights.units is None and (max_errors or 0) % sample.weights.unit:
            raise InputError(f"--max-errors {max_errors} is not a number of rows; for a share, write it as in 5%")
        if isinstance(sample, BooleanFunction):
            if method != CUBES or max_errors != 0 or ERRORS in objective:
                raise InputError(TOO_WIDE)
            if objective and objective[0] != SIZE and (max_size, self.size_limit) != (None, None):
                raise InputError("for cubes under a cap on the size, the size must come first, as in size,literals")
        elif method == CUBES:
            raise InputError(f"method {CUBES} is chosen by itself for a wide PLA; `simplify` uses it on any function")
        if not route.exact and (objective or max_errors != 0 or max_size is not None):
            exact = listed(other.name for other in self.routes() if other.exact)
            raise InputError(f"method {route.name} cannot minimise, cap the size or allow errors; {exact} can")
        if not self.has_size and (max_size is not None or set(objective) - {ERRORS}):
            raise InputError(f"a {self.title} has no size or literals to minimise, cap or list solutions by")
        size = min((cap for cap in (max_size, output_class.size_limit) if cap is not None), default=None)
        errors = None if max_errors is None else math.floor(max_errors / sample.weights.unit)
        problem = Problem(sample, output_class, Constraints(size, None, errors, tuple(further)), tuple(objective))
        for demand in problem.demands:
            if not route.keeps(demand):
                raise InputError(self._refusal(demand, route))
        for constraint in further:
            constraint.check_in(problem)
        return problem

    def concept_from(self, formula: ParsedFormula, sample: Sample, what: str = "the start") -> Concept:
        """A user's formula as a concept. But for denials and brackets, it must already have the class's shape."""
        expression = _flattened(conformed(formula.expression, sample.frame))
        concept = self.form.written(expression)
        if concept is None and not isinstance(expression, Cases):
            concept = self.form.written(folded(expression, sample.frame))
        if concept is None:
            raise InputError(f"{what} does not have the form of a {self.title}; write it as `learn` prints one")
        return concept

    def _refusal(self, demand: Constraint, route: Route) -> str:
        if not isinstance(demand, RuleConstraint | CostCap):
            return f"method {route.name} cannot hold a {self.title} to {demand}"
        flag = "--penalty" if isinstance(demand, CostCap) else demand.flag
        if self.grammar is not None and self.grammar.single:
            one_rule = f"--class {'dc'[self.grammar.clauses]}nf --max-size 1"
            return f"{flag} is for formulas of several rules, and not for a {self.title}; for one rule, use {one_rule}"
        if self.grammar is None and self.form.layout is not Layout.STEPS:
            return f"{flag} is for formulas that are made of rules, and a {self.title} has none"
        if self.grammar is None and not demand.for_cases:
            return (
                f"{flag} is kept rule by rule, but in a {self.title} the effect of a rule depends on the tests "
                "before it; use --class dnf"
            )
        return f"method {route.name} does not take {flag}; leave out --method"


def _flattened(expression: Expression) -> Expression:
    """With each AND inside an AND merged into it, as that of a range such as `1 < x < 5` must be."""
    if isinstance(expression, Literal | Linear | Sphere):
        return expression
    parts = list(map(_flattened, children(expression)))
    return joined(And, parts) if isinstance(expression, And) else rebuilt(expression, parts)
