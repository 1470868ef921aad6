"""The manual's examples: finding them in a page, running them, and comparing their output.

An example is a `console` block, or an `sh` block with a `text` block right after it. A line `...` stands for any
lines, and a page may leave out what goes to standard error. A `cat` of a file that is not there makes that file.
"""

import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from solverlearn.cli.main import run


class _Both(io.StringIO):
    """Standard output, which also joins standard error as it does on a terminal."""

    encoding = "utf-8"

    def __init__(self, terminal):
        super().__init__()
        self.terminal = terminal

    def write(self, text):
        self.terminal.write(text)
        return super().write(text)


def blocks(page):
    """The language and the text of each fenced block, and whether prose comes before it."""
    found = re.findall(r"(.*?)^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, text, bool(before.strip())) for before, language, text in found]


def examples(page):
    """Each command with the output shown for it, or None."""
    found = blocks(page)
    for (language, text, _), (following, shown, apart) in zip(found, [*found[1:], ("", "", True)], strict=True):
        if language == "console":
            for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                yield tuple(example.split("\n", 1))
        elif language == "sh" and following == "text" and not apart:
            *earlier, last = text.splitlines()
            yield from ((command, None) for command in earlier)
            yield last.rpartition("&& .venv/bin/")[2], shown


def outputs(command):
    """What a terminal shows, and standard output alone."""
    program, *arguments = shlex.split(command)
    if program == "cat":
        return (Path(*arguments).read_text(),) * 2
    assert program == "solverlearn"
    with redirect_stderr(io.StringIO()) as terminal, redirect_stdout(_Both(terminal)) as out:
        code = run(arguments)
    assert code in (0, 3), terminal.getvalue()
    return terminal.getvalue(), out.getvalue()


def check_examples(page):
    listed = list(examples(page))
    assert listed
    for command, shown in listed:
        if command.startswith("cat ") and not Path(command[4:]).exists():
            Path(command[4:]).write_text(shown)
        printed = outputs(command)
        if shown is not None:
            lines = _timeless(shown, command).splitlines()
            pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines)
            assert any(re.fullmatch(pattern, _timeless(text, command)) for text in printed), f"{command}\n{printed[0]}"


def _timeless(text, command):
    return re.sub(r"( +\d+\.\d{3})+ *", " seconds ", text) if command.startswith("solverlearn compare") else text
