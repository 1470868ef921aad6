"""Searches for decision trees."""
