"""Whatever a file holds, reading gives samples or an InputError. SOLVERLEARN_FUZZ_EXAMPLES makes the run longer."""

import csv
import io
import zipfile
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solverlearn.core.errors import InputError
from solverlearn.data.recipe import INPUT_FORMATS, Recipe
from tests.data.files import cells, contents, sample_in, samples_in
from tests.data.test_delimited import CLEAN, VARIANTS
from tests.data.test_formats import ARFF, workbook
from tests.data.test_new_rows import again, run_of
from tests.support import seeded

WORKBOOK = workbook(sheet=[["a", "b", "y"], [1.5, "x", True], [2, None, False]])
SEEDS = {
    "csv": CLEAN.encode(),
    "semicolons": VARIANTS["decimal commas"].encode(),
    "single characters": b"0,1,1\n1,0,0\n1,1,0\n",
    "titled": VARIANTS["padded title"].encode(),
    "bits": b"0110 +\n1 1 0 1 -\n0001 +\n",
    "arff": ARFF.encode() + b"sunny,0,1,yes\n{0 NA,1 1.5,3 no},{2}\n",
    "libsvm": b"+1 1:0.5 3:1\n-1 2:1\n",
    "pla": b".i 3\n.o 2\n.ilb a b c\n.p 2\n1-0 1-\n011 01\n.e\n",
    "listed pla": b".i 3\n.o 2\n.type fdr\n1-0 1-\n011 01\n",
    "xlsx": WORKBOOK,
    **{name: VARIANTS[name] for name in ("gzip", "zip", "utf-16")},
}
PIECES = [
    *(piece.encode() for piece in "\n\r\t\0 ,;|:\"'#%{}?-+.01a²٣\ue000\ufeff\x1c\x85"),
    *(b"1e999", b"1e-9999999999999999999", b"9" * 5000, b"nan", b"1,234", b"$", b"Total", b"---", b"yes", b"\xff", b""),
]
pieces = st.sampled_from(PIECES) | st.binary(max_size=3)
edits = st.lists(st.tuples(st.integers(0, 5000), st.sampled_from([0, 0, 1, 1, 3, 20, 5000]), pieces), max_size=5)
scalars = st.sampled_from([None, True, -1, 0, 1, 2, 4, 10**30, 1.5, "", ",", "pla", "\0"])
column = st.sampled_from([1, 2, "3", "y"])
options = st.just({}) | st.fixed_dictionaries(
    {},
    optional={
        "input_format": st.sampled_from(INPUT_FORMATS),
        "header": st.booleans(),
        "target": column,
        "weight": column,
        "categorical": st.tuples(column | st.just("all")),
        "skip": st.sampled_from([1, 10**30]),
        "delimiter": st.sampled_from(",; 0é"),
        "encoding": st.sampled_from(["latin-1", "utf-16", "hex", "idna", "\0"]),
    },
)


def edited(data, changes):
    for position, length, piece in changes:
        start = position % (len(data) + 1)
        data = data[:start] + piece + data[start + length :]
    return data


def check(content, chosen):
    """What can be read at all is read the same way again for `verify`."""
    try:
        samples = samples_in(content, **chosen)
    except InputError as error:
        assert str(error).isprintable()
        return
    assert samples
    assert list(map(contents, again(content, list(map(run_of, samples))))) == list(map(contents, samples))


@pytest.mark.parametrize("name", SEEDS)
@seeded(40)
@given(edits, options)
def test_a_damaged_file(name, changes, chosen):
    check(edited(SEEDS[name], changes), chosen)


@seeded(40)
@given(st.binary() | st.lists(pieces, max_size=40).map(b"".join), options)
def test_any_bytes(content, chosen):
    check(content, chosen)


@seeded(40)
@given(st.sampled_from(["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/sharedStrings.xml"]), edits)
def test_damage_inside_a_workbook(member, changes):
    with zipfile.ZipFile(io.BytesIO(WORKBOOK)) as source, zipfile.ZipFile(stream := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, edited(source.read(name), changes if name == member else []))
    check(stream.getvalue(), {})


@seeded(40)
@given(
    st.sampled_from(["single characters", "csv", "libsvm"]),
    st.dictionaries(
        st.sampled_from(list(vars(Recipe()))),
        scalars | st.lists(scalars, max_size=2),
        max_size=3,
    ),
)
def test_any_memory_of_how_a_file_was_read(name, damage):
    run = run_of(sample_in(SEEDS[name]))
    with suppress(InputError):
        [sample] = again(SEEDS[name], [replace(run, reading={**run.reading, **damage})])
        assert list(sample.names) == list(run.columns)


@seeded(40)
@given(
    st.lists(
        st.tuples(st.text('ab ,;|"\t', max_size=4).map("<{}>".format), st.floats(-1e9, 1e9).map(lambda x: round(x, 4))),
        min_size=1,
    ),
    st.sampled_from(",;\t|"),
)
def test_what_a_csv_writer_wrote_is_read_back(rows, delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("word", "amount", "y"), *((*row, 1) for row in rows)])
    sample = sample_in(stream.getvalue(), keep=(1,), decimal=".")
    assert list(zip(cells(sample, "word"), cells(sample, "amount"), strict=True)) == rows
