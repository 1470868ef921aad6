"""Reading a file for a result that was learned from another, or from the same.

From a saved result to predictions, through the command line.
"""

import csv
import io
import json
from dataclasses import replace

import pytest

from solverlearn.cli.main import run
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Run
from solverlearn.core.sample import Sample
from solverlearn.data.new_rows import read_again, read_like
from solverlearn.output.markup import spreadsheet_text
from tests.data.files import cells, contents, sample_in, samples_in, saved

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
        monkeypatch.setattr(f"solverlearn.data.{guess}", None)
    for guess in "feature", "labels":
        monkeypatch.setattr(f"solverlearn.data.columns.ColumnReader.{guess}", None)
    assert contents(again(content.encode("cp1252"), [run_of(sample)])[0]) == contents(sample)


def test_a_proof_of_the_first_release_about_merged_alleles_no_longer_passes():
    sample = sample_in("g,y\nT,1\nt,0\n")
    reading = {"named": True, "width": 2, "label": 2, "categories": {"g": ["T"]}, "spellings": {"g": {"t": "T"}}}
    assert cells(again("g,y\nT,1\nt,0\n", [replace(run_of(sample), reading=reading)])[0], "g") == ["T", "t"]


WEATHER = "sky,heat,windy,play\nsun,20,no,go\nsun,35,no,stay\nrain,20,no,stay\nfog,21,yes,stay\nsun,25,yes,go\n"


@pytest.fixture
def predict(tmp_path, capsys):
    def learn_and_predict(training, new, *flags, code=0):
        result, first, second = (str(tmp_path / name) for name in ("result.json", "training", "new"))
        (tmp_path / "training").write_text(training, "utf-8")
        (tmp_path / "new").write_text(new, "utf-8")
        run(["learn", first, "-o", result, "--jobs", "1", *flags])
        capsys.readouterr()
        assert run(["predict", result, second]) == code
        printed = capsys.readouterr()
        return list(csv.reader(io.StringIO(printed.out))), printed.err

    return learn_and_predict


def labels(rows):
    return [row[0] for row in rows[1:]]


def test_labels_rules_and_the_confusion_table(predict):
    rows, notices = predict(WEATHER, WEATHER.replace("25,yes,go", "25,yes,stay"))
    assert rows[:3] == [
        ["prediction", "rule", "row"],
        ["go", "sky == sun and heat <= 30", "1"],
        ["stay", "no rule applies", "2"],
    ]
    assert notices.splitlines() == [
        "1 error in 5 labelled rows (20.0%)",
        "actual \\ predicted  go  stay",
        "go                   1     0",
        "stay                 1     3",
        "Accuracy 80.0%, where always saying 'stay' would get 80.0%",
        "For 'go': precision 50.0%, recall 100.0%",
        "If these rows are new and i.i.d., the true error is 20.0% (0.50% to 71.7%), with 95% confidence",
    ]


def test_reordered_columns_unseen_categories_far_numbers_and_missing_cells(predict):
    rows, notices = predict(WEATHER, "note;Heat;sky\na;-400;sun\nb;20;hail\nc;900;sun\nd;;sun\ne;20,5;sun\n")
    assert labels(rows) == ["go", "stay", "stay", "stay", "go"]
    assert "column 'sky' has 'hail' in 1 row, never seen in training\n" in notices
    assert [row[-1] for row in rows] == ["note", *"abcde"]


def test_only_unseen_categories_that_matter_are_pointed_out(predict):
    assert predict(WEATHER, "sky,heat,windy\nfog,20,gale\n")[1] == ""
    assert predict("wet,y\nyes,1\nno,0\n", "wet\nTRUE\nFALSE\n")[1] == ""
    assert "'Sun' (not 'sun')" in predict(WEATHER, "sky,heat\nSun,20\n")[1]


def test_a_named_identifier_is_preferred_for_joining(predict):
    rows, _ = predict(WEATHER, "note,Order No,heat,sky\na,7,20,sun\nb,9,20,fog\n")
    assert [row[-1] for row in rows] == ["Order No", "7", "9"]


def test_mixed_units_are_refused_with_their_row(predict):
    assert "row 2 (line 3), column 'heat': '5%'" in predict(WEATHER, "sky,heat\nsun,0.2\nsun,5%\n", code=2)[1]


def test_answers_in_another_case(predict):
    rows, notices = predict("nass,y\nja,1\nnein,0\n", "nass\nJa\nNein\n")
    assert (labels(rows), notices) == (["1", "0"], "")


@pytest.mark.parametrize(
    ("training", "new", "expected", "notice"),
    [
        ("5% 20%", "6 18", ["0", "1"], ""),
        ("5% 20%", "0.06 0.18", ["0", "0"], "0.12 is read as 0.12%"),
        ("0.05 0.2", "6% 18%", ["1", "1"], "had no % in training"),
    ],
)
def test_percentages_with_and_without_their_sign(predict, training, new, expected, notice):
    rows, notices = predict("cut,y\n{},0\n{},1\n".format(*training.split()), "cut\n{}\n{}\n".format(*new.split()))
    assert labels(rows) == expected
    assert notice in notices if notice else not notices


