import io
import pickle
import subprocess
import sys

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.estimators import ConceptClassifier, DNFClassifier
from tests.support import EVERY_CLASS, FORMAT_1

X = np.random.default_rng(0).normal(size=(12, 2)) * [1e-30, 1e30]
Y = ["low", "mid", "high"] * 4


def classes_named_in(data):
    named = set()

    class Listing(pickle.Unpickler):
        def find_class(self, module, name):
            named.update([name] if module.startswith("solverlearn") else [])
            return super().find_class(module, name)

    Listing(io.BytesIO(data)).load()
    return named


def test_a_pickle_names_only_public_classes():
    assert classes_named_in(pickle.dumps(DNFClassifier().fit(X, Y))) == {"DNFClassifier"}
    model = ConceptClassifier(sl.DecisionTree()).fit(X, Y)
    assert classes_named_in(pickle.dumps(model)) == {"ConceptClassifier", "DecisionTree"}


@pytest.mark.parametrize("concept_class", EVERY_CLASS, ids=str)
def test_the_concepts_come_back_exactly(concept_class):
    rows = np.column_stack([X, np.arange(12) % 2])[:5]
    model = ConceptClassifier(concept_class, minimize="errors").fit(rows, Y[:5], sample_weight=[0.5, 1, 1.25, 1, 2])
    before = dict(vars(model))
    again = pickle.loads(pickle.dumps(model))
    assert vars(model).keys() == vars(again).keys() == before.keys()
    assert list(again.outcomes_) == list(model.outcomes_)
    for old, new in zip(model.outcomes_.values(), again.outcomes_.values(), strict=True):
        assert (new.concept, new.objectives, new.errors) == (old.concept, old.objectives, old.errors)
    assert again.predict(rows).tolist() == model.predict(rows).tolist()


def test_a_pickle_from_a_later_release_is_refused():
    data = pickle.dumps(DNFClassifier().fit([[0], [1]], [0, 1]))
    at = data.index(b'"format_version": ') + len(b'"format_version": ')
    with pytest.raises(sl.InputError, match=r"the pickled estimator has format_version 9; .* so upgrade"):
        pickle.loads(data[:at] + b"9" + data[at + 1 :])


def test_a_released_pickle_loads_in_a_program_that_has_imported_nothing():
    script = f"""
import pickle
model = pickle.load(open({str(FORMAT_1 / "pickles" / "k-cnf.pickle")!r}, "rb"))
print(model.concept_class, model.predict([[0, 1, 0], [1, 1, 0]]).tolist())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("KCNF(k=2) [1, 0]\n", "")
