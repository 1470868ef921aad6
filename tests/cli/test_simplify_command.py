"""`simplify` as a user runs it, and `learn` on cubes."""

import base64
import json
import re

import pytest

from tests.commands import call
from tests.functions import pla, symmetric_lines

SHARED = ".i 3\n.o 2\n.ilb p q r\n.ob u v\n0-1 10\n000 11\n1-0 01\n-00 01\n"
WIDE = pla([f"{start:-<30} {outputs}" for start, outputs in [("11", "10"), ("10", "10"), ("-11", "01"), ("-00", "01")]])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shared.pla").write_text(SHARED)
    (tmp_path / "wide.pla").write_text(WIDE)
    return tmp_path


def test_a_result_with_several_outputs_is_verified_exported_and_applied(folder):
    result = json.loads(call("simplify", "shared.pla", "--certify", "--json", "-o", "r.json").out)
    assert (result["format_version"], result["size"], result["optimal"]) == (3, 3, True)
    assert set(result["formula"]) == {"u", "v"} and result["objectives"][0]["lower_bound"] == 3
    assert call("verify", "r.json", "shared.pla").out.endswith("Every claim holds.\n")
    (folder / "again.pla").write_text(call("export", "r.json", "--format", "pla").out)
    assert ".p 3" in (folder / "again.pla").read_text()
    assert call("verify", "r.json", "again.pla").code == 0
    assert call("equivalent", "r.json", "shared.pla").code == call("equivalent", "again.pla", "shared.pla").code == 0
    (folder / "again.pla").write_text(SHARED + "111 01\n")
    differing = json.loads(call("equivalent", "r.json", "again.pla", "--json").out)
    assert (differing["output"], differing["row"]) == ("v", {"p": "1", "q": "1", "r": "1"})
    assert call("verify", "r.json", "again.pla").code == 3
    for language in "text", "sympy", "latex", "python", "sql":
        assert re.search(r"(?s)\bu\b.*\bv\b", call("export", "r.json", "--format", language).out)
    (folder / "new.csv").write_text("r,q,p\n1,1,0\n0,1,1\n0,0,0\n")
    predicted = call("predict", "r.json", "new.csv").out
    assert [re.findall(r"(?<![^,])[01](?=,)", line)[-2:] for line in predicted.splitlines()[1:]] == [
        ["1", "0"],
        ["0", "1"],
        ["1", "1"],
    ]
    assert json.loads(call("simplify", "r.json", "--json").out)["size"] == 3


def test_primes_are_listed_and_the_chart_is_shown():
    formula = "G(a,b,c) = m(0,1,3,7)"
    assert json.loads(call("simplify", formula, "--primes", "--json").out)["primes"] in (
        ["~a & ~b", "b & c", "~a & c"],
        ["b & c", "~a & ~b", "~a & c"],
    )
    shown = call("simplify", formula, "--primes", "--explain").out
    assert "3 prime implicants, of which 2 are essential" in shown
    assert re.search(r"prime +cube  0  1  3  7\n(.*essential\n){2}  ~a and c +0-1 +x  x\n", shown)


@pytest.mark.parametrize("inputs", [1, 2, 3, 5, 6, 7])
def test_the_page_has_a_karnaugh_map_up_to_six_inputs(folder, inputs):
    names = ["<b>$x_1$", *(f"v{i}" for i in range(1, inputs))]
    lines = symmetric_lines(inputs, (1, inputs))
    (folder / "f.pla").write_text(pla(lines).replace(".type fd", f".ilb {' '.join(names)}"))
    assert call("simplify", "f.pla", "--primes", "--html", "page.html").code == 0
    page = (folder / "page.html").read_text()
    assert "<b>" not in page and "&lt;b&gt;$x_1$" in page
    maps = re.findall(r'base64,([^"]*)" alt="The Karnaugh', page)
    assert len(maps) == (inputs <= 6)
    for drawing in (base64.b64decode(each).decode() for each in maps):
        cells = re.findall(r"font-size: 12px[^>]*>(.)<|font: 12px[^>]*>(.)<", drawing)
        assert len(cells) == 2**inputs and sum("1" in cell for cell in cells) == len(lines)
        assert "&lt;b&gt;$x_1$" in drawing


