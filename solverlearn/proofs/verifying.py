"""Checking an outcome against the data, with no solver.

A list of primes is listed again by the search's own code, so that one check is not independent.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.constraints import constraints_named
from solverlearn.classes.custom import AbsentClass
from solverlearn.classes.table import CLASSES, class_named, class_of_run
from solverlearn.core import bits
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import CUBES, BooleanFunction
from solverlearn.core.deadline import Deadline
from solverlearn.core.domain import domain_of, possible_row, widened
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Literal, atoms, features
from solverlearn.core.outcome import Amount, Certificate, Found, Objective, Outcome, Prime, Refuted, Run, Unknown
from solverlearn.core.phrases import amount_text, counted, listed, percent
from solverlearn.core.problem import ERRORS, MEASURES, PENALISED, SIZE, Candidate, Constraints, Problem, penalised
from solverlearn.core.sample import Frame, Sample, class_weighted
from solverlearn.formulas.possible_rows import Probes, is_same
from solverlearn.pac.guarantee import guarantee_of
from solverlearn.proofs.evidence import VERSIONS, holds
from solverlearn.reductions.literals import suits, with_fewer_cuts
from solverlearn.search.cubes.primes import primes_of

_ROUNDING = 1e-9
"""Another machine's logarithms may differ in their last digits."""


class Verdict(StrEnum):
    CHECKED = "checked"
    FALSE = "false"
    NOT_CERTIFIED = "not certified"


@dataclass(frozen=True)
class Claim:
    """True only if it was checked, so that `all(verify(...))` says that everything is certified."""

    statement: str
    verdict: Verdict

    def __bool__(self) -> bool:
        return self.verdict is Verdict.CHECKED


class Claims(tuple[Claim, ...]):
    """True only if every claim is, lest `assert verify(...)` pass for any result."""

    def __bool__(self) -> bool:
        return all(self)


def verify(outcome: Outcome, sample: Sample) -> Claims:
    """Each claim of the outcome, as "checked", "false" or "not certified". Evidence that fails makes a claim false."""
    if not isinstance(outcome, Outcome) or not isinstance(sample, Sample):
        raise InputError("verify takes an outcome and a sample, as in verify(load(result), read(data))")
    run = outcome.run
    concept_class = class_of_run(run)
    if aside := run.reading.get("test_rows"):
        sample = sample.take(~np.isin(sample.rows, aside))
    shape = (len(sample), sample.positives.bit_count(), set(sample.names))
    same = shape == (run.examples, run.positives, set(run.columns))
    labels = counted(len(run.target.many), "label") if run.target.many else f"{run.positives:,} positive"
    data = f"{counted(run.examples, 'row')}, {labels}, and {counted(len(run.columns), 'feature')}"
    if isinstance(sample, BooleanFunction):
        data = counted(len(run.columns), "input")
    rest = f"without the {counted(len(aside), 'test row')} listed, " if aside else ""
    claims = [claim_that(f"{rest}the data has {data}, by the same names", same)]
    if sample.target.many != run.target.many:
        return Claims([*claims, claim_that("the data has the result's labels", False)])
    sample = class_weighted(sample, run.class_weight)
    costs = MEASURES if run.penalty is None else {**MEASURES, PENALISED: penalised(run.penalty, sample)}
    if any(each.name not in costs for each in outcome.bounds):
        return Claims([*claims, claim_that("its cost has a penalty", False)])
    goals = [each.name for each in outcome.bounds]
    if run.penalty is not None and PENALISED not in goals:  # Where nothing was found, no bound names it.
        goals.insert(0, PENALISED)
    objective = [costs[name] for name in goals]
    further = constraints_named(run.constraints)
    concept_class.route(run.method)
    try:
        problem = concept_class.problem(sample, run.method, objective, run.max_errors, run.max_size, further)
    except InputError as fault:  # Its evidence may be about another class, in which sizes mean something else.
        return Claims([*claims, claim_that(f"this can be asked ({fault})", False)])
    if not set(run.columns) <= set(sample.names):
        return Claims(claims)
    if isinstance(outcome, Found):
        for more in (
            _concept_claims,
            _simplified_claims,
            _obstacle_claims,
            _alternative_claims,
            _prime_claims,
            _bound_claims,
            _guarantee_claims,
        ):
            claims += more(outcome, problem, concept_class)
    elif isinstance(outcome, Refuted):
        rows = "the function" if run.method == CUBES else f"rows {listed(outcome.certificate.rows, 6)}"
        statement = f"no {concept_class.title} fits {rows}"
        claims.append(_evidence_claim(statement + _given(_conditions(run, problem)), outcome.certificate, problem))
    else:
        claims.append(Claim(f"nothing was decided ({outcome.reason})", Verdict.NOT_CERTIFIED))
        claims += _closest_claims(outcome, problem, concept_class)
        claims += _bound_claims(outcome, problem, concept_class)
    return Claims(claims)


