"""At least m of some literals. It uses only what a user's own class can, and is the manual's example of one."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from solverlearn.classes.base import ConceptClass


class MOfN(ConceptClass):
    """At least m of some literals hold."""

    name = "m-of-n"
    summary = "at least m of some literals"

    def variables(self, cnf: Any, literals: Sequence[str], size: int | None) -> Any:
        counts = {literal: cnf.variable("it counts", literal) for literal in literals}
        above = [cnf.variable("m is above", m) for m in range(1 + min(len(literals), size or len(literals)))]
        cnf.at_most(counts.values(), size)
        for lower, higher in zip(above, above[1:]):  # noqa: B905, RUF007
            cnf.add([-higher, lower])
        return counts, above

    def clauses(self, cnf: Any, variables: Any, row: Mapping[str, bool], label: bool) -> None:
        counts, above = variables
        votes = [counts[literal] for literal in counts if row[literal]] + [-each for each in above]
        if label:
            cnf.at_least(votes, len(above))
        else:
            cnf.at_most(votes, len(above) - 1)

    def formula(self, variables: Any, model: Collection[int]) -> str:
        counts, above = variables
        total = " + ".join(f"[{literal}]" for literal in counts if counts[literal] in model)
        return f"{total or 0} > {sum(each in model for each in above) - 1}"
