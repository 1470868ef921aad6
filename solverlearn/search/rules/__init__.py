"""Searches for rules: a smallest DNF, seen as a cover of the positives, and a single conjunction.

`searches` lists them, and `covering` holds what they share. The covering LP is driven by `covering_lp`, which calls
`column_generation` for the root, `pool` for the terms met so far, and `branch_and_price` with `node_lp` for the tree.
`noisy` has the searches that allow errors.
"""
