"""The exported query agrees with the labels that it was learned from, however a database stores the columns."""

import csv
import io

import pytest

import solverlearn as sl
from tests.data.files import sample_in
from tests.output.databases import each_database, predicted_by, rows_from

STORED = {
    "TEXT": str,
    "INTEGER": lambda text: int(float(text)) if text else None,
    "BIGINT": int,
    "DOUBLE PRECISION": lambda text: float(text) if text else None,
    "BOOLEAN": lambda text: text.lower() in ("1", "1.0", "y", "yes", "true") if text else None,
}
NUMBERS = ["TEXT", "INTEGER", "DOUBLE PRECISION"]
BITS = [*NUMBERS, "BOOLEAN"]


def table(positives, negatives):
    stream = io.StringIO()
    csv.writer(stream).writerows([("a", "y"), *((x, 1) for x in positives), *((x, 0) for x in negatives)])
    return stream.getvalue()


def check(database, kind, positives, negatives, concept_class=None, **options):
    sample = sample_in(table(positives, negatives), **options)
    query = sl.export(sl.learn(sample, concept_class, jobs=1), "sql")
    rows = [[STORED.get(kind, str)(cell)] for cell in [*positives, *negatives]]
    assert predicted_by(database, query, {"a": kind}, rows) == ["1"] * len(positives) + ["0"] * len(negatives)


@each_database
@pytest.mark.parametrize(
    ("positives", "negatives", "kinds"),
    [
        (["1"], ["0"], BITS),
        (["0.0"], ["1.0"], BITS),
        (["1.000e+00"], ["0.000e+00"], ["TEXT"]),
        (["1"], ["0", ""], BITS),
        ([""], ["0", "1"], BITS),
        (["0", ""], ["1"], BITS),
        (["y"], ["n"], ["TEXT", "BOOLEAN"]),
        (["TRUE", "true"], ["False"], ["TEXT", "BOOLEAN"]),
        (["T"], ["t", "G"], ["TEXT"]),
        ([" red", "red  "], ["blue ", "green"], ["TEXT"]),
        ([" yes "], [" no "], ["TEXT"]),
        ([" 5 ", "20 "], [" 150", " NA ", "  "], ["TEXT"]),
        (["Ko\u0308ln", "Köln"], ["Bonn", "Ulm"], ["TEXT"]),
        (["x" * 300], ["x" * 301, "y"], ["TEXT"]),
        (["5", "20"], ["150", "1000", ""], NUMBERS),
        (["NA", "-"], ["3", "7"], ["TEXT"]),
        (["9007199254740993"], ["9007199254740991"], ["TEXT", "BIGINT"]),
        (["late\npayer"], ["payer", "new"], ["TEXT"]),
        (["Leeds\xa0", "Leeds"], ["York", "Hull"], ["TEXT"]),
        (["0.3", "0.1"], ["0.31", "2"], ["REAL", "NUMERIC(5,2)"]),
    ],
)
def test_a_column_of_any_type(database, positives, negatives, kinds):
    for kind in kinds:
        check(database, kind, positives, negatives)


@each_database
def test_codes(database):
    for kind in "TEXT", "DOUBLE PRECISION":
        check(database, kind, ["2.50", "7"], ["1.50", "3.50", "8"], categorical=("a",))
    check(database, "TEXT", ["1.10"], ["1.1", "1.2"], categorical=("a",))


@each_database
def test_sums_do_not_overflow_and_count_bits(database):
    for kind in NUMBERS:
        check(database, kind, ["60000", "70000"], ["10000", "2000000000"], sl.Ball())
    for kind in BITS:
        check(database, kind, ["1"], ["0"], sl.Halfspace())


@each_database
@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.Rectangle()], ids=str)
@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["2023-12-31", "2024-01-01", "2024-01-02", "2024-01-03"], "DATE"),
        (["2024-01-01 00:00:00", "2024-01-01 09:30:00", "2024-01-02 00:00:00", "2024-01-02 00:00:01"], "TIMESTAMP"),
        (["2024-01-01T00:00:00", "2024-01-01T09:30:00", "2024-01-01T17:00:00", "2024-01-01T23:00:00"], "TIMESTAMP"),
        (["08:15", "09:00", "12:45", "13:00"], "TIME"),
    ],
)
def test_dates_and_times(database, cells, kind, concept_class):
    for stored in kind, "TEXT":
        check(database, stored, cells[1:3], [cells[0], cells[3]], concept_class)


@each_database
@pytest.mark.parametrize(
    ("training", "plain", "kind"),
    [
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"], "DATE"),
        (["2024-01-05 09:30 AM", "2024-01-05 01:30 PM"], ["2024-01-05 09:30:00", "2024-01-05 13:30:00"], "TIMESTAMP"),
        (["$900.50", "$1,200.00"], ["900.5", "1200"], "DOUBLE PRECISION"),
    ],
)
def test_text_that_a_database_would_misjudge_gets_no_prediction(database, training, plain, kind):
    query = sl.export(sl.learn(sample_in(table(training[:1], training[1:]))), "sql")
    assert predicted_by(database, query, {"a": "TEXT"}, [[cell] for cell in training]) == [None, None]
    assert predicted_by(database, query, {"a": kind}, [[STORED.get(kind, str)(cell)] for cell in plain]) == ["1", "0"]


@each_database
@pytest.mark.parametrize("cells", [["1", "9"], ["2024-01-01", "2024-03-01"]])
def test_a_blank_is_missing_although_training_had_none(database, cells):
    query = sl.export(sl.learn(sample_in(table(cells[:1], cells[1:]), missing=("unk",))), "sql")
    assert predicted_by(database, query, {"a": "TEXT"}, [[cells[0]], [""], ["unk"]]) == ["1", "0", "0"]


@each_database
@pytest.mark.parametrize("zone", ["+05:30", "-05"])
def test_dates_as_text_in_a_time_zone(database, zone):
    cells = [f"2024-01-01 {hour}:00:00{zone}" for hour in (10, 11, 13, 14)]
    check(database, "TEXT", cells[:2], cells[2:])


@each_database
@pytest.mark.parametrize(
    "cells",
    [
        ["05:00:00", "20:00:00", "1 day 03:00:00", "3 days 00:00:00"],
        ["05:00:00", "99:00:00", "200:00:00", "1000:00:00"],
        ["-05:00:00", "-02:00:00", "-01:00:00", "03:00:00"],
    ],
)
def test_long_and_negative_durations(database, cells):
    for kind in ["TEXT", *["INTERVAL"] * (database != "sqlite")]:
        check(database, kind, cells[:2], cells[2:])


@each_database
def test_the_rule_stands_between_the_table_and_the_prediction(database):
    query = sl.export(sl.learn(sample_in(table(["2024-01-01"], ["2024-01-03"]))), "sql")
    cells = [" 2024-01-02T08:00:00+09:00", "2024-01-01T20:00-08:00"]
    assert rows_from(database, query, {"a": "TEXT"}, [[cell] for cell in cells]) == [
        (0, cells[0], "a <= 2024-01-02", 1),
        (1, cells[1], "no rule applies", 0),
    ]
