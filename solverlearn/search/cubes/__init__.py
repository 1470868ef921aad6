"""Searches for the smallest two-level formula of a function that is given by cubes.

A term is one set of literals here. After those of the inputs comes one for each output, which says "not for this
output". So a point, which is a row with one output, is in a term when it has all the term's literals, and the smallest
term round some points is their AND.
"""
