"""The text and the page claim only what `predict` does."""

import csv
import itertools
import json
import re

import numpy as np
import pytest

from tests.commands import call, write_table


def table(tmp_path, header, rows):
    path = tmp_path / "data.csv"
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [header, *rows]))
    return path


def words_of(page):
    return " ".join(re.sub(r"<[^>]*>", " ", page.read_text().partition("<main>")[2]).split())


@pytest.fixture
def random_labels(tmp_path):
    rng = np.random.default_rng(5)
    rows = np.unique(rng.integers(2, size=(70, 8)), axis=0)
    return write_table(tmp_path / "random.csv", rows, rng.integers(2, size=len(rows)))


@pytest.mark.parametrize("flags", [[], ["--class", "cnf"], ["--class", "decision-tree", "--minimize", ""]], ids=str)
def test_the_warning_of_memorising_leads_the_text_and_the_page(random_labels, flags, tmp_path):
    ended = call("learn", random_labels, *flags, "--jobs", 1, "--html", tmp_path / "page.html")
    for text in ended.out, words_of(tmp_path / "page.html"):
        assert re.match(r"Warning: with \d+ conditions for \d+ rows, the rules may have memorised noise", text)


@pytest.mark.parametrize("flags", [["--format", "sql"], ["--format", "python"], ["--json"]], ids=str)
def test_it_comes_with_every_format(tmp_path, flags):
    rows = [(f"badge{n * 5 // 6}", 20 + n * 5 // 6 % 7, (n * 5 // 6) ** 2 % 11 % 2) for n in range(36)]
    ended = call("learn", table(tmp_path, ["badge", "age", "y"], rows), "--keep", "badge", *flags)
    assert "Warning" not in ended.out
    said = [line for line in ended.err.splitlines() if "data.csv" not in line]
    assert said[0].startswith("Warning: the rules have memorised single rows by badge")


def test_a_saved_result_still_warns(random_labels, tmp_path):
    call("learn", random_labels, "--jobs", 1, "-o", tmp_path / "result.json")
    assert call("export", tmp_path / "result.json", "--format", "sql").err.startswith("Warning: with")


@pytest.mark.parametrize("command", [["learn"], ["frontier", "--folds", 0]], ids=str)
def test_several_labels_are_judged_by_what_they_predict_together(tmp_path, command):
    data = table(
        tmp_path, ["depth", "zone"], [(n, "surf" if n < 6 else "reef" if n < 14 else "deep") for n in range(30)]
    )
    result, page = tmp_path / "result.json", tmp_path / "page.html"
    ended = call(*command, data, "--increasing", "depth", "--penalty", 1, "-o", result, "--html", page)
    predicted = [row["prediction"] for row in csv.DictReader(call("predict", result, data).out.splitlines())]
    assert predicted == ["deep"] * 30
    for text in ended.out, words_of(page):
        assert "Together, the rules for the 3 labels make 14 errors on the 30 rows." in text
        assert "So every row is predicted" in text and text.count("Misclassified") == 1
        assert "otherwise" not in text and "new i.i.d." not in text and "No promise" not in text


def test_a_label_that_is_never_predicted_is_named(tmp_path):
    data = table(tmp_path, ["x", "y"], [(1, "a")] * 9 + [(2, "b")] * 12 + [(2, "c")] * 2)
    ended = call("learn", data, "--penalty", 3)
    assert "Never predicted: 'c'.\nMisclassified: rows 22 and 23.\n" in ended.out
    assert "make 2 errors on the 23 rows" in call("learn", data, "--penalty", 3, "--format", "sql").err


@pytest.mark.parametrize("name", ["dnf", "cnf", "decision-tree", "decision-list"])
def test_a_constant_says_that_no_rule_was_found(tmp_path, name):
    data = table(tmp_path, ["x", "y"], [(n % 40, "fault" if n % 17 == 5 else "fine") for n in range(85)])
    ended = call("learn", data, "--class", name, "--penalty", 4, "--html", tmp_path / "page.html")
    for text in ended.out, words_of(tmp_path / "page.html"):
        assert "No rule was found. y is always fine." in text and "Misclassified" not in text


def test_most_rows_of_a_rare_label_are_not_taken_for_slips(tmp_path):
    data = table(tmp_path, ["x", "y"], [(n, int(n < 3 or n % 20 == 19)) for n in range(120)])
    assert "Misclassified: rows 20, 40," in call("learn", data, "--minimize", "errors", "--max-size", 1).out


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,y\n" + "".join(f"{a},{b},{c},{a & b}\n" for a, b, c in itertools.product((0, 1), repeat=3)),
        "a,b,y\nno,no,no\nno,yes,no\nyes,no,no\nyes,yes,yes\n",
        ".i 9\n.o 1\n.type fr\n11------- 1\n0-------- 0\n.e\n",
        "a,b,c,d,y\n1,1,X,X,1\n0,X,X,X,0\n",
    ],
    ids=["bits", "words", "pla", "cubes"],
)
def test_a_function_gets_no_bound_for_new_rows(tmp_path, text):
    (data := tmp_path / "function").write_text(text)
    ended = call("learn", data, "-o", tmp_path / "result.json", "--html", tmp_path / "page.html")
    assert ended.code == 0 and "new" not in ended.out and "New rows" not in words_of(tmp_path / "page.html")
    assert json.loads((tmp_path / "result.json").read_text())["guarantee"]["bound"] is None


def test_with_a_penalty_the_frontier_saves_the_bound_on_the_cost(tmp_path):
    data = table(tmp_path, ["x", "y"], [(n, int(n < 8 or n > 20)) for n in range(26)])
    points = json.loads(call("frontier", data, "--penalty", 1.5, "--folds", 0, "--json").out)["points"]
    assert [(point["errors"], point["lower_bound"]) for point in points[:2]] == [(5, "13/2"), (0, 3)]
