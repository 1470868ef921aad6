"""`compare` as tasks, one for each sample and method; and its table, for a terminal, a paper or a spreadsheet."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.custom import AbsentClass
from solverlearn.classes.table import class_named
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Found, Refuted
from solverlearn.core.phrases import counted, listed, percent, printable
from solverlearn.core.sample import Sample
from solverlearn.engine.contest import Contest, Entry, enter, functions, refusal
from solverlearn.engine.learn import learn
from solverlearn.lab.runner import Row, Task, task_key
from solverlearn.output.markup import csv_table, latex_table, markdown_table, markdown_words
from solverlearn.output.result_reader import outcomes_in
from solverlearn.output.result_writer import result_json
from solverlearn.output.summary import Report, TextTable
from solverlearn.pac.guarantee import ErrorRate

_PROBLEM_SIZES = ("features", "variables", "clauses")
_DEEDS = {
    "found": "found a concept",
    "none": "proved that none fits",
    "unknown": "did not decide",
    "refused": "refused",
}
FORMULA = "formula, or why not"
COLUMNS = (
    *("data", "label", "class", "k", "method", "verdict", "proper", "optimal", "size", "literals", "errors"),
    *(*_PROBLEM_SIZES, "seconds", "test_error", "test_low", "test_high", "text", "seconds_to_decide"),
    "seconds_back",
)


@dataclass(frozen=True)
class Dataset:
    """One sample of one file. `title` tells it from the others."""

    data: str
    title: str
    sample: Sample
    test: Sample | None


@dataclass(frozen=True)
class _Attempt:
    problem: Dataset
    concept_class: ConceptClass
    method: str
    rules: Contest

    def run(self) -> list[Row]:
        warm_up(self.concept_class, self.method)
        entry = enter(self.problem.sample, self.problem.test, self.concept_class, self.method, self.rules)
        return [_row(entry, self.problem.data, self.problem.title)]

    def lost(self) -> list[Row]:
        reason = "its worker process died, perhaps for lack of memory"
        entry = refusal(self.problem.sample, self.concept_class, self.method, reason)
        return [_row(entry, self.problem.data, self.problem.title)]


def _row(entry: Entry, data: str, title: str) -> Row:
    """The result as `learn --json` gives it, with where it came from and how it did."""
    outcome, test = entry.outcome, entry.test_error
    if isinstance(outcome, Found):
        text = str(outcome.concept)
    elif isinstance(outcome, Refuted):
        rows = outcome.certificate.rows
        text = f"see row{'s' * (len(rows) > 1)} {listed(rows, 8)}"
    else:
        text = outcome.reason
    added = {"data": data, "title": title, "refused": entry.refused, "text": text}
    scores = {"test_error": test and test.value, "test_interval": test and [test.low, test.high]}
    back = outcome.run.seconds_back
    times = {"seconds_to_decide": round(entry.seconds, 3), "seconds_back": back and round(back, 3)}
    return result_json(outcome) | added | scores | times


def report_of(entries: Iterable[Entry]) -> Report:
    rows = [_row(each, str(each.data), str(each.data)) | {"function": each.function} for each in entries]
    return [table(rows), *notes(rows)]


def contests(
    problems: Iterable[Dataset], routes: Sequence[tuple[ConceptClass, str]], rules: Contest
) -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    for problem in problems:
        content = problem.data, problem.title, _digest(problem.sample), problem.test and _digest(problem.test)
        for route in routes:
            tasks[task_key(content, route, asdict(rules))] = _Attempt(problem, *route, rules)
    return tasks


@cache
def warm_up(concept_class: ConceptClass, method: str | None) -> None:
    """Load the method's libraries on a tiny sample, so that the first task of a process is not charged for them."""
    with suppress(InputError):
        learn(Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]), concept_class, method=method, jobs=1)


