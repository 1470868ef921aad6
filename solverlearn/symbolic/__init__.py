"""Formulas to and from text and sympy. Sympy itself is imported only where it is called."""
