"""The commands of learning theory: `pac`, `shatter` and `version-space`."""

import json
import math
import sys
from typing import Annotated, Any

import typer

from solverlearn.classes.base import Quantity
from solverlearn.classes.table import class_given
from solverlearn.cli import flags
from solverlearn.cli.flags import read_one_sample, reads_data, reads_points
from solverlearn.cli.process import Exit, command_deadline
from solverlearn.cli.showing import show_report
from solverlearn.cli.terminal import notify, say
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Guarantee
from solverlearn.core.phrases import counted, percent
from solverlearn.data.new_rows import read_features_like
from solverlearn.data.recipe import DEFAULTS, ReadOptions
from solverlearn.data.samples import read_points
from solverlearn.engine import version_space as spaces
from solverlearn.engine.options import require_whole
from solverlearn.engine.version_space import VersionSpace, possible_rows
from solverlearn.formulas.sympy_terms import sympy_text
from solverlearn.output.result_writer import json_text
from solverlearn.pac.bounds import (
    Bound,
    BoxBound,
    OccamBound,
    VCBound,
    bound_for,
    learner_bound,
    require_probability,
    stated_bound,
    written,
)
from solverlearn.pac.guarantee import binomial_interval

_ASSUMPTION = "It assumes that all examples are independent draws from one distribution"


def _share(text: str) -> float:
    try:
        return float(str(text).removesuffix("%")) / (100 if str(text).endswith("%") else 1)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a share such as 0.05 or 5%") from None


