"""Results as HTML, for a notebook. Given None instead, it typesets the formula."""

from collections.abc import Collection, Iterator, Sequence
from html import escape

from solverlearn.core.concept import Concept, Layout
from solverlearn.core.decision import NO_RULE, decisions, scores
from solverlearn.core.outcome import Found, Frontier, Refuted, Step, Unknown
from solverlearn.core.phrases import amount_text, printable
from solverlearn.core.sample import Sample, Target
from solverlearn.output import summary
from solverlearn.output.accuracy import (
    figures_table,
    frontier_advice,
    frontier_caption,
    frontier_ending,
    frontier_table,
)
from solverlearn.output.summary import Report, TextTable

_LONGEST_FORMULA = 80
_MOST_LINES = 200
_CAPTIONS = {
    Layout.ANY: "true when any of these rules holds",
    Layout.ALL: "true when all of these rules hold",
    Layout.STEPS: "decided by the first line that holds",
}


def concept_html(concept: Concept) -> str | None:
    if _is_short(concept):
        return None
    parts = []
    for name, each in (concept.outputs or {"It": concept}).items():
        lines = [(str(number), text) for number, text in enumerate(_rule_texts(each, Target("", "true", "false")), 1)]
        parts += [_paragraph(f"{printable(name)} is {_CAPTIONS[each.layout]}:"), _table((("", "rule"), *lines), [1])]
    return _wrapped(*parts)


def found_html(found: Found) -> str | None:
    if _is_short(found.concept) and not (found.test or found.held_out or found.run.steps):
        return None
    rules = (part for each in found.by_output() for part in _rules(each))
    return _wrapped(*map(_paragraph, summary.verdict(found)), *rules, *_steps(found.run.steps))


def verdict_html(outcome: Refuted | Unknown) -> str:
    parts = list(map(_paragraph, summary.verdict(outcome)))
    if isinstance(outcome, Refuted) and not outcome.run.is_of_a_function:
        parts.append(_paragraph(summary.witness_caption(outcome)))
        parts += [_table(summary.row_table([outcome.witness], outcome.certificate.rows))] if outcome.witness else []
    return _wrapped(*parts, *_steps(outcome.run.steps))


def report_html(report: Report) -> str:
    parts = (_paragraph(x) if isinstance(x, str) else _table(x, summary.wordy_columns(x)) for x in report if x)
    return _wrapped(*parts)


def sample_html(sample: Sample) -> str:
    return report_html([repr(sample)[1:-1], summary.row_table([sample], tuple(sample.rows.tolist()))])


def _steps(steps: Sequence[Step]) -> Iterator[str]:
    for number, step in enumerate(steps, 1):
        yield report_html([f"Step {number}. {step.text}", step.table])


def frontier_html(frontier: Frontier) -> str:
    parts = [_paragraph(frontier_caption(frontier))]
    if frontier.points:
        parts += [_table(frontier_table(frontier)), *map(_paragraph, frontier_ending(frontier))]
        parts.append(_paragraph(frontier_advice(frontier)))
    return _wrapped(*parts, *(_rules(frontier.recommended.outcome) if frontier.recommended else ()))


def _is_short(concept: Concept) -> bool:
    return concept.literals < _LONGEST_FORMULA and len(str(concept)) <= _LONGEST_FORMULA


def _rules(found: Found) -> list[str]:
    """Where the result has its counts, each rule has the rows that it is the first to decide, and their score."""
    concept, target = found.concept, found.run.target
    texts = _rule_texts(concept, target)
    lines: list[tuple[str, ...]] = [("", "rule"), *((str(number), text) for number, text in enumerate(texts, 1))]
    if found.counts:
        measured = (
            (amount_text(sum(rows)), amount_text(sum(rows) - rows[target.listed.index(case.verdict)]), f"{score:.3f}")
            for case, rows, score in zip(concept.cases(), found.counts, scores(decisions([found])[0]), strict=False)
        )
        lines[0] += "decides", "wrong", "score"
        for number, rule in enumerate(concept.rules(), 1):
            lines[number] += ("", "", "") if rule.verdict is None else next(measured)
        lines += [("", NO_RULE if concept.layout is Layout.ANY else "none rules it out", *rest) for rest in measured]
    test = [_table(figures_table({"test": found.test}))] if found.test else []
    return [_paragraph(summary.heading(found)), _table(tuple(lines), left=[1]), *test]


def _rule_texts(concept: Concept, target: Target) -> list[str]:
    if concept.layout is not Layout.STEPS:
        return list(map(summary.rule_text, concept.rules()))
    return [
        f"{summary.rule_text(x)}: {'' if x.verdict is None else printable(target.label(x.verdict))}"
        for x in concept.rules()
    ]


def _table(table: TextTable, left: Collection[int] = ()) -> str:
    def row(cells: tuple[str, ...], tag: str) -> str:
        styles = (
            "left; white-space: pre-wrap" if i in left else "right; white-space: nowrap" for i in range(len(cells))
        )
        inner = (
            f'<{tag} style="text-align: {x}">{escape(cell)}</{tag}>' for cell, x in zip(cells, styles, strict=True)
        )
        return f"<tr>{''.join(inner)}</tr>"

    header, *lines = table
    body = "".join(row(cells, "td") for cells in lines[:_MOST_LINES])
    cut = _paragraph(f"{len(lines) - _MOST_LINES:,} more lines are not shown.") if len(lines) > _MOST_LINES else ""
    return f'<table style="table-layout: auto"><thead>{row(header, "th")}</thead><tbody>{body}</tbody></table>{cut}'


def _paragraph(text: str) -> str:
    """An indented line is a formula or a row of signs, whose spacing matters."""
    tag = "pre" if text.startswith("  ") else "p"
    return f"<{tag}>{escape(text)}</{tag}>"


def _wrapped(*parts: str) -> str:
    """The classes keep MathJax from reading a user's dollar signs as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
