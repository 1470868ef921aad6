"""The bound that a result carries: the right one for how it was found, and true in trials."""

import json
import math
from decimal import Decimal
from itertools import combinations_with_replacement

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.cli.main import run
from solverlearn.core.concept import describe
from solverlearn.core.expression import And, Cases, Literal, Not, Op, Or, Xor
from solverlearn.formulas.parser import parse
from solverlearn.output.markup import write_csv
from solverlearn.output.summary import promise
from solverlearn.pac.bounds import bound_for

TARGET = parse("x1 & ~x3").expression


def drawn(count, n=6, noise=0.0, seed=0):
    return sl.RandomBits(n).draw(TARGET, count, np.random.default_rng(seed), noise)


def guarantee(sample, concept_class, **request):
    return sl.learn(sample, concept_class, jobs=1, **request).guarantee


def test_a_plain_fit_gets_the_bound_of_its_class():
    found = guarantee(drawn(140, n=10), sl.Conjunction())
    assert (found.bound, found.delta) == ("finite", 0.05)
    assert found.epsilon == pytest.approx((math.log(3**10 + 1) + math.log(20)) / 140)
    assert "at most 10.0% wrong" in promise(sl.learn(drawn(140, n=10), sl.Conjunction()))


def test_an_improper_route_pays_for_the_class_that_it_outputs():
    sample = drawn(500)
    improper = guarantee(sample, sl.KTermDNF(2), method="reduction")
    assert improper == guarantee(sample, sl.KCNF(2))
    assert improper.epsilon > guarantee(sample, sl.KTermDNF(2)).epsilon


@pytest.mark.parametrize("request_", [{"minimize": "size"}, {"minimize": "literals"}, {"max_size": 2}])
def test_a_chosen_size_gets_the_occam_bound(request_):
    sample = drawn(300)
    found = sl.learn(sample, sl.Conjunction(), jobs=1, **request_)
    assert found.guarantee.bound == "occam"
    assert found.guarantee.epsilon == pytest.approx((found.concept.bits(sample) * math.log(2) + math.log(20)) / 300)


def test_memorising_promises_nothing():
    sample = drawn(200, n=12)
    memorised = guarantee(sample, sl.DNF(), method="memorize")
    assert memorised.vacuous and promise(sl.learn(sample, method="memorize")) is None
    assert not guarantee(sample, sl.DNF()).vacuous


def test_errors_are_paid_for():
    sample = drawn(2000, noise=0.05)
    found = sl.learn(sample, sl.Conjunction(), minimize="errors", jobs=1)
    share, slack = found.errors / 2000, bound_for(sl.Conjunction(), 6).epsilon(2000, 0.05)
    assert share + slack < found.guarantee.epsilon < share + math.sqrt(slack / 2)


def test_thresholds_and_categories_from_the_data_are_paid_for():
    rng = np.random.default_rng(0)
    x = rng.random((400, 2)).round(3)
    numbers = sl.Sample(x, x[:, 0] > 0.5)
    assert guarantee(numbers, sl.Conjunction()).bound == "occam"
    assert {guarantee(numbers, each).bound for each in (sl.Rectangle(), sl.Halfspace(), sl.Ball())} == {"vc"}
    assert guarantee(numbers, sl.Halfspace(), method="boosting").bound == "occam"
    colours = rng.choice(["crimson", "emerald", "azure"], (400, 1))
    categories = sl.Sample(colours, colours[:, 0] == "azure")
    assert {guarantee(categories, each).bound for each in (sl.Conjunction(), sl.Rectangle())} == {"occam"}

    short, long = (describe(Literal("x1", Op.GT, Decimal(cut)), numbers.frame) for cut in ("0.5", "0.50012"))
    assert long.bits > short.bits + 4 * math.log2(10)
    seen, unseen = (describe(Literal("x1", Op.EQ, name), categories.frame) for name in ("azure", "ochre"))
    assert (seen.rows, unseen.rows) == (1, 0) and math.log2(400) < seen.bits < 40 < unseen.bits


def test_weighted_and_empty_samples_get_no_bound():
    rows, labels = [[0], [1]] * 200, [0, 1] * 200
    weighted = guarantee(sl.Sample(rows, labels, weights=[1, 3] * 200), sl.Conjunction())
    assert weighted.bound is None and "weighted" in weighted.basis
    assert not guarantee(sl.Sample(rows, labels, weights=[2] * 400), sl.Conjunction()).vacuous
    assert guarantee(sl.Sample([], [], names=["a"]), sl.Conjunction()).vacuous


def test_the_code_meets_krafts_inequality():
    frame = sl.Sample([[0, 2.5, "a"], [1, 3, "long name"], [1, None, "b"]], [0, 1, 1]).frame
    cuts = {Decimal(digits).scaleb(place) for digits in range(-120, 121) for place in range(-4, 5)}
    values = [*cuts, "", "a", "b", "long name", "unseen"]
    literals = {Literal(c.name, op, value) for c in frame.columns for op in Op for value in [None, *values]}
    literals = [x for x in literals if not (x.feature == "x1" and x.value in (0, 1))]
    bit_tests = [Literal("x1", Op.EQ, 0), Literal("x1", Op.EQ, 1)]

    def mass(expressions):
        return sum(2 ** -describe(each, frame).bits for each in expressions)

    assert mass(x for x in literals if x.value is not None or x.op in (Op.MISSING, Op.PRESENT)) + mass(bit_tests) < 0.5
    parts = [*bit_tests, And(()), Or(())]
    groups = [
        kind(chosen) for kind in (And, Or, Xor) for n in range(7) for chosen in combinations_with_replacement(parts, n)
    ]
    others = [*map(Not, parts), *(Cases(((a, b),), c) for a in parts for b in parts for c in parts)]
    assert mass(groups) <= 3 / 14 and mass(others) <= 2 / 14


@pytest.mark.parametrize(("concept_class", "minimize"), [(sl.DNF(), "size"), (sl.Conjunction(), "errors")], ids=str)
def test_the_promise_holds_in_trials(concept_class, minimize):
    rng, source, noise = np.random.default_rng(1), sl.RandomBits(8, bias=0.6), 0.05 * (minimize == "errors")
    for _ in range(20):
        found = sl.learn(source.draw(TARGET, 150, rng, noise), concept_class, minimize=minimize, jobs=1)
        differing = source.true_error(found.concept.expression, TARGET, rng).value
        assert noise + (1 - 2 * noise) * differing <= found.guarantee.epsilon < 0.5


def test_it_is_printed_saved_and_loaded(tmp_path, capsys):
    write_csv(drawn(300), data := tmp_path / "data.csv")
    result = tmp_path / "result.json"
    assert run(["learn", str(data), "-o", str(result), "--time-limit", "3600"]) == 0
    saved = json.loads(result.read_text())
    assert capsys.readouterr().out.splitlines()[-1] == promise(sl.load(result))
    assert saved["guarantee"]["bound"] == "occam" and "independent" in saved["guarantee"]["assumes"]
    saved["guarantee"]["epsilon"] = -1
    result.write_text(json.dumps(saved))
    with pytest.raises(sl.InputError, match="damaged"):
        sl.load(result)
