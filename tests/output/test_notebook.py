"""What a notebook shows."""

from xml.etree import ElementTree

import pytest

import solverlearn as sl

NAMES = ["<script>alert(1)</script>", "cost in $ & more than $ would buy"]
XOR = sl.Sample([[0, 0], [0, 1], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 1, 0], names=NAMES)


def tables_in(html):
    root = ElementTree.fromstring(html)
    assert {each.tag for each in root.iter()} <= {"div", "p", "table", "thead", "tbody", "tr", "th", "td"}
    return [[[cell.text or "" for cell in row] for row in table.iter("tr")] for table in root.iter("table")]


def test_a_short_formula_is_left_to_be_typeset():
    found = sl.learn(sl.Sample([[0], [1]], [0, 1]))
    assert found._repr_html_() is found.concept._repr_html_() is None


@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.CNF(), sl.DecisionTree(), sl.DecisionList(2)], ids=str)
def test_long_rules_are_a_table_that_accounts_for_every_row(concept_class):
    found = sl.learn(XOR, concept_class, test=XOR)
    [(_, *rules), (_, test)], [(_, *bare)] = tables_in(found._repr_html_()), tables_in(found.concept._repr_html_())
    assert sum(int(line[2] or 0) for line in rules) == 5 and test[:4] == ["test", "5", "0", "100.0%"]
    assert len(bare) == len(found.concept.rules()) and any(NAMES[0] in text for _, text in bare)


def test_a_frontier_is_a_table_with_the_recommended_rules():
    points, rules = tables_in(sl.frontier(XOR, folds=0)._repr_html_())
    assert points[1:] == [["1", "1", "proved", ""], ["2", "0", "proved", "<- recommended"]]
    assert sorted(line[2:] for line in rules[1:]) == [["1", "0", "0.667"], ["2", "0", "0.250"], ["2", "0", "0.750"]]


def test_each_output_has_a_table_of_its_own_terms():
    found = sl.simplify([f"{'a' * 50} & b", f"{'c' * 50} | d"])
    for html in found._repr_html_(), found.concept._repr_html_():
        assert [len(table) - 1 for table in tables_in(html)] == [1, 2]
