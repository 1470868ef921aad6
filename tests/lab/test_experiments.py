"""Each experiment, at a small size, shows what it is there to show."""

import csv
import sys

import pytest

from solverlearn.cli.main import run
from solverlearn.lab.experiments import EXPERIMENTS, experiment_named
from solverlearn.lab.trials import caveats


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def curves(name, **settings):
    experiment = experiment_named(name, **settings)
    rows = [row for task in experiment.tasks().values() for row in task.run()]
    assert all(tuple(row) == experiment.columns for row in rows)
    return [{series.name: dict(series.points) for series in chart.series} for chart in experiment.charts(rows)]


@pytest.mark.parametrize("class_name", ["conjunction", "rectangle"])
def test_errors_stay_under_the_bound(class_name):
    errors, failures = curves("pac", class_name=class_name, n=(3,), trials=5)
    assert all(errors["bound"][m] >= error for m, error in errors["0.95 quantile"].items())
    assert failures["measured"][max(failures["measured"])] == 0


def test_the_improper_learner_needs_more_examples():
    examples, seconds = curves("proper-vs-improper", n=(10,), vertices=(10, 30), trials=3)
    assert examples["3-term DNF, default method"][10] < examples["3-CNF by reduction"][10]
    assert [list(curve) for curve in seconds.values()] == [[10, 30]] * 3


def test_the_share_with_a_dnf_falls_from_all_to_none():
    shares = list(curves("phase-transition", n=(8,), k=2, trials=4)[0]["found"].values())
    assert shares == sorted(shares, reverse=True) and (shares[0], shares[-1]) == (1, 0)


def test_the_smallest_dnf_beats_the_memorised():
    errors, sizes = curves("memorization", samples=(200,), trials=3)
    assert errors["smallest DNF"][200] < 0.05 < 0.2 < errors["memorised DNF"][200]
    assert sizes["smallest DNF"][200] <= 3 < 30 < sizes["memorised DNF"][200]


def test_noise_defeats_consistency_but_not_the_fewest_errors():
    found, errors = curves("noise", noise=(0, 0.1), trials=3)
    assert found["consistent conjunction"] == {0: 1, 0.1: 0}
    assert errors["conjunction, fewest errors"][0.1] < 0.05 < errors["any consistent DNF"][0.1]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_lost_tasks_are_owned_up_to(name):
    experiment = experiment_named(name, trials=1)
    rows = [row for task in experiment.tasks().values() for row in task.lost()]
    assert caveats(rows) == [f"{len(rows)} of the {len(rows)} fits were lost with their worker process."]
    assert len(experiment.charts(rows)[1].table()) == 1


def test_the_command_writes_rows_and_a_plot(tmp_path, capsys):
    assert run(["experiment", "pac", "--trials", "3", "--samples", "20,10", "--jobs", "1"]) == 0
    assert "0.95 quantile" in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["pac.csv", "pac.png"]
    assert (tmp_path / "pac.png").read_bytes().startswith(b"\x89PNG")
    with open("pac.csv") as file:
        assert [(row["samples"], row["trial"]) for row in csv.DictReader(file)][2:4] == [("10", "3"), ("20", "1")]


def test_missing_extras_are_named_before_the_work(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.setitem(sys.modules, "distributed", None)
    small = ["experiment", "pac", "--trials", "1", "--samples", "5"]
    assert run(small) == 2 and "'report' extra" in capsys.readouterr().err
    assert run([*small, "--no-plot", "--scheduler", "tcp://127.0.0.1:1"]) == 2
    assert "'dask' extra" in capsys.readouterr().err and not list(tmp_path.iterdir())
    assert run([*small, "--no-plot"]) == 0


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("magic", "there are pac,"),
        ("pac --noise 0.1", "takes no --noise"),
        ("pac --samples 5,x", "whole numbers"),
        ("pac --samples 0", "--samples"),
        ("pac -n 4,5", "one value"),
        ("pac --trials 1000000000", "past the limit"),
        ("pac --class dnf -n 40", "past the limit"),
        ("pac --plot plot.gif", ".png"),
        ("pac -o same.png", "two outputs"),
        ("noise --noise 2", "--noise"),
        ("phase-transition -n 3 --samples 9", "only 8 different rows"),
    ],
)
def test_bad_settings_are_refused(tmp_path, capsys, line, complaint):
    assert run(["experiment", *line.split()]) == 2
    assert complaint in capsys.readouterr().err and not list(tmp_path.iterdir())