def test_a_truth_table_with_named_rows_signs_and_dont_cares(folder):
    (folder / "t.csv").write_text("case,s,a,b,f,g\nw,0,0,X,0,F\nx,0,1,X,1,T\ny,1,X,0,0,d\nz,1,X,1,1,T\n")
    ended = call("simplify", "t.csv", "--target", "f,g", "--certify", "-o", "r.json")
    assert "f = (s and b) or (~s and a)" in ended.out and "2 terms" in ended.out and "names the rows" in ended.err
    assert call("verify", "r.json", "t.csv").out.endswith("Every claim holds.\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (pla(["1-0 10", "001 00", "-10 0~"], "fr"), r"1-0 \(line 4\) and -10 \(line 6\) overlap, but 'y1' is 1 on"),
        ("a,b,y\n1,X,1\nX,0,0\n", r"1- \(line 2\) and -0 \(line 3\) overlap"),
        ("a,b,y\n1,X,\n0,0,\n", "no 0 or 1 in column 'y'"),
        ("a,b,y\n1,2,1\n0,0,0\n", r"row 1 \(line 2\), column 'b': '2' is not 0, 1 or X"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(folder, text, message):
    (folder / "bad").write_text(text)
    ended = call("simplify", "bad")
    assert ended.code == 2 and re.search(message, ended.err)


def test_learn_takes_a_wide_pla_one_output_at_a_time():
    ended = call("learn", "wide.pla", "--certify", "-o", "r.json")
    assert "y1 = x1\n" in ended.out and "y2 = (x2 and x3) or (~x2 and ~x3)" in ended.out and "simplify" in ended.err
    assert call("verify", "r.json", "wide.pla").out.endswith("Every claim holds.\n")
    assert "y2 = (~x2 or x3) and (x2 or ~x3)" in call("learn", "wide.pla", "--class", "cnf").out


def test_learn_refutes_a_wide_pla_with_a_certificate():
    ended = call("learn", "wide.pla", "--target", "y2", "--class", "k-term-dnf", "-k", 1, "--certify", "-o", "r.json")
    assert ended.code == 3 and ended.out.startswith("No 1-term DNF equals the function.")
    assert call("verify", "r.json", "wide.pla").out.endswith("Every claim holds.\n")
    assert call("learn", "wide.pla", "--target", "y2", "--class", "k-term-dnf", "-k", 2).code == 0


@pytest.mark.parametrize(
    "words",
    [
        "learn --class parity",
        "learn --minimize errors",
        "learn --method sat-plain",
        "frontier",
        "encode -o x.cnf",
        "compare",
    ],
)
def test_what_needs_the_rows_of_a_wide_pla_is_refused(words):
    ended = call(*words.split(), "wide.pla")
    assert ended.code == 2 and re.search("too many rows to list|past the limit", ended.err)


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("p,q,r,y\nX,0,X,0\n0,1,x,1\n1,1,0,0\n1,1,1,1\n", "(q & r) | (~p & q)"),
        ("-1- 1\n-00 0\n001 0\n101 1\n", "x2 | (x1 & x3)"),
        ("H(p,q,r) = m(1,6) + d(3,7)\n", "(p & q) | (~p & r)"),
        (",".join(f"v{i}" for i in range(41)) + "\n1" + ",X" * 39 + ",1\n0" + ",X" * 39 + ",0\n", "v0"),
    ],
)
def test_learn_reads_cubes_and_minterms_and_verify_reads_them_again(folder, text, formula):
    (folder / "t.txt").write_text(text)
    result = json.loads(call("learn", "t.txt", "--certify", "--json", "-o", "r.json").out)
    assert sorted(result["formula"].split(" | ")) == sorted(formula.split(" | "))
    assert call("verify", "r.json", "t.txt").out.endswith("Every claim holds.\n")


def test_a_wide_pla_is_compared_on_the_rows_to_which_it_gives_a_value(folder):
    (folder / "fr.pla").write_text(pla([f"{'11':-<30} 1", f"{'0':-<30} 0", f"{'0-1':-<30} -"], "fdr"))
    assert [call("equivalent", "fr.pla", each).code for each in ("x1", "x1 | x3", "x2", "x1 & x30")] == [0, 0, 3, 3]


def test_the_factored_form_is_printed_and_the_terms_are_saved():
    ended = call("simplify", "a & b & c | a & b & d | a & b & ~c & e", "--form", "factored", "-o", "r.json")
    assert "y = a and b and (c or d or e)" in ended.out and "3 terms" in ended.out
    assert call("simplify", "a & b | a & c", "--form", "factored", "--format", "sympy").out == "a & (b | c)\n"
    assert "came from: start" in call("simplify", "a ^ b", "--start", "a & ~b | ~a & b", "--explain").out


