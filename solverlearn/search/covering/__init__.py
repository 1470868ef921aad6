"""Covering with every column at hand: listing the primes, and a set-cover solver whose bounds come with proofs.

Nothing here knows a search state, so it serves tables and functions alike.
"""
