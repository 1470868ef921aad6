"""Text tables as people save them: each gives the clean file's sample, or a message that names the cause.

A large table, which is split column by column, gives what it would row by row.
"""

import bz2
import gzip
import io
import lzma
import sys
import unicodedata
import zipfile
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solverlearn.core import limits
from solverlearn.core.errors import InputError, LimitError
from solverlearn.data import delimited
from solverlearn.data import delimited as splitting
from solverlearn.data.samples import read_samples
from tests.data.files import cells, contents, notices_on, sample_in, samples_in
from tests.support import seeded

CLEAN = "city,height,smoker,ill\nZürich,1.72,yes,1\nNew York,1234.5,no,0\nZürich,?,no,1\nParis,1.6,yes,0\n"
HEADER, *ROWS = CLEAN.splitlines()
BODY = CLEAN.removeprefix(HEADER)


def zipped(**files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()


VARIANTS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace("New York", '"New York"').replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas between spaces": CLEAN.replace("New York", '"New York"').replace(",", " ").replace(".", ","),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "thousands spaces": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1\xa0234"),
    "exponents": CLEAN.replace("1.72", "1.720000000000000000e+00"),
    "padded": CLEAN.replace(",", " , "),
    "quoted": "\n".join('"' + line.replace(",", '" ,"') + '"' for line in CLEAN.splitlines()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n \n") + ",,,\n,,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": HEADER + "\n" + "".join(row + ",\n" for row in ROWS),
    "title": "Survey of 2024\n\n" + CLEAN,
    "padded title": "Survey,,,\nExported,Monday,,\n,,,\n" + CLEAN,
    "group names": "Place,Person,,\n" + CLEAN,
    "units": HEADER + "\n,m,(yes or no)," + BODY,
    "dashes for units": HEADER + "\n-,-,-,-" + BODY,
    "dashes above numbers": HEADER + "\n,-,," + BODY,
    "units and dashes": HEADER + "\n-,m,-,-" + BODY,
    "comments": "# made by hand, in haste\n" + HEADER + "\n# first" + BODY,
    "a comment as wide as the table": "# city, height, smoker, or not\n" + CLEAN + "# then, two, more, came\n",
    "row names of R": '"city" "height" "smoker" "ill"\n'
    + "".join(f'"r{n}" "' + row.replace(",", '" "') + '"\n' for n, row in enumerate(ROWS)),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "total": CLEAN + "Total,1237.82,,2\n",
    "repeated header": "\n".join([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "markdown": "\n".join(f"| {line.replace(',', ' | ')} |" for line in [HEADER, "---,---,---,---", *ROWS]),
    "fenced": f"```csv\n{CLEAN}```\n",
    "other missing mark": CLEAN.replace("?", "NA"),
    "spreadsheet error": CLEAN.replace("?", "#DIV/0!"),
    "empty cell": CLEAN.replace("?", ""),
    "separate accents": CLEAN.replace("ü", unicodedata.normalize("NFD", "ü"), 1),
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]},
    **{module.__name__: module.compress(CLEAN.encode()) for module in (gzip, bz2, lzma)},
    "zip": zipped(table=CLEAN),
}


def test_the_clean_file():
    sample = sample_in(CLEAN)
    assert cells(sample, "city") == ["Zürich", "New York", "Zürich", "Paris"]
    assert cells(sample, "height") == [1.72, 1234.5, None, 1.6]
    assert cells(sample, "smoker") == ["yes", "no", "no", "yes"]
    assert sample.labels.tolist() == [True, False, True, False]
    assert notices_on(CLEAN).endswith(
        "data: 4 rows, 3 features (comma-separated); '1' is positive in column 'ill'; '?' read as missing"
    )


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_sample(name):
    assert contents(sample_in(VARIANTS[name])) == contents(sample_in(CLEAN))


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("title", "skipped 1 line"),
        ("total", "left out line 6"),
        ("dashes for units", "gives units"),
        ("cp1252", "Windows-1252"),
        ("repeated header", "header"),
    ],
)
def test_a_guess_is_announced(name, notice):
    assert notice in notices_on(VARIANTS[name])


@pytest.mark.parametrize("body", ["-,-,-\n+,-,+\n+,+,+\n", "-,-,-\n5,-,+\n7,2,-\n", "-,-,no\n5,3,yes\n7,2,no\n"])
def test_dashes_that_are_values_are_no_units(body):
    assert len(sample_in("a,b,y\n" + body)) == 3


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(VARIANTS["gzip"])))
    assert contents(read_samples("-")[0]) == contents(sample_in(CLEAN))


@pytest.mark.parametrize("text", ["a,b,y\n0,1,1\n1,1,0\n1,1,0", "p x ?\ne y t\ne x f\np ? t\n\n", "0;2;1\r\n1;7;0\r\n"])
def test_single_characters_read_as_any_other_cells(text):
    options = {"target": 1, "header": text[0] == "a"}
    assert contents(sample_in(text, **options)) == contents(sample_in(text.replace("\n", " \n"), **options))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,1\n1,0,0\n", ("x1", "x2")),
        ("a,b,y\n0,1,1\n", ("a", "b")),
        ("sky,wind,play\nsun,low,yes\nrain,low,no\n", ("sky", "wind")),
        ("sun,low,yes\nrain,low,no\nsun,high,no\nrain,high,yes\n", ("x1", "x2")),
        ("sun,hot,no\nrain,mild,yes\nfog,cool,yes\n", ("x1", "x2")),
        ("a,b,y\ny,n,y\nn,n,n\n", ("a", "b")),
        ("2019,2020,grew\n5,7,1\n8,3,0\n", ("2019", "2020")),
        ("?,1.5,a\n2,2.5,b\n3,1,a\n", ("x1", "x2")),
        ("#,b,y\n0,1,1\n0,0,0\n", ("#", "b")),
    ],
)
def test_header_detection(text, names):
    assert sample_in(text).names == names


