"""Formulas to and from text, LaTeX and sympy; rewriting them; and whether two are the same function."""
