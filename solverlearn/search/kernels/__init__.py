"""Compiled inner loops. Loading the first costs a third of a second, so only hard instances do.

Each kernel does a bounded amount of work, releases the GIL, and keeps its state in arrays that the caller owns.
"""
