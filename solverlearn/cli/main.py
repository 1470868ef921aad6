"""The `solverlearn` command."""

import copy
import gc
import io
import os
import sys
import threading
from contextlib import suppress
from typing import Annotated

import typer

from solverlearn.cli.classes import classes
from solverlearn.cli.compare import compare
from solverlearn.cli.encode import encode
from solverlearn.cli.exits import Exit, start_clock
from solverlearn.cli.experiment import experiment
from solverlearn.cli.frontier import frontier
from solverlearn.cli.generate import formula, planted
from solverlearn.cli.generate_hard import colouring, set_cover, set_splitting
from solverlearn.cli.instances import instances
from solverlearn.cli.learn import learn
from solverlearn.cli.pac import pac
from solverlearn.cli.predict import predict
from solverlearn.cli.terminal import say
from solverlearn.cli.verify import verify
from solverlearn.core.errors import InputError
from solverlearn.core.version import __version__

# Plain help, because rich's takes as long to import as everything else together.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in (learn, verify, predict, frontier, compare, encode, pac, experiment, classes, instances):
    app.command()(command)
generate = typer.Typer(no_args_is_help=True, help="Make planted examples, truth tables and hard instances.")
for kind in (planted, formula, colouring, set_splitting, set_cover):
    generate.command()(kind)
generate.command("coloring", hidden=True)(colouring)
app.add_typer(generate, name="generate")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"solverlearn {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Learn a short formula that fits labelled examples, or a checkable reason why none exists."""


def _only_what_is_called(arguments: list[str]) -> typer.Typer:
    """typer builds the parser of every command on each run, which takes as long as a small search."""
    called = [each for each in app.registered_commands if each.callback and [each.callback.__name__] == arguments[:1]]
    if not called:
        return app
    reduced = copy.copy(app)
    reduced.registered_commands, reduced.registered_groups = called, []
    return reduced


def run(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit code."""
    start_clock()
    try:
        try:
            _only_what_is_called(sys.argv[1:] if arguments is None else arguments)(arguments, prog_name="solverlearn")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # typer turns it into exit code 1
            return Exit.CLOSED_PIPE
        return stop.code if isinstance(stop.code, int) else Exit.FAULT
    except InputError as error:
        say(("error: ", "bold red"), str(error), stderr=True)
        return Exit.BAD_INPUT
    except MemoryError:
        say(("error: ", "bold red"), "out of memory; use fewer rows or columns, or --max-cuts", stderr=True)
        return Exit.BAD_INPUT
    except BrokenPipeError:
        return Exit.CLOSED_PIPE
    except OSError as error:  # such as a full disk behind standard output
        say(("error: ", "bold red"), error.strerror or str(error), stderr=True)
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    return Exit.DONE


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its thread pool costs start-up time and competes with --jobs.
    gc.set_threshold(100_000)  # Imports and encodings make many objects and few cycles.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets UTF-8 whatever the locale, lest an exported query change its text.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    code = run()
    # Do not wait for, or tear down under, work that was left behind at a deadline; nor retry a write that failed.
    if code in (Exit.CLOSED_PIPE, Exit.BAD_INPUT) or any(
        thread.name == "solverlearn" for thread in threading.enumerate()
    ):
        with suppress(OSError):
            sys.stderr.flush()
        os._exit(code)
    gc.freeze()
    sys.exit(code)
