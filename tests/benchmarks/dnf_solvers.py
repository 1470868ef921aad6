"""How to start each solver of the DNF benchmark, and how to read and check its answer."""

import csv
import json
import re
import subprocess
from pathlib import Path

from processes import SOLVERLEARN, measure

ENGINE, PLAIN, ESPRESSO = "solverlearn", "sat-plain", "espresso"
MINDS = {"minds-satr": ["-a", "satr"], "minds-2stage": ["-a", "2stage", "-C", "mxsat"]}  # `-C rc2` returns nothing.
SOLVERS = (ENGINE, PLAIN, *MINDS, ESPRESSO)

_PRINTING_SECONDS = 2
"""Solverlearn stops itself at the limit, and gets this long to print its best formula. A late proof does not count."""

# In Espresso's cubes 1 is "false", 2 is "true" and 3 is "either". Rows not listed are don't-cares.
_ESPRESSO_SCRIPT = """
import csv, json, sys
from pyeda.boolalg import espresso, minimization
with open(sys.argv[1], newline="") as file:
    names, *rows = csv.reader(file)
cover = {(tuple(int(cell) + 1 for cell in row[:-1]), (int(row[-1]),)) for row in rows}
espresso.set_config(**minimization.CONFIG)
cubes = espresso.espresso(len(names) - 1, 1, cover, intype=espresso.FTYPE | espresso.RTYPE)
print(json.dumps([[(name, v - 1) for name, v in zip(names, cube) if v != 3] for cube, _ in cubes]))
"""


def installed(solver, peers_python):
    if solver in (ENGINE, PLAIN):
        return True
    module = "pyeda" if solver == ESPRESSO else "minds"
    imports = subprocess.run([peers_python, "-c", f"import {module}"], capture_output=True).returncode == 0
    return imports and (solver == ESPRESSO or _minds_script(peers_python).exists())


def solve(solver, table, limit, peers_python):
    """One row of the results. A formula counts only if it gets every row of the table right."""
    if solver in MINDS:
        flags = ["-B", "-s", "glucose3", "-c", "1", "-v", "--no-ccheck", *MINDS[solver]]
        run, read = measure([peers_python, _minds_script(peers_python), *flags, table], limit), _minds_answer
    elif solver == ESPRESSO:
        run, read = measure([peers_python, "-c", _ESPRESSO_SCRIPT, table], limit), _espresso_answer
    else:
        flags = ["--time-limit", str(limit), "--json", *(["--method", PLAIN, "--jobs", "1"] * (solver == PLAIN))]
        run, read = measure([*SOLVERLEARN, "learn", table, *flags], limit + _PRINTING_SECONDS), _own_answer
    row = {"instance": table.stem, "solver": solver, "limit": limit, "seconds": round(run.seconds, 3)}
    row |= {"proved": 0, "size": "", "lower": "", "megabytes": round(run.megabytes), "fault": ""}
    if run.code != 0:
        out_of_time = run.code == 4 if read is _own_answer else run.code is None
        return row if out_of_time else row | {"fault": run.complaint}
    terms, lower = read(run.stdout)
    if wrong := _misclassified(terms, table):
        return row | {"fault": f"its formula is wrong on {wrong} rows"}
    proved = lower == len(terms) and run.seconds <= limit
    return row | {"proved": int(proved), "size": len(terms), "lower": "" if lower is None else lower}


def _minds_script(peers_python):
    return Path(peers_python).with_name("mds.py")


def _own_answer(text):
    result = json.loads(text)
    terms = [[(test["feature"], test["value"]) for test in term] for term in result["concept"]["terms"]]
    return terms, result["objectives"][0]["lower_bound"]


def _minds_answer(text):
    """Its rules read `c1 cover: 'x1: 0', not 'x2: 0' => 'y: 1'`. It prints them only once they are proved fewest."""
    rules = re.findall(r"^c\d cover: (.*) => .*: 1'?$", text, re.MULTILINE)
    tests = (re.findall(r"(not )?'([^']*): ([01])'", rule) for rule in rules)
    terms = [[(name, int(value) ^ bool(negated)) for negated, name, value in rule] for rule in tests]
    return terms, len(terms)


def _espresso_answer(text):
    return json.loads(text), None


def _misclassified(terms, table):
    with table.open(newline="") as file:
        rows = csv.reader(file)
        position = {name: index for index, name in enumerate(next(rows))}
        tests = [[(position[name], str(value)) for name, value in term] for term in terms]
        return sum(any(all(row[i] == value for i, value in term) for term in tests) != (row[-1] == "1") for row in rows)
