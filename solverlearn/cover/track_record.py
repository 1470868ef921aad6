"""What splits have yielded so far, to pick the few that are worth a trial at the next node."""

from collections.abc import Mapping

from solverlearn.cover.ledger import Group

_CURIOSITY = 1.2
_TRUST_IN_PROMISE = 0.7


class TrackRecord:
    """A split's yield is its gain for the promise that the LP showed; an untried one is taken to be above average."""

    def __init__(self) -> None:
        self._yields: dict[Group | None, tuple[float, int]] = {None: (1e-9, 1)}

    def ranked(self, promises: Mapping[Group, float]) -> list[Group]:
        total, trials = self._yields[None]
        prior = _CURIOSITY * total / trials

        def hope(group: Group) -> float:
            total, trials = self._yields.get(group, (0.0, 0))
            return float(promises[group] ** _TRUST_IN_PROMISE * (total + prior) / (trials + 1))

        return sorted(promises, key=hope, reverse=True)

    def note(self, group: Group, promise: float, gain: float) -> None:
        for key in (group, None):
            total, trials = self._yields.get(key, (0.0, 0))
            self._yields[key] = total + gain / promise**_TRUST_IN_PROMISE, trials + 1
