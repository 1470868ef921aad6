"""A hard run with an empty cache of kernels, beside the same run once they are compiled.

Run: python tests/benchmarks/first_run.py TABLE [OTHER_COMMAND]
OTHER_COMMAND is another installation's `solverlearn`, to run by turns with this one.
"""

import json
import os
import sys
import tempfile

from processes import SOLVERLEARN, measure

ROUNDS = 2


def seconds(command, table):
    run = measure([*command, "learn", table, "--time-limit", "120", "--json"], 130)
    assert run.code == 0 and json.loads(run.stdout)["optimal"], run.complaint
    return run.seconds


def main(table, *others):
    for _ in range(ROUNDS):
        for command in SOLVERLEARN, *([other] for other in others):
            with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
                cold, again = seconds(command, table), seconds(command, table)
            print(f"{command[-1]}: {cold:.2f} s with an empty cache, then {again:.2f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
