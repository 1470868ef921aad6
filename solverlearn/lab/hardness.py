"""The reductions that make learning NP-hard, each with its way back to the source problem."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from solverlearn.core import bits
from solverlearn.core.concept import Concept
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Literal, Op, Or, parts_of
from solverlearn.core.sample import Sample
from solverlearn.lab.examples import frame_of_bits, labelled, require_room
from solverlearn.lab.hypergraphs import Hypergraph

COLOURING_CLASSES = ("dnf", "k-term-dnf")
COVER_CLASSES = ("monotone-conjunction", "conjunction")
"""The classes whose concepts, bounds and refutations carry back to the source problem."""


@dataclass(frozen=True)
class Solution:
    """Colour classes or the chosen sets, by number; and what is wrong with them as the source problem sees it."""

    parts: Mapping[int, tuple[int, ...]]
    fault: str | None


def colouring_sample(graph: Hypergraph) -> Sample:
    """A positive for each vertex and a negative for each edge, with 0 at its vertices alone.

    A term that accepts all the vertices of an edge accepts the edge too, so the fewest terms are the fewest colours
    that leave no edge in one colour. With two terms and larger edges, this is set splitting.
    """
    order = len(graph.vertices)
    return _zeros_at([*((vertex,) for vertex in range(order)), *graph.edges], order, positives=order)


def cover_sample(system: Hypergraph) -> Sample:
    """A variable for each set, one positive of all ones, and a negative for each element, with 0 at its sets.

    A monotone conjunction rejects an element exactly if it has one of its sets, so the shortest is the smallest cover.
    """
    holding: list[list[int]] = [[] for _ in system.vertices]
    for index, members in enumerate(system.edges):
        for element in members:
            holding[element].append(index)
    return _zeros_at([(), *holding], len(system.edges), positives=1)


def colouring_from(concept: Concept, graph: Hypergraph) -> Solution:
    """Each vertex takes the colour of the first term that accepts its row."""
    formula = concept.expression
    terms = formula.parts if isinstance(formula, Or) else (formula,)
    if not all(isinstance(test, Literal) for term in terms for test in (term.parts if type(term) is And else [term])):
        raise InputError("only a DNF encodes a colouring: learn with --class dnf, or k-term-dnf by its default method")
    frame = colouring_sample(Hypergraph(graph.vertices, ())).frame
    waiting, classes = bits.everything(frame.count), []
    for term in terms:
        if accepted := evaluate(term, frame) & waiting:
            classes.append(tuple(bits.members(accepted)))
            waiting ^= accepted
    return Solution(dict(enumerate(classes, 1)), _colouring_fault(graph, classes))


def cover_from(concept: Concept, system: Hypergraph) -> Solution:
    """Each variable of the conjunction is a chosen set."""
    formula = concept.expression
    variables = {Literal(f"x{number}", Op.EQ, 1): number for number in range(1, len(system.edges) + 1)}
    if isinstance(formula, Or) or not all(part in variables for part in parts_of(formula)):
        raise InputError("only an AND of variables encodes a cover: learn with --class monotone-conjunction")
    chosen = {number: system.edges[number - 1] for each, number in variables.items() if each in parts_of(formula)}
    missed = sorted(set(range(len(system.vertices))).difference(*chosen.values()))
    return Solution(chosen, f"no chosen set holds {system.spelled(missed[:12])}" if missed else None)


def _colouring_fault(graph: Hypergraph, classes: Sequence[Sequence[int]]) -> str | None:
    colour = {vertex: number for number, members in enumerate(classes) for vertex in members}
    if blank := [vertex for vertex in range(len(graph.vertices)) if vertex not in colour]:
        return f"{graph.spelled(blank[:12])} got no colour"
    for edge in graph.edges:
        if len({colour[vertex] for vertex in edge}) < 2:
            return f"all of {graph.spelled(edge)} got one colour"
    return None


def _zeros_at(rows: Sequence[Sequence[int]], width: int, positives: int) -> Sample:
    require_room(len(rows), width)
    lines = np.ones((width, len(rows)), np.bool_)
    for row, zeros in enumerate(rows):
        lines[list(zeros), row] = False
    return labelled(frame_of_bits(lines), np.arange(len(rows)) < positives)
