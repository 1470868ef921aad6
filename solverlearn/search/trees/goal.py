"""A problem in the terms of the tree searches, which count splits, and errors beyond the unavoidable ones."""

from solverlearn.core.problem import ERRORS, LITERALS, SIZE, Constraints
from solverlearn.core.tables import Tree, expression_of, splits_within
from solverlearn.search.examples import Examples
from solverlearn.search.state import LazyCertificate, SearchState


class TreeGoal:
    """Ask for it with `state.shared(TreeGoal)`. The class's parameter, if it has one, is the greatest depth."""

    def __init__(self, state: SearchState) -> None:
        self.state = state
        self.examples = examples = Examples(state, two_sided=True)
        self.depth_cap = depth = state.problem.concept_class.parameter
        self.depth = examples.count if depth is None else depth
        self.splits = splits_within(state.constraints, depth, examples.count)
        self.shrinking = state.cost in (SIZE, LITERALS)
        splits_matter = self.shrinking or self.splits < splits_within(Constraints(), depth, examples.count)
        self.pricing = state.cost == examples.cost
        """Whether the goal is the errors, with or without a penalty."""
        self.perfect = splits_matter and not examples.allowed and not self.pricing
        """Whether the tree must have few splits and no avoidable error."""
        self.enough = 0 if self.pricing else examples.allowed
        """There is no point in making fewer errors than this."""
        self.needed = 0
        """With fewer splits than this, no tree makes few enough errors."""

    def offer(self, tree: Tree) -> None:
        self.state.offer(expression_of(self.examples.on_table(tree), self.state.table))

    def prove_splits(self, needed: int, certificate: LazyCertificate) -> None:
        state, self.needed = self.state, max(self.needed, needed)
        if state.cost != ERRORS:
            state.prove(state.measure, needed if state.cost == LITERALS else 2 * needed + 1, certificate)
            if needed > self.splits:
                state.refute(certificate)
        elif needed > self.splits:
            state.prove(ERRORS, self.examples.unavoidable + 1, certificate)