def pac(
    class_name: Annotated[
        str | None, typer.Option("--class", metavar="CLASS", help="`solverlearn classes` lists them.")
    ] = None,
    n: Annotated[int | None, typer.Option("-n", metavar="N", help="Variables, or dimensions.")] = None,
    k: flags.K = None,
    method: Annotated[
        str | None, typer.Option("--method", metavar="METHOD", help="An improper one is bounded by its larger class.")
    ] = None,
    delta: Annotated[float, typer.Option(parser=_share, metavar="D", help="The chance that the promise fails.")] = 0.05,
    epsilon: Annotated[float | None, typer.Option(parser=_share, metavar="E", help="The true error to reach.")] = None,
    samples: Annotated[int | None, typer.Option(metavar="M", min=1, max=10**30, help="The examples at hand.")] = None,
    agnostic: Annotated[bool, typer.Option("--agnostic", help="Do not assume that any concept fits.")] = False,
    vc: Annotated[bool, typer.Option("--vc", help="Use the VC bound although the class is finite.")] = False,
    bits: Annotated[
        int | None, typer.Option(metavar="B", min=0, max=10**30, help="Instead of a class: Occam's bound for B bits.")
    ] = None,
    hypotheses: Annotated[
        str | None,
        typer.Option(metavar="H", help="Instead of a class: how many concepts there are, such as 973 or 3^10."),
    ] = None,
    vc_dimension: Annotated[
        int | None, typer.Option(metavar="D", min=1, max=10**30, help="Instead of a class: its VC dimension.")
    ] = None,
    errors: Annotated[
        int | None, typer.Option(metavar="E", help="Instead of a class: the interval for E errors in M test rows.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Relate sample size, true error and confidence."""

    require_probability("--delta", delta)
    if sum(choice is not None for choice in (class_name, hypotheses, vc_dimension, bits, errors)) != 1:
        raise InputError(
            "give one of --class, --hypotheses, --vc-dimension, --bits and --errors, "
            "as in: pac --class conjunction -n 10 --epsilon 0.1"
        )
    if class_name is None and (vc or (n, k, method) != (None, None, None)):
        raise InputError("-n, -k, --method and --vc go with --class")
    if errors is not None:
        if samples is None or epsilon is not None or agnostic:
            raise InputError("--errors goes with --samples, the rows of the test set, and with --delta")
        _test_set(errors, samples, delta, as_json)
        return
    if (epsilon is None) == (samples is None):
        raise InputError("give either --epsilon, to get a sample size, or --samples, to get an error")
    if epsilon is not None:
        require_probability("--epsilon", epsilon)
    facts: dict[str, Any] = {"class": class_name, "n": n, "k": k, "agnostic": agnostic, "delta": delta}
    if class_name is None:
        bound: Bound = OccamBound(Quantity(bits or 0, str(bits)), agnostic)
        subject = f"concept of at most {bits or 0:,} bits" if bits is not None else "concept of the class"
        bound = bound if bits is not None else stated_bound(hypotheses, vc_dimension, agnostic)
        _answer(bound, subject, facts, epsilon, samples, as_json)
        return
    if n is None:
        raise InputError("-n must say how many variables or dimensions there are")
    asked = class_given(class_name, k)
    output = asked.output_class(method)
    space = f"in {counted(n, 'dimension')}" if output.geometric else f"on {counted(n, 'Boolean variable')}"
    subject = f"{output.title} {space}"
    facts |= {"k": asked.parameter, "output_class": output.name}
    bound = bound_for(output, n, agnostic, True) if vc else learner_bound(asked, n, agnostic, method)
    _answer(bound, subject, facts, epsilon, samples, as_json)


def _answer(
    bound: Bound, subject: str, facts: dict[str, Any], epsilon: float | None, samples: int | None, as_json: bool
) -> None:

    delta, capacity, formula = facts["delta"], bound.capacity.value, written(bound, for_samples=samples is None)
    if samples is None:
        assert epsilon is not None
        samples, vacuous = bound.samples(epsilon, delta), False
        headline = "1 example is enough." if samples == 1 else f"{_large(samples)} examples are enough."
    else:
        epsilon = bound.epsilon(samples, delta)
        vacuous = Guarantee(bound.name, epsilon, delta, subject).vacuous
        promised = "nothing: the bound is vacuous" if vacuous else f"an error of at most {percent(epsilon, math.ceil)}"
        headline = f"{_large(samples)} {'example promises' if samples == 1 else 'examples promise'} {promised}."
    if as_json:
        answer = {"samples": samples, "epsilon": epsilon if math.isfinite(epsilon) else 1.0, "vacuous": vacuous}
        basis = {"bound": bound.name, "capacity": _finite(capacity)}
        texts = {
            "capacity_formula": ", where ".join(filter(None, [formula.capacity, formula.key])),
            "formula": formula.text,
            "latex": formula.latex,
        }
        basis |= {"labellings": _finite(bound.labellings(samples))} if isinstance(bound, VCBound) else {}
        print(json.dumps(answer | facts | basis | texts, indent=2))
        return
    say((headline, "bold yellow" if vacuous else "bold green"))
    if not vacuous:
        most = percent(epsilon, math.ceil)
        claim = f"every {subject} that fits them has a true error of at most {most}"
        if isinstance(bound, BoxBound):
            claim = f"the tightest {subject} that fits them has a true error of at most {most}"
        if bound.agnostic:
            claim = f"the {subject} with the fewest errors has a true error within {most} of the best one's"
        say(f"With probability {_confidence(delta)}, {claim}.")
    say()
    say((f"The {'agnostic ' * bound.agnostic}{bound.title}:", "dim"))
    given = "".join(f", {name} = {facts[name]:,}" for name in ("n", "k") if facts[name] is not None)
    values = f"m = {_large(samples)}, ε = {_large(epsilon)}, δ = {delta:g}{given}"
    steps = dict.fromkeys([bound.symbol, formula.capacity, _large(capacity)])
    lines = list(filter(None, [formula.text, " = ".join(steps), formula.key, values]))
    if isinstance(bound, VCBound) and math.isfinite(labellings := bound.labellings(samples)):
        lines.append(
            f"By Sauer's lemma, m points get at most C(m, 0) + ... + C(m, d) = {_large(labellings)} labellings."
        )
    for line in lines:
        say("  " + (line if _can_print(line) else line.replace("ε", "epsilon").replace("δ", "delta")))
    say()
    say((_ASSUMPTION + ("." if bound.name == "occam" else ", and that the class was chosen beforehand."), "dim"))


def _test_set(errors: int, samples: int, delta: float, as_json: bool) -> None:

    rate = binomial_interval(errors, samples, delta)
    if as_json:
        interval = {"error": rate.value, "low": rate.low, "high": rate.high, "bound": "binomial"}
        print(json.dumps({"samples": samples, "epsilon": rate.high, "delta": delta, **interval}, indent=2))
        return
    say((f"The true error is {rate}.", "bold green"))
    say(f"This exact binomial (Clopper-Pearson) interval holds it with probability {_confidence(delta)}.")
    say()
    say((f"{_ASSUMPTION}, and that the test rows had no part in choosing the concept.", "dim"))


def _confidence(delta: float) -> str:
    return f"{100 * (1 - delta):.10g}%" if delta >= 1e-6 else f"1 - {delta:g}"


def _large(number: float) -> str:
    if math.isinf(number):
        return "infinity"
    return f"{round(number):,}" if 1000 <= number < 10**15 else f"{number:.4g}"


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _can_print(text: str) -> bool:
    return text.encode(sys.stdout.encoding or "ascii", "replace").count(b"?") == 0


@reads_points
def shatter(
    points: Annotated[
        str, typer.Argument(metavar="POINTS", help="A table without labels; - is standard input.", show_default=False)
    ],
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    time_limit: flags.Patience = 60,
    as_json: flags.AsJson = False,
    reading: ReadOptions = DEFAULTS,
) -> None:
    """Find which labellings of some points the class fits, and a largest subset on which it fits them all."""

    concept_class, deadline = class_given(class_name, k), command_deadline(time_limit)
    result = spaces.shatter(read_points(points, reading, notify), concept_class, time_limit=deadline)
    if as_json:
        head = {"class": concept_class.name, "k": concept_class.parameter, "points": result.points}
        counts = {name: getattr(result, name) for name in ("shattered", "complete", "labellings", "largest")}
        sys.stdout.write(json_text(head | counts | {"fitting": list(map(result.signs, sorted(result.fitting)))}))
    else:
        show_report(result.report(), {True: "green", False: "red", None: "yellow"}[result.shattered])
    raise typer.Exit(Exit.UNDECIDED if result.shattered is None else Exit.DONE)


@reads_data
def version_space(
    data: flags.Data,
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    on: Annotated[
        str | None, typer.Option(metavar="NEW", help="Say for each of these rows whether all the concepts agree.")
    ] = None,
    max_concepts: Annotated[int, typer.Option(metavar="N", help="Stop counting here; 0 counts none.")] = 1_000,
    time_limit: flags.Patience = 60,
    as_json: flags.AsJson = False,
    reading: ReadOptions = DEFAULTS,
) -> None:
    """Count the concepts that fit, as functions, and say what they make of new rows."""

    concept_class, deadline = class_given(class_name, k), command_deadline(time_limit)
    require_whole("--max-concepts", max_concepts, 1 if on is None else 0)
    if data == on == "-":
        raise InputError("standard input can be read only once")
    sample = read_one_sample(data, reading)
    new = None if on is None else read_features_like(on, sample, notify)
    try:
        domain = possible_rows(sample.frame) if max_concepts else None
    except InputError as error:
        if new is None:
            raise type(error)(f"{error.with_flags}, or ask about new rows with --on") from None
        notify(f"The concepts are not counted: {error.with_flags}.")
        domain = None
    space, ending = VersionSpace(sample, concept_class), Exit.UNDECIDED
    try:
        space.explore(new, max_concepts if domain else 0, deadline)
    except KeyboardInterrupt:
        ending = Exit.INTERRUPTED
    if as_json:
        sys.stdout.write(json_text(_json(space, counting=domain is not None, deciding=new is not None)))
    else:
        show_report(space.report(), "red" if space.empty else "green")
        if space.concepts and space.finished and not space.complete:
            notify("There are more: --max-concepts counts further.")
    if not space.finished:
        left = new is not None and len(space.verdicts) < new.count
        undone = f"the new rows from {len(space.verdicts) + 1:,} on are undecided" if left else "the count is not done"
        notify(f"{'Time ran out' if ending is Exit.UNDECIDED else 'Interrupted'}: {undone}.")
        raise typer.Exit(ending)
    raise typer.Exit(Exit.NONE if space.empty else Exit.DONE)


def _json(space: VersionSpace, counting: bool, deciding: bool) -> dict[str, Any]:

    formulas = [sympy_text(concept.expression) for concept in space.concepts]
    head = {"class": space.concept_class.name, "k": space.concept_class.parameter}
    count = {"count": len(formulas) if counting or space.empty else None, "complete": space.complete}
    ends = {end: [sympy_text(x.expression) for x in getattr(space, end)] for end in ("most_specific", "most_general")}
    return head | count | {"concepts": formulas} | ends | ({"rows": space.verdicts} if deciding else {})