def test_a_spreadsheets_line_about_its_separator_is_no_formula(folder):
    (folder / "t.csv").write_text("sep=;\na;b;y\n1;X;1\n0;X;0\n")
    assert "y = a\n" in call("simplify", "t.csv").out


@pytest.mark.parametrize("form", ["dnf", "cnf"])
def test_a_start_passes_between_one_result_for_all_outputs_and_one_for_each(form):
    call("simplify", "shared.pla", "--form", form, "-o", "all.json")
    each = call("learn", "shared.pla", "--class", form, "--start", "all.json", "-o", "each.json")
    together = call("simplify", "shared.pla", "--form", form, "--start", "each.json")
    assert each.code == together.code == 0 and "not used" not in each.err + together.err


def test_a_formula_for_each_output_is_a_start(folder):
    (folder / "start.txt").write_text("v = p & ~r | ~p & ~q & ~r\nu = ~p & r | ~p & ~q & ~r\n")
    result = json.loads(call("simplify", "shared.pla", "--start", "start.txt", "--json").out)
    assert (result["size"], result["found_by"]) == (3, "start")


@pytest.mark.parametrize(("names", "formula"), [(".ilb x y z", "y_ = x and ~z"), (".ob x1", "x1 = x1_ and ~x3_")])
def test_a_default_name_gives_way_to_a_given_one(folder, names, formula):
    (folder / "f.pla").write_text(f".i 3\n.o 1\n{names}\n1-0 1\n")
    assert formula in call("simplify", "f.pla").out


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("f = a & b\ng = f | c\n", "read as wires, and not as outputs: 'f'"),
        ("a,b,y\n0,0,-\n0,1,1\n1,0,-\n1,1,1\n", "no row is 0 in column 'y'"),
    ],
)
def test_a_reading_that_may_not_be_the_one_meant_has_a_notice(folder, text, notice):
    (folder / "f.txt").write_text(text)
    assert notice in call("simplify", "f.txt").err


@pytest.mark.parametrize("command", ["simplify", "learn"])
def test_a_run_that_read_nothing_is_not_called_false(command):
    assert "while reading" in call(command, "shared.pla", "--time-limit", 1e-9, "-o", "r.json").out
    verified = call("verify", "r.json", "shared.pla")
    assert verified.code == 2 and "claims nothing" in verified.err


@pytest.mark.parametrize("form", ["dnf", "cnf"])
@pytest.mark.parametrize(
    "alter",
    [
        lambda result: (result["primes"].pop(), result["prime_details"].pop()),
        lambda result: result["prime_details"][0].update(essential=False),
        lambda result: result["prime_details"][0].update(outputs=[]),
        lambda result: result["primes"].append("p"),
    ],
)
def test_the_primes_are_verified(folder, form, alter):
    result = json.loads(call("simplify", "shared.pla", "--primes", "--form", form, "--json", "-o", "r.json").out)
    assert re.search(r"checked +it has the \d primes listed", call("verify", "r.json", "shared.pla").out)
    alter(result)
    (folder / "r.json").write_text(json.dumps(result))
    assert call("verify", "r.json", "shared.pla").code == 3


def test_primes_that_cannot_be_listed_do_not_cost_the_answer(monkeypatch):
    monkeypatch.setattr("solverlearn.core.limits.PRIMES", 1)
    ended = call("simplify", "a & b | ~a & c", "--primes", "--json")
    assert (ended.code, json.loads(ended.out)["size"], "primes" in json.loads(ended.out)) == (0, 2, False)
    assert "The primes are not listed" in ended.err and "limit" in ended.err


@pytest.mark.parametrize("header", ["a,b,y", "a b | y", '"a";"b";"y"'])
def test_a_header_alone_is_named_as_such(folder, header):
    (folder / "table").write_text(header + "\n")
    assert "only a header" in call("simplify", "table").err


def test_a_factored_form_is_no_pla():
    assert "a PLA has only two levels" in call("simplify", "a", "--form", "factored", "--format", "pla").err


@pytest.mark.parametrize("text", ["0X 0\n10 0\n11 1\n", "X0 -\n0x -\n11 +\n", "a b y\n0X 0\nX0 0\n11 1\n"])
def test_strings_of_two_bits_may_have_an_x(folder, text):
    (folder / "table").write_text(text)
    for command in "simplify", "learn":
        assert json.loads(call(command, "table", "--json").out)["formula"] in ("x1 & x2", "a & b")
