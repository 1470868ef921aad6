"""The live line's words."""

from solverlearn.core.outcome import Bounds
from solverlearn.core.phrases import amount_text, counted, printable
from solverlearn.core.sample import Sample


def label_caption(sample: Sample) -> str:
    return printable(f"{sample.target.name} = {sample.target.positive}")


def bounds_text(bounds: Bounds, size_unit: str) -> str:
    noun = size_unit if bounds.goal == "size" else bounds.goal.removesuffix("s")
    if bounds.upper is None:
        return f"searching; at least {counted(bounds.lower, noun)} needed" if bounds.lower else "searching"
    return f"best so far {counted(bounds.upper, noun)}; at least {amount_text(bounds.lower)} needed"
