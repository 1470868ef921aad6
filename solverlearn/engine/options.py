"""The options of `learn` and its relatives, and the problem that they pose.

Each option is declared once, as a field below, with its type, its default and its line of help. The public functions
take the fields as keywords, through `takes`, and the commands take them as flags.
"""

import functools
import inspect
import math
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Annotated, Any, TypedDict, TypeVar, cast, get_type_hints

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.constraints import CONSTRAINTS, quantity, stated
from solverlearn.classes.table import own
from solverlearn.core import bits
from solverlearn.core.bits import everything
from solverlearn.core.cubes import CUBES, BooleanFunction
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError, with_keywords
from solverlearn.core.numbers import parse_fraction
from solverlearn.core.outcome import Amount, Bounds
from solverlearn.core.phrases import listed
from solverlearn.core.problem import MEASURES, PENALISED, SIZE, Cost, Problem, penalised
from solverlearn.core.sample import ClassWeight, Sample, class_weighted
from solverlearn.data.frames import label_text
from solverlearn.data.roles import find_label
from solverlearn.engine.warm_start import StartSource


def penalty_ladder(sample: Sample) -> list[Cost]:
    """From about half the square root of the rows, which is more than chance gains, down to a quarter of a row."""
    rows = max(1, len(sample))
    mean = sample.weights.amount(sample.weights.total(bits.everything(len(sample)))) / Fraction(rows)
    row = Fraction(f"{float(mean):.2g}")
    return [penalised(row * Fraction(2) ** power, sample) for power in range(int(math.log2(rows) / 2) - 1, -3, -1)]


