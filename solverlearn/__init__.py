"""solverlearn."""
