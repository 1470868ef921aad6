"""The checkers' inner loops. Each runs in the interpreter at first, so that a small certificate needs no compiler.

Compiled code checks neither bounds nor overflow. So no number from a file is ever an index here, and each is held to a
range before it is added up.
"""
