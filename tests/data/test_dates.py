"""Dates, times and durations are ordered, and are written as such."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import solverlearn as sl
from solverlearn.estimators import DNFClassifier
from tests.commands import call
from tests.data.files import cells, notices_on, sample_in, saved

DAYS = [dt.datetime(2023, 12, 31), dt.datetime(2024, 1, 9), dt.datetime(2024, 1, 10), dt.datetime(2024, 11, 2)]
LABELS = [0, 0, 1, 1]


def table(*texts):
    return "when\ty\n" + "".join(f"{text}\t{label}\n" for text, label in zip(texts, LABELS, strict=False))


def rule(text, **options):
    return str(sl.learn(sample_in(text, **options)).concept)


@pytest.mark.parametrize(
    "style",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d-%b-%y", "%d %B %Y", "%b %d, %Y"),
        *("%Y-%m-%dT00:00:00Z", "%Y-%m-%d 02:00:00+02:00", "%d/%m/%Y 00:00", "%m/%d/%Y 12:00:00 AM"),
    ],
)
def test_any_spelling_gives_the_same_threshold_and_export(style):
    texts = [day.strftime(style) for day in DAYS]
    found = sl.learn(sample_in(table(*texts)))
    assert str(found.concept) == "when > 2024-01-09"
    exec(sl.export(found, "python"), module := {})
    assert [module["predict"]({"when": cell}) for cell in [*texts, *DAYS, None]] == [*LABELS, *LABELS, 0]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["9:30", "10:15", "11:05", "12:00"], "when > 11:00:00"),
        (["12:10 AM", "11:50 AM", "12:10 PM", "1:00 pm"], "when > 12:00:00"),
        (["0 days 02:00:00", "23:00:00", "1 day, 1:00:00", "3 days"], "when > 24:00:00"),
        (["2024-01-01 08:00", "2024-01-01 08:10", "2024-01-01 08:30", "?"], "when > 2024-01-01 08:20:00"),
    ],
)
def test_thresholds_are_round(texts, expected):
    found = sl.learn(sample_in(table(*texts)))
    assert expected in str(found.concept)
    exec(sl.export(found, "python"), module := {})
    assert [module["predict"]({"when": cell}) for cell in texts] == LABELS


def test_a_date_that_reads_two_ways_needs_its_format():
    text = table("01/02/2024", "02/02/2024", "01/03/2024", "02/03/2024")
    with pytest.raises(sl.InputError, match=r"'01/02/2024' could be day-first.*date_format='%d/%m/%Y' or.*'%m/%d/%Y'"):
        sample_in(text)
    assert rule(text, date_format="%d/%m/%Y") == "when > 2024-02-16"
    assert sl.learn(sample_in(text, date_format="%m/%d/%Y")).concept.size == 2
    assert cells(sample_in(text, categorical=("when",)), "when")[0] == "01/02/2024"


def test_a_stated_format_may_be_all_digits():
    assert rule(table(*(day.strftime("%d%m%Y") for day in DAYS)), date_format="%d%m%Y") == "when > 2024-01-09"


def test_what_is_no_date():
    assert cells(sample_in(table("1.2.10", "1.3.11", "1.2.10")), "when")[0] == "1.2.10"
    with pytest.raises(sl.InputError, match=r"row 3 .*'2024-02-30' is not a date"):
        sample_in(table("2024-02-28", "2024-02-29", "2024-02-30", "2024-03-01"))
    assert "'31/12/23' is read as 2023-12-31" in notices_on(table("31/12/23", "01/01/24", "02/01/24"))


@pytest.mark.parametrize("concept_class", ["dnf", "rectangle", "decision-tree", "halfspace"])
def test_a_result_verifies_and_reads_new_dates_as_in_training(tmp_path, concept_class):
    result = tmp_path / "result.json"
    with saved(table(*(day.strftime("%d/%m/%Y") for day in DAYS))) as data:
        call("learn", data, "--class", concept_class, "--certify", "-o", result)
        assert call("verify", result, data).out.endswith("Every claim holds.\n")
    for new, label in ("01/07/2024", "1"), ("07/01/2024", "0"), ("2024-07-01", "1"):
        with saved(f"when\n{new}\n") as data:
            assert call("predict", result, data).out.splitlines()[1][0] == label
    with saved("when\n01/07/2024\n01/13/2024\n") as data:
        assert "--date-format" in call("predict", result, data).err
        assert call("predict", result, data, "--date-format", "%m/%d/%Y").out.splitlines()[1][0] == "0"


def test_formulas_show_dates():
    found = sl.learn(sample_in(table(*(day.date() for day in DAYS))))
    assert sl.export(found, "latex") == r"\text{when} > \text{2024-01-09}"
    assert str(found.concept.to_sympy()) == "when > '2024-01-09'"


FRAMES = {
    **{unit: pd.DataFrame({"when": np.array(DAYS, f"M8[{unit}]")}) for unit in ("s", "us", "ns")},
    "zone": pd.DataFrame({"when": pd.to_datetime(DAYS, utc=True).tz_convert(dt.timezone(dt.timedelta(hours=-5)))}),
    "dates": pd.DataFrame({"when": [day.date() for day in DAYS]}),
    "text": pd.DataFrame({"when": [str(day.date()) for day in DAYS]}),
    "polars": pl.DataFrame({"when": DAYS}),
    "arrow": pa.table({"when": DAYS}),
}


@pytest.mark.parametrize("name", FRAMES)
def test_frames_in_any_unit_or_zone(name):
    model = DNFClassifier().fit(FRAMES[name], LABELS)
    assert model.rules_[0]["rule"] == "when > 2024-01-09"
    for frame in FRAMES.values():
        assert model.predict(frame).tolist() == model.outcomes_[1].concept.predict(frame).tolist() == LABELS
    with pytest.raises(sl.InputError, match="must hold dates"):
        model.predict(pd.DataFrame({"when": [20240110]}))


def test_durations_in_any_unit():
    concept = sl.learn(sl.Sample({"wait": np.array([30, 50, 70, 200], "m8[m]")}, LABELS)).concept
    assert str(concept) == "wait > 01:00:00"
    assert concept.predict({"wait": np.array([3599 * 10**9, 3601 * 10**9, "NaT"], "m8[ns]")}).tolist() == [0, 1, 0]
    assert concept.predict({"wait": [dt.timedelta(days=2), dt.timedelta(0)]}).tolist() == [1, 0]
