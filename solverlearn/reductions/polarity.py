"""The reduction for a function that is given by cubes."""

from dataclasses import dataclass

from solverlearn.core.cubes import BooleanFunction
from solverlearn.core.problem import Context
from solverlearn.core.sample import Sample
from solverlearn.reductions.base import Reduced, Reduction


@dataclass(frozen=True)
class Polarity(Reduction[Sample, BooleanFunction]):
    """To the function whose 1s are the rows with this value. The clauses of a CNF are a cover of the 0s."""

    value: bool

    def apply(self, source: Sample, context: Context) -> Reduced[BooleanFunction]:
        assert isinstance(source, BooleanFunction)
        cubes = sum(len(cover or ()) for cover in (source.on, source.off, source.free))
        context.problem_size.update(inputs=len(source.names), outputs=len(source.outputs), cubes=cubes)
        if not self.value:
            context.explain(lambda: "The terms below cover the rows that are 0. Each becomes a clause by De Morgan.")
        return Reduced(source if self.value else source.complement())
