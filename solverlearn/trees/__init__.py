"""The search for decision trees, by dynamic programming over sets of rows."""
