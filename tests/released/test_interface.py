"""The names, keywords and flags of each release. Later ones may add to them, and must keep these."""

import inspect
import re
from operator import attrgetter

import pytest

import solverlearn as sl
from solverlearn import estimators
from tests.commands import call
from tests.support import LATER_FORMATS

SEARCH = "max_cuts=None, time_limit=60, seed=0, jobs=None"
ESTIMATOR = (
    "method=None, minimize=None, max_errors=None, max_size=None, max_cuts=None, positive=None, categorical=None, "
    "time_limit=60, n_jobs=None, random_state=0"
)
SIGNATURES = {
    **dict.fromkeys(["CNF", "DNF", "Ball", "Halfspace", "Parity", "Rectangle"], ""),
    **dict.fromkeys(["Conjunction", "Disjunction", "MonotoneConjunction", "MonotoneDisjunction"], ""),
    **dict.fromkeys(["KCNF", "KDNF", "KClauseCNF", "KTermDNF"], "k"),
    **dict.fromkeys(["RandomBits", "RandomPoints"], "n, bias=0.5"),
    **dict.fromkeys(["load", "load_all"], "path"),
    **dict.fromkeys(["read", "read_all"], "source"),
    "DecisionList": "k=1",
    "DecisionTree": "k=None",
    "Sample": "X, y, *, names=None, positive=None, weights=None, categorical=()",
    "Sample.take": "self, indices",
    "Concept.predict": "self, data",
    "Concept.bits": "self, sample",
    "learn": "sample, concept_class=None, *, method=None, minimize=None, max_errors=None, max_size=None, solutions=1, "
    f"explain=False, certify=False, progress=None, {SEARCH}",
    "frontier": f"sample, concept_class=None, *, max_size=None, folds=5, {SEARCH}",
    "compare": "sample, classes=None, *, test=None, minimize=None, max_errors=None, time_limit=10, seed=0",
    "pac_learn": "concept_class, target, distribution, *, epsilon, delta, agnostic=False, method=None, time_limit=60, "
    "seed=0",
    "samples_needed": "concept_class, n, *, epsilon, delta, agnostic=False, method=None",
    "export": "outcomes, format",
    "save": "outcomes, path",
    "verify": "outcome, sample",
    "estimators.DNFClassifier": f"*, {ESTIMATOR}",
    "estimators.ConceptClassifier": f"concept_class='dnf', k=None, *, {ESTIMATOR}",
    "estimators.DNFClassifier.fit": "self, X, y, sample_weight=None",
    "estimators.DNFClassifier.predict": "self, X",
    "estimators.DNFClassifier.to_sympy": "self, label=None",
}

FILE = "--header --no-header --missing --skip --delimiter --decimal --encoding --input-format --sheet"
READING = f"--target --positive --ignore --keep --categorical --weight {FILE}"
RUNNING = "--class -k --time-limit --jobs --seed -o --output --html"
FLAGS = {
    "": "--version -h --help",
    "learn": f"{RUNNING} --method --minimize --max-errors --max-size --solutions --explain --certify --max-cuts "
    f"--format --json {READING}",
    "verify": "",
    "predict": f"-o --output {FILE}",
    "frontier": f"{RUNNING} --max-size --folds --max-cuts --json {READING}",
    "compare": f"{RUNNING} --test --minimize --max-errors --scheduler --json {READING}",
    "encode": f"-o --output --class -k --method --max-errors --max-size {READING}",
    "pac": "--class -n -k --method --delta --epsilon --samples --agnostic --vc --bits --errors --json",
    "experiment": f"{RUNNING} -n --size --samples --noise --vertices --epsilon --delta --trials --scheduler --plot "
    "--no-plot",
    "classes": "",
    "instances": "",
    "generate planted": "--class -n -k --samples --size --bias --noise --seed -o --output --test --test-samples",
    "generate formula": "-n -o --output",
    **{
        f"generate {kind}": "--seed -o --output --decode"
        for kind in ("colouring", "coloring", "set-splitting", "set-cover")
    },
}
METHODS = {
    "direct sat": "monotone-conjunction decision-list parity rectangle",
    "reduction sat": "conjunction monotone-disjunction disjunction k-cnf k-dnf",
    "sat sat-plain reduction": "k-term-dnf k-clause-cnf",
    "sat sat-plain memorize": "dnf cnf",
    "dp sat": "decision-tree",
    "lp boosting": "halfspace",
    "reduction": "ball",
}
LATER_SIGNATURES, LATER_FLAGS = (
    [item for expected in LATER_FORMATS.values() for item in expected.get(part, {}).items()]
    for part in ("signatures", "flags")
)
"""Those above are of release 0.1.0."""
XOR = sl.Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])