def claim_that(statement: str, true: bool) -> Claim:
    return Claim(statement, Verdict.CHECKED if true else Verdict.FALSE)


def _about_the_class(claim: Claim, problem: Problem) -> Claim:
    """Without a user's own class at hand, nothing shows that a concept is in it."""
    is_open = claim and isinstance(problem.concept_class, AbsentClass)
    return Claim(claim.statement, Verdict.NOT_CERTIFIED) if is_open else claim


def _home(found: Found, asked: ConceptClass) -> ConceptClass:
    return asked if found.proper else asked.output_class(found.run.method)


def belongs(concept: Concept, home: ConceptClass, frame: Frame, any_size: bool = False) -> bool:
    """With `any_size`, a k that only caps the size is overlooked."""
    if any_size and home.size_limit is not None:
        home = class_named(home.name, max(home.size_limit, concept.size))
    if home.name not in CLASSES:
        return isinstance(home, AbsentClass) or home.contains(concept, frame)
    literals = {atom for atom in atoms(concept.expression) if isinstance(atom, Literal)}
    return all(suits(x, frame.column(x.feature)) for x in literals) and home.contains(concept, frame)


def _amount(name: str, candidate: Candidate, problem: Problem) -> Amount:
    cost = problem.cost_named(name)
    return cost.amount(cost(candidate), problem.sample)


def _concept_claims(found: Found, problem: Problem, asked: ConceptClass) -> Iterator[Claim]:
    sample, home, measured = problem.sample, _home(found, asked), problem.measured(found.concept)
    title = found.found_in or home.title
    is_member = title == home.title and belongs(found.concept, home, sample.frame)
    yield _about_the_class(claim_that(f"the concept is a {title}", is_member), problem)
    right = Constraints(found.run.max_size, None, problem.constraints.errors).admit(measured, sample)
    if isinstance(sample, BooleanFunction):
        added = len(sample.reading.get("dont_care", ()))
        given = f", but for the {counted(added, 'cube')} of don't-cares that the result lists" * bool(added)
        yield claim_that(f"it equals the function{given}", right and not found.errors and not found.misclassified)
    else:
        mistakes = _amount(ERRORS.name, measured, problem), tuple(sample.rows[bits.members(measured.wrong)].tolist())
        statement = f"it makes {counted(found.errors, 'error')}" + ", on the rows listed" * bool(found.errors)
        yield claim_that(statement, right and mistakes == (found.errors, found.misclassified))
    if found.counts:
        yield claim_that("each rule's counts are right", found.counts == found.concept.counts(sample))
    for constraint in problem.constraints.further:
        yield claim_that(f"it keeps to {constraint}", constraint.admits(measured, sample))
    for goal in found.objectives:
        if goal.name != ERRORS.name or goal.value != found.errors:
            true = _amount(goal.name, measured, problem) == goal.value
            yield claim_that(f"it has {_quantity(goal.name, goal.value, problem)}", true)


