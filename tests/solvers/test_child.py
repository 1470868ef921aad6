"""A child process and its pipes."""

import errno
import os
import sys

import pytest

from solverlearn.core.deadline import Deadline
from solverlearn.solvers import child


def look_at_standard_input():
    messages, send = child.parent()
    inbox = child.listen(messages)
    send((sys.stdin.read(), os.path.samestat(os.fstat(0), os.stat(os.devnull)), inbox.get()))


def test_standard_input_is_not_the_pipe_that_a_thread_is_reading():
    process = child.Child(look_at_standard_input, Deadline())
    process.send("hello")
    assert process.reply() == ("", True, "hello")
    process.stop()


def test_a_child_leaves_quietly_however_its_system_reports_a_closed_pipe(monkeypatch):
    class Closed:
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    with monkeypatch.context() as patch:
        for name, stand_in in {"dup": int, "dup2": max, "fdopen": lambda *_: Closed(), "_exit": sys.exit}.items():
            patch.setattr(os, name, stand_in)
        with pytest.raises(SystemExit, match="0"):
            child.parent()[1]("news")
