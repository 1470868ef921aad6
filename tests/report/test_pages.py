"""Report pages: what they say, that they stand alone, and that users' text stays text."""

import base64
import csv
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from solverlearn.cli.main import run

NAMES = ["<script>alert(1)</script>", r"$\frac{$ & 日本"]
LABELS = ['"><img src=x onerror=alert(1)>', "_{{ 7 * 7 }}"]
DATA = "<b>&.csv" if os.name == "posix" else "data.csv"
TAGS = {"html", "head", "meta", "title", "style", "body", "header", "main", "footer", "section", "h1", "h2", "h3"}
TAGS |= {
    "p",
    "div",
    "span",
    "dl",
    "dt",
    "dd",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "figure",
    "figcaption",
    "img",
}


class Page(HTMLParser):
    """A page's text, and the texts in each of its pictures. It fails on anything that could run or be fetched."""

    def __init__(self, path):
        super().__init__()
        self.text, self.pictures = "", []
        self.feed(Path(path).read_text(encoding="utf-8"))
        assert not re.search(r"url\(|@import", self.text)

    def handle_starttag(self, tag, attributes):
        assert tag in TAGS and not any(name.startswith("on") or name == "href" for name, _ in attributes)
        if tag == "img":
            kind, content = dict(attributes)["src"].split(",")
            assert kind == "data:image/svg+xml;base64" and dict(attributes)["alt"]
            picture = ElementTree.fromstring(base64.b64decode(content))
            self.pictures.append([element.text.strip() for element in picture.findall(".//{*}text")])

    def handle_data(self, data):
        self.text += data


@pytest.fixture(autouse=True)
def box_in_a_grid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [[x, y, LABELS[not (3 <= x <= 4 and y >= 4)]] for x in range(2, 7) for y in range(2, 7)]
    with open(DATA, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[*NAMES, "label"], *rows])


def page_of(line, code=0):
    command, *rest = line.split()
    assert run([command, "--jobs", "1", "--time-limit", "3600", "--html", "page.html", *rest]) == code
    return Page("page.html")


def test_a_box_among_its_points():
    page = page_of(f"learn {DATA} --class rectangle")
    assert all(text in page.text for text in (DATA, *NAMES, *LABELS, "Found a rectangle"))
    assert {*NAMES, "accepted", f"label = {LABELS[1]}"} <= set(page.pictures[0])


def test_a_refutation_shows_its_witness():
    page = page_of(f"learn {DATA} --class halfspace", code=3)
    assert "No halfspace fits" in page.text and "alone show it" in page.text and "witness" in page.pictures[0]


def test_a_tree_with_its_errors_and_bounds():
    page = page_of(f"learn {DATA} --class decision-tree --max-size 5 --minimize errors --explain")
    tree, plane, bounds = page.pictures
    assert tree.count("yes") == tree.count("no") == 2 and "misclassified" in plane and "proved needed" in bounds
    assert "Misclassified" in page.text and "Step 1" in page.text


def test_the_frontier():
    page = page_of(f"frontier {DATA} --class conjunction --folds 2 --max-size 3")
    assert "Recommended" in page.text and {"errors", "held out", "recommended"} <= set(page.pictures[0])


def test_the_page_leads_with_the_figures_and_the_rules():
    text = page_of(f"learn {DATA} --class decision-tree --max-size 3 --minimize errors --test {DATA}").text
    headings = ["How well it predicts", "On the test rows", "On the training rows", "The rules", "The run"]
    assert sorted(headings, key=text.index) == headings and "test25676.0%76.0%" in text.replace("\n", "")


def test_several_labels_have_their_figures_together():
    Path("three.csv").write_text("a,y\n0,r\n1,g\n2,b\n2,b\n2,r\n")
    text = page_of("learn three.csv --minimize errors").text
    assert text.count("How well it predicts") == 1 and "training5180.0%40.0%88.9%83.3%" in text.replace("\n", "")


@pytest.mark.parametrize(("question", "code"), [("learn --minimize errors", 0), ("learn", 3), ("frontier", 0)])
def test_cells_are_shown_only_on_request(question, code):
    Path("private.csv").write_text("pay,ill,y\n" + "98765,1,1\n" * 5 + "98765,1,0\n" + "98765,0,0\n" * 5)
    plain, shown = (page_of(f"{question} private.csv {flag}", code).text for flag in ("", "--show-rows"))
    assert "98765" not in plain and re.search(r"Rows? (\d and )?6", plain) and "98765" in shown


def test_a_comparison():
    page = page_of(f"compare {DATA} --class conjunction --class ball --test {DATA}")
    assert "Of 3 methods" in page.text and "test error" in page.text and NAMES[0] in page.text


def test_an_experiment():
    page = page_of("experiment memorization --trials 2 --samples 10,20 --no-plot")
    assert "Does a smaller formula predict better?" in page.text
    assert len(page.pictures) == 2 and all("memorised DNF" in picture for picture in page.pictures)


@pytest.mark.parametrize(
    "content",
    ["a,b,y\n1e300,-1e300,1\n2,3,0\n", "a,b,y\n5,5,1\n5,5,1\n", "a,b,y\n?,2,1\n3,?,0\n", "a,y\n0,r\n1,g\n2,b\n"],
)
def test_odd_data_still_gives_a_page(content):
    Path("odd.csv").write_text(content)
    assert "Found a DNF" in page_of("learn odd.csv --solutions 2").text


def test_running_out_of_time_still_gives_a_page():
    assert "Undecided" in page_of(f"learn {DATA} --time-limit 1e-9", code=4).text


@pytest.mark.parametrize("command", ["learn", "frontier", "compare"])
def test_a_page_replaces_no_other_file(capsys, command):
    before = Path(DATA).read_bytes()
    assert run([command, DATA, "--html", DATA]) == run([command, DATA, "--html", "absent/page.html"]) == 2
    assert run([command, DATA, "--html", "both", "-o", "./both"]) == 2
    assert not capsys.readouterr().out and Path(DATA).read_bytes() == before


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_pictures_load_and_nothing_overflows(tmp_path):
    page_of(f"learn {DATA} --class decision-tree")
    Path("frames.html").write_text(
        '<iframe src="page.html" width="340"></iframe><iframe src="page.html" width="1300"></iframe><script>'
        "onload = () => document.body.textContent = JSON.stringify([0, 1].map(i => frames[i].document).map(page => ["
        "page.documentElement.scrollWidth - page.documentElement.clientWidth,"
        "[...page.images].filter(image => image.naturalWidth).length]))</script>"
    )
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}/profile", (tmp_path / "frames.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert json.loads(re.search(r"<body>(.*)</body>", shown)[1]) == [[0, len(Page("page.html").pictures)]] * 2
