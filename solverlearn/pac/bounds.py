"""The textbook bounds that tie together the examples m, the error epsilon and the risk delta."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from solverlearn.classes.base import ConceptClass, Quantity
from solverlearn.core import limits
from solverlearn.core.errors import InputError, LimitError

MOST_EXAMPLES = 10**300


@dataclass(frozen=True)
class Bound(ABC):
    """With probability 1 - delta, every consistent concept has a true error of at most epsilon.

    In the `agnostic` form, the concept with the fewest errors is within epsilon of the best in the class.
    """

    capacity: Quantity
    agnostic: bool = False

    name: ClassVar[str]
    title: ClassVar[str]
    symbol: ClassVar[str]
    """What the formulas call the capacity."""

    @abstractmethod
    def epsilon(self, samples: int, delta: float) -> float: ...

    @abstractmethod
    def given_errors(self, errors: int, samples: int, delta: float) -> float:
        """The most true error of any concept that makes so many errors on the sample."""

    @property
    @abstractmethod
    def formula(self) -> str:
        """Epsilon in terms of m, delta and the capacity C, as sympy reads it."""

    def samples(self, epsilon: float, delta: float) -> int:
        """The fewest examples that bring the bound down to epsilon."""
        if not self.epsilon(MOST_EXAMPLES, delta) <= epsilon:
            raise LimitError("the bound asks for over 10^300 examples: it promises nothing")
        too_few, enough = 0, 1
        while self.epsilon(enough, delta) > epsilon:
            too_few, enough = enough, 2 * enough
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            too_few, enough = (middle, enough) if self.epsilon(middle, delta) > epsilon else (too_few, middle)
        return enough

    def delta(self, samples: int, epsilon: float) -> float:
        """The bound on the chance of an error above epsilon."""
        return math.exp(least(lambda log: self.epsilon(samples, math.exp(log)) <= epsilon, -700, 0))


class FiniteBound(Bound):
    """The union bound over a class of exp(capacity) concepts."""

    name = "finite"
    title = "finite-class bound"
    symbol = "ln|H|"

    @property
    def _nats(self) -> float:
        return self.capacity.value

    def epsilon(self, samples: int, delta: float) -> float:
        if self.agnostic:
            return math.sqrt(2 * (self._nats + math.log(2) - math.log(delta)) / samples)
        return (self._nats - math.log(delta)) / samples

    def given_errors(self, errors: int, samples: int, delta: float) -> float:
        """Chernoff's bound in its relative-entropy form, which is far below Hoeffding's when errors are few."""
        slack, share = (self._nats - math.log(delta)) / samples, errors / samples
        if not errors:
            return slack
        return max(slack, least(lambda true: _divergence(share, true) >= slack, share, 1))

    @property
    def formula(self) -> str:
        return "sqrt(2 * (C + log(2/delta)) / m)" if self.agnostic else "(C + log(1/delta)) / m"


class OccamBound(FiniteBound):
    """A concept of b bits under a prefix-free code gets the share 2^-b of delta, whenever b was chosen."""

    name = "occam"
    title = "Occam bound"
    symbol = "b"

    @property
    def _nats(self) -> float:
        return self.capacity.value * math.log(2)

    @property
    def formula(self) -> str:
        return super().formula.replace("C", "C * log(2)")


class VCBound(Bound):
    """Blumer, Ehrenfeucht, Haussler and Warmuth for consistent concepts; Vapnik and Chervonenkis for the others."""

    name = "vc"
    title = "VC bound"
    symbol = "d"

    def _log_growth(self, samples: int) -> float:
        """Sauer's lemma on a double sample. Below d examples nothing is claimed."""
        d = self.capacity.value
        return d * math.log(2 * math.e * samples / d) if samples >= d else math.inf

    def epsilon(self, samples: int, delta: float) -> float:
        if self.agnostic:
            return math.sqrt(32 * (self._log_growth(samples) + math.log(4) - math.log(delta)) / samples)
        return 2 * (self._log_growth(samples) + math.log(2) - math.log(delta)) / (samples * math.log(2))

    def given_errors(self, errors: int, samples: int, delta: float) -> float:
        """Vapnik's bound on the relative deviation, solved for the true error."""
        slack, share = 4 * (self._log_growth(samples) + math.log(4) - math.log(delta)) / samples, errors / samples
        return share + slack / 2 * (1 + math.sqrt(1 + 4 * share / slack))

    @property
    def formula(self) -> str:
        if self.agnostic:
            return "sqrt(32 * (C * log(2*E*m/C) + log(4/delta)) / m)"
        return "2 * (C * log(2*E*m/C) + log(2/delta)) / (m * log(2))"


