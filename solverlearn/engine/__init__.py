"""Learning, minimising and comparing, each written once for all classes."""