def test_output_to_a_file_but_never_over_an_input(predict, tmp_path, capsys):
    rows, _ = predict(WEATHER, WEATHER)
    result, new, output = (tmp_path / name for name in ("result.json", "new", "out.csv"))
    assert run(["predict", str(result), str(new), "-o", str(output)]) == 0
    assert (list(csv.reader(io.StringIO(output.read_text()))), capsys.readouterr().out) == (rows, "")
    for source in result, new:
        before = source.read_bytes()
        assert run(["predict", str(result), str(new), "-o", str(source)]) == 2
        assert source.read_bytes() == before


def test_a_missing_column_is_named(predict):
    assert "there is no column 'heat'" in predict(WEATHER, "sky,windy\nsun,no\n", code=2)[1]


def test_truth_in_another_spelling(predict):
    assert labels(predict("wet,y\nyes,1\nno,0\n", "wet\nTRUE\nFALSE\n")[0]) == ["1", "0"]
    assert labels(predict("wet,y\n1,1\n0,0\n", "wet\nTRUE\nFALSE\n")[0]) == ["1", "0"]


def test_a_blank_line_in_a_single_column_is_a_row(predict):
    assert labels(predict("heat,y\n5,1\n9,0\n", 'heat\n4\n\n""\n3\n\n')[0]) == ["1", "0", "0", "1"]


@pytest.mark.parametrize("new", ["p,b,x\ne,a,x\n", "b,x\na,x\n", "x2,x1\nx,b\nx,a\n"])
def test_without_a_header_columns_go_by_position(predict, new):
    assert labels(predict("e,a,x\np,b,x\ne,a,y\n", new, "--target", "1", "--no-header")[0]) == ["p", "e"]


def test_bit_strings_need_no_labels(predict):
    assert labels(predict("01 +\n10 -\n11 +\n", "01\n10\n")[0]) == ["+", "-"]


def test_signs_may_change_sides(predict):
    first, last = "+ 0 1\n- 1 0\n+ 1 1\n- 0 0\n", "01 +\n10 -\n11 +\n00 -\n"
    assert labels(predict(first, last)[0]) == labels(predict(last, first)[0]) == list("+-+-")


def test_three_labels(predict):
    training = "a,b,c,y\n1,0,0,ant\n0,1,0,bee\n0,1,0,bee\n" + "0,0,1,cat\n" * 3
    rows, notices = predict(training, "a,b,c\n0,1,0\n1,1,1\n0,0,0\n", "--class", "monotone-conjunction")
    assert labels(rows) == ["bee", "ant", "cat"]
    assert "1 row matched several labels" in notices
    assert "1 row matched no label" in notices


def test_one_label_against_the_rest(predict):
    text = "a,y\n1,ant\n0,bee\n0,cat\n"
    rows, notices = predict(text, text, "--positive", "ant")
    assert labels(rows) == ["ant", "not ant", "not ant"]
    assert notices.startswith("0 errors")
    assert "(0% to 70.8%)" in notices  # 1 - 0.025 ** (1 / 3)


def test_several_outputs(predict):
    text = ".i 2\n.o 2\n.ob sum carry\n01 10\n10 10\n11 01\n"
    rows, notices = predict(text, text)
    assert (rows[0], labels(rows)) == (["prediction", "sum", "carry", "row"], ["00", "10", "10", "01"])
    assert "carry: 0 errors in 4" in notices


def test_each_output_keeps_its_own_dont_cares(predict, tmp_path):
    text = "a b | u v w\n0 0 | 0 - 1\n0 1 | X 1 0\n1 0 | 1 0 x\n1 1 | 1 0 1\n"
    _, notices = predict(text, text, "--test", str(tmp_path / "new"))
    assert all(f"{name}: 0 errors in 3" in notices for name in "uvw")
    assert "never occurred" not in notices
    assert run(["verify", str(tmp_path / "result.json"), str(tmp_path / "training")]) == 0
    assert [{*each.reading["formats"]} & {*"uvw"} for each in samples_in(text)] == [{"u"}, {"v"}, {"w"}]


@pytest.mark.parametrize("flags", ["--class cnf", "--class decision-list -k 2", "--class halfspace"])
def test_other_forms_of_rule(predict, flags):
    rows, _ = predict(WEATHER, WEATHER, *flags.split())
    assert labels(rows) == ["go", "stay", "stay", "stay", "go"]
    assert rows[1][1] != "no rule applies"


def test_a_refutation_cannot_predict(predict):
    assert "no concept" in predict("a,y\n1,1\n1,0\n", "a\n1\n", code=2)[1]