def default_penalty(sample: Sample) -> Cost:
    """It stands until cross-validation has chosen one."""
    ladder = penalty_ladder(sample)
    return ladder[len(ladder) // 2]


def class_weight_of(value: object, sample: Sample, every_label: Collection[str] = ()) -> ClassWeight | None:
    """From "balanced", a mapping, or texts such as "yes=5". A label that is not named weighs 1.

    Where `every_label` is learned against the rest, each weight counts in its own label's sample alone.
    """
    if value is None:
        return None
    if isinstance(value, Mapping):
        pairs = [(label_text(label) or "", weight) for label, weight in value.items()]
    else:
        texts = [str(each).strip() for each in (value if isinstance(value, list | tuple) else [value])]
        if texts == ["balanced"]:
            return _balanced(sample)
        if odd := [text for text in texts if "=" not in text]:
            raise InputError(f"--class-weight must be balanced or LABEL=WEIGHT, as in yes=5, not {odd[0]!r}")
        pairs = [(label.strip(), weight) for label, _, weight in (text.rpartition("=") for text in texts)]
    own = list(map(sample.target.label, sample.target.rulings))
    labels = list(every_label or own)
    weights = dict.fromkeys([*own, *labels], Fraction(1))
    for label, weight in pairs:
        if (place := find_label(label, labels)) is None:
            raise InputError(f"--class-weight names {label!r}, but the labels are {listed(map(repr, labels))}")
        number = parse_fraction(str(weight).strip())
        if number is None or number <= 0:
            raise InputError(f"--class-weight needs a number above 0 for {label!r}, not {weight!r}")
        weights[labels[place]] = number
    if every_label:
        return None if weights[own[1]] == 1 else (Fraction(1), weights[own[1]])
    return tuple(map(weights.__getitem__, own))


def _balanced(sample: Sample) -> ClassWeight | None:
    """Each label that occurs gets the same share of the total weight."""
    totals = list(map(sample.weights.total, sample.rows_of.values()))
    if (present := sum(map(bool, totals))) < 2:
        return None
    return tuple(Fraction(sum(totals), present * total) if total else Fraction(1) for total in totals)


ErrorCap = int | float | Fraction | str | None
Goals = str | Sequence[str] | None
ColumnNames = str | Sequence[str] | None
_Function = TypeVar("_Function", bound=Callable[..., Any])

AUTO = "auto"
"""As the penalty: it is chosen by cross-validation, and has a default until then."""
_SIMPLE_DENOMINATOR = 10_000


SEARCH, RULES = "The search", "Rules that people can use"


@dataclass(frozen=True)
class Option:
    """An option's default, and its flag. One without `help` has no flag, and one that is `private` is not listed."""

    default: Any = None
    metavar: str | None = None
    help: str | None = None
    heading: str | None = None
    flag_type: Any = str
    private: bool = False


def _for_rules(metavar: str, text: str, flag_type: Any = str) -> Option:
    return Option(None, metavar, text, RULES, flag_type)


class QuestionOptions(TypedDict, total=False):
    """What a concept must do, and by which method it is sought."""

    method: Annotated[
        str | None, Option(None, "METHOD", "How to learn it; by default the first in `solverlearn classes`.")
    ]
    max_errors: Annotated[ErrorCap, Option(None, "E", "Allow so many errors: a count, or a share such as 5%.")]
    max_size: Annotated[
        int | None, Option(None, "N", "Allow at most this size; for a DNF, so many rules.", flag_type=int)
    ]


class SearchOptions(TypedDict, total=False):
    """Within the package, a time limit may be a `Deadline`, and `notify` may take what would be warnings."""

    time_limit: Annotated[
        float | Deadline | None, Option(60, "SECONDS", "Stop then, and give the best answer so far.", SEARCH, float)
    ]
    jobs: Annotated[int | None, Option(None, "N", "Cores to use; by default all.", SEARCH, int)]
    seed: Annotated[int, Option(0, "N", "Seed the random choices.", SEARCH, int)]
    notify: Annotated[Callable[[str], None], Option(lambda notice: None, private=True)]


class AnswerOptions(SearchOptions, total=False):
    """What to minimise, where to begin, and what the answer comes with."""

    minimize: Annotated[
        Goals, Option(None, "GOALS", "Any of size, literals and errors, most important first: size,literals.")
    ]
    start: Annotated[StartSource, Option(None, "SOURCE", "Begin from a saved result or a formula, checked again.")]
    solutions: Annotated[int, Option(1, "N", "List up to N concepts of the smallest size.", flag_type=int)]
    explain: Annotated[bool, Option(False, None, "Show the steps, as a lecture would.", flag_type=bool)]
    certify: Annotated[bool, Option(False, None, "Add the proofs that `verify` checks.", flag_type=bool)]
    progress: Annotated[Callable[[Bounds], None] | None, Option()]


class ModelOptions(SearchOptions, total=False):
    """Those that mean something only for rows of data. A constraint without a field here is a keyword with no flag."""

    test: Annotated[
        Sample | str | None,
        Option(
            None, "DATA|SHARE", "Report the figures on rows that are not learned from: a file, or a share such as 30%."
        ),
    ]
    class_weight: Annotated[
        str | Sequence[str] | Mapping[Any, Any] | None,
        _for_rules("balanced|LABEL=W", "What an error on that label costs.", list[str]),
    ]
    max_conditions: Annotated[int | None, _for_rules("L", "At most so many conditions in each rule.", int)]
    min_support: Annotated[
        int | str | None, _for_rules("N", "Each rule holds on at least so many rows, or a share such as 1%.")
    ]
    increasing: Annotated[
        ColumnNames, _for_rules("COLUMNS|all", "Raising these never turns a yes into a no.", list[str])
    ]
    decreasing: Annotated[
        ColumnNames, _for_rules("COLUMNS|all", "Raising these never turns a no into a yes.", list[str])
    ]
    require: Annotated[Any, _for_rules("RULE", "The answer has this rule. Repeat for several.", list[str])]
    max_cuts: Annotated[
        int | None, Option(None, "N", "Thresholds to try on a column: faster, less exact.", SEARCH, int)
    ]
    labels: Annotated[tuple[str, ...], Option((), private=True)]
    """Where each of several labels is learned against the rest, all of them."""


class RowOptions(ModelOptions, total=False):
    penalty: Annotated[
        ErrorCap,
        _for_rules("P|auto", "Minimise errors + P for each condition. P is a number, a share such as 0.1%, or auto."),
    ]


class FitOptions(ModelOptions, total=False):
    time_limit: Annotated[
        float | Deadline | None, Option(20, "SECONDS", "Stop then, and give the best model so far.", SEARCH, float)
    ]
    progress: Annotated[Callable[[Bounds], None] | None, Option()]


class Options(QuestionOptions, AnswerOptions, RowOptions):
    """All the options of `learn`."""


def declared(group: type) -> dict[str, Option]:
    return {name: hint.__metadata__[0] for name, hint in group.__annotations__.items()}


def with_defaults(given: Mapping[str, Any]) -> Options:
    return cast(Options, {name: option.default for name, option in declared(Options).items()} | dict(given))


def takes(group: type) -> Callable[[_Function], _Function]:
    """For a public function that ends in `**options`: its signature lists the group, and other keywords are refused.

    The function gets every option of the group. Its notices become warnings once it returns.
    """
    options = declared(group)

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()

        @functools.wraps(function)
        def call(*arguments: Any, **given: Any) -> Any:
            known = {*options, *(each.name for each in own), *(CONSTRAINTS if "require" in options else ())}
            for name in given.keys() - known:
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
            notices: list[str] = []
            keywords = {name: notices.append if name == "notify" else each.default for name, each in options.items()}
            result = function(*arguments, **keywords | {name: _plain(value) for name, value in given.items()})
            for notice in notices:
                warnings.warn(with_keywords(notice), stacklevel=2)
            return result

        types, keyword = get_type_hints(group), inspect.Parameter.KEYWORD_ONLY
        listed = [
            inspect.Parameter(name, keyword, default=each.default, annotation=types[name])
            for name, each in options.items()
            if not each.private
        ]
        vars(call)["__signature__"] = signature.replace(parameters=[*own, *listed])
        return cast(_Function, call)

    return decorate


def _plain(value: Any) -> Any:
    """A numpy scalar as Python's. A float stays, since float32 prints its own shortest digits."""
    return value.item() if isinstance(value, np.generic) and not isinstance(value, np.floating) else value


def deadline_of(time_limit: float | Deadline | None) -> Deadline:
    """One of the caller's own, which it may cancel."""
    if isinstance(time_limit, Deadline):
        return time_limit.within(None)
    require_seconds(time_limit)
    return Deadline(time_limit)


def require_seconds(value: float | None) -> None:
    if value is not None and not (isinstance(value, Real) and float(value) > 0):
        raise InputError(f"--time-limit must be a positive number of seconds, not {value!r}")


def labels_of(samples: Sequence[Sample], options: Mapping[str, Any]) -> tuple[str, ...]:
    """The option `labels` for the samples that one table gives, which are one for each output or label."""
    if len(samples) > 1 and options.get("require") is not None:
        raise InputError("--require gives a rule for one label, but there are several: choose one with --positive")
    labels = tuple(dict.fromkeys(sample.target.positive for sample in samples if sample.target.negative is None))
    return labels if len(labels) > 1 else ()


def class_weight_for(sample: Sample, options: Options) -> ClassWeight | None:
    return class_weight_of(options["class_weight"], sample, options["labels"] if sample.target.negative is None else ())


def settled(sample: Sample, concept_class: ConceptClass, given: Mapping[str, Any]) -> tuple[ConceptClass, Options]:
    """The class and all the options, as they apply to this sample.

    For a list or a tree, a cap on the conditions of a rule is a cap on k. Cubes have a method of their own.
    """
    options = with_defaults(given)
    _require_kinds(sample, concept_class)
    require_whole("--max-conditions", longest := options["max_conditions"], 1)
    if longest and (shorter := concept_class.with_longest_rule(longest)):
        concept_class, options["max_conditions"] = shorter, None
    if isinstance(sample, BooleanFunction):
        for name in ("penalty", "class_weight", *CONSTRAINTS):
            if options.get(name) is not None:
                raise InputError(f"--{name.replace('_', '-')} needs rows, but these cubes stand for too many to list")
        if options["method"] is None and concept_class.route_for_cubes():
            options["method"], options["max_cuts"] = CUBES, None
    return concept_class, options


def problem_of(sample: Sample, concept_class: ConceptClass, given: Mapping[str, Any]) -> Problem:
    """The problem that some options pose. This is where their values are checked."""
    concept_class, options = settled(sample, concept_class, given)
    method, max_size, penalty = options["method"], options["max_size"], options["penalty"]
    require_whole("--max-size", max_size, 0)
    require_whole("--solutions", options["solutions"], 1)
    require_whole("--max-cuts", options["max_cuts"], 1)
    require_whole("--jobs", options["jobs"], 1)
    require_whole("--seed", options["seed"], 0)
    objective = concept_class.default_objective if concept_class.route(method).exact else ()
    sample = class_weighted(sample, class_weight_for(sample, options))
    costs = MEASURES
    if penalty is not None:
        objective = (default_penalty(sample) if penalty == AUTO else _penalty(penalty, sample),)
        costs = {PENALISED: objective[0], **MEASURES}
    if options["minimize"] is not None:
        objective = _objective(options["minimize"], costs)
    if penalty is not None and objective[:1] != (costs[PENALISED],):
        raise InputError("--penalty minimises errors and conditions together, so leave out --minimize")
    if options["solutions"] > 1 and (route := concept_class.route(method)).exact and not route.solver:
        raise InputError(f"method {route.name} cannot list --solutions")
    if options["solutions"] > 1 and SIZE not in objective:
        objective += (SIZE,)
    errors: Amount | None = None if objective and objective[0].errors else 0
    if options["max_errors"] is not None:
        errors = _error_cap(options["max_errors"], sample)
    further = stated([(name, options.get(name)) for name in CONSTRAINTS], sample, concept_class)
    return concept_class.problem(sample, method, objective, errors, max_size, further)


def _require_kinds(sample: object, concept_class: object) -> None:
    if not isinstance(sample, Sample):
        raise InputError(f"expected a Sample, not {type(sample).__name__}: use read(path) or Sample(X, y)")
    if not isinstance(concept_class, ConceptClass):
        raise InputError(f"expected a concept class such as DNF() or KCNF(2), not {concept_class!r}")
    own(concept_class)


def require_whole(flag: str, value: object, least: int) -> None:
    if value is not None and not (hasattr(value, "__index__") and value.__index__() >= least):
        raise InputError(f"{flag} must be a whole number of at least {least}, not {value!r}")


def _objective(minimize: str | Sequence[str], costs: Mapping[str, Cost]) -> tuple[Cost, ...]:
    names = [name.strip().lower() for name in (minimize.split(",") if isinstance(minimize, str) else minimize)]
    for name in filter(None, names):
        if name not in costs:
            raise InputError(f"cannot minimise {name!r}: the goals are {listed(MEASURES)}, as in errors,size")
    return tuple(dict.fromkeys(costs[name] for name in names if name))


def _error_cap(max_errors: int | float | Fraction | str, sample: Sample) -> Amount:
    text = str(max_errors).strip()
    cap = quantity("--max-errors", text, _total_weight(sample), "a count such as 3 or a share such as 5%")
    if not text.endswith("%") and sample.weights.units is None and cap.denominator > 1:
        raise InputError(f"--max-errors {text} is not a number of rows; for a share, write it as in 5%")
    return sample.weights.amount(math.floor(cap / sample.weights.unit))


def _penalty(penalty: object, sample: Sample) -> Cost:
    """The float 1 / 3 means a third. Taken digit by digit, it would give costs too fine for a proof to climb."""
    price = quantity("--penalty", penalty, _total_weight(sample), "a number such as 5, a share such as 0.1%, or auto")
    simple = price.limit_denominator(_SIMPLE_DENOMINATOR)
    is_rounded = not isinstance(penalty, Fraction) and abs(simple - price) * 10**15 < price
    return penalised(simple if is_rounded else price, sample)


def _total_weight(sample: Sample) -> Amount:
    return sample.weights.amount(sample.weights.total(everything(len(sample))))