def _simplified_claims(found: Found, problem: Problem, asked: ConceptClass) -> Iterator[Claim]:
    concept, frame = found.concept, problem.sample.frame
    if concept.shortest is not None and concept.shortest is not concept.expression:
        domain = widened(concept.domain or domain_of(frame, features(concept.expression)), frame)
        yield claim_that(
            "the simplified formula is the same function", is_same(concept.shortest, concept.expression, domain)
        )


def _obstacle_claims(found: Found, problem: Problem, asked: ConceptClass) -> Iterator[Claim]:
    if (obstacle := found.obstacle) is not None:
        statement, probes = f"its function is no {asked.title}", Probes(found.concept.expression, problem.sample.frame)
        if not (obstacle.rows and probes.frame.columns and all(possible_row(x, probes.frame) for x in obstacle.rows)):
            yield claim_that(statement, False)
        else:
            sample = probes.labelled(map(probes.probe, obstacle.rows))
            yield _evidence_claim(statement, obstacle.certificate, asked.problem(sample))


def _alternative_claims(found: Found, problem: Problem, asked: ConceptClass) -> Iterator[Claim]:
    if found.alternatives is None:
        return
    sample = problem.sample

    def as_good(other: Concept) -> bool:
        measured = problem.measured(other)
        no_worse = all(_amount(goal.name, measured, problem) <= goal.value for goal in found.objectives)
        return no_worse and problem.admits(measured) and belongs(other, _home(found, asked), sample.frame)

    others = found.alternatives.concepts
    concepts = (found.concept, *others)
    if others:
        distinct = len({concept.identity() for concept in concepts}) == len(concepts)
        statement = f"{counted(len(others), 'other concept')} listed, each different and as good"
        yield _about_the_class(claim_that(statement, distinct and all(map(as_good, others))), problem)
    if cells := found.alternatives.disagreement:
        row = possible_row(cells, sample.frame)
        answers = set() if row is None else {evaluate(concept.expression, row) for concept in concepts}
        yield claim_that("the row given is a possible one, and two of the concepts disagree on it", len(answers) == 2)
    if found.alternatives.complete:
        yield Claim("there is no further concept as good", Verdict.NOT_CERTIFIED)


def _prime_claims(found: Found, problem: Problem, asked: ConceptClass) -> Iterator[Claim]:
    if found.primes is None:
        return

    def unordered(primes: Sequence[Prime]) -> Counter[object]:
        return Counter((frozenset(atoms(p.expression)), frozenset(p.outputs), p.essential) for p in primes)

    function = problem.sample
    true = isinstance(function, BooleanFunction) and (
        unordered(found.primes) == unordered(primes_of(function, found.concept.layout, Deadline()))
    )
    yield claim_that(f"it has the {counted(len(found.primes), 'prime')} listed, essential where marked", true)


def _closest_claims(unknown: Unknown, problem: Problem, asked: ConceptClass) -> Iterator[Claim]:
    gap, concept, sample = unknown.gap, unknown.closest, problem.sample
    if gap is not None and gap.upper_bound is not None:
        measured = None if concept is None else problem.measured(concept)
        true = (
            measured is not None
            and belongs(measured.concept, asked.output_class(unknown.run.method), sample.frame, any_size=True)
            and problem.capped(problem.cost_named(gap.name), None).admits(measured)
            and _amount(gap.name, measured, problem) == gap.upper_bound
        )
        amount = _quantity(gap.name, gap.upper_bound, problem)
        yield _about_the_class(
            claim_that(f"the closest concept has {amount}, and is otherwise as asked", true), problem
        )


