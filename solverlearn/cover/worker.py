"""A second process that runs some of the methods."""

import os
import sys
from dataclasses import dataclass

from solverlearn.core.deadline import Deadline
from solverlearn.cover.instance import Instance
from solverlearn.cover.ledger import Cover, Ledger, News
from solverlearn.cover.turns import Role, Turns, compiled_methods
from solverlearn.solvers.child import Child, listen, parent


@dataclass(frozen=True)
class Assignment:
    instance: Instance
    ledger: Ledger
    role: Role
    seed: int


class Worker(Child):
    """It is sent the ledger's news, and sends its own."""

    def __init__(self, assignment: Assignment, deadline: Deadline) -> None:
        super().__init__(serve, deadline)
        self.role = assignment.role
        self.send(assignment)

    def news(self) -> list[News]:
        """What has arrived, less all covers but the last and best. They can come faster than they are checked."""
        arrived: list[News] = list(self.arrived())
        covers = [news for news in arrived if isinstance(news, Cover)]
        return [news for news in arrived if not isinstance(news, Cover) or news is covers[-1]]


def serve() -> None:
    """The worker's own main function."""
    messages, publish = parent()
    # Where these are installed numba imports them, for a third of its start-up time. No kernel needs them.
    sys.modules.update(dict.fromkeys(("scipy", "yaml")))  # type: ignore[arg-type]
    assignment: Assignment = next(messages)
    inbox = listen(messages)
    ledger = assignment.ledger
    ledger.publish = publish
    turns = Turns()
    turns.join(*compiled_methods(assignment.role, assignment.instance, ledger, assignment.seed, Deadline()))
    try:
        while not ledger.settled and turns.take_one():
            while not inbox.empty():
                ledger.record(inbox.get(), publish=False)
    finally:
        os._exit(0)
