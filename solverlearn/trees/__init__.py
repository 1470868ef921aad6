"""The searches for decision trees, and for decision lists, which are trees with one long path."""
