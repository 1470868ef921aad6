"""The hardness reductions, there and back."""

import json
import re
from itertools import combinations, product

import pytest

import solverlearn as sl
from solverlearn.cli.main import run
from solverlearn.lab import hardness
from solverlearn.lab.hardness import Hypergraph, read_graph


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def there_and_back(capsys, kind, source, flags=""):
    assert run(["generate", kind, source, "-o", "data.csv"]) == 0
    run(["learn", "data.csv", "-o", "result.json", "--jobs", "1", "--time-limit", "3600", *flags.split()])
    capsys.readouterr()
    return run(["generate", kind, source, "--decode", "result.json"]), "".join(capsys.readouterr())


def printed_sets(text):
    return [set(members.split(", ")) for members in re.findall(r"\{(.*?)\}", text)]


@pytest.mark.parametrize(("graph", "shape"), [(hardness.mycielski(4), (23, 71)), (hardness.queen(5), (25, 160))])
def test_dimacs_graphs_come_back_as_5_colourings(tmp_path, capsys, graph, shape):
    assert (len(graph.vertices), len(graph.edges)) == shape
    lines = [f"e {u + 1} {v + 1}" for edge in graph.edges for u, v in (edge, edge[::-1])]
    (tmp_path / "graph.col").write_text("\n".join(["c both ways round", f"p edge {shape[0]} {len(lines)}", *lines]))
    assert read_graph("graph.col") == graph
    code, text = there_and_back(capsys, "colouring", "graph.col")
    classes = printed_sets(text)
    assert code == 0 and text.startswith("A valid 5-colouring") and len(classes) == 5
    assert sorted(vertex for members in classes for vertex in members) == sorted(graph.vertices)
    assert not any({str(u + 1), str(v + 1)} <= members for u, v in graph.edges for members in classes)


def test_the_fano_plane_is_refuted_and_needs_every_line(capsys):
    code, text = there_and_back(capsys, "set-splitting", "fano", "--class k-term-dnf -k 2 --certify")
    assert code == 3 and "no splitting" in text and "proof was checked" in text and len(printed_sets(text)) == 7
    for lines in combinations(hardness.fano().edges, 6):
        fewer = Hypergraph.of(7, lines)
        found = sl.learn(hardness.colouring_sample(fewer), sl.KTermDNF(2), jobs=1)
        assert hardness.colouring_from(found.concept, fewer).fault is None
    code, text = there_and_back(capsys, "set-splitting", "fano")
    assert code == 3 and "3 parts, not 2" in text


def test_sets_by_name(tmp_path, capsys):
    (tmp_path / "sets.txt").write_text("# fruit\napple pear\n{pear, plum}\n\nplum fig\n")
    code, text = there_and_back(capsys, "set-splitting", "sets.txt", "--class k-term-dnf -k 2")
    assert code == 0 and sorted(map(sorted, printed_sets(text))) == [["apple", "plum"], ["fig", "pear"]]
    code, text = there_and_back(capsys, "set-cover", "sets.txt", "--class monotone-conjunction --minimize size")
    assert code == 0 and "set 1: {apple, pear}\n  set 3: {plum, fig}" in text
    code, text = there_and_back(capsys, "set-cover", "sets.txt", "--class monotone-conjunction --max-size 1")
    assert code == 3 and "no cover by 1 set" in text


@pytest.mark.parametrize("seed", range(6))
def test_minima_agree_with_brute_force(seed):
    graph = hardness.random_sets(6, 5 + 2 * seed, 2 + seed % 2, seed=seed)
    colours = min(
        len(set(colouring))
        for colouring in product(*(range(v + 1) for v in range(6)))
        if all(len({colouring[v] for v in edge}) > 1 for edge in graph.edges)
    )
    assert sl.learn(hardness.colouring_sample(graph), jobs=1).concept.size == colours
    covers = (n for n in range(7) for sets in combinations(graph.edges, n) if len(set().union(*sets)) == 6)
    outcome = sl.learn(hardness.cover_sample(graph), sl.MonotoneConjunction(), minimize="size", jobs=1)
    assert (outcome.concept.size if isinstance(outcome, sl.Found) else None) == next(covers, None)


def test_families_have_their_known_answers():
    for graph, colours in ((hardness.kneser(5, 2), 3), (hardness.cycle(6), 2), (hardness.complete(4), 4)):
        assert sl.learn(hardness.colouring_sample(graph), jobs=1).concept.size == colours
    for system, sets in ((hardness.steiner_cover(2), 5), (hardness.greedy_trap(5), 2)):
        found = sl.learn(hardness.cover_sample(system), sl.MonotoneConjunction(), minimize="size", jobs=1)
        assert len(hardness.cover_from(found.concept, system).parts) == sets
    assert len({pair for line in hardness.affine_lines(3).edges for pair in combinations(line, 2)}) == 27 * 26 // 2


def test_a_wrong_or_foreign_result_is_caught(tmp_path, capsys):
    there_and_back(capsys, "colouring", "cycle:5")
    assert run(["generate", "colouring", "cycle:6", "--decode", "result.json"]) == 2
    saved = json.loads((result := tmp_path / "result.json").read_text())
    saved["concept"]["terms"][0] = []
    result.write_text(json.dumps(saved))
    assert run(["generate", "colouring", "cycle:5", "--decode", "result.json"]) == 3
    assert "got one colour" in capsys.readouterr().out
    code, text = there_and_back(capsys, "colouring", "cycle:5", "--class conjunction")
    assert code == 2 and "the reduction is to dnf" in text
    code, text = there_and_back(capsys, "colouring", "cycle:5", "--class k-term-dnf -k 3 --method reduction")
    assert code == 2 and "only a DNF" in text


@pytest.mark.parametrize(
    ("source", "content", "complaint"),
    [
        ("g.col", "e 1 2", "line 1"),
        ("g.col", "p edge 2 1\ne 1 3", "line 2: the vertices are numbered from 1 to 2"),
        ("g.col", "p edge 5 7\ne 1 3", "cut short"),
        ("g.col", "p edge 999999999 0", "past the limit"),
        ("g.col", "", "needs a line"),
        ("absent.col", None, "neither a file nor"),
        ("queen", None, "write queen:N"),
        ("queen:0", None, "write queen:N"),
        ("queen:5000", None, "past the limit"),
        ("mycielski:999999", None, "past the limit"),
        ("kneser:100,50", None, "past the limit"),
        ("random:4,7", None, "only 6 different"),
    ],
)
def test_bad_graphs_are_refused(tmp_path, capsys, source, content, complaint):
    if content is not None:
        (tmp_path / source).write_text(content)
    assert run(["generate", "colouring", source]) == 2
    assert complaint in capsys.readouterr().err


def test_the_graph_is_never_overwritten(tmp_path):
    (tmp_path / "g.col").write_text("p edge 1 0")
    assert run(["generate", "colouring", "g.col", "-o", "g.col"]) == 2
    assert (tmp_path / "g.col").read_text() == "p edge 1 0"
