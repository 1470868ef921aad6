"""The textbook bounds that tie together the examples m, the error epsilon and the risk delta."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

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
    def formulas(self) -> tuple[str, str | None]:
        """Epsilon, and m where that has a closed form, as a student would write them. C is the capacity."""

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
    def formulas(self) -> tuple[str, str | None]:
        if self.agnostic:
            return "sqrt(2 (C + ln(2/δ))/m)", "2 (C + ln(2/δ))/ε^2"
        return "(C + ln(1/δ))/m", "(C + ln(1/δ))/ε"


class OccamBound(FiniteBound):
    """A concept of b bits under a prefix-free code gets the share 2^-b of delta, whenever b was chosen."""

    name = "occam"
    title = "Occam bound"
    symbol = "b"

    @property
    def _nats(self) -> float:
        return self.capacity.value * math.log(2)

    @property
    def formulas(self) -> tuple[str, str | None]:
        error, samples = super().formulas
        return error.replace("C", "C ln(2)"), samples and samples.replace("C", "C ln(2)")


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
    def formulas(self) -> tuple[str, str | None]:
        if self.agnostic:
            return "sqrt(32 (C ln(2 e m/C) + ln(4/δ))/m)", None
        return "2 (C ln(2 e m/C) + ln(2/δ))/(m ln(2))", None

    def labellings(self, samples: int) -> float:
        """Sauer's bound on the ways to label so many points; infinite if no float holds it."""
        total = ways = 1
        for size in range(1, int(min(self.capacity.value, samples)) + 1):
            ways = ways * (samples - size + 1) // size
            if (total := total + ways) > MOST_EXAMPLES:
                return math.inf
        return total


class BoxBound(Bound):
    """For the tightest box alone: it errs only in a strip along each of its sides, which the examples soon meet."""

    name = "rectangle"
    title = "tightest rectangle's own bound"
    symbol = "sides"

    def epsilon(self, samples: int, delta: float) -> float:
        return self.capacity.value * (math.log(self.capacity.value) - math.log(delta)) / samples

    def given_errors(self, errors: int, samples: int, delta: float) -> float:
        return 1.0 if errors else self.epsilon(samples, delta)

    @property
    def formulas(self) -> tuple[str, str | None]:
        return "C ln(C/δ)/m", "C ln(C/δ)/ε"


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


def learner_bound(concept_class: ConceptClass, n: int, agnostic: bool, method: str | None) -> Bound:
    """That of the class which the method outputs, or the method's own where it has a better one."""
    bound = bound_for(concept_class.output_class(method), n, agnostic)
    is_tightest = (concept_class.name, concept_class.route(method).name) == ("rectangle", "direct") and not agnostic
    return BoxBound(bound.capacity) if is_tightest else bound


def stated_bound(hypotheses: int | str | None, vc_dimension: int | None, agnostic: bool) -> Bound:
    """For a class of which only one of these is known. The hypotheses may be a power, such as "3^10"."""
    if hypotheses is None:
        if not (vc_dimension and hasattr(vc_dimension, "__index__") and vc_dimension >= 1):
            raise InputError(f"--vc-dimension must be a whole number of at least 1, not {vc_dimension!r}")
        return VCBound(Quantity(int(vc_dimension), str(vc_dimension)), agnostic)
    count = re.fullmatch(r"([1-9]\d{0,999})(?:(?:\^|\*\*)(\d{1,30}))?", re.sub(r"[ _]|,(?=\d{3})", "", str(hypotheses)))
    if count is None:
        raise InputError(f"--hypotheses must be a count such as 973, or a power such as 3^10, not {hypotheses!r}")
    return FiniteBound(Quantity(int(count[2] or 1) * math.log(int(count[1])), f"log({count[0]})"), agnostic)


def samples_needed(
    concept_class: ConceptClass | None = None,
    n: int = 0,
    *,
    epsilon: float,
    delta: float,
    agnostic: bool = False,
    method: str | None = None,
    hypotheses: int | str | None = None,
    vc_dimension: int | None = None,
) -> int:
    """How many examples on n features make the learned concept epsilon-good with probability 1 - delta.

    An improper `method` pays for the class that it outputs. The number of `hypotheses` or a `vc_dimension` may stand
    in for the class.

    >>> from solverlearn import Conjunction
    >>> samples_needed(Conjunction(), 10, epsilon=0.1, delta=0.05)
    140
    """
    require_probability("--epsilon", epsilon)
    require_probability("--delta", delta)
    if (hypotheses is None) != (vc_dimension is None) and concept_class is None:
        return stated_bound(hypotheses, vc_dimension, agnostic).samples(epsilon, delta)
    if not isinstance(concept_class, ConceptClass) or (hypotheses, vc_dimension) != (None, None):
        raise InputError("expected one of a concept class such as KCNF(2), hypotheses= and vc_dimension=")
    return learner_bound(concept_class, n, agnostic, method).samples(epsilon, delta)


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


_LATEX = {">=": r"\geq", "ln": r"\ln", "δ": r"\delta", "ε": r"\epsilon", "sides": r"\mathrm{sides}"}
_TERMS = "Sum(2**i * binomial(n, i), (i, 1, k))"
_CAPACITY_WORDS = {_TERMS: "T", "factorial(T)": "T!", "log(": "ln(", "Max": "max", "**": "^"}


@dataclass(frozen=True)
class Written:
    """The bound as one relation, in plain text and in LaTeX, and its capacity in terms of n and k."""

    text: str
    latex: str
    capacity: str
    key: str


def written(bound: Bound, for_samples: bool) -> Written:
    """Solved for m where that is asked for and has a closed form."""
    error, samples = bound.formulas
    text = f"m >= {samples}" if for_samples and samples else f"ε >= {error}"
    text = text.replace("C", bound.symbol)
    latex = re.sub(r"sqrt\((.*)\)", r"\\sqrt{\1}", text)
    for plain, typeset in _LATEX.items():
        latex = latex.replace(plain, typeset)
    capacity = bound.capacity.formula
    for pattern, plain in _CAPACITY_WORDS.items():
        capacity = capacity.replace(pattern, plain)
    key = "T = 2 C(n, 1) + ... + 2^k C(n, k), the terms of 1 to k literals" * (_TERMS in bound.capacity.formula)
    return Written(text, latex, capacity, key)
