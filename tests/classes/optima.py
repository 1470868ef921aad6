"""The optima that a route reaches, without the time that `learn` spends on shrinking a witness."""

from solverlearn.core.board import Context
from solverlearn.core.deadline import Deadline
from solverlearn.engine.attempt import Attempt
from solverlearn.engine.request import request_for


def optima(sample, concept_class, minimize, max_size, max_errors):
    """The proved value of each goal; None if nothing is within the caps."""
    request = request_for(sample, concept_class, None, minimize, max_errors, max_size)
    attempt, caps = Attempt(sample, request, Context(Deadline())), request.caps(sample)
    for goal in request.goals or (None,):
        board = attempt.board(caps, goal)
        for search in request.route.searches:
            if not board.closed:
                search(attempt.table, board)
        assert board.closed
        if board.best is None:
            return None
        assert concept_class.contains(board.best.concept, sample.frame)
        if goal is not None:
            caps = caps.at(goal, board.lower)
    return [caps[goal] for goal in request.goals]


def check_against(options, sample, concept_class, max_size, max_errors):
    """`options` lists the (size, errors) of concepts, among them all the best."""
    questions = [
        ("size", None, 0),
        ("size", None, max_errors),
        ("errors,size", None, None),
        ("errors", max_size, None),
        ("errors", 2 * max_size, 0),
        ("size,errors", max_size, max_errors),
        ("", 2 * max_size, 0),
        ("", max_size, max_errors),
    ]
    for minimize, size_cap, error_cap in questions:
        expected = [
            [{"size": size, "errors": errors}[goal] for goal in minimize.split(",") if goal]
            for size, errors in options
            if size <= (size_cap or size) and (error_cap is None or errors <= error_cap)
        ]
        reached = optima(sample, concept_class, minimize, size_cap, error_cap)
        assert reached == min(expected, default=None), (concept_class, minimize, size_cap, error_cap)
