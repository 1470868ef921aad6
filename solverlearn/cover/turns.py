"""Methods taking turns on one core."""

import math
from collections.abc import Iterator
from enum import Flag, auto

from solverlearn.core.deadline import Deadline
from solverlearn.cover.instance import Instance
from solverlearn.cover.ledger import Ledger, Method


class Role(Flag):
    LOCAL_SEARCH = auto()
    LP = auto()


class Turns:
    """The method that has reported the least effort goes next."""

    def __init__(self) -> None:
        self._spent: dict[Method, float] = {}

    @property
    def clock(self) -> float:
        """The effort that every method has had."""
        return min(self._spent.values(), default=math.inf)

    def join(self, *methods: Method) -> None:
        self._spent |= dict.fromkeys(methods, self.clock if self._spent else 0.0)

    def take_one(self) -> bool:
        """False if every method has ended."""
        if not self._spent:
            return False
        method = min(self._spent, key=self._spent.__getitem__)
        effort = next(method, None)
        if effort is None:
            del self._spent[method]
        else:
            self._spent[method] += effort
        return True


def compiled_methods(role: Role, instance: Instance, ledger: Ledger, seed: int, deadline: Deadline) -> Iterator[Method]:
    """The methods that need numba, which is imported only here."""
    if Role.LOCAL_SEARCH in role and not ledger.counts_literals:
        from solverlearn.cover.local_search import search_locally

        yield search_locally(instance, ledger, seed)
    if Role.LP in role and not ledger.counts_literals:
        from solverlearn.cover.balancing import bound_by_balance

        yield bound_by_balance(instance, ledger, seed)
    if Role.LP in role:
        from solverlearn.cover.fewest_literals import relax_literals
        from solverlearn.cover.relaxation import relax

        yield (relax_literals if ledger.counts_literals else relax)(instance, ledger, seed, deadline)
