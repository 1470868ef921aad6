"""Generators, experiments, and running many jobs."""
