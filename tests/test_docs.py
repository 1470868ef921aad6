"""The manual says what the program does."""

import doctest
import re
import shutil
from collections import Counter

import pytest
import typer

import solverlearn as sl
from solverlearn.cli.main import COMMANDS, app_with
from solverlearn.cli.process import Exit
from solverlearn.core import limits
from tests.commands import call
from tests.pages import check_examples
from tests.support import INSTANCES, ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
WITH_COMMANDS = [page for page in PAGES if "```console" in page.read_text("utf-8") and page.name != "extending.md"]
"""`test_extending.py` runs that page's, which need its code."""


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def beside_instances(tmp_path, monkeypatch):
    shutil.copytree(INSTANCES, tmp_path / "instances")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=lambda page: page.name)
def test_commands_print_what_is_shown(page, beside_instances):
    check_examples(page)


@pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")
def test_python_examples_print_what_is_shown(beside_instances):
    failed, tried = doctest.testfile(str(DOCS / "python.md"), module_relative=False, encoding="utf-8")
    assert tried and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}) |" not in text_of(PAGES[0])] == []


def test_every_public_name_is_described():
    assert set(sl.__all__) <= set(re.findall(r"`(\w+)", text_of(DOCS / "python.md")))


def test_every_command_flag_and_exit_code_is_described():
    manual = text_of(DOCS / "command-line.md") + text_of(DOCS / "data.md")
    commands = typer.main.get_command(app_with(COMMANDS)).commands
    flags = [flag.opts[0] for flag in commands["learn"].params if flag.opts[0].startswith("-")]
    assert [name for name in [*commands, *flags] if not re.search(rf"`{name}(?![\w-])", manual)] == []
    assert [code for code in Exit if f"| {code:d} |" not in manual] == []


def test_each_limit_stands_in_a_row_of_its_own():
    sections = (
        text_of(DOCS / page).split("## Limits\n")[1].split("\n## ")[0] for page in ("command-line.md", "data.md")
    )
    cells = [cell for section in sections for cell in re.findall(r"^\|[^|]*\| (\d[\d,]*\d)", section, re.MULTILINE)]
    stated = Counter(int(cell.replace(",", "")) for cell in cells)
    assert stated == Counter(value for name, value in vars(limits).items() if name.isupper())


def test_the_list_of_commands_cuts_no_summary_short():
    assert "..." not in call("--help").out.partition("Commands:")[2]
