"""Compiling inner loops with numba, and keeping them on disk. It holds no code of any search or checker."""
