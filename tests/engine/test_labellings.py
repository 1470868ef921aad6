"""Version spaces and shattering, held to brute force."""

import json
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.engine.version_space import Learner, VersionSpace
from tests import oracle
from tests.commands import call, write_table
from tests.support import EVERY_CLASS, LINEAR, sample_of, seeded, tiny_tables

each_class = pytest.mark.parametrize("concept_class", EVERY_CLASS, ids=lambda each: each.title)


def reachable(tiny, concept_class):
    return {rows for rows, _, _ in oracle.concepts(tiny, concept_class.name, concept_class.parameter)}


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Run a command on files with the given texts, and give its exit code and JSON."""
    monkeypatch.chdir(tmp_path)

    def run(line, **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text.replace(" ", "\n") + "\n")
        ended = call(*line.split(), "--json")
        return ended.code, json.loads(ended.out) if ended.out else ended.err

    return run


@each_class
def test_a_version_space_is_the_one_that_brute_force_gives(concept_class):
    rows = list(product((0, 1), (0, 1) if concept_class.name in LINEAR else "abc"))
    tiny = oracle.Tiny(tuple(zip(*rows, strict=True)), (0,) * len(rows))
    functions, rng = reachable(tiny, concept_class), np.random.default_rng(0)
    for count in (1, 2, 3, 4):
        seen, labels = rng.permutation(len(rows))[:count].tolist(), rng.integers(2, size=len(rows))
        labels[0] = 1
        everything = sl.Sample(np.array(rows, object), labels, positive=1)
        expected = {f for f in functions if all(f >> row & 1 == labels[row] for row in seen)}
        space = VersionSpace(everything.take(seen), concept_class)
        space.explore(everything.frame, 100, Deadline())
        assert sorted(tiny.mask(concept.predict(everything)) for concept in space.concepts) == sorted(expected)
        assert space.complete and space.empty == (not expected)
        answers = [{bool(f >> row & 1) for f in expected} for row in range(len(rows))]
        assert space.verdicts == [each.pop() if len(each) == 1 else None for each in answers]


@each_class
@seeded(4)
@given(data=st.data())
def test_the_labellings_are_those_that_brute_force_gives(concept_class, data):
    tiny = data.draw(tiny_tables(numeric=concept_class.name in LINEAR))
    expected, points = reachable(tiny, concept_class), range(len(tiny.labels))
    result = sl.shatter(sample_of(tiny), concept_class)
    assert result.fitting == expected

    def is_shattered(chosen):
        return len({tuple(f >> point & 1 for point in chosen) for f in expected}) == 2 ** len(chosen)

    assert is_shattered([row - 1 for row in result.largest])
    assert not any(map(is_shattered, combinations(points, len(result.largest) + 1)))


@pytest.mark.parametrize("name,count,largest", [("rectangle", 16, 4), ("halfspace", 14, 3), ("ball", 14, 3)])
def test_four_points_in_a_diamond(ask, name, count, largest):
    code, result = ask(f"shatter points --class {name}", points="x,y 0,1 1,0 0,-1 -1,0")
    assert (code, result["labellings"], result["shattered"], len(result["largest"])) == (0, count, count == 16, largest)
    assert ("+-+-" in result["fitting"]) == (name == "rectangle")


def test_a_column_that_counts_the_rows_is_a_feature(ask):
    _, result = ask("shatter points --class rectangle", points="id 1 2 3 4 5")
    assert (result["labellings"], result["largest"]) == (1 + 5 * 6 // 2, [1, 2])


def test_a_column_with_one_category_can_hold_another(ask):
    table = "road,light,tyres,fast dry,day,new,yes dry,day,worn,yes wet,night,new,no"
    new = "road,light,tyres,grip dry,day,new,good dry,day,new,poor wet,night,worn,good"
    table = " ".join(f"{'good' if i else 'grip'},{line}" for i, line in enumerate(table.split()))
    code, result = ask("version-space data --class conjunction --on new", data=table, new=new)
    assert (code, result["count"], result["complete"], result["rows"]) == (0, 6, True, [True, None, False])


@pytest.mark.parametrize(
    "name,rows",
    [("rectangle", [True, None, False, None]), ("halfspace", [True, None, False, None]), ("dnf", [None] * 4)],
)
def test_new_rows_among_numbers(ask, name, rows):
    data, new = "a,b,y 1,1,1 3,1,1 2,3,1 6,6,0", "a,b 2,2 4,4 10,12 -5,2"
    code, result = ask(f"version-space data --class {name} --on new", data=data, new=new)
    assert (code, result["count"], result["complete"], result["rows"]) == (0, None, False, rows)


def test_new_cells_of_every_kind(ask):
    data = "bit,size,colour,y 1,2.5,red,1 1,4,red,1 0,3,blue,0"
    new = "bit,size,colour 1,3,red ?,3,red 1,?,red 1,3,? 1,3,green 0,3,blue 0.5,3,red"
    _, result = ask("version-space data --class conjunction --on new", data=data, new=new)
    assert result["rows"] == [True, None, None, None, None, False, None]


def test_an_empty_version_space(ask):
    code, result = ask("version-space data --class halfspace --on data", data="a,b,y 0,0,0 0,1,1 1,0,1 1,1,0")
    assert (code, result["count"], result["complete"], result["rows"]) == (3, 0, True, [None] * 4)


@pytest.mark.parametrize("most,complete", [(7, False), (8, True)])
def test_a_count_that_was_cut_short_says_so(ask, most, complete):
    code, result = ask(f"version-space data --max-concepts {most}", data="a,b,y 0,0,1 0,0,1")
    assert (code, result["count"], result["complete"]) == (0, most, complete)


def test_a_time_out_is_neither_open_nor_a_count(ask, monkeypatch):
    fit, calls = Learner.fit, []

    def fit_twice(*arguments):
        calls.append(arguments)
        if len(calls) > 2:
            raise OutOfTime
        return fit(*arguments)

    monkeypatch.setattr(Learner, "fit", fit_twice)
    code, result = ask("version-space data --on data", data="a,b,y 0,0,1 0,1,0")
    assert (code, result["rows"], result["complete"]) == (4, [True], False)
    assert ask("shatter data")[0] == 4


def test_the_limits_are_kept(ask, tmp_path):
    write_table(tmp_path / "wide", [[0] * 13, [1] * 13], [0, 1])
    write_table(tmp_path / "many", [[i] for i in range(17)], [0] * 17)
    for line, complaint in [
        ("version-space wide", "8,192 possible rows is past the limit of 4,096"),
        ("version-space numbers", "holds numbers"),
        ("version-space wide --max-concepts 0", "at least 1"),
        ("shatter many", "17 points is past the limit of 16"),
    ]:
        code, message = ask(line, numbers="a,y 1.5,0 2,1")
        assert code == 2 and complaint in message
    assert ask("version-space wide --on wide")[1]["rows"] == [False, True]


@pytest.mark.parametrize("text", ["(0,1)\n(1, 0)\n(0,-1)\n(-1.0,0)\n", "S = {(0,1), (1,0),\n  (0,-1), (-1,0)}\n"])
def test_points_may_be_tuples(tmp_path, text):
    (tmp_path / "points").write_text(text)
    answer = json.loads(call("shatter", tmp_path / "points", "--class", "halfspace", "--json").out)
    assert (answer["points"], answer["labellings"]) == (4, 14)


def test_the_most_specific_and_most_general_concepts(ask):
    sample = sl.Sample([[1, 1, 0], [0, 0, 0]], [1, 0])
    space = sl.version_space(sample, sl.Conjunction(), on=[[1, 1, 1], [0, 0, 0]])
    assert (space.count, space.verdicts) == (6, [None, False])
    assert [*map(str, space.most_specific)] == ["x1 and x2 and ~x3"]
    assert sorted(map(str, space.most_general)) == ["x1", "x2"]
    assert sl.version_space(sample, sl.Conjunction(), max_concepts=3).most_general == []
    _, saved = ask("version-space rows.txt --class conjunction", **{"rows.txt": "1,1,0,1 0,0,0,0"})
    assert (saved["most_specific"], sorted(saved["most_general"])) == (["x1 & x2 & ~x3"], ["x1", "x2"])


def test_shatter_keeps_what_it_has_when_time_runs_out(monkeypatch):
    fit, calls = Learner.fit, iter(range(25))

    def fit_for_a_while(self, *arguments):
        if next(calls, None) is None:
            raise OutOfTime
        return fit(self, *arguments)

    monkeypatch.setattr(Learner, "fit", fit_for_a_while)
    result = sl.shatter(np.eye(6, dtype=int), sl.Disjunction())
    assert (result.shattered, result.complete) == (None, False) and 1 < result.labellings < 64 and result.largest
    assert f"at least {result.labellings} of the 64" in result.report()[0]
