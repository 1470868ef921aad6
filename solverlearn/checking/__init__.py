"""Checkers of evidence, which share no code with a solver."""
