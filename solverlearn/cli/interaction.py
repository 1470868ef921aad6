"""The commands whose learner gets its rows one at a time: `query` asks for them, and `online` is shown them."""

import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Annotated, Any

import typer

from solverlearn.classes.saved import typed
from solverlearn.classes.table import class_given
from solverlearn.cli import flags
from solverlearn.cli.flags import read_one_sample, reads_data
from solverlearn.cli.process import Exit
from solverlearn.cli.showing import show_report
from solverlearn.cli.terminal import notify, say, say_table
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Interrupted, Refuted
from solverlearn.core.phrases import printable
from solverlearn.core.sample import Sample
from solverlearn.data.recipe import DEFAULTS, ReadOptions
from solverlearn.engine import online as watching
from solverlearn.engine import query as asking
from solverlearn.engine.open_rows import sample_of
from solverlearn.engine.query import Bitrow, Identification
from solverlearn.formulas.parser import parse
from solverlearn.output.files import require_writable, write_atomically
from solverlearn.output.result_reader import read_document
from solverlearn.output.result_writer import json_text, result_json

_REPLIES = {"y": True, "yes": True, "1": True, "+": True, "n": False, "no": False, "0": False, "-": False}
Explain = Annotated[bool, flags.flag_of("explain")]


def query(
    class_name: Annotated[str, typer.Option("--class", metavar="CLASS", help="The class that the black box is in.")],
    k: flags.K = None,
    n: Annotated[int | None, typer.Option("-n", metavar="N", help="The variables are x1 to xN.")] = None,
    names: Annotated[str | None, typer.Option(metavar="A,B,...", help="Or they have these names.")] = None,
    teacher: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="It answers membership and equivalence queries.")
    ] = None,
    oracle: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Gets a row as NAME=0|1 arguments; exits with 0 for yes, 1 for no."),
    ] = None,
    data: Annotated[
        str | None, typer.Option("--data", metavar="DATA", help="Known answers: a table, or an earlier run's result.")
    ] = None,
    max_size: Annotated[int | None, flags.flag_of("max_size")] = None,
    max_queries: Annotated[int, typer.Option(metavar="Q", help="Ask no more.")] = asking.MAX_QUERIES,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For choosing each row.")] = 60,
    seed: flags.Seed = 0,
    explain: Explain = False,
    as_json: flags.AsJson = False,
    output: flags.ResultOutput = None,
) -> None:
    """Identify a black box on bits by asking about rows. With no teacher or oracle, you are asked."""
    concept_class = class_given(class_name, k)
    if (teacher is not None and oracle is not None) or (n is not None and names is not None):
        raise InputError("give one of --teacher and --oracle at most, and one of -n and --names")
    is_resumed = data is not None and data.lower().endswith(".json")
    if output is not None:  # An earlier run's answers are all kept, so its result may be replaced.
        require_writable(output, [data] if data is not None and not is_resumed else [])
    known = None if data is None else _saved_answers(data) if is_resumed else read_one_sample(data, DEFAULTS)
    variables: int | Sequence[str] | None = n if names is None else [name.strip() for name in names.split(",")]
    if variables is None:
        variables = known.names if known is not None else parse(teacher).variables if teacher is not None else None
    if variables is None:
        raise InputError("say what the variables are, with -n or --names")

    def save(state: Identification) -> None:
        if output is not None:
            write_atomically(output, json_text(_json(state)))

    source = teacher if teacher is not None else _ask_the_user if oracle is None else _command(oracle)
    limits: dict[str, Any] = {"max_queries": max_queries, "max_size": max_size, "time_limit": time_limit}
    try:
        result = asking.query(source, concept_class, variables, data=known, seed=seed, progress=save, **limits)
        code = (
            Exit.NONE if isinstance(result.outcome, Refuted) else Exit.BAD_INPUT if result.failure else Exit.UNDECIDED
        )
    except Interrupted as stop:
        result, code = stop.outcome, Exit.INTERRUPTED
    if len(result.answers) or result.identified:
        save(result)
    is_unsaved = output is None and teacher is None and not result.identified and code != Exit.NONE
    if as_json:
        sys.stdout.write(json_text(_json(result)))
    else:
        show_report(result.report(), "green" if result.identified else "red" if code == Exit.NONE else "yellow")
        if (explain or is_unsaved) and len(result.answers):
            say()
            say_table(result.transcript, left=[len(result.answers.names) + 2])
    if not result.identified and code != Exit.NONE and len(result.answers):
        notify(
            f"To go on, add --data {output}." if output else "With -o FILE.json, --data FILE.json goes on from a run."
        )
    raise typer.Exit(Exit.DONE if result.identified else code)


def _json(result: Identification) -> dict[str, Any]:
    saved = result_json(result.outcome)
    counts = {name: getattr(result, name) for name in ("identified", "queries", "equivalence_queries")}
    rows = ["".join(line[1:-2]) for line in result.transcript[1:]]
    answers = [list(each) for each in zip(rows, result.answers.labels.tolist(), strict=True)]
    return saved | counts | {"ending": result.reason or None, "answers": answers}


def _saved_answers(path: str) -> Sample:
    document = read_document(path)
    try:
        names = list(typed(document["columns"], dict))
        if any(len(typed(row, str)) != len(names) or row.strip("01") for row, _ in document["answers"]):
            raise ValueError("a row does not have one bit for each variable")
        return sample_of([(int(row[::-1], 2), typed(label, bool)) for row, label in document["answers"]], names)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a result that `query` saved: {error}") from None


def _command(text: str) -> Callable[[Bitrow], bool]:
    try:
        program, *arguments = shlex.split(text)
    except ValueError as error:
        raise InputError(f"--oracle must be a command, with its quotes closed: {error}") from None

    def ask(row: Bitrow) -> bool:
        """What it prints goes to standard error, lest it spoil the result."""
        given = [f"{name}={bit}" for name, bit in zip(row.names, row, strict=True)]
        code = subprocess.run([program, *arguments, *given], stdin=subprocess.DEVNULL, stdout=2).returncode
        if code not in (0, 1):
            raise InputError(f"it exited with {code} for {' '.join(given)}, and only 0 and 1 are answers")
        return not code

    return ask


def _ask_the_user(row: Bitrow) -> bool:
    question = printable(" ".join(f"{name}={bit}" for name, bit in zip(row.names, row, strict=True)))
    while True:
        print(f"{question}  [y/n] ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise InputError("standard input ended")
        if (reply := line.strip().lower()) in _REPLIES:
            return _REPLIES[reply]


@reads_data
def online(
    data: flags.Data,
    class_name: Annotated[str, typer.Option("--class", metavar="CLASS", help="One of `solverlearn classes`.")],
    k: flags.K = None,
    method: Annotated[
        str | None, typer.Option("--method", metavar="METHOD", help="elimination, halving, winnow or perceptron.")
    ] = None,
    explain: Explain = False,
    time_limit: flags.Patience = 60,
    as_json: flags.AsJson = False,
    reading: ReadOptions = DEFAULTS,
) -> None:
    """Predict each row before seeing its label, and count the mistakes beside their bound."""
    concept_class, sample = class_given(class_name, k), read_one_sample(data, reading)
    run = watching.online(sample, concept_class, method=method, explain=explain, time_limit=time_limit)
    if as_json:
        head = {"class": concept_class.name, "k": concept_class.parameter, "mistakes": run.mistakes}
        sys.stdout.write(json_text(head | asdict(run)))
    else:
        show_report(run.report(), "yellow" if run.bound is None else "green")
