"""What new users bring and see: homework tables, spreadsheets, hard instances and narrow terminals."""

import io
from contextlib import redirect_stdout

import pytest

import solverlearn as sl
from solverlearn.classes.base import Route
from solverlearn.cli import terminal
from solverlearn.cli.main import run
from solverlearn.core.deadline import OutOfTime
from tests.commands import call
from tests.data.files import sample_in
from tests.support import INSTANCES, verdicts


@pytest.mark.parametrize(
    "text,names",
    [
        ("Example x1 x2 Label\n1 0 1 +\n2 1 1 +\n3 0 0 -\n", ("x1", "x2")),
        ("| A | B | f |\n|---|---|---|\n| T | F | T |\n| F | F | F |\n| T | T | T |\n", ("A", "B")),
        ("0 1 1 | +\n1 1 0 | +\n0 0 1 | -\n", ("x1", "x2", "x3")),
    ],
    ids=["numbered", "Markdown", "bar before the label"],
)
def test_homework_tables(text, names):
    sample = sample_in(text)
    assert (sample.names, len(sample)) == (names, 3)


def test_a_class_named_as_in_a_lecture_gets_its_flags():
    assert "did you mean k-term-dnf -k 2?" in call("learn", INSTANCES / "xor.txt", "--class", "2-term-DNF").err


def test_a_search_that_uses_all_its_time_leaves_some_for_the_certificate(monkeypatch):
    solve = Route.solve

    def exhausting(route, state):
        solve(route, state)
        state.deadline.cancel()
        raise OutOfTime

    monkeypatch.setattr(Route, "solve", exhausting)
    sample = sl.read(INSTANCES / "mycielski-3.csv")
    assert verdicts(sl.learn(sample, certify=True, jobs=1), sample) == {"checked"}


def on_terminal(monkeypatch, columns, rows, *arguments):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    for name, value in {"COLUMNS": columns, "LINES": rows, "TTY_COMPATIBLE": 0}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(terminal, "_console", terminal._console.__wrapped__)
    with redirect_stdout(Terminal()) as screen:
        assert run(list(map(str, arguments))) == 0
    return screen.getvalue()


@pytest.mark.parametrize("arguments", [["classes"], ["instances"], ["learn", INSTANCES / "queen-5.csv", "--jobs", 1]])
def test_a_narrow_terminal_gets_whole_words_in_their_columns(monkeypatch, arguments):
    screen = on_terminal(monkeypatch, 80, 99, *arguments)
    assert max(map(len, screen.splitlines())) <= 80
    assert sorted(screen.split()) == sorted(call(*arguments).out.split())


@pytest.mark.parametrize("rows,times", [(50, 1), (12, 2)])
def test_a_verdict_that_scrolls_away_is_repeated(monkeypatch, rows, times):
    assert on_terminal(monkeypatch, 80, rows, "learn", INSTANCES / "monks-1.csv").count("Proved smallest") == times
