"""The search for a smallest DNF, seen as a cover of the positives."""
