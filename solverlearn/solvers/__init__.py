"""SAT, MaxSAT, LP and MILP solvers behind small interfaces."""
