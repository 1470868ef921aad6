"""CNF and LP as plain data."""
