"""The `solverlearn` command."""

import gc
import os
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from solverlearn.cli.process import Exit, prepare_streams, start_clock, termination_as_interrupt
from solverlearn.cli.terminal import notify, say
from solverlearn.core.deadline import CLOCK
from solverlearn.core.errors import InputError
from solverlearn.core.version import __version__

COMMANDS = {
    "learn": "learn",
    "fit": "learn",
    "simplify": "learn",
    "verify": "results",
    "predict": "results",
    "export": "results",
    "equivalent": "equivalent",
    "frontier": "frontier",
    "compare": "batches",
    "encode": "solvers",
    "decode": "solvers",
    "query": "interaction",
    "online": "interaction",
    "version-space": "theory",
    "shatter": "theory",
    "pac": "theory",
    "experiment": "batches",
    "classes": "catalogue",
    "instances": "catalogue",
    "generate": "generate",
    "compile": "solvers",
}
"""Each command is a function, or a group of commands, of the same name in this module."""
_LAST_HEADINGS = {"Output": 1, "Reading the data": 2}
_COMPILING = "Compiling for this machine, once. The wait does not count against the time limit."


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"solverlearn {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Learn a short formula that fits labelled examples, or a checkable reason why none exists."""


class _GroupedCommand(TyperCommand):
    """Its help lists the flags under their `rich_help_panel`, which typer's plain help would ignore."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                plain = "Arguments" if parameter.param_type_name == "argument" else "Options"
                sections.setdefault(getattr(parameter, "rich_help_panel", None) or plain, []).append(record)
        for title, records in sorted(sections.items(), key=lambda item: _LAST_HEADINGS.get(item[0], 0)):
            with formatter.section(title):
                formatter.write_dl(records)


def app_with(commands: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # rich's help takes as long to import as everything else together.
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    for name in commands:
        command = getattr(import_module(f"solverlearn.cli.{COMMANDS[name]}"), name.replace("-", "_"))
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            # Left to itself, the list of commands cuts each summary off at the end of a line.
            summary = (command.__doc__ or "").split(". ")[0].removesuffix(".") + "."
            app.command(cls=_GroupedCommand, short_help=summary)(command)
    return app


def run(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit code."""
    start_clock()
    arguments = sys.argv[1:] if arguments is None else arguments
    called = tuple(name for name in arguments[:1] if name in COMMANDS)  # Building all takes as long as a small search.
    try:
        try:
            app_with(called or tuple(COMMANDS))(arguments, prog_name="solverlearn")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # typer turns it into exit code 1
            return Exit.CLOSED_PIPE
        return stop.code if isinstance(stop.code, int) else Exit.FAULT
    except InputError as error:
        say(("error: ", "bold red"), error.with_flags, stderr=True)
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
    gc.set_threshold(500_000)  # Imports and encodings make many objects and few cycles.
    prepare_streams()
    if sys.stderr.isatty():
        once = cache(notify)
        CLOCK.listeners.append(lambda _: once(_COMPILING))
    with termination_as_interrupt() as terminated:
        code = run()
    code = Exit.TERMINATED if code == Exit.INTERRUPTED and terminated.is_set() else code
    # Do not wait for, or tear down under, work that was left behind at a deadline; nor retry a write that failed.
    if code in (Exit.CLOSED_PIPE, Exit.BAD_INPUT) or any(
        thread.name == "solverlearn" for thread in threading.enumerate()
    ):
        with suppress(OSError):
            sys.stderr.flush()
        os._exit(code)
    gc.freeze()
    sys.exit(code)
