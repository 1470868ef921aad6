"""What a certificate's evidence means. Certifying and verifying both go through here, and no solver does.

A certificate names the version of the encodings that it speaks of. Versions 1, 3 and 4 are frozen. Version 0 stands for
a class's own live encoding, and serves only where no frozen one knows the class or a constraint; such a certificate
holds only as long as that encoding stays as it is.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from solverlearn.classes.base import ConceptClass, Route
from solverlearn.classes.saved import fraction_from, typed
from solverlearn.classes.table import class_named
from solverlearn.core.column import Kind
from solverlearn.core.concept import Layout
from solverlearn.core.cubes import BooleanFunction
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import Literal, Op
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import ERRORS, Constraints, Context, Problem
from solverlearn.core.tables import BitTable, PointTable, Table
from solverlearn.proofs import checkers, frozen, frozen_rules
from solverlearn.proofs.charts import CHART, chart_holds
from solverlearn.proofs.drup import refutes
from solverlearn.proofs.frozen import Cnf, whole

CLAUSAL = "clausal"
LIVE, V1, RULES, MONOTONE = VERSIONS = 0, 1, 3, 4
LATER_KINDS: dict[str | None, str] = {"branch-and-price": "weights", "listing": "weights", "set-cover": "forced"}
"""Evidence on the tables of version 1 that the first release cannot check. Each suits where an older kind does."""

_FIXED = -1
"""In a conflict, the row that stands for "the last weight is negative"."""


def version_for(problem: Problem, kind: str = CLAUSAL) -> int:
    """A clash needs only a table, and holds under any constraint."""
    name, further = problem.concept_class.name, problem.constraints.further
    if problem.sample.target.many:
        return LIVE
    if name in frozen.BY_CLASS and (not further or kind == "clash"):
        return MONOTONE if name in frozen.MONOTONE_CLASSES else V1
    is_known = name in (*frozen_rules.RULE_CLASSES, *frozen_rules.CASE_CLASSES)
    return RULES if is_known and all(each.name in frozen_rules.CONSTRAINTS for each in further) else LIVE


def holds(certificate: Certificate, problem: Problem, deadline: Deadline) -> bool:
    """Whether the evidence proves that no concept keeps the constraints. Malformed evidence proves nothing."""
    kind, evidence = certificate.kind, certificate.evidence
    try:
        if isinstance(function := problem.sample, BooleanFunction):
            ones = function if problem.concept_class.form.layout is Layout.ANY else function.complement()
            return kind == CHART and chart_holds(evidence, ones, problem.constraints, deadline)
        versions = (LIVE,) if problem.sample.target.many else (V1, version_for(problem))
        if certificate.encoding not in versions or _a_constant_fits(problem, certificate.rows):
            return False
        if certificate.encoding == V1 and problem.concept_class.name in frozen.MONOTONE_CLASSES:
            certificate = replace(certificate, encoding=MONOTONE)  # The same table, unless version 1's lacks something.
        if kind in (CLAUSAL, "farkas"):
            return refutes(cnf_of(certificate, problem, deadline), evidence.get("proof", ()), deadline)
        # Only rows that are equal in every cell are so to any required rule.
        if kind == "clash" and (problem.required or problem.sample.target.many):
            rows = problem.sample.take(certificate.rows)
            return checkers.BY_KIND[kind](Table(rows, rows.positives), evidence, problem, deadline)
        if kind == "clash" and problem.concept_class.name in ("k-dnf", "k-cnf"):  # No expansion parts equal rows.
            problem = replace(problem, concept_class=class_named("dnf"))
        problem, table = _subject(certificate, problem, deadline)
        kinds = frozen.BY_CLASS[problem.concept_class.name].kinds if certificate.encoding in (V1, MONOTONE) else ()
        suits = LATER_KINDS.get(kind, kind) in ("clash", *kinds)
        return suits and checkers.BY_KIND[kind](table, evidence, problem, deadline)
    except (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError):
        return False


def _a_constant_fits(problem: Problem, rows: Sequence[int]) -> bool:
    """The frozen tables have only thresholds between the rows. Any other helps only as a whole rule, so try those.

    Beside further conditions, it could be dropped or would leave its rule without a row.
    """
    if (grammar := problem.grammar) is None or not (grammar.single or grammar.shortest):
        return False
    frame, concept_class = problem.sample.frame, problem.concept_class
    on_rows, tests = replace(problem, sample=problem.sample.take(rows)), list[Literal]()
    for column in {each.may_be_missing: each for each in frame.columns if each.kind is Kind.NUMBER}.values():
        for ops, level in ((Op.LT, Op.GE), 0), ((Op.LE, Op.GT), len(column.levels) - 1):
            tests += [Literal(column.name, op, column.numbers[level]) for op in ops if len(column.levels)]
    concepts = (concept_class.form(grammar.formula(((test,),))) for test in tests)
    return any(concept_class.contains(each, frame) and problem.admits(on_rows.measured(each)) for each in concepts)


def cnf_of(certificate: Certificate, problem: Problem, deadline: Deadline) -> Iterable[list[int]]:
    """The CNF that is unsatisfiable only if no concept keeps the constraints on the certificate's rows."""
    if certificate.encoding == RULES:
        has_cases = problem.concept_class.name in frozen_rules.CASE_CLASSES
        return (frozen_rules.cases_formula if has_cases else frozen_rules.rules_formula)(
            problem, certificate.rows, deadline
        )
    whole_sample = problem.sample
    (problem, table), evidence = _subject(certificate, problem, deadline), certificate.evidence
    concept_class, constraints = problem.concept_class, problem.constraints
    if isinstance(table, PointTable) and concept_class.name == "halfspaces":
        return _colouring_formula(table, evidence, constraints)
    if isinstance(table, PointTable):
        return _conflict_formula(table, evidence["conflicts"], constraints)
    order = evidence.get("order", range(table.count))
    if sorted(typed(row, int) for row in order) != list(range(table.count)):
        raise ValueError("the order does not list each row once")
    if certificate.encoding == LIVE:
        if constraints.support and sorted(problem.sample.rows) != sorted(whole_sample.rows):
            raise ValueError("support is counted on the whole sample")
        live = _live_route(problem).solver_for(problem)
        written = live and live.as_cnf(table, constraints)
        return written.clauses if written else []
    cnf, encoder = Cnf(), frozen.BY_CLASS[concept_class.name].encoder
    assert isinstance(table, BitTable) and encoder is not None
    return whole(cnf, table, encoder(cnf, table, constraints, concept_class.parameter), constraints.errors, order)


