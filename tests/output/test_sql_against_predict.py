"""On random tables, stored in random types, the query gives the label and the rule of `predict`, or NULL."""

import csv
import random
from collections import Counter

import pytest

from tests.commands import call
from tests.output.databases import AT_HAND, rows_from
from tests.support import fuzz_count

JUNK = ["", "NA", "N/A", "?", "null", " ", "\xa0", "-"]
COLUMNS = {
    "amount": (
        ["3", "250", "0.3", "0.25", "-7.5", "12500.5", "1e-05", ""],
        [
            " 250 ",
            "12,500.50",
            "$4",
            "0.30",
            "+3",
            "1E3",
            "250\r",
            "5-",
            "0.30000000000000000001",
            "0.1",
            "nan",
            "1.250",
        ],
        ["DOUBLE PRECISION", "REAL", "NUMERIC(12,5)"],
    ),
    "comma": (["1,5", "2,25", "1.200", "700", "3"], ["1.5", "1200", "1.200", "2"], []),
    "bit": (["0", "1"], ["1.0", "0.00", "2", "7", "0.4", "yes", "FALSE", "-1", "on"], ["INTEGER", "NUMERIC(12,5)"]),
    "gappy bit": (["0", "1", ""], ["1.0", "3", "true", "on", "0.2"], ["INTEGER", "DOUBLE PRECISION"]),
    "answer": (["y", "n"], ["Y", "yes", "NO", "1", "0.0", "true", "t", " y"], []),
    "city": (
        ["Leeds", "Köln", "NA", "two\nlines", "it's", "100%", ""],
        ["Leeds\xa0", "\tLeeds", "leeds", "Ko\u0308ln", "two\r\nlines", "two\rlines", "Leeds\r", "\u200bit's", "Ulm"],
        [],
    ),
    "code": (["2", "2.5", "10", "1.10", "1.1", "x", "z"], ["2.0", "02", "2.50", "1e1", "1.100", "+2"], []),
    "day": (
        ["2024-02-28", "2024-02-29", "2024-03-01", "1999-12-31", "2024-03-01T06:00:00Z", "2024-02-29 23:59:59.5", ""],
        ["2024-03-01T03:00:00+09:00", "2024-02-29T20:30:00-08:00", "2024-03-01 04:00+0530", "01/13/2024", "2024-3-1"],
        ["TIMESTAMP WITH TIME ZONE"],
    ),
    "wait": (
        ["08:15", "09:00:30", "23:59", "00:00:01.5", "1 day 03:00:00"],
        ["9:30", "9:30 pm", "36:00:00", "-01:00:00", "2 days", "100:00:00", "1 day, 0:00:01"],
        ["INTERVAL"],
    ),
}
CLASSES = ["dnf", "cnf", "decision-tree", "decision-list", "rectangle", "halfspace", "ball"]


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    return path


def fits(cell, kind, plain):
    """Whether every database stores the text, in that type, as the value that it spells."""
    is_short = cell.replace(".", "").lstrip("-").isdecimal() and len(cell) < 8
    if kind == "INTERVAL":
        return cell in plain
    if kind.startswith("TIMESTAMP"):
        return cell.endswith(("Z", "+09:00", "-08:00"))
    return cell.lstrip("-").isdecimal() if kind == "INTEGER" else is_short or (cell == "nan" and "NUMERIC" not in kind)


@pytest.mark.parametrize("seed", range(fuzz_count(27)))
def test_the_query_never_gives_another_label(seed, tmp_path):
    rng, name = random.Random(seed), list(COLUMNS)[seed % len(COLUMNS)]
    usual, odd, kinds = COLUMNS[name]
    labels = {cell: rng.choice("pqr"[: 2 + (seed % 5 == 0)]) for cell in usual} | {usual[0]: "p", usual[1]: "q"}
    data = write(tmp_path / "data.csv", [(name, "y"), *[*labels.items()] * 3])
    concept_class = rng.choice(CLASSES[: 5 if name in ("day", "wait") else None])
    marks = ["--missing", rng.choice(["?", "250", f"{name}=3"])] if rng.random() < 0.3 else []
    result = tmp_path / "result.json"
    assert call("learn", data, "--class", concept_class, "--minimize", "errors", "-o", result, *marks).code == 0
    query, expected = call("export", result, "--format", "sql").out, {}
    for cell in dict.fromkeys([*usual, *odd, *JUNK]):
        ended = call("predict", result, write(tmp_path / "new.csv", [(name, "other"), (cell, "k")]))
        if ended.code == 0:
            row = next(csv.DictReader(ended.out.splitlines()))
            expected[cell] = (row["rule"].removeprefix("'"), row["prediction"])
    agreed = Counter()
    for database in AT_HAND:
        for kind in ["TEXT", *kinds]:
            cells = [
                x for x in dict.fromkeys([*usual, *odd, *JUNK]) if kind == "TEXT" or fits(x, kind, usual + odd[2:4])
            ]
            if database == "sqlite" and kind in ("INTERVAL", "TIMESTAMP WITH TIME ZONE"):
                continue
            for cell, (*_, rule, label) in zip(
                cells, rows_from(database, query, {name: kind}, [[x] for x in cells]), strict=True
            ):
                if label is not None and cell in expected:
                    assert rule.startswith(expected[cell][0]) and label == expected[cell][1], (database, kind, cell)
                    agreed[database] += 1
                is_plain = cell in usual and name != "comma" and (kind == "TEXT" or not marks)
                assert label is not None or not is_plain, (database, kind, cell)
    assert set(agreed) == set(AT_HAND)