def test_a_spreadsheet_runs_nothing(predict):
    rows, _ = predict("=cmd(),y\n1,@SUM(A1)\n0,-1\n0,-1\n", "=cmd()\n1\n0\n")
    assert rows[1:] == [["'@SUM(A1)", "'=cmd()", "1"], ["-1", "no rule applies", "2"]]
    assert list(map(spreadsheet_text, ["+", "-", "+1", "-x", " =1"])) == ["+", "-", "+1", "'-x", "' =1"]


def test_a_number_that_marks_a_missing_cell_does_so_in_a_single_row(predict):
    assert labels(predict("a,y\n0,no\n5,yes\n7,no\n4,yes\n", "a\n0\n", "--missing", "0")[0]) == ["no"]


def test_a_label_cannot_act_on_a_terminal(predict, monkeypatch):
    training = "a,y\n1,red\x1b[2J\n5,blue\n"
    assert labels(predict(training, "a\n1\n")[0]) == ["red\x1b[2J"]
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert labels(predict(training, "a\n1\n", "--json")[0]) == [r"red\x1b[2J"]


@pytest.mark.parametrize(
    "new",
    [
        "mark,hours\nlow,1\nlow,2\nhigh,3\nlow,2\nAverage,2\n",
        "mark,hours,y\nlow,1,0\nlow,2,0\nhigh,3,1\nlow,2,0\nAverage,9,\n",
        "hours,other\n1,1\n2,5\n3,1\n2,2\n8,9\n",
        "mark,hours\n-,-\n#1,2\n,\n\nhigh,3\nlow,2\n",
        "hours,other,y\n1,1,0\n2,5,0\n3,1,1\n2,2,0\n8,9,\n",
        "hours,y\n1,0\n2,0\n3,1\n2,0\n2,\n",
        "mark,hours,y\nlow,1,0\nlow,2,0\nhigh,3,1\nlow,2,0\nRe: hi,,\n",
        "mark,hours\nlow,1\nlow,2\nhigh,3\n,\n,\n\n",
        'hours\n1\n2\n3\n4\n""\n\n',
        "mark,hours,y\n" + "low,1,0\n" * 5 + "Total,5,\n",
        "hours,mark\n" + "1,low\n" * 5 + "Source: a survey,\n" + ",\n" * 12,
    ],
)
def test_every_data_row_gets_a_line(predict, new):
    assert len(labels(predict("mark,hours,y\nlow,1,0\nlow,9,1\n", new)[0])) == 5


@pytest.mark.parametrize("training", ["a,b,y\n1,2,0\n2,1,0\n4,4,1\n7,7,\n", "s,y\nhi,0\nwin,1\nhi,0\nRe: hi,\n"])
def test_a_footer_in_training_may_be_a_row_to_predict(predict, training):
    rows, notices = predict(training, training)
    assert (len(labels(rows)), "kept line 5" in notices) == (4, True)


def test_lines_skipped_in_training_cost_a_new_file_no_row(predict):
    assert len(labels(predict("run,3\n1,0\n9,1\n2,0\n7,7\n", "1,0\n9,1\n2,0\n", "--skip=1", "--skip-footer=1")[0])) == 3


def test_labels_that_training_never_had_give_no_error_figure(predict):
    notices = predict(WEATHER, WEATHER.replace("go\n", "go.\n").replace("stay\n", "stay.\n"))[1]
    assert notices == "These labels never occurred in training, which had 'go' and 'stay': 'go.' and 'stay.'\n"


def test_a_number_is_not_read_otherwise_for_its_neighbours(predict):
    training = "a;y\n0,5;0\n2.000,5;1\n"
    assert labels(predict(training, "a;b\n1.500;x\n")[0]) == ["1"]
    assert "--decimal" in predict(training, "a;b\n1.500;x\n0.25;x\n", code=2)[1]


def test_a_rule_that_names_single_rows_is_pointed_out(tmp_path, capsys):
    rows = "".join(f"K{number},{number % 2}\n" for number in [1, 1, 2, 2, 3, 4, 5, 6, 7, 8])
    (tmp_path / "data").write_text("ticket,y\n" + rows)
    run(["learn", str(tmp_path / "data")])
    assert "(warning: picks out single rows by ticket)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ("a,b,c,y\n1,2,3,1\n7,5,6,0\n", "a,b,c\n(5),(3),(2)\n9,9,9\n", "10"),
        ("a,b,c,y\n1,2,3,1\n7,5,6,0\n", "a,b,c\nunk,unk,unk\n1,2,3\n", "01"),
        ("c,a,y\nred,1,1\nred,7,0\n", "c,a\nred,1\n#0f0,unk\nred,7\n", "100"),
        ("c,y\n---,1\n+++,0\n+--,0\n---,1\n", "c\n+++\n---\n+--\n", "010"),
        ("a,b,y\na,b,1\nb,a,0\na,a,0\nb,b,0\n", "a,b\nb,a\na,b\na,a\n", "010"),
    ],
    ids=["units", "marks as units", "comment", "ruled line", "header again"],
)
def test_a_row_of_known_values_is_no_filler(predict, training, new, expected):
    assert labels(predict(training, new, "--header", "--missing", "unk")[0]) == list(expected)
