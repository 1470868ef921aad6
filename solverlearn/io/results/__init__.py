"""Results as JSON, written and read back."""
