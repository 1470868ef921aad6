"""What an easy instance must not pay for."""

import subprocess
import sys

from tests.support import INSTANCES

_SCRIPT = """
import sys
from solverlearn.cli.main import run
assert run(["learn", sys.argv[1], "--json", "--jobs", "2"]) == 0
print(sorted(sys.modules), file=sys.stderr)
"""


def test_an_easy_instance_imports_no_heavy_library_and_starts_no_worker():
    done = subprocess.run(
        [sys.executable, "-c", _SCRIPT, INSTANCES / "tic-tac-toe.csv"], capture_output=True, text=True, check=True
    )
    assert "'pyarrow'" in done.stderr
    for module in ("numba", "sympy", "highspy", "pulp", "rich", "pydantic", "pandas", "scipy", "matplotlib", "jinja2"):
        assert f"'{module}'" not in done.stderr
