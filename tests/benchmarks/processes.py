"""Run a command as a whole process, under a time limit, and measure it. For Linux and macOS."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

SOLVERLEARN = [sys.executable, "-m", "solverlearn"]
ABANDON = threading.Event()
"""Set it to kill every run in progress: Ctrl-C does not reach their process groups."""
_SAMPLING_SECONDS = 0.1


@dataclass(frozen=True)
class Measured:
    code: int | None
    """None if it was killed at its limit."""
    stdout: str
    stderr: str
    seconds: float
    megabytes: float

    @property
    def complaint(self):
        last = self.stderr.strip().splitlines()[-1:]
        return "killed at the limit" if self.code is None else f"exit {self.code}: {''.join(last)[:160]}"


def measure(command, limit):
    """The memory is the largest sampled sum over the process and its workers, and at least the kernel's own peak."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.monotonic()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True)
        ended, killed, peaks = threading.Event(), threading.Event(), [0]

        def watch():
            while not ended.wait(min(_SAMPLING_SECONDS, max(0, start + limit - time.monotonic()))):
                if ABANDON.is_set() or time.monotonic() >= start + limit:
                    killed.set()
                    _kill_group(process.pid)
                    return
                peaks.append(_resident_bytes(process.pid))

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.monotonic() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        finally:
            ended.set()
            _kill_group(process.pid)
            watcher.join()
        peak = max(*peaks, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
        out.seek(0)
        err.seek(0)
        return Measured(None if killed.is_set() else process.returncode, out.read(), err.read(), seconds, peak / 1e6)


def tables_in(folder, patterns):
    """The folder's CSV tables whose names match a pattern. `answers.csv` is not a table."""
    matching = {path for pattern in patterns or ["*"] for path in folder.glob(f"{pattern}.csv*")}
    tables = sorted(path for path in matching if path.stem != "answers")
    if not tables:
        sys.exit(f"no table in {folder} matches")
    return tables


def _kill_group(leader):
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _resident_bytes(pid):
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for member in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_info().rss
    return total