def csv_cells(row: Row) -> Row:
    low, high = row["test_interval"] or (None, None)
    sizes = {name: row["problem_size"].get(name) for name in _PROBLEM_SIZES}
    verdict = "refused" if row["refused"] else row["status"]
    scores = {
        "test_low": low,
        "test_high": high,
        "seconds_to_decide": _seconds(row),
        "seconds_back": row.get("seconds_back"),
    }
    return row | sizes | {"label": row["target"]["positive"], "verdict": verdict} | scores


def with_functions(rows: Sequence[Row], problems: Iterable[Dataset], seconds: float | None) -> list[Row]:
    """The rows, each with the number of its concept's `function` among those of its sample."""
    marked = []
    for problem in problems:
        own = [row for row in rows if (row["data"], row["title"]) == (problem.data, problem.title)]
        numbers = functions([outcomes_in(row, problem.data)[0] for row in own], problem.sample, seconds)
        marked += [row | {"function": number} for row, number in zip(own, numbers, strict=True)]
    return marked


def by_sample(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row["title"], []).append(row)
    return groups


def table(rows: Sequence[Row]) -> TextTable:
    """A line for each row, without the columns that would be empty. Several samples get a total for each method."""
    samples, lines = by_sample(rows), _lines(rows)
    if len(samples) > 1:
        lines = [{"data": row["title"]} | line for row, line in zip(rows, lines, strict=True)]
        methods: dict[tuple[str, str], list[Row]] = {}
        for row, line in zip(rows, lines, strict=True):
            methods.setdefault((line["class"], line["method"]), []).append(row)
        for (name, method), own in methods.items():
            decided = sum(row["status"] == "none" or bool(row["proper"]) for row in own)
            improper, back = sum(row["proper"] is False for row in own), sum(x.get("seconds_back") or 0 for x in own)
            counts = [f"{decided:,} decided"] * (decided > 0 or not improper) + [f"{improper:,} improper"] * bool(
                improper
            )
            total = {"verdict": ", ".join(counts), "seconds": f"{sum(map(_seconds, own)):.3f}"}
            total["way back"] = f"{back:.3f}" if back else ""
            lines.append({"data": f"all {len(own):,}", "class": name, "method": method} | total)
    kept = [name for name in lines[0] if any(line.get(name) for line in lines)]
    return (tuple(kept), *(tuple(line.get(name, "") for name in kept) for line in lines))


def left_aligned(header: Sequence[str]) -> list[int]:
    return [i for i, name in enumerate(header) if name in ("data", "class", "method", "verdict", "size", FORMULA)]


def _seconds(row: Row) -> float:
    """A row that the first release left in a journal has only its whole time."""
    return float(row["seconds_to_decide" if "seconds_to_decide" in row else "seconds"])


def _lines(rows: Sequence[Row]) -> list[dict[str, str]]:
    concepts = Counter(row["title"] for row in rows if row["status"] == "found")
    return [_shown(row, concepts[row["title"]] > 1) for row in rows]


def tally(rows: Sequence[Row]) -> str:
    verdicts = Counter(csv_cells(row)["verdict"] for row in rows)
    parts = (f"{verdicts[verdict]:,} {deed}" for verdict, deed in _DEEDS.items() if verdicts[verdict])
    return f"Of {counted(len(rows), 'method')}, {listed(parts)}."


def notes(rows: Sequence[Row]) -> list[str]:
    """The key to those words and marks that the tables have."""
    lines = _lines(rows)
    functions_shown, several = {line["function"] for line in lines} - {""}, len(by_sample(rows)) > 1
    key = {
        "A number with * is proved least.": any("*" in line["size"] + line["errors"] for line in lines),
        "An improper concept fits, but lies in a larger class.": any(line["verdict"] == "improper" for line in lines),
        "Features are counted after the reductions; variables and clauses are those of the last problem solved.": lines,
        "Seconds are those of the search, without tidying a concept or shrinking a witness.": lines,
        "The way back is the further seconds spent on rewriting a concept in the class asked for.": any(
            line["way back"] for line in lines
        ),
        "Two concepts of a sample share a function exactly if they agree on every possible row.": functions_shown,
        "A function shown as ? could not be compared with all the others.": "?" in functions_shown,
        "A method has decided a sample if it found a concept of the class, or proved that none fits.": several,
        "Test errors come with an exact 95% interval.": any("(" in line["test error"] for line in lines),
    }
    return [note for note, wanted in key.items() if wanted]


