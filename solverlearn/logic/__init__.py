"""What a formula means beyond the sample: whether two are the same function, and the shortest way to write one."""
