"""The commands that list what is built in: `classes` and `instances`."""

import csv
from pathlib import Path
from typing import Annotated

import typer

from solverlearn.classes.table import all_kinds, class_named, needs_k, takes_k
from solverlearn.cli.terminal import notify, say, say_table
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, listed, plural, printable
from solverlearn.output.files import write_atomically


def classes() -> None:
    """List the concept classes and their methods."""

    lines = [("class", "concepts", "size", "methods")]
    for kind in all_kinds():
        routes = class_named(kind.name, 2 if needs_k(kind) else None).routes()
        methods = ", ".join(route.name + "*" * (route.outputs is not None) for route in routes)
        flag = " -k K" if needs_k(kind) else " [-k K]" if takes_k(kind) else ""
        lines.append((kind.name + flag, kind.summary, plural(kind.form.unit) if kind.has_size else "", methods))
    say_table(lines, left=range(4))
    say()
    say(("The first method is the default. One with * is improper: its concept may lie in a larger class.", "dim"))


_PACKAGE = Path(__file__).parent.parent
_INDEX = "index.csv"


def instances(
    folder: Annotated[
        str | None, typer.Argument(metavar="[FOLDER]", help="Copy them here; no file is overwritten.")
    ] = None,
) -> None:
    """List the bundled instances with their known answers, or copy them to a folder."""
    # A wheel holds them inside the package, a checkout beside it.
    homes = [place / "instances" for place in (_PACKAGE, _PACKAGE.parent)]
    home = next((home for home in homes if (home / _INDEX).is_file()), None)
    if home is None:
        raise InputError("this installation lacks the bundled instances; install solverlearn again")
    known = list(csv.DictReader((home / _INDEX).read_text(encoding="utf-8").splitlines()))
    if folder is None:
        _list(known)
    else:
        _copy([home / name for name in (_INDEX, *dict.fromkeys(entry["file"] for entry in known))], folder)


def _list(known: list[dict[str, str]]) -> None:
    lines = [("file", "what it is", "learn with", "answer")]
    for entry in known:
        if entry["about"]:
            about = entry["about"] + f" ({entry['effort']})" * (entry["effort"] != "easy")
            lines.append((entry["file"], about, entry["flags"], entry["answer"]))
    say_table(lines, left=range(4))
    say()
    say((f"`solverlearn instances FOLDER` copies them, with {_INDEX}, which holds more answers.", "dim"))


def _copy(sources: list[Path], folder: str) -> None:

    target = Path(folder).expanduser()
    try:
        target.mkdir(parents=True, exist_ok=True)
        present = {path.name for path in target.iterdir()}
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as a folder ({error.strerror})") from None
    kept = [source.name for source in sources if source.name in present]
    for source in sources:
        if source.name not in present:
            write_atomically(target / source.name, source.read_text(encoding="utf-8"))
    if kept:
        notify(f"Left as they were, being there already: {listed(kept, 3)}.")
    say(f"Copied {counted(len(sources) - len(kept), 'file')} to {printable(folder)}.")
