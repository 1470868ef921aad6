"""Running the command line as a user does, in this process or in one of its own."""

import io
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

import typer.main

from solverlearn.cli.main import app_with, run

SOLVERLEARN = [sys.executable, "-m", "solverlearn"]
_app_with, _parser_of = cache(app_with), cache(typer.main.get_command)  # Building takes longer than most commands do.


class Ended(NamedTuple):
    code: int
    out: str
    err: str


def call(*arguments):
    """An exception that would be a traceback for the user is raised here."""
    with (
        patch("solverlearn.cli.main.app_with", _app_with),
        patch("typer.main.get_command", _parser_of),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
    ):
        code = run(list(map(str, arguments)))
    return Ended(code, out.getvalue(), err.getvalue())


def call_after(preamble, *arguments):
    """In a fresh interpreter that first runs some Python."""
    script = f"{preamble}\nfrom solverlearn.cli.main import main\nmain()"
    done = subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True)
    return Ended(done.returncode, done.stdout, done.stderr)


def write_table(path, rows, labels, names=None):
    names = names or [f"x{j + 1}" for j in range(len(rows[0]))]
    lines = [[*names, "y"], *([*row, int(label)] for row, label in zip(rows, labels, strict=True))]
    path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return path
