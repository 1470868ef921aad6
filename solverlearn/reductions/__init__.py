"""Composable reductions between learning problems."""
