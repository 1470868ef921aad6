"""Reading a file for a result that was learned from another, or from the same."""

import json
from dataclasses import replace

import pytest

from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Run
from solverlearn.core.sample import Sample
from solverlearn.io.readers.rereading import read_again, read_like
from tests.io.files import cells, contents, sample_in, samples_in, saved

TRAINING = "zone,wet,heat,play\n1,yes,20.5,go\n2,no,7,stay\n3,no,9,stay\n"


def run_of(sample):
    kinds = {column.name: str(column.kind) for column in sample.frame.columns}
    return Run("dnf", None, "sat", sample.target, len(sample), 0, kinds, json.loads(json.dumps(sample.reading)))


def again(content, runs):
    with saved(content) as path:
        return read_again(path, runs)


def like(content, training):
    with saved(content) as path:
        [sample] = read_like(path, [training])
    return sample


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TRAINING, {"categorical": ("zone",), "positive": "stay"}),
        (TRAINING, {"target": "zone"}),
        (TRAINING, {"weight": "heat", "ignore": ("wet",)}),
        ("run,3\na:9:1.234:2:\nb:8:950:1:\n", {"skip": 1, "delimiter": ":", "decimal": ",", "target": 1, "weight": 4}),
        ("0,1,2,3\n5,1,0,1\n6,1,1,0\n", {"header": True}),
        ("a,b,y\nc,d,n\n", {"header": False}),
        (",a,a,y\n0,1,0,1\n1,0,1,0\n", {"ignore": (2,)}),
        (".i 2\n.o 2\n01 1-\n11 01\n", {}),
    ],
)
def test_the_same_file_gives_the_same_samples(content, options):
    samples = samples_in(content, **options)
    assert list(map(contents, again(content, list(map(run_of, samples))))) == list(map(contents, samples))


def test_test_data_may_be_saved_in_another_way():
    training = sample_in(TRAINING.replace(",", ":"), delimiter=":", categorical=("zone",))
    test = like("Held out\nPlay;extra;HEAT;wet;zone\nstay;x;1,5;TRUE;2.0\n", training)
    assert [cells(test, name) for name in training.names] == [["2"], ["yes"], [1.5]]
    assert (test.target, test.labels.tolist()) == (training.target, [False])


def test_a_sparse_file_may_not_mention_the_last_feature():
    assert cells(like("0 1:1\n", sample_in("1 3:1\n0 1:1\n")), "x3") == [0]


@pytest.mark.parametrize("content", ["0,5,no\n1,6,yes\n", "x2,x1,label\n5,0,no\n6,1,yes\n", "a,b,c\n0,5,no\n1,6,yes\n"])
def test_a_result_from_arrays(content):
    sample = Sample([[0, 5], [1, 6]], ["no", "yes"])
    assert contents(again(content, [run_of(sample)])[0]) == contents(sample)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("zone,wet,play\n1,yes,go\n", "no column 'heat'"),
        ("zone,wet,heat\n1,yes,5\n", "no column 'play'"),
        ("zone,wet,heat,play\n1,yes,warm,go\n", "column 'heat': 'warm' is not a number"),
        ("zone,wet,heat,play\n1,yes,5,go.\n", "'go.' is neither 'go' nor 'stay'"),
    ],
)
def test_a_file_of_another_shape(content, message):
    with pytest.raises(InputError, match=message):
        like(content, sample_in(TRAINING))


@pytest.mark.parametrize(
    "damage",
    [{"width": "4"}, {"left_out": [[1]]}, {"left_out": [1]}, {"missing": 5}, {"delimiter": "ab"}, {"width": 10**30}],
)
def test_a_damaged_memory_is_refused(damage):
    run = run_of(sample_in("0,1,1\n1,1,0\n"))
    with pytest.raises(InputError):
        again("0,1,1\n1,1,0\n", [replace(run, reading={**run.reading, **damage})])


def test_the_same_file_is_read_again_without_a_guess(monkeypatch):
    content = (
        "Köln 2024\n\nsize;day;ok;y\n1.500;01/02/2024;Y;1\n# later\n0,5;13/02/2024;no;0\n-;;yes;0\nQuelle: Amt;;;\n"
    )
    [sample] = samples_in(content.encode("cp1252"))
    assert (len(sample), sample.names) == (3, ("size", "day", "ok"))
    for guess in "formats._recognised", "delimited._sniffed", "delimited.find_layout", "data_rows._footer_start":
        monkeypatch.setattr(f"solverlearn.io.readers.{guess}", None)
    for guess in "feature", "labels":
        monkeypatch.setattr(f"solverlearn.core.tabular.kinds.ColumnReader.{guess}", None)
    assert contents(again(content.encode("cp1252"), [run_of(sample)])[0]) == contents(sample)


def test_a_proof_of_the_first_release_about_merged_alleles_no_longer_passes():
    sample = sample_in("g,y\nT,1\nt,0\n")
    reading = {"named": True, "width": 2, "label": 2, "categories": {"g": ["T"]}, "spellings": {"g": {"t": "T"}}}
    assert cells(again("g,y\nT,1\nt,0\n", [replace(run_of(sample), reading=reading)])[0], "g") == ["T", "t"]
