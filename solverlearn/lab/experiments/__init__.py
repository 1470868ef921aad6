"""The experiments, by name."""

from dataclasses import fields
from typing import Any

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import listed
from solverlearn.lab.experiments.base import Experiment
from solverlearn.lab.experiments.improper import ProperVersusImproper
from solverlearn.lab.experiments.memorization import Memorization
from solverlearn.lab.experiments.noise import Noise
from solverlearn.lab.experiments.pac import Pac
from solverlearn.lab.experiments.phase_transition import PhaseTransition

EXPERIMENTS: dict[str, type[Experiment]] = {
    kind.name: kind for kind in (Pac, ProperVersusImproper, PhaseTransition, Memorization, Noise)
}


def experiment_named(name: str, **given: Any) -> Experiment:
    """A setting that is None keeps the experiment's default."""
    kind = EXPERIMENTS.get(name.replace("memorisation", Memorization.name))
    if kind is None:
        raise InputError(f"there is no experiment {name!r}; there are {listed(EXPERIMENTS)}")
    settings = {setting: value for setting, value in given.items() if value is not None}
    known = [field.name for field in fields(kind)]
    if strays := [setting for setting in settings if setting not in known]:
        raise InputError(f"{name} takes no {flag_for(strays[0])}; it takes {listed(map(flag_for, known))}")
    return kind(**settings)


def flag_for(setting: str) -> str:
    return f"-{setting}" if len(setting) == 1 else "--" + setting.removesuffix("_name").replace("_", "-")
