"""`solverlearn pac`."""

import json
import math
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from solverlearn.cli import flags
from solverlearn.cli.terminal import say
from solverlearn.core.errors import InputError

if TYPE_CHECKING:
    from solverlearn.pac.bounds import Bound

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
    errors: Annotated[
        int | None, typer.Option(metavar="E", help="Instead of a class: the interval for E errors in M test rows.")
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Relate sample size, true error and confidence."""
    from solverlearn.classes.capacity import Quantity
    from solverlearn.classes.table import class_named
    from solverlearn.core.phrases import counted
    from solverlearn.pac.bounds import OccamBound, bound_for, require_probability

    require_probability("--delta", delta)
    if sum(choice is not None for choice in (class_name, bits, errors)) != 1:
        raise InputError("give one of --class, --bits and --errors, as in: pac --class conjunction -n 10 --epsilon 0.1")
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
        assert bits is not None
        bound, subject = OccamBound(Quantity(bits, str(bits)), agnostic), f"concept of at most {bits:,} bits"
        _answer(bound, subject, facts, epsilon, samples, as_json)
        return
    if n is None:
        raise InputError("-n must say how many variables or dimensions there are")
    asked = class_named(class_name, k)
    output = asked.output_class(method)
    space = f"in {counted(n, 'dimension')}" if output.geometric else f"on {counted(n, 'Boolean variable')}"
    subject = f"{output.title} {space}"
    facts |= {"k": asked.parameter, "output_class": output.name}
    _answer(bound_for(output, n, agnostic, vc), subject, facts, epsilon, samples, as_json)


def _answer(
    bound: "Bound", subject: str, facts: dict[str, Any], epsilon: float | None, samples: int | None, as_json: bool
) -> None:
    from solverlearn.core.outcome import Guarantee
    from solverlearn.core.phrases import percent
    from solverlearn.pac.formulas import written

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
        basis = {"bound": bound.name, "capacity": capacity if math.isfinite(capacity) else None}
        texts = {"capacity_formula": formula.capacity, "formula": formula.text, "latex": formula.latex}
        print(json.dumps(answer | facts | basis | texts, indent=2))
        return
    say((headline, "bold yellow" if vacuous else "bold green"))
    if not vacuous:
        most = percent(epsilon, math.ceil)
        claim = f"every {subject} that fits them has a true error of at most {most}"
        if bound.agnostic:
            claim = f"the {subject} with the fewest errors has a true error within {most} of the best one's"
        say(f"With probability {_confidence(delta)}, {claim}.")
    say()
    say((f"The {'agnostic ' * bound.agnostic}{bound.title}:", "dim"))
    given = "".join(f", {name} = {facts[name]:,}" for name in ("n", "k") if facts[name] is not None)
    values = f"m = {_large(samples)}, ε = {_large(epsilon)}, δ = {delta:g}{given}"
    steps = dict.fromkeys([bound.symbol, formula.capacity, _large(capacity)])
    for line in (formula.text, " = ".join(steps), values):
        say("  " + (line if _can_print(line) else line.replace("ε", "epsilon").replace("δ", "delta")))
    say()
    say((_ASSUMPTION + ("." if bound.name == "occam" else ", and that the class was chosen beforehand."), "dim"))


def _test_set(errors: int, samples: int, delta: float, as_json: bool) -> None:
    from solverlearn.pac.binomial import binomial_interval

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


def _can_print(text: str) -> bool:
    return text.encode(sys.stdout.encoding or "ascii", "replace").count(b"?") == 0
