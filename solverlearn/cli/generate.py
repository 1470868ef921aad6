"""`generate`, a group of commands for planted examples, truth tables and hard instances."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, NoReturn

import numpy as np
import typer

from solverlearn.classes.table import class_given, class_of_run
from solverlearn.cli import flags
from solverlearn.cli.flags import require_distinct
from solverlearn.cli.process import Exit
from solverlearn.cli.terminal import notify, say
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Found, Refuted, Unknown
from solverlearn.core.phrases import counted
from solverlearn.core.sample import Sample
from solverlearn.formulas.parser import parse
from solverlearn.lab import generators, hardness
from solverlearn.lab.generators import natural_distribution, truth_table
from solverlearn.lab.hardness import COLOURING_CLASSES, Hypergraph, Solution
from solverlearn.output.files import require_writable
from solverlearn.output.markup import csv_pieces, write_csv
from solverlearn.output.result_reader import load
from solverlearn.proofs.verifying import Verdict, verify


def planted(
    class_name: flags.ClassName = "dnf",
    n: Annotated[int, typer.Option("-n", metavar="N", help="Variables, or dimensions.")] = 10,
    k: flags.K = None,
    samples: Annotated[int, typer.Option(metavar="M", min=1, help="Rows to draw.")] = 100,
    size: Annotated[
        int | None, typer.Option(metavar="S", help="The concept's size, as `solverlearn classes` counts it.")
    ] = None,
    bias: Annotated[float, typer.Option(metavar="P", help="The chance of a 1, or of a positive coordinate.")] = 0.5,
    noise: Annotated[float, typer.Option(metavar="P", help="The chance that a label is flipped.")] = 0,
    seed: flags.Seed = 0,
    output: flags.CsvOutput = None,
    test: Annotated[
        str | None, typer.Option(metavar="FILE.csv", help="Also write fresh rows of the same concept, without noise.")
    ] = None,
    test_samples: Annotated[int, typer.Option(metavar="M", min=1, help="Rows to draw for --test.")] = 1000,
) -> None:
    """Random examples of a random concept. The concept is shown on standard error."""

    concept_class = class_given(class_name, k)
    for path in filter(None, (output, test)):
        require_writable(path)
    if test is not None:
        require_distinct(test, [output])
    sample, concept = generators.generate(concept_class, n, samples, size=size, bias=bias, noise=noise, seed=seed)
    distribution, testing = natural_distribution(concept_class, n, bias), np.random.default_rng(seed).spawn(3)[2]
    fresh = None if test is None else distribution.draw(concept.expression, test_samples, testing)
    flipped = f", with {counted(concept.mistakes(sample).bit_count(), 'label')} flipped" if noise else ""
    notify(f"Planted a {concept_class.title}{flipped}: {concept}")
    deliver(sample, output)
    if fresh is not None:
        deliver(fresh, test)


def formula(
    text: Annotated[str, typer.Argument(metavar="FORMULA", help="Such as '(x1 & x2) | ~x3'; also ^, -> and <->.")],
    n: Annotated[
        int | None, typer.Option("-n", metavar="N", min=1, help="Have the columns x1 to xN, used or not.")
    ] = None,
    output: flags.CsvOutput = None,
) -> None:
    """The truth table of a formula."""

    if output is not None:
        require_writable(output)
    deliver(truth_table(parse(text), n), output)


def deliver(sample: Sample, output: str | None) -> None:

    if output is None:
        sys.stdout.writelines(csv_pieces(sample))
        return
    write_csv(sample, output)
    shape = f"{counted(len(sample), 'row')}, {sample.positives.bit_count():,} positive"
    notify(f"Wrote {output}: {shape}, with {counted(len(sample.names), 'feature')}.")


Decode = Annotated[
    str | None,
    typer.Option(metavar="RESULT.json", help="Instead, print and check the solution that this result encodes."),
]
_GRAPH = "A DIMACS .col file, or mycielski:N, queen:N, cycle:N, complete:N, kneser:N,K or random:VERTICES,EDGES."
_SETS = "A file with one set a line, or fano, steiner:D, complete:N,SIZE or random:VERTICES,EDGES,SIZE."
_SYSTEM = "A file with one set a line, or steiner:D, greedy-trap:K or random:ELEMENTS,SETS,SIZE."
_MOST_SHOWN = 40


def colouring(
    source: Annotated[str, typer.Argument(metavar="GRAPH", help=_GRAPH)],
    seed: flags.Seed = 0,
    output: flags.CsvOutput = None,
    decode: Decode = None,
) -> None:
    """Graph colouring as k-term DNF. The fewest terms are the fewest colours."""

    _require_output(source, output, decode)
    graph = hardness.named_or_read(source, hardness.GRAPHS, hardness.read_graph, seed)
    sample = hardness.colouring_sample(graph)
    if decode is None:
        _deliver(sample, output, "The fewest terms of a DNF are the fewest colours.")
    found = _colourable(decode, sample, graph, "edges")
    solution = hardness.colouring_from(found.concept, graph)
    claim = f"A valid {len(solution.parts)}-colouring: each of the {len(graph.edges):,} edges joins two colours."
    _show(solution, graph, claim, "colour", found)


def set_splitting(
    source: Annotated[str, typer.Argument(metavar="SETS", help=_SETS)],
    seed: flags.Seed = 0,
    output: flags.CsvOutput = None,
    decode: Decode = None,
) -> None:
    """Set splitting as 2-term DNF. One fits exactly if two parts can split every set."""

    _require_output(source, output, decode)
    graph = hardness.named_or_read(source, hardness.HYPERGRAPHS, hardness.read_sets, seed)
    sample = hardness.colouring_sample(graph)
    if decode is None:
        _deliver(sample, output, "Learn with --class k-term-dnf -k 2: the terms are the two parts.")
    found = _colourable(decode, sample, graph, "sets")
    solution = hardness.colouring_from(found.concept, graph)
    if solution.fault is None and len(solution.parts) > 2:
        solution = replace(solution, fault=f"it has {len(solution.parts)} parts, not 2")
    claim = f"A valid splitting: each of the {len(graph.edges):,} sets meets both parts."
    _show(solution, graph, claim, "part", found)


def set_cover(
    source: Annotated[str, typer.Argument(metavar="SETS", help=_SYSTEM)],
    seed: flags.Seed = 0,
    output: flags.CsvOutput = None,
    decode: Decode = None,
) -> None:
    """Set cover as monotone conjunction. The shortest is the smallest cover."""

    _require_output(source, output, decode)
    system = hardness.named_or_read(source, hardness.SET_SYSTEMS, hardness.read_sets, seed)
    sample = hardness.cover_sample(system)
    if decode is None:
        _deliver(sample, output, "Learn with --class monotone-conjunction --minimize size: the variables are the sets.")
    outcome = _result(decode, sample, hardness.COVER_CLASSES)
    if isinstance(outcome, Refuted):
        elements = [row - 2 for row in outcome.certificate.rows if row > 1]
        most = outcome.run.max_size
        cover = "cover" if most is None else f"cover by {counted(most, 'set')}"
        raise _refuted(outcome, sample, f"There is no {cover}.", "elements", [system.spelled(elements)])
    solution = hardness.cover_from(outcome.concept, system)
    claim = f"A valid cover: {counted(len(solution.parts), 'set')} for all {len(system.vertices):,} elements."
    _show(solution, system, claim, "set", outcome)


def _require_output(source: str, output: str | None, decode: str | None) -> None:

    if output is not None and decode is not None:
        raise InputError("--decode prints a solution, and writes no examples; leave out -o")
    if output is not None:
        require_writable(output, [source])


def _deliver(sample: Sample, output: str | None, advice: str) -> NoReturn:
    deliver(sample, output)
    notify(advice)
    raise typer.Exit


def _result(path: str, sample: Sample, classes: Sequence[str]) -> Found | Refuted:

    outcome = load(path)
    run = outcome.run
    if run.concept_class not in classes:
        raise InputError(f"{path} is about {run.concept_class}, but the reduction is to {' or '.join(classes)}")
    if isinstance(outcome, Unknown):
        say(("The result is undecided, so it encodes nothing.", "bold yellow"))
        raise typer.Exit(Exit.UNDECIDED)
    if (run.examples, run.positives, tuple(run.columns)) != (len(sample), sample.positives.bit_count(), sample.names):
        raise InputError(f"{path} was not learned from this instance: the rows, labels or columns differ")
    return outcome


def _colourable(path: str, sample: Sample, graph: Hypergraph, noun: str) -> Found:

    outcome, order = _result(path, sample, COLOURING_CLASSES), len(graph.vertices)
    if not isinstance(outcome, Refuted):
        return outcome
    run = outcome.run
    caps = [cap for cap in (class_of_run(run).size_limit, run.max_size) if cap is not None]
    meaning = f"There is no {min(caps)}-colouring." if caps else "There is no colouring."
    if noun == "sets" and min(caps, default=2) >= 2:
        meaning = "There is no splitting."
    edges = [graph.edges[row - order - 1] for row in outcome.certificate.rows if order < row <= len(sample)]
    raise _refuted(outcome, sample, meaning, noun, list(map(graph.spelled, edges)))


def _refuted(refuted: Refuted, sample: Sample, meaning: str, noun: str, witness: Sequence[str]) -> typer.Exit:

    verdicts = {claim.verdict for claim in verify(refuted, sample)}
    if Verdict.FALSE in verdicts:
        raise InputError("the result's refutation does not hold for this instance")
    say((meaning, "bold red"), f" These {noun} alone show it:")
    say()
    say(
        "  "
        + " ".join(witness[:_MOST_SHOWN])
        + f" and {len(witness) - _MOST_SHOWN:,} more" * (len(witness) > _MOST_SHOWN)
    )
    say()
    trusted = "That is the result's word; `learn --certify` adds a proof, which is then checked here."
    say((trusted if Verdict.NOT_CERTIFIED in verdicts else "The result's proof was checked.", "dim"))
    return typer.Exit(Exit.NONE)


def _show(solution: Solution, graph: Hypergraph, claim: str, noun: str, found: Found) -> None:
    say((claim, "bold green") if solution.fault is None else (f"Not a solution: {solution.fault}.", "bold red"))
    least = max((goal.lower_bound for goal in found.objectives[:1] if goal.name == "size"), default=0)
    if solution.fault is None and least >= len(solution.parts) == found.concept.size and least > 1:
        say("The result says that fewer cannot do it.")
    say()
    for number, members in solution.parts.items():
        say(f"  {noun} {number}: {graph.spelled(members)}")
    if solution.fault is not None:
        raise typer.Exit(Exit.NONE)


generate = typer.Typer(no_args_is_help=True, help="Make planted examples, truth tables and hard instances.")
for kind in (planted, formula, colouring, set_splitting, set_cover):
    generate.command()(kind)
generate.command("coloring", hidden=True)(colouring)