@pytest.mark.parametrize(("name", "signature"), [*SIGNATURES.items(), *LATER_SIGNATURES])
def test_a_released_call_still_means_the_same(name, signature):
    now = inspect.signature(attrgetter(name)(sl)).parameters
    released = inspect.signature(eval(f"lambda {signature}: None")).parameters
    for position, old in enumerate(released.values()):
        new = now[old.name]
        assert new.default == old.default or old.default is old.empty
        if old.kind is old.POSITIONAL_OR_KEYWORD:
            assert (list(now).index(old.name), new.kind) == (position, old.kind)
    added = [new for new in now.values() if new.name not in released and new.kind is not new.VAR_KEYWORD]
    assert all(new.default is not new.empty for new in added)


def test_the_names_are_exported():
    types = {"Concept", "Found", "Refuted", "Unknown", "Outcome", "InputError", "Interrupted", "DataWarning"}
    assert types | {name for name in SIGNATURES | dict(LATER_SIGNATURES) if "." not in name} <= set(sl.__all__)
    assert issubclass(sl.InputError, ValueError)
    assert issubclass(sl.Interrupted, KeyboardInterrupt)
    assert issubclass(estimators.InexactFitWarning, UserWarning)
    assert re.match(r"\d+\.\d+", sl.__version__)


@pytest.mark.parametrize("read", [sl.read, lambda *source, **flags: sl.read_all(*source, **flags)[0]])
def test_the_keywords_for_reading(read, tmp_path):
    (tmp_path / "data").write_text("title\ny;id;code;size;junk;w\nb;r;2;1,5;0;1\na;s;3;-;0;2\n")
    columns = {"target": "y", "ignore": "junk", "keep": "id", "categorical": "code", "weight": "w"}
    file = {"header": True, "missing": "-", "skip": 1, "delimiter": ";", "decimal": ",", "encoding": "utf-8"}
    sample = read(tmp_path / "data", positive="a", input_format="csv", sheet=None, **columns, **file)
    assert (list(sample.names), sample.labels.tolist()) == (["id", "code", "size"], [False, True])


def test_the_documented_attributes():
    bounds = []
    either = sl.Sample([[1, 1], [0, 0]], [1, 0])
    found = sl.learn(either, solutions=2, explain=True, progress=bounds.append)
    refuted, unknown = sl.learn(XOR, sl.Conjunction()), sl.learn(XOR, sl.Halfspace(), method="boosting")
    frontier = sl.frontier(XOR, folds=0)
    trial = sl.pac_learn(sl.Conjunction(), "x1", sl.RandomBits(2), epsilon=0.5, delta=0.5)
    model = estimators.DNFClassifier().fit([[0], [1]], [0, 1])
    for value, attributes in [
        (XOR, "names labels rows target.positive"),
        (found, "optimal errors misclassified proper found_in run.method run.seconds run.steps"),
        (found.concept, "size literals to_sympy to_json"),
        (found.objectives[0], "name value lower_bound"),
        (found.alternatives, "concepts complete disagreement"),
        (found.guarantee, "bound epsilon delta basis vacuous"),
        (found.run.history[0], "seconds goal lower upper"),
        *((each, "seconds goal lower upper") for each in bounds),
        (refuted.certificate, "rows reason minimal"),
        (unknown, "reason run"),
        (sl.Interrupted(unknown), "outcome"),
        (sl.verify(found, either)[0], "verdict statement"),
        (frontier, "recommended folds ending"),
        (frontier.points[0], "size errors lower_bound held_out outcome"),
        (sl.compare(XOR, sl.Parity(), test=XOR)[0], "outcome refused test_error.value test_error.low test_error.high"),
        (trial, "sample outcome true_error.value true_error.exact"),
        (model, "classes_ n_features_in_ outcomes_ rules_"),
    ]:
        assert len(attrgetter("__class__", *attributes.split())(value)) > 1
    assert {"rule", "prediction", "rows", "errors"} <= set(model.rules_[0])
    assert [type(each).__match_args__[0] for each in (found, refuted, unknown)] == ["concept", "certificate", "reason"]


@pytest.mark.parametrize(("command", "flags"), [*FLAGS.items(), *LATER_FLAGS])
def test_the_commands_and_their_flags(command, flags):
    ended = call(*command.split(), "--help")
    heads = re.findall(r"^  (-\S+(?: ?[,/] -\S+)*)", ended.out.replace(",", " ,"), re.MULTILINE)
    assert ended.code == 0
    assert set(flags.split()) <= set(" ".join(heads).split())


def test_the_classes_and_their_methods():
    lines = {line.split()[0]: set(re.findall(r"[\w-]+", line)) for line in call("classes").out.splitlines() if line}
    for methods, classes in METHODS.items():
        assert all(set(methods.split()) <= lines[name] for name in classes.split())
