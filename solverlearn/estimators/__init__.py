"""Classifiers that keep scikit-learn's contract."""

from solverlearn.core.errors import import_extra

import_extra("sklearn", "sklearn", "solverlearn.estimators")

from solverlearn.estimators.classifiers import ConceptClassifier, DNFClassifier  # noqa: E402
from solverlearn.estimators.fitting import InexactFitWarning  # noqa: E402
from solverlearn.estimators.pickling import restore_old_names  # noqa: E402

restore_old_names()

__all__ = ["ConceptClassifier", "DNFClassifier", "InexactFitWarning"]
