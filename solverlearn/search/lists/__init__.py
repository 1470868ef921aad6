"""Searches for decision lists."""