def bound_for(concept_class: ConceptClass, n: int, agnostic: bool = False, vc: bool = False) -> Bound:
    """The finite-class bound if the class has one and `vc` does not ask for the other."""
    if not (hasattr(n, "__index__") and n >= 1):
        raise InputError(f"-n must be a whole number of at least 1, not {n!r}")
    limits.require(n, limits.COLUMNS, "variables")
    limits.require(concept_class.parameter or 0, limits.LITERALS, "as k")
    capacity = concept_class.capacity(int(n))
    if capacity.vc_dimension and (vc or not capacity.log_size):
        return VCBound(capacity.vc_dimension, agnostic)
    if not capacity.log_size:
        raise InputError(f"no bound is known for {concept_class.name} as a whole; --bits gives one for a concept")
    if vc:  # Shattering d points takes 2^d concepts.
        value, formula = capacity.log_size
        return VCBound(Quantity(value / math.log(2), f"({formula}) / log(2)"), agnostic)
    return FiniteBound(capacity.log_size, agnostic)


def samples_needed(
    concept_class: ConceptClass,
    n: int,
    *,
    epsilon: float,
    delta: float,
    agnostic: bool = False,
    method: str | None = None,
) -> int:
    """How many examples on n features make the learned concept epsilon-good with probability 1 - delta.

    An improper `method` pays for the class that it outputs.

    >>> from solverlearn import Conjunction
    >>> samples_needed(Conjunction(), 10, epsilon=0.1, delta=0.05)
    140
    """
    if not isinstance(concept_class, ConceptClass):
        raise InputError(f"expected a concept class such as Conjunction() or KCNF(2), not {concept_class!r}")
    require_probability("--epsilon", epsilon)
    require_probability("--delta", delta)
    return bound_for(concept_class.output_class(method), n, agnostic).samples(epsilon, delta)


def require_probability(flag: str, value: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"{flag} must lie strictly between 0 and 1, as in 0.05, not {value:g}")


def least(holds: Callable[[float], bool], low: float, high: float) -> float:
    """Where a condition that fails at `low` starts to hold, never too early; `high` if it does not."""
    for _ in range(60):
        middle = (low + high) / 2
        if middle in (low, high):
            break
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def _divergence(observed: float, true: float) -> float:
    return observed * math.log(observed / true) + (1 - observed) * math.log((1 - observed) / (1 - true))


_LETTERS = {"delta": "δ", "epsilon": "ε"}


@dataclass(frozen=True)
class Written:
    """The bound as one relation, in plain text and in LaTeX, and its capacity in terms of n and k."""

    text: str
    latex: str
    capacity: str


def written(bound: Bound, for_samples: bool) -> Written:
    """Solved for m where that is asked for and has a closed form."""
    import sympy

    m, epsilon = sympy.symbols("m epsilon", positive=True)
    side = sympy.sympify(bound.formula, {"m": m, "C": sympy.Symbol("C")})
    relation = sympy.Ge(epsilon, side, evaluate=False)
    rest, factor = (side**2).as_independent(m, as_Add=False)
    if for_samples and factor in (1 / m, 1 / m**2):
        solved = rest / epsilon**2 if factor == 1 / m else side * m / epsilon
        relation = sympy.Ge(m, solved, evaluate=False)
    names = {symbol: {**_LETTERS, "C": bound.symbol}.get(symbol.name) for symbol in relation.free_symbols}
    lettered = relation.xreplace({symbol: sympy.Symbol(name) for symbol, name in names.items() if name})
    latex = sympy.latex(
        relation, ln_notation=True, symbol_names={sympy.Symbol("C"): bound.symbol.replace("ln", r"\ln")}
    )
    return Written(_plain(lettered), latex, _plain(sympy.sympify(bound.capacity.formula)))


def _plain(formula: Any) -> str:
    return str(formula).replace("log(", "ln(").replace("**", "^").replace("*E*", "*e*")
