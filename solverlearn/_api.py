"""The public names. Whatever is added here must be kept in every later release."""

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.conjunctions import (
    KCNF,
    KDNF,
    Conjunction,
    Disjunction,
    MonotoneConjunction,
    MonotoneDisjunction,
    Rectangle,
)
from solverlearn.classes.custom import FiniteClass, check_class
from solverlearn.classes.decision_list import DecisionList
from solverlearn.classes.decision_tree import DecisionTree
from solverlearn.classes.dnf import CNF, DNF, KClauseCNF, KTermDNF
from solverlearn.classes.formula import Formula, XorFormula
from solverlearn.classes.halfspace import Ball, Halfspace, Halfspaces
from solverlearn.classes.m_of_n import MOfN
from solverlearn.classes.parity import Parity
from solverlearn.core.concept import Concept
from solverlearn.core.errors import DataWarning, InputError
from solverlearn.core.outcome import Found, Interrupted, Outcome, Refuted, Unknown
from solverlearn.core.sample import Sample
from solverlearn.data.samples import read, read_all
from solverlearn.engine.contest import compare
from solverlearn.engine.encode import encode
from solverlearn.engine.equivalence import equivalent
from solverlearn.engine.fit import fit
from solverlearn.engine.frontiers import frontier
from solverlearn.engine.learn import learn
from solverlearn.engine.online import online
from solverlearn.engine.predictions import predict
from solverlearn.engine.query import query
from solverlearn.engine.simplify import simplify
from solverlearn.engine.verification import verify
from solverlearn.engine.version_space import shatter, version_space
from solverlearn.lab.experiments import experiment
from solverlearn.lab.generators import RandomBits, RandomPoints, generate
from solverlearn.lab.pac_learning import pac_learn
from solverlearn.output.exports import export
from solverlearn.output.result_reader import load, load_all
from solverlearn.output.result_writer import save
from solverlearn.pac.bounds import samples_needed

__all__ = [
    "CNF",
    "DNF",
    "KCNF",
    "KDNF",
    "Ball",
    "Concept",
    "ConceptClass",
    "Conjunction",
    "DataWarning",
    "DecisionList",
    "DecisionTree",
    "Disjunction",
    "FiniteClass",
    "Formula",
    "Found",
    "Halfspace",
    "Halfspaces",
    "InputError",
    "Interrupted",
    "KClauseCNF",
    "KTermDNF",
    "MOfN",
    "MonotoneConjunction",
    "MonotoneDisjunction",
    "Outcome",
    "Parity",
    "RandomBits",
    "RandomPoints",
    "Rectangle",
    "Refuted",
    "Sample",
    "Unknown",
    "XorFormula",
    "check_class",
    "compare",
    "encode",
    "equivalent",
    "experiment",
    "export",
    "fit",
    "frontier",
    "generate",
    "learn",
    "load",
    "load_all",
    "online",
    "pac_learn",
    "predict",
    "query",
    "read",
    "read_all",
    "samples_needed",
    "save",
    "shatter",
    "simplify",
    "verify",
    "version_space",
]
