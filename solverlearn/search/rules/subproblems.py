"""Two searches that pose an easier problem, run a portfolio on it, and pass on what that finds."""

from collections.abc import Sequence
from dataclasses import replace

from solverlearn.core.problem import ERRORS, Candidate
from solverlearn.search.base import Search
from solverlearn.search.contradictions import by_majority
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.rules.noisy.formulas import winners_of, winners_table
from solverlearn.search.state import LazyCertificate, LowerBound, News, SearchState


def any_within_the_cap(searches: Sequence[Search], state: SearchState) -> None:
    """Before anything else is minimised under a cap on the terms, the searches for few terms must meet that cap."""
    if state.incumbent is None:
        inner = state.prerequisite = state.subproblem(replace(state.problem, objective=()), state.table)

        def pass_on(news: News) -> None:
            if isinstance(news, Candidate):
                state.receive(news)
            elif news is inner.refutation:
                state.receive(news._replace(value=None))

        inner.listeners.append(pass_on)
        run_portfolio(searches, inner)


def fit_the_majority(searches: Sequence[Search], state: SearchState) -> None:
    """With no error to spare beyond the unavoidable ones, this is an error-free problem on the rows that outvote."""
    merged, cap = state.table.merged, state.constraints.errors or 0
    margins = abs(merged.margins[merged.margins != 0])
    if not len(margins) or cap >= merged.unavoidable + margins.min():
        return
    table, rows = state.shared(winners_table), winners_of(state.table)
    inner = state.subproblem(replace(state.problem.capped(ERRORS, 0), sample=table.sample), table)

    def lifted(certificate: LazyCertificate) -> LazyCertificate:
        return lambda: by_majority(certificate(), state.table, rows)

    def pass_on(news: News) -> None:
        if isinstance(news, Candidate):
            state.offer_concept(news.concept, news.search)
        elif isinstance(news, LowerBound):
            state.receive(news._replace(certificate=lifted(news.certificate)))

    if state.incumbent is not None:
        inner.offer_concept(state.incumbent.concept, state.incumbent.search)
    inner.listeners.append(pass_on)
    run_portfolio(searches, inner)
