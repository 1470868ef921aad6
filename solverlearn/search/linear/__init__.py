"""Searches for halfspaces."""
