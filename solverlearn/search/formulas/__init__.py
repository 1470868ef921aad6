"""Searches for the formula of any shape with the fewest leaves. `synthesis` has them, and `splitting` their engine."""
