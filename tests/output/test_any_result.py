"""A result file is anyone's data: it loads, or is refused cleanly, and no command falls over it."""

import json
import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import solverlearn as sl
from tests.commands import call
from tests.released.test_results import RESULTS, data_of, each_result
from tests.support import FORMAT_1, seeded

GONE = object()
VALUES = [
    *(GONE, None, True, False, 0, 1, -1, 2, 7, 10**6, 2**62, 10**500, 0.5, 1e308, float("nan"), float("inf")),
    *("", "x", "\ud800", "\0", "1/0", "7/2", "1e300", "1e999999999", "9" * 5000, "__import__('os')"),
    *([], [[]], [0], [None], {}, {"a": 1}, "a", "u", "sky", "air temperature", "<=", "==", "is missing"),
    *(
        "number",
        "category",
        "boolean",
        "errors",
        "literals",
        "none",
        "unknown",
        "clausal",
        "farkas",
        "clique",
        "forced",
    ),
    *("dnf", "halfspace", "parity", "decision-tree", "sat", "reduction", "boosting"),
]


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node[:3]):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


def survives(path, data):
    try:
        loaded = all(isinstance(outcome, sl.Outcome) for outcome in sl.load_all(path))
    except sl.InputError:
        return True
    return loaded and call("verify", path, data).code in (0, 2, 3) and call("predict", path, data).code in (0, 2)


@each_result
def test_any_one_field_may_be_altered(tmp_path, result):
    rng, path = random.Random(result.name), tmp_path / "result.json"
    for _ in range(int(os.environ.get("SOLVERLEARN_FUZZ_EXAMPLES", 8))):
        document = json.loads(result.read_text())
        (node, key), value = rng.choice(list(places(document))), rng.choice(VALUES)
        if value is GONE:
            del node[key]
        else:
            node[key] = value
        path.write_text(json.dumps(document))
        assert survives(path, data_of(result)), (key, value)


@seeded(50)
@given(result=st.sampled_from(RESULTS), start=st.integers(0, 2000), cut=st.integers(0, 2000), noise=st.binary())
def test_any_bytes(tmp_path, result, start, cut, noise):
    real, path = result.read_bytes(), tmp_path / "result.json"
    path.write_bytes(real[:start] + noise + real[start + cut :])
    assert survives(path, data_of(result))


@pytest.mark.parametrize(
    "content,message",
    [
        ('{"format_version": 4, "anything": "else"}', "has format_version 4; this release reads up to 3, so upgrade"),
        ('{"format_version": 1, "results": []}', "is damaged"),
        ("[" * 100_000, "is not a result"),
        ("", "is not a result"),
        ("[]", "no format_version"),
    ],
    ids=["newer", "no results", "deep", "empty", "list"],
)
def test_refusals_say_why(tmp_path, content, message):
    (tmp_path / "result.json").write_text(content)
    for command in ("verify", "predict"):
        ended = call(command, tmp_path / "result.json", FORMAT_1 / "and.csv")
        assert (ended.code, message in ended.err) == (2, True)