def _subject(certificate: Certificate, problem: Problem, deadline: Deadline) -> tuple[Problem, Table]:
    """The problem that the evidence is about, and its table, rebuilt from the data.

    That is the problem on the certificate's rows. But where the evidence lists a `majority` of them, the others leave
    no error to spare for those, so it is the error-free problem on those alone.
    """
    if problem.grammar and problem.grammar.required:
        raise ValueError("a required rule may have a threshold that these tables lack")
    problem = replace(problem, sample=problem.sample.take(certificate.rows))
    table = _table(problem, certificate.encoding, deadline)
    if "majority" not in certificate.evidence:
        return problem, table
    rows = [typed(row, int) for row in certificate.evidence["majority"]]
    if not checkers.must_all_be_right(table, rows, problem.constraints.errors):
        raise ValueError("there are errors to spare")
    problem = replace(problem.capped(ERRORS, 0), sample=problem.sample.take(rows))
    return problem, _table(problem, certificate.encoding, deadline)


def _table(problem: Problem, version: int, deadline: Deadline) -> Table:
    concept_class = problem.concept_class
    if version == LIVE:
        table: Table = _live_route(problem).reduced(problem, Context(deadline)).image
        return table
    if concept_class.name not in frozen.BY_CLASS:
        raise ValueError("the encodings of this version do not know the class")
    return frozen.monotone_table_of(problem, deadline) if version == MONOTONE else frozen.table_of(problem, deadline)


def _live_route(problem: Problem) -> Route:
    assert isinstance(problem.concept_class, ConceptClass)
    return problem.concept_class.route(None)


def _conflict_formula(table: PointTable, conflicts: Any, constraints: Constraints) -> Iterator[list[int]]:
    """Each conflict needs a weight on one of some coordinates, or an error on one of its rows."""
    cnf = Cnf()
    used, wrong = cnf.several(len(table.coordinates)), cnf.several(table.count)
    for rows, coordinates in _conflicts(table, conflicts):
        yield [*(used[j] for j in coordinates), *(wrong[row] for row in rows)]
    yield from cnf.at_most(used, None, constraints.single_literals)
    yield from cnf.at_most(wrong, table.sample.weights.array(table.count).tolist(), constraints.errors)


def _colouring_formula(table: PointTable, evidence: Mapping[str, Any], constraints: Constraints) -> Iterator[list[int]]:
    """Each listed negative is an error, or some halfspace cuts it off; and each halfspace resolves each conflict.

    Halfspaces can be numbered in the order in which the negatives need them.
    """
    cnf, order = Cnf(), [typed(row, int) for row in evidence["order"]]
    if constraints.size is None or any(not 0 <= row < table.count or table.labels[row] for row in order):
        raise ValueError("the halfspaces are not counted, or a row to cut off is no negative")
    sides, width = range(min(constraints.size, len(order))), len(table.coordinates)
    wrong = cnf.several(table.count)
    cuts, used = [cnf.several(table.count) for _ in sides], [cnf.several(width) for _ in sides]
    yield from [[]] * (constraints.size < 0)
    yield from ([wrong[row], *(own[row] for own in cuts[: place + 1])] for place, row in enumerate(order))
    for rows, coordinates in _conflicts(table, evidence["conflicts"]):
        for side in sides:
            ways = (wrong[row] if table.labels[row] else -cuts[side][row] for row in rows)
            yield [*ways, *(used[side][j] for j in coordinates)]
    yield from cnf.at_most([each for own in used for each in own], None, constraints.literals)
    yield from cnf.at_most(wrong, table.sample.weights.array(table.count).tolist(), constraints.errors)


def _conflicts(table: PointTable, conflicts: Any) -> Iterator[tuple[list[int], Sequence[int]]]:
    """For each, the rows that no halfspace gets all right, unless it weighs one of some coordinates."""
    for saved in conflicts:
        multipliers: Mapping[int, Fraction] = {typed(row, int): fraction_from(y) for row, y in saved}
        residue = checkers.farkas_residue([_vector(table, row) for row in multipliers], list(multipliers.values()))
        if residue is None or len(table.coordinates) in residue:
            raise ValueError("the multipliers are not positive, or do not cancel the threshold")
        yield sorted(multipliers.keys() - {_FIXED}), residue


def _vector(table: PointTable, row: int) -> list[Fraction]:
    """The weights and the threshold must have a positive product with it."""
    if row == _FIXED and table.last_weight_negative:
        return [*[Fraction(0)] * (len(table.coordinates) - 1), Fraction(-1), Fraction(0)]
    if not 0 <= row < table.count:
        raise ValueError("a multiplier is for no row")
    return [x if table.labels[row] else -x for x in (*table.exact(row), Fraction(-1))]
