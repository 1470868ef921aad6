"""Pages and plots. These need the `report` extra."""
