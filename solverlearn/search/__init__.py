"""The searches, and what runs them: one state, one portfolio and one kind of worker."""