def _shown(row: Row, has_rivals: bool) -> dict[str, str]:
    named = AbsentClass if row.get("own_class") else class_named
    concept_class, found = named(row["class"], row["k"]), row["status"] == "found"
    verdict = "refused" if row["refused"] else {"unknown": "undecided"}.get(row["status"], row["status"])
    output = concept_class if row["proper"] else concept_class.output_class(row["method"])
    size = counted(row["size"], output.form.unit) if found and output.has_size else ""
    proved = {goal["name"]: "*" for goal in row["objectives"] if goal["value"] == goal["lower_bound"]}
    test = row["test_interval"] and ErrorRate(row["test_error"], *row["test_interval"])
    return {
        "class": concept_class.name + ("" if row["k"] is None else f" -k {row['k']}"),
        "method": row["method"],
        "verdict": "improper" if found and not row["proper"] else verdict,
        "size": size + proved.get("size", ""),
        "errors": f"{row['errors']}{proved.get('errors', ' ')}" if found and row["max_errors"] != 0 else "",
        **{name: f"{row['problem_size'][name]:,}" if name in row["problem_size"] else "" for name in _PROBLEM_SIZES},
        "seconds": "" if row["refused"] else f"{_seconds(row):.3f}",
        "way back": "" if row.get("seconds_back") is None else f"{row['seconds_back']:.3f}",
        "test error": "" if not test else percent(test.value) if (test.low, test.high) == (0, 1) else str(test),
        "function": "" if not (found and has_rivals) else f"f{row['function']}" if row["function"] else "?",
        FORMULA: printable(row["text"]),
    }


def _digest(sample: Sample) -> str:
    digest = hashlib.sha256(repr((sample.target, sample.weights.unit)).encode())
    for column in sample.frame.columns:
        digest.update(repr((column.name, column.kind, column.level_texts())).encode())
        digest.update(np.ascontiguousarray(column.codes).data)
    for array in (sample.labels, sample.rows, sample.weights.array(0)):
        digest.update(array.tobytes())
    return digest.hexdigest()


_TYPE_SIZES = ((70, "small"), (90, "footnotesize"), (110, "scriptsize"))
"""About how many characters of each fill a line of a paper."""


def comparison_text(rows: Sequence[Row], form: str) -> str:
    """As "csv", "markdown" or "latex"."""
    if form == "csv":
        names = (*COLUMNS, "function")
        return csv_table([names, *([cells[name] for name in names] for cells in map(csv_cells, rows))])
    if form == "markdown":
        lines = table(rows)
        return f"{markdown_table(lines, left_aligned(lines[0]))}\n\n{markdown_words(' '.join(notes(rows)))}\n"
    return _latex(rows)


def _latex(rows: Sequence[Row]) -> str:
    """Without the formulas, for which a page has no room. The notes are comments, from which to write a caption."""
    header, *body = table(rows)
    lines = [cells[: header.index(FORMULA)] for cells in (header, *body)]
    starts = [i for i in range(1, len(lines)) if lines[i][0] != lines[i - 1][0]] if header[0] == "data" else []
    if starts:  # Each sample is named once.
        lines = [cells if i == 0 or i in starts else ("", *cells[1:]) for i, cells in enumerate(lines)]
    width, left = sum(max(map(len, column)) + 1 for column in zip(*lines, strict=True)), left_aligned(header)
    size = next((name for most, name in _TYPE_SIZES if width <= most), "tiny")
    tabular = latex_table(tuple(lines), "".join("l" if i in left else "r" for i in range(len(lines[0]))), starts)
    comments = "".join(f"% {note}\n" for note in notes(rows))
    return f"{comments}{{\\{size}\\setlength{{\\tabcolsep}}{{3pt}}\n{tabular}}}\n"
