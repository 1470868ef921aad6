"""The concept classes: one module each, and the table that lists them."""
