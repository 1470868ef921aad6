"""Tables as other programs save them give the plain table's sample, or an error that names the cause."""

import io
import json

import openpyxl
import pandas as pd
import pytest

import solverlearn as sl
from tests.commands import call
from tests.data.files import contents, sample_in, samples_in

PLAIN = "site,low,high,y\nbay,1,7.5,yes\nbay,2,,no\ncape,4,9,no\ncape,3,8,yes\n"


def workbook(rows, *merged):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(stream)
    return stream.getvalue()


def test_parquet_and_json_lines():
    frame = pd.read_csv(io.StringIO(PLAIN)).set_axis([9, 3, 5, 1])
    records = ({k: v for k, v in row.items() if v == v} for row in frame.to_dict("records"))
    for content in frame.to_parquet(), "\n".join(map(json.dumps, records)):
        assert contents(sample_in(content)) == contents(sample_in(PLAIN))


def test_a_number_in_json_is_not_rounded():
    sample = sample_in('{"n": 0.10000000000000000001, "y": true}\n{"n": 0.1, "y": false}\n')
    assert isinstance(sl.learn(sample), sl.Found)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": 1, "y": 0}\n{"a": [1], "y": 1}\n', "line 2: 'a' holds a list"),
        ('{"a": 1, "y": 0}\n{"a": 1, "a": 2}\n', "line 2 is not one JSON object"),
        ('{"a": 1, "y": 0}\n{"b": 1, "y": 1}\n', "name the key of the labels"),
        (pd.DataFrame({"a": [[1]], "y": [1]}).to_parquet(), "'a' holds lists"),
        (workbook([["a", "b", "y"], [1, "=A2*2", 0], [2, "=A3*2", 1]]), "cell B2 has a formula, but no saved value"),
        ("t,y\n9:00 am,0\n27:15 pm,1\n1:00 pm,1\n", "'27:15 pm' is not a date or time"),
    ],
    ids=lambda each: each if " " in str(each)[:9] and len(each) < 50 else "",
)
def test_what_has_no_one_reading_is_refused(content, cause):
    with pytest.raises(sl.InputError, match=cause):
        sample_in(content)


def test_merged_cells_under_a_title_and_a_header_of_two_rows():
    rows = [["Depths"], ["site", "tide", None, "y"], [None, "low", "high"], ["bay", 1, 7.5, "yes"]]
    rows += [[None, 2, None, "no"], ["cape", 4, 9], [None, 3, 8, "yes"]]
    content = workbook(rows, "A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "A6:A7", "D5:D6")
    assert contents(sample_in(content)) == contents(sample_in(PLAIN.replace("low,high", "tide low,tide high")))


def test_the_questions_under_a_surveys_header():
    header, body = PLAIN.split("\n", 1)
    content = f"{header}\nWhere?,Least depth,Most depth,Did you land?\nid a,id b,id c,id d\n{body}"
    assert contents(sample_in(content)) == contents(sample_in(PLAIN))


def test_one_late_blank_among_bits(tmp_path):
    (data := tmp_path / "bits.csv").write_text("a,b,y\n" + "0,1,0\n1,1,1\n1,0,1\n" * 9000 + "1,,1\n")
    assert call("learn", data, "-o", tmp_path / "r.json").code == 0
    assert call("predict", tmp_path / "r.json", data).out.splitlines()[-1].startswith("1,")


def test_an_output_of_ones_and_dashes_and_a_remark():
    u, v = samples_in("p q | u v\n0 0 | 1 0  # idle\n0 1 | - 1\n1 0 | 1 1 # set\n")
    assert (u.labels.tolist(), v.labels.tolist()) == ([True, True], [False, True, True])


def test_a_mark_for_one_column(tmp_path):
    (data := tmp_path / "d.csv").write_text("age,grade,y\n8,2,0\n8,8,0\n30,5,1\n8,6,1\n40,NA,0\n")
    assert sl.read(data, missing="grade=8").frame.column("age").level_texts() == ["8", "30", "40"]
    result = tmp_path / "r.json"
    assert "grade > 4" in call("learn", data, "--missing", "grade=8", "-o", result).out
    (new := tmp_path / "new.csv").write_text("age,grade\n1,8.0\n1,9\n")
    assert [line[0] for line in call("predict", result, new).out.splitlines()[1:]] == ["0", "1"]
    exec(call("export", result, "--format", "python").out, module := {})
    assert [module["predict"]({"grade": cell}) for cell in ("8", 8.0, 9)] == [0, 0, 1]
    assert "names no column" in call("learn", data, "--missing", "grades=8").err


def test_the_encoding_is_the_one_named():
    sample = sample_in("色,y\n赤,1\n青,0\n".encode("iso2022_jp"), encoding="iso2022_jp")
    assert sample.names == ("色",)
