"""The commands about solvers: `encode` and `decode` for outside ones, and `compile` for the kernels."""

import pkgutil
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Annotated, Unpack

import typer

from solverlearn.classes.table import class_given
from solverlearn.cli import flags
from solverlearn.cli.flags import read_one_sample, reads_data
from solverlearn.cli.process import excuse_closed_output
from solverlearn.cli.showing import show_each
from solverlearn.cli.terminal import notify, say
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.phrases import counted
from solverlearn.data.recipe import DEFAULTS, ReadOptions
from solverlearn.data.source import content, naming
from solverlearn.engine import encode as engine
from solverlearn.engine.encode import SUFFIXES, decoded
from solverlearn.engine.options import QuestionOptions
from solverlearn.output.files import require_writable, write_atomically
from solverlearn.output.result_writer import document, json_text
from solverlearn.output.solver_files import assignment_of
from solverlearn.solvers.child import Child, available_cores, listen, parent
from solverlearn.solvers.kernels import KERNELS


@reads_data
@flags.with_options(QuestionOptions)
def encode(
    data: flags.Data,
    output: Annotated[
        str,
        typer.Option("-o", "--output", metavar="FILE", help="Ending in .cnf, .wcnf, .lp or .mps.", show_default=False),
    ],
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    reading: ReadOptions = DEFAULTS,
    **options: Unpack[QuestionOptions],
) -> None:
    """Write the problem for an outside solver. A .wcnf file asks for the fewest errors, the others for a fit."""

    concept_class, suffix = class_given(class_name, k), Path(output).suffix.lower()
    require_writable(output, [data])
    minimize = "errors" if suffix == ".wcnf" else None
    encoded = engine.encode(read_one_sample(data, reading), concept_class, minimize=minimize, **options)
    lines, size = encoded.file(suffix)
    write_atomically(output, lines)
    notify(f"Wrote {output}: {size}. It asks for {encoded.question}; its comments say what the variables mean.")


@reads_data
@flags.with_options(QuestionOptions)
def decode(
    data: flags.Data,
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="What the solver printed; - is standard input.", show_default=False)
    ],
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    as_json: flags.AsJson = False,
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="RESULT.json", help="Save the result.")
    ] = None,
    reading: ReadOptions = DEFAULTS,
    **options: Unpack[QuestionOptions],
) -> None:
    """Turn an outside solver's answer into a checked concept. Give the data and the flags that `encode` had."""

    concept_class = class_given(class_name, k)
    if data == model == "-":
        raise InputError("standard input can be read only once")
    if output is not None:
        if Path(output).suffix.lower() in SUFFIXES:
            raise InputError(f"here -o saves the result, and would overwrite {output}; name a .json file, or none")
        require_writable(output, [data, model])
    sample = read_one_sample(data, reading)
    with naming(model):
        assignment = assignment_of(content(model).decode("utf-8-sig", "replace"))
    found, question = decoded(sample, concept_class, options, assignment)
    unproved = " That no concept makes fewer is the solver's word alone." * (
        options["max_errors"] is None and bool(found.errors)
    )
    notify(f"The model keeps every constraint of the problem that asks for {question}.{unproved}")
    result = json_text(document([found])) if as_json or output is not None else ""
    if output is not None:
        write_atomically(output, result)
        excuse_closed_output()
    if as_json:
        sys.stdout.write(result)
    else:
        show_each([found], [sample], verdicts_only=False)


def compile(jobs: flags.Jobs = None) -> None:
    """Compile all kernels now, so that no later run waits for one."""

    for package in map(import_module, ("solverlearn.search", "solverlearn.proofs")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    names = [name for name in KERNELS if name.startswith("solverlearn.")]
    with ExitStack() as stack:
        children = [Child(serve, Deadline()) for _ in names[: jobs or available_cores()]]
        for child in children:
            stack.callback(child.stop)
        turns = list(zip(names, children * len(names), strict=False))
        for name, child in turns:
            child.send(name)
        try:
            compiled, saved = zip(*(child.reply() for _, child in turns), strict=True)
        except EOFError:
            raise LimitError("a process that compiles kernels died, perhaps for want of memory") from None
    if not all(saved):
        raise InputError("the kernels could not be saved; set NUMBA_CACHE_DIR to a writable folder with room in it")
    say(f"All {counted(len(names), 'kernel')} are ready; {sum(compiled) or 'none'} had to be compiled.")


def serve() -> None:
    """A child's main function. For each kernel that it is sent, it replies whether it compiled and saved it."""

    messages, send = parent()
    for name in iter(listen(messages).get, None):
        import_module(name.partition(":")[0])
        KERNELS[name].prepare()
        send((KERNELS[name].was_compiled, KERNELS[name].is_saved))
