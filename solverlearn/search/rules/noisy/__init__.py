"""Formulas that may get some rows wrong: the fewest errors at a size, or the least size within so many errors."""