@pytest.mark.parametrize(
    ("text", "message", "cure", "names"),
    [
        ("0,1,2,3\n5,1,0,1\n6,1,1,0\n", "header=True or header=False", {"header": True}, ("0", "1", "2")),
        ("a,1,7,0\n5,1,0,1\n6,1,1,0\n", "header=True or header=False", {"header": True}, ("a", "1", "7")),
        ('n,y\n"1,234",0\n950,1\n', "row 1 .*column 'n'.*decimal=','", {"decimal": "."}, ("n",)),
        ("n;y\n1.234;0\n950;1\n", "decimal=", {"decimal": ","}, ("n",)),
        ("a:b:y\n0:1:1\n", "delimiter=", {"delimiter": ":"}, ("a", "b")),
        ("run,3\n0,1,1\n1,0,0\n1,1,0\n", "line 1", {"skip": 1}, ("x1", "x2")),
        ("Ѓа,y\n0,1\n".encode("cp1251"), "encoding=", {"encoding": "cp1251"}, ("Ѓа",)),
    ],
)
def test_an_ambiguity_names_the_flag_that_settles_it(text, message, cure, names):
    with pytest.raises(InputError, match=message):
        sample_in(text)
    assert sample_in(text, **cure).names == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "data: the file is empty"),
        ("a,b,y\n", "only a header"),
        ("a,b,y\n0,1,1\n\n0,1\n1,1,1\n", r"row 2 \(line 4\) has 2 cells, but the table has 3 columns"),
        ("a,b,y\n0,1,1\n0,1,1,1\n1,1,1\n", "row 2 .* has 4 cells"),
        ("a,y\n1,0,1\n2,1,0\n", "the header on line 1 has 2 names"),
        ("0,1\n0,1,1\n1,1,0\n1,0,0\n", "row 1 .* has 2 cells"),
        ('a,y\n0,"yes\n1,no\n', "a quote opens on line 2"),
        ("a,y\n0,1\n1,\n", r"row 2 \(line 3\), column 'y': the label is missing"),
        ("a,a,y\n0,1,1\n", "columns 1 and 2 share the name 'a'"),
        ('[{"a": 1}]', "JSON"),
        (b"\xd0\xcf\x11\xe0 old", "save the table as CSV or xlsx"),
        (bytes(range(256)), "not text"),
        (VARIANTS["gzip"][:-9], "damaged or cut short"),
        (zipped(one=CLEAN, two=CLEAN), "holds one and two"),
    ],
)
def test_refusals(content, message):
    with pytest.raises(InputError, match=message):
        sample_in(content)


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match=path.name):
            read_samples(path)


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("CELLS", "0,1\n" * 600),
        ("CELLS", "10,1\n" * 600),
        ("COLUMNS", "10," * 1500 + "1"),
        ("DECOMPRESSED_BYTES", gzip.compress(b"0,1\n" * 600)),
        ("DECOMPRESSED_BYTES", zipped(table="0,1\n" * 600)),
    ],
    ids=range(5),
)
def test_limits(monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(LimitError, match="limit of 1,000"):
        sample_in(content)


def result(text, **options):
    try:
        return list(map(contents, samples_in(text, **options)))
    except InputError as error:
        return str(error).partition(": ")[2]


def assert_same_both_ways(text, **options):
    with patch.object(delimited, "LARGE_BYTES", 0):
        fast = result(text, **options)
    with patch.object(delimited, "LARGE_BYTES", len(text) * 4):
        assert fast == result(text, **options)


def tables(cells):
    return st.lists(st.lists(st.sampled_from(cells), min_size=3, max_size=3), min_size=1, max_size=6)


@seeded(40)
@given(
    tables(["0", "1"])
    | tables(list("01ab?- "))
    | tables(["", "1", " 1.5", "-2", "é", "a", "yes", "a longer category", "Total", "---", "1,2"]),
    st.sampled_from(", \t"),
    st.booleans(),
)
def test_small_tables(rows, delimiter, header):
    text = "".join(delimiter.join(row) + "\n" for row in [["a", "b", "y"]] * header + rows)
    assert_same_both_ways(text, header=header, delimiter=delimiter)


@pytest.mark.parametrize("style", ["{:.4f}", " {:.3f}", "{!r}", "{:.18e}", "{:.0f}"])
@pytest.mark.parametrize("odd", ["", "NA", "1e-999", "1-2", "0.10000000000000000001"])
def test_measurements(style, odd):
    numbers = [*map(style.format, np.random.default_rng(0).uniform(1, 900, 1000).tolist()), "0.1" * (len(odd) > 9), odd]
    assert_same_both_ways("n;y\n" + "".join(f"{number};1\n" for number in numbers))


@pytest.mark.parametrize("shift", range(12))
def test_a_quoted_line_break_at_the_end_of_a_block(shift):
    rows = [f"{'w' * shift}x,0\n", *["ab,0\ncd,1\n"] * 38, 'e,"1\nf,0"\n', "ab,0\ncd,1\n" * 50]
    with patch.object(splitting, "_BLOCK_BYTES", 400):
        assert_same_both_ways("g,y\n" + "ab,1\n" + "".join(rows), header=True)
