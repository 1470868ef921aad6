"""Searches for rules: a smallest DNF, seen as a cover of the positives, and a single conjunction. See `searches`."""
