"""Saved results, edited at random, give no traceback, and no claim is checked that brute force shows to be false.

SOLVERLEARN_FUZZ_EXAMPLES sets the number of tables.
"""

import copy
import json
import os
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from operator import eq, ge, gt, le, lt, ne

import pytest

import solverlearn as sl
from tests import oracle, rule_oracle
from tests.commands import call
from tests.support import EVERY_CLASS, sample_of

TABLES = int(os.environ.get("SOLVERLEARN_FUZZ_EXAMPLES", 4))
RULES = ("dnf", "cnf", "k-term-dnf", "k-clause-cnf", "k-dnf", "k-cnf")
CASES = ("decision-list", "decision-tree")
ODD_VALUES = [None, True, 0, 1, 2, -1, 0.5, 2**63, 10**30, 1e308, "", "1", "1/3", "x1", "é\n", [], [0], [[]], {}]
OPERATORS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


def random_table(rng):
    """Every column shows all its values, so that the oracle sees the same kinds as the reader."""
    rows, plain = rng.choice([5, 6]), [(0, 1), (0, 1), (2, 3, 5, 8)]
    alphabets = rng.sample(plain + [(2, 4, None), ("a", "b", None), ("u", "v")] * rng.randrange(2), 2)
    columns = [rng.sample([*each, *rng.choices(each, k=rows - len(each))], rows) for each in alphabets]
    return oracle.Tiny(tuple(map(tuple, columns)), tuple(rng.sample([0, 1, *rng.choices((0, 1), k=rows - 2)], rows)))


def random_request(rng, tiny):
    concept_class = rng.choice([*EVERY_CLASS, *(each for each in EVERY_CLASS if each.name in RULES + CASES)])
    options = {
        "minimize": ["size", "errors", "errors,size", "literals", "size,literals"],
        "max_errors": [1, 2],
        "max_size": [0, 1, 2, 3],
        "method": [route.name for route in concept_class.routes()],
        "solutions": [3],
        "class_weight": [{1: 2}],
    }
    if concept_class.name in RULES + CASES:
        options |= {"penalty": [0.5, 1], "min_support": [2, 3], "max_conditions": [1]}
    if concept_class.name in RULES:
        options |= {
            "increasing": ["x1"],
            "decreasing": ["all"],
            "require": [x.text for x in rule_oracle.literals(tiny)],
        }
    return concept_class, {name: rng.choice(options[name]) for name in rng.sample(list(options), rng.randint(1, 3))}


def real_results(rng, tiny, path):
    results = []
    while len(results) < 12:
        concept_class, options = random_request(rng, tiny)
        try:
            outcome = sl.learn(sl.read(path), concept_class, certify=True, jobs=1, **options)
        except sl.InputError:
            continue
        assert "false" not in {claim.verdict for claim in sl.verify(outcome, sample_of(tiny))}
        sl.save(outcome, path.with_suffix(".json"))
        results.append(json.loads(path.with_suffix(".json").read_text()))
    return results


