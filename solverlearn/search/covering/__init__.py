"""Set cover: the one solver, whose bounds come with proofs, and the charts on which tables and functions call it."""
