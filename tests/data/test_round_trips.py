"""Every table comes back whole however it is saved, and no row's prediction depends on another."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.estimators import DNFClassifier
from tests.commands import call
from tests.data.files import cells, sample_in, saved
from tests.output.databases import AT_HAND, predicted_by
from tests.support import seeded

pytestmark = pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")

WESTERN = ["T", "t", "Aa", "AA", "yes", "Yes", "Total", "Average", "sum", "Max", "#1", "# two", "Note: late", "* new"]
WESTERN += ["2", "2.0", "1.10", "Köln", "€5", "…", "a,b", "a;b", "a|b", "New York", 'say "no"', "two\nlines", "word"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def written(rows, delimiter=",", end="\n", quoting=csv.QUOTE_MINIMAL):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator="\r\n", quoting=quoting).writerows(rows)
    return stream.getvalue().replace("\r\n", "\n").replace("\n", end)


@seeded(40)
@given(
    st.data(),
    st.sampled_from(",;\t| "),
    st.sampled_from(ENCODINGS),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_every_row_and_category_comes_back(data, delimiter, encoding, end, quoting):
    words = st.sampled_from(WESTERN + ["日本", "→", "😀"] * (encoding != "cp1252"))
    rows = data.draw(st.lists(st.tuples(words, st.integers(0, 9), words, st.sampled_from("01")), max_size=8))
    rows = [("red", 3, "north", "0"), ("blue", 4, "south", "1"), *rows]
    text = written([("word", "count", "other", "label"), *rows], delimiter, end, quoting)
    sample = sample_in(text.encode(encoding), keep=(1, 2, 3))
    labels = [str(int(label)) for label in sample.labels]
    assert list(zip(*(cells(sample, name) for name in sample.names), labels, strict=True)) == rows


COLUMNS = [
    ["0", "1"],
    ["0", "1.0", ""],
    ["Yes", "yes", "no", "N"],
    ["T", "t", "G", "TRUE"],
    ["1.1", "1.10", "1.2", "beta", "rc", "final"],
    ["-2", "0", "1", "2.5", "11", ""],
    ["2024-02-29", "2024-03-01", "2023-12-31", ""],
    ["08:15:00", "12:00:00", "23:59:30"],
    ["Total", "Average", "low", "two\nlines"],
]


@st.composite
def tables(draw):
    """Every value of two columns, in distinct rows, with any labels."""
    first, second = draw(st.sampled_from(COLUMNS)), draw(st.sampled_from(COLUMNS))
    rows = [(a, b) for a in first for b in second]
    return rows, draw(st.lists(st.sampled_from("01"), min_size=len(rows), max_size=len(rows)))


def by_file(result, rows):
    with saved(written([("a", "b", "key"), *((*row, "k") for row in rows)])) as path:
        ended = call("predict", result, path, "--score")
    return [(row["prediction"], float(row["score"])) for row in csv.DictReader(io.StringIO(ended.out))]


@seeded(40)
@given(tables(), st.data())
def test_a_row_alone_is_predicted_as_in_a_batch(table, data):
    rows, labels = table
    sample = sample_in(
        written([("a", "b", "y"), *((*row, y) for row, y in zip(rows, labels, strict=True))]), positive="1"
    )
    found = sl.learn(sample, minimize="errors", max_size=1, jobs=1)
    expected = [str(int(flag)) for flag in found.concept.predict(sample)]
    exec(sl.export(found, "python", score=True), module := {})
    query, types = sl.export(found, "sql"), {"a": "TEXT", "b": "TEXT"}
    scores, scoring = [module["score"]({"a": a, "b": b}) for a, b in rows], sl.export(found, "sql", score=True)
    chosen = data.draw(st.lists(st.integers(0, len(rows) - 1), min_size=1, max_size=3))
    with saved("") as result:
        sl.save(found, result)
        for batch in range(len(rows)), chosen, chosen[:1]:
            some, right = [rows[i] for i in batch], [expected[i] for i in batch]
            scored = [scores[i] for i in batch]
            assert by_file(result, some) == list(zip(right, scored, strict=True))
            assert list(map(float, predicted_by("sqlite", scoring, types, some))) == scored
            assert [str(int(x)) for x in found.concept.predict(pd.DataFrame(some, columns=["a", "b"]))] == right
            assert [str(module["predict"]({"a": a, "b": b})) for a, b in some] == right
            assert all(predicted_by(database, query, types, some) == right for database in AT_HAND)


@seeded(40)
@given(tables(), st.data())
def test_so_it_is_by_an_estimator(table, data):
    rows, labels = table
    frame = pd.DataFrame(rows, columns=["a", "b"])
    model = DNFClassifier(minimize="errors", max_size=1).fit(frame, labels)
    together, row = model.predict(frame), data.draw(st.integers(0, len(rows) - 1))
    assert sum(together != labels) == sum(rule["errors"] for rule in model.rules_)
    assert model.predict(frame[row : row + 1]) == together[row]
    assert (model.predict_proba(frame[row : row + 1]) == model.predict_proba(frame)[row]).all()


@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.Halfspace()], ids=str)
@pytest.mark.parametrize("positive", "01")
def test_words_for_bits_mean_the_same_everywhere(concept_class, positive):
    found = sl.learn(sample_in("a,y\n0,0\n1,1\n", positive=positive), concept_class, jobs=1)
    rows = [(word, "") for word in ("y", "T", "on", "+", " Ja", "1.0", "n", "f", "OFF", "-", "nein", "0.0")]
    right = list("111111000000")
    with saved("") as result:
        sl.save(found, result)
        assert [label for label, _ in by_file(result, rows)] == right
    exec(sl.export(found, "python"), module := {})
    assert [str(module["predict"]({"a": a})) for a, _ in rows] == right
    for database in AT_HAND:
        assert predicted_by(database, sl.export(found, "sql"), {"a": "TEXT", "b": "TEXT"}, rows) == right
