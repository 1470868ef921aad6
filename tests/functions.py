"""Boolean functions for tests, as PLA text and as plain tables, with their minima by brute force."""

import random
from functools import cache
from itertools import product

from solverlearn.data.functions import function_in
from solverlearn.data.recipe import DEFAULTS

TYPES = ("f", "fd", "fr", "fdr")


def pla(lines, kind="fd"):
    inputs, outputs = map(len, lines[0].split())
    return f".i {inputs}\n.o {outputs}\n.type {kind}\n" + "".join(f"{line}\n" for line in lines)


def function_of(text):
    return function_in(text.encode(), DEFAULTS)[0]


def rows_of(cube):
    return ["".join(row) for row in product(*(mark.replace("-", "01") for mark in cube))]


def table_of(lines, kind="fd"):
    """The value at each row and output that is no don't-care."""
    inputs, outputs = map(len, lines[0].split())
    table = {} if "r" in kind else dict.fromkeys(product(rows_of("-" * inputs), range(outputs)), False)
    for letter, mark in ("r", "0"), ("f", "1"), ("d", "-"):
        for cube, marks in map(str.split, lines if letter in kind else ()):
            listed = [output for output, each in enumerate(marks) if each == mark]
            table |= dict.fromkeys(product(rows_of(cube), listed), {"0": False, "1": True}.get(mark))
    return {point: value for point, value in table.items() if value is not None}


def random_lines(seed, inputs, outputs, cubes, kind="fd", marks="01-"):
    """In the types with r, an output's 1s and 0s do not overlap."""
    rng, lines, seen = random.Random(seed), [], {}
    for _ in range(cubes):
        cube, listed = "".join(rng.choices(marks, k=inputs)), rng.choices("11100-~", k=outputs)
        for output, mark in enumerate(listed if "r" in kind else ()):
            points = list(product(rows_of(cube), [output]))
            if mark in "01" and any(seen.get(point, mark) != mark for point in points):
                listed[output] = "~"
            elif mark in "01":
                seen |= dict.fromkeys(points, mark)
        lines.append(f"{cube} {''.join(listed)}")
    return lines


def symmetric_lines(inputs, counts):
    """True where the number of 1s is among the counts. Such a function has no essential prime to start from."""
    return [f"{row} 1" for row in rows_of("-" * inputs) if row.count("1") in counts]


def implicants(table, inputs, outputs, value=True):
    """Each cube that is right for some outputs, with those outputs and the points of this value that it covers."""
    found = {}
    for cube in map("".join, product("01-", repeat=inputs)):
        rows = rows_of(cube)
        right = [j for j in range(outputs) if all(table.get((row, j), value) == value for row in rows)]
        if right:
            found[cube] = right, frozenset(point for point in product(rows, right) if point in table)
    return found


def primes(table, inputs, outputs, value=True):
    found = implicants(table, inputs, outputs, value)
    return {
        cube: (right, points)
        for cube, (right, points) in found.items()
        if not any(
            found.get(f"{cube[:i]}-{cube[i + 1 :]}", [None])[0] == right for i in range(inputs) if cube[i] != "-"
        )
    }


def best_covers(table, inputs, outputs, goals, value=True):
    """The least values of the goals, and every cover by primes that has them."""
    columns = {cube: points for cube, (_, points) in primes(table, inputs, outputs, value).items()}

    def cost(cover):
        measures = {"size": len(cover), "literals": sum(len(cube.replace("-", "")) for cube in cover)}
        return [measures[goal] for goal in goals]

    @cache
    def covers(left):
        if not left:
            return {frozenset()}
        point = min(left)
        every = {rest | {cube} for cube, own in columns.items() if point in own for rest in covers(left - own)}
        least = min(map(cost, every))
        return {cover for cover in every if cost(cover) == least}

    found = covers(frozenset(point for point, each in table.items() if each == value))
    return cost(next(iter(found))), found


def agrees(concept, table):
    """By the evaluator, which knows nothing of cubes."""
    rows = sorted({row for row, _ in table})
    predicted = concept.predict([list(map(int, row)) for row in rows]).reshape(len(rows), -1) if rows else None
    return all(predicted[rows.index(row), output] == value for (row, output), value in table.items())
