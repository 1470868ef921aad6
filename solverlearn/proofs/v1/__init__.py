"""Version 1 of the encodings that certificates speak of. Nothing here may change what it produces.

A saved proof names SAT variables by number, so it depends on the order in which each variable is made. This package
therefore shares no code with `reductions` and `encodings`, which are free to change. To certify through another
encoding, add a version beside this one.
"""
