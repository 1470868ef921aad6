"""Formulas that may get some rows wrong: the fewest errors at a size, or the least size within so many errors."""

from solverlearn.cover.noisy.search import search_noisy, search_one_term

__all__ = ["search_noisy", "search_one_term"]