def _bound_claims(outcome: Found | Unknown, problem: Problem, asked: ConceptClass) -> Iterator[Claim]:
    given, cuts = _conditions(outcome.run, problem), outcome.run.max_cuts
    if cuts is not None:
        problem = replace(problem, sample=with_fewer_cuts(problem.sample, cuts))
        given.append(f"at most {counted(cuts, 'cut')} a column")
    for claimed in outcome.bounds:
        cost = problem.cost_named(claimed.name)
        unit = cost.amount(1, problem.sample)
        reached = claimed.value if isinstance(claimed, Objective) else claimed.upper_bound
        bounds = [(claimed.lower_bound, claimed.certificate)]
        if claimed.certified_bound is not None:
            bounds = [(claimed.lower_bound, None), (claimed.certified_bound, claimed.certificate)]
        for bound, certificate in bounds:
            statement = f"every {asked.title} has at least {_quantity(cost.name, bound, problem)}{_given(given)}"
            if reached is not None and bound > reached:
                yield claim_that(statement, False)
            elif bound > 0:
                yield _evidence_claim(statement, certificate, problem.capped(cost, -(-bound // unit) - 1))
        if reached is not None:
            problem = problem.capped(cost, reached // unit)
            given.append(_quantity(cost.name, reached, problem))


def _guarantee_claims(found: Found, problem: Problem, asked: ConceptClass) -> Iterator[Claim]:
    saved, run = found.guarantee, found.run
    if saved is not None and run.method == CUBES:
        yield claim_that("a function has new rows to promise something about", False)
    elif saved is not None and saved.epsilon < 1 and saved.bound != "occam" and isinstance(asked, AbsentClass):
        yield Claim("its bound for new rows holds", Verdict.NOT_CERTIFIED)
    elif saved is not None and saved.epsilon < 1:
        true = guarantee_of(problem.measured(found.concept), problem, asked.output_class(run.method), run.max_size)
        most, risk = percent(saved.epsilon, math.ceil), f"{saved.delta:g}"
        statement = f"on new i.i.d. rows it is at most {most} wrong, except with probability {risk}"
        yield claim_that(statement, saved.epsilon >= true.epsilon * (1 - _ROUNDING) and saved.delta >= true.delta)


def _conditions(run: Run, problem: Problem) -> list[str]:
    """A claim must show its constraints: evidence that nothing of size 0 fits is not a plain "none"."""
    caps = ((run.max_size, problem.concept_class.form.unit), (run.max_errors or None, "error"))
    shown = [f"at most {counted(cap, noun)}" for cap, noun in caps if cap is not None]
    return [*shown, *map(str, problem.constraints.further), *["the class weights"] * bool(run.class_weight)]


def _given(conditions: Sequence[str]) -> str:
    return f", given {listed(conditions)}" if conditions else ""


def _quantity(goal: str, amount: Amount, problem: Problem) -> str:
    if goal == PENALISED:
        cost = problem.cost_named(goal)
        return (
            f"a cost of {amount_text(amount)}, at {amount_text(cost.amount(cost.literals, problem.sample))} a condition"
        )
    return counted(amount, problem.concept_class.form.unit if goal == SIZE.name else goal.removesuffix("s"))


def _evidence_claim(statement: str, certificate: Certificate | None, problem: Problem) -> Claim:
    if certificate is None or isinstance(problem.concept_class, AbsentClass):
        return Claim(statement, Verdict.NOT_CERTIFIED)
    here = located(certificate, problem.sample)
    if here is None:
        return claim_that(statement, False)
    if here.kind is None or here.encoding not in VERSIONS:
        return Claim(statement, Verdict.NOT_CERTIFIED)
    return claim_that(f"{statement} ({here.kind} evidence)", holds(here, problem, Deadline()))


def located(certificate: Certificate, sample: Sample) -> Certificate | None:
    """The certificate with its rows as positions in the sample, if the sample has them."""
    numbers = sample.rows.tolist()
    # `take` can repeat a row. A certificate may name it as often as the sample has it, and no more: errors add up.
    if Counter(certificate.rows) - Counter(numbers):
        return None
    position = {number: index for index, number in enumerate(numbers)}
    return replace(certificate, rows=tuple(position[number] for number in certificate.rows))
