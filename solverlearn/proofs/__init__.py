"""Certificates: making them, and checking them and every other claim of a result without a solver."""
