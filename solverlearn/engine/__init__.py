"""Learning, minimising, comparing and verifying, each written once for all classes."""
