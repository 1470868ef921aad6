"""The LaTeX of the steps and of a comparison, with names that mean something to TeX."""

import shutil
import subprocess

import pytest

from solverlearn.core.expression import Literal, Op
from solverlearn.core.phrases import worded
from solverlearn.output.markup import latex_words
from tests.commands import call
from tests.support import INSTANCES

ODD = 'a_b & 50%,"$x^2 {#} \\undefined ~",[größe] <|> 名 α,y\n1,red_1,0.5,}\n1,b&l,1,}\n0,red_1,2,%\n1,*g,7,%\n'


def test_formulas_are_typeset_and_the_rest_stays_text():
    assert latex_words(worded("term 1 has ", Literal("x2", Op.EQ, 0))) == r"term 1 has $\neg x_{2}$"
    assert latex_words("50% of -1") == r"50\% of $-1$"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_steps_and_the_table_compile(tmp_path):
    data, xor = tmp_path / "[odd]_&%.csv", INSTANCES / "xor.txt"
    data.write_text(ODD, encoding="utf-8")
    classes = ["dnf", "k-cnf -k 2", "decision-list", "decision-tree --method sat", "rectangle", "ball", "halfspace"]
    lectures = [call("learn", data, "--explain", "--format", "latex", "--class", *each.split()) for each in classes]
    lectures.append(call("learn", xor, "--explain", "--format", "latex", "--class", "halfspace"))
    assert [each.code for each in lectures] == [0] * len(classes) + [3]
    assert all(r"\textbf{Step 2.}" in each.out for each in lectures)
    table = call("compare", data, xor, "--class", "dnf", "--jobs", 1, "--format", "latex")
    assert table.out.count(r"\begin{tabular}") == 1
    body = "\n".join(each.out for each in (*lectures, table))
    document = f"\\documentclass{{article}}\\usepackage{{amsmath}}\\begin{{document}}\n{body}\\end{{document}}\n"
    (tmp_path / "page.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert r"Overfull \vbox" not in done.stdout