def places(value):
    """Each list or dict within the value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def found_under(name, results):
    return [holder[key] for holder, key in places(results) if key == name and holder[key] is not None]


def edit_the_claim(rng, result, results):
    """An edit that leaves a well-formed result, which claims something else or offers other evidence."""
    rows = list(range(result["examples"]))
    certificates = found_under("certificate", [result])
    borrowed = copy.deepcopy(rng.choice(found_under("certificate", results) or [None]))
    match rng.randrange(9):
        case 0:
            other = rng.choice(EVERY_CLASS)
            result.update({"class": other.name, "k": other.parameter, "method": rng.choice(other.routes()).name})
        case 1:
            result[rng.choice(["max_errors", "max_size", "penalty"])] = rng.choice([None, 0, 1, 2, 3])
        case 2:
            result["constraints"] = copy.deepcopy(rng.choice(results).get("constraints", {}))
        case 3:
            literal = {"feature": "x1", "op": rng.choice(list(OPERATORS)), "value": rng.choice([0, 1, "1", 3, 9, "a"])}
            values = {"min_support": rng.choice(rows), "max_conditions": 1, "require": [[literal]]}
            values |= {direction: [rng.choice(["x1", "x2", "x3"])] for direction in ("increasing", "decreasing")}
            result.setdefault("constraints", {}).update([rng.choice(list(values.items()))])
        case 4 if borrowed:
            result.update(status="none", objectives=[], certificate=borrowed, witness=borrowed)
        case 5 if result["objectives"]:
            rng.choice(result["objectives"]).update(certificate=borrowed, name=rng.choice(["size", "errors", "cost"]))
        case 6 if certificates:
            rng.choice(certificates)["encoding"] = rng.randrange(6)
        case 7 if certificates:
            evidence = rng.choice(certificates)["evidence"]
            evidence["majority"] = rng.sample(rows, rng.choice(rows))
            evidence["proof"] = ["0"]
        case _:
            result["concept"] = copy.deepcopy(rng.choice(found_under("concept", results) or [None]))
            for goal in result["objectives"]:
                goal["value"] = goal["lower_bound"] = rng.randrange(5)


def edit_any_field(rng, result, results):
    holder, key = rng.choice(list(places(result)))
    if type(holder[key]) is int and rng.random() < 0.5:
        holder[key] += rng.choice([-1, 1])
    elif rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(rng.choice(rng.choice([ODD_VALUES, found_under(key, results) or ODD_VALUES])))


def passing(tiny, literal):
    cells, op, value = tiny.columns[int(literal["feature"][1:]) - 1], literal["op"], literal.get("value")
    if op not in OPERATORS:
        return tiny.mask((cell is None) == (op == "missing") for cell in cells)
    if op in ("==", "!="):
        return tiny.mask(OPERATORS[op](cell, value) for cell in cells)
    return tiny.mask(cell is not None and OPERATORS[op](cell, Fraction(value)) for cell in cells)


@cache
def reachable(tiny, name, k, constraints):
    """The (rows accepted, size, literals) of enough concepts to hold a best one."""
    asked = json.loads(constraints)
    if not asked:
        return oracle.concepts(tiny, name, k)
    if name in CASES:
        return rule_oracle.cases(tiny, name == "decision-tree", k, **asked)
    required = [[rule_oracle.Check("", "", 0, passing(tiny, x)) for x in rule] for rule in asked.pop("require", [])]
    if name in ("k-dnf", "k-cnf"):
        asked |= {"shortest": 1, "max_conditions": min(k, asked.get("max_conditions", k))}
    rules, most = rule_oracle.allowed_rules(tiny, "cnf" in name, **asked), k if name.count("-") == 2 else None
    return list(rule_oracle.formulas(tiny, "cnf" in name, rules, required, most))


def judge(outcome, claims, tiny, judged):
    """Hold each checked claim about all the concepts of a class, and a wholly checked concept, to brute force."""
    run = outcome.run
    if run.class_weight:
        tiny = replace(tiny, weights=tuple(run.class_weight[label] for label in tiny.labels))
    measures = [
        {"size": size, "literals": count, "errors": (errors := tiny.errors(rows))}
        | {"cost": errors + (run.penalty or 0) * count}
        for rows, size, count in reachable(tiny, run.concept_class, run.k, json.dumps(dict(run.constraints)))
    ]
    for name, cap in (("size", run.max_size), ("errors", run.max_errors)):
        measures = [each for each in measures if cap is None or each[name] <= cap]
    if isinstance(outcome, sl.Refuted) and all(claims):
        judged["none"] += 1
        assert not measures
    if isinstance(outcome, sl.Found) and outcome.proper and "false" not in {claim.verdict for claim in claims}:
        judged["concept"] += 1
        own = {"size": outcome.concept.size, "literals": outcome.concept.literals, "errors": outcome.errors}
        assert outcome.errors == tiny.errors(tiny.mask(outcome.concept.predict(sample_of(tiny))))
        assert any(all(each[name] <= own[name] for name in own) for each in measures)
    about_bounds = iter(claim for claim in claims if claim.statement.startswith("every "))
    for goal in outcome.objectives if isinstance(outcome, sl.Found) else ():
        for bound in filter(None, (goal.lower_bound, goal.certified_bound)):
            if next(about_bounds, False):
                judged["bound"] += 1
                assert all(each[goal.name] >= bound for each in measures)
        measures = [each for each in measures if each[goal.name] <= goal.value]


@pytest.mark.parametrize("seed", range(TABLES))
def test_no_edit_passes_off_a_false_claim_or_crashes(seed, tmp_path):
    rng, data, path, judged = random.Random(seed), tmp_path / "data.csv", tmp_path / "edited.json", Counter()
    tiny = random_table(rng)
    lines = [("x1", "x2", "y"), *zip(*tiny.columns, tiny.labels, strict=True)]
    data.write_text("".join(",".join("" if cell is None else str(cell) for cell in line) + "\n" for line in lines))
    results, sample = real_results(rng, tiny, data), sample_of(tiny)
    has_oracle = all(isinstance(cell, int) for cells in tiny.columns for cell in cells)
    for _ in range(300):
        result = copy.deepcopy(rng.choice(results))
        for _ in range(claims_edited := rng.randrange(4)):
            edit_the_claim(rng, result, results)
        if is_damaged := not claims_edited or rng.random() < 0.2:
            edit_any_field(rng, result, results)
        path.write_text(json.dumps(result))
        assert not is_damaged or call("verify", path, data).code in (0, 2, 3)
        try:
            claims = sl.verify(outcome := sl.load(path), sample)
        except sl.InputError:
            continue
        is_asked = not any(claim.statement.startswith(("this can be asked", "its cost")) for claim in claims)
        if (
            is_asked
            and not outcome.run.max_cuts
            and (has_oracle or outcome.run.concept_class not in ("halfspace", "ball"))
        ):
            judge(outcome, claims, tiny, judged)
    assert judged
