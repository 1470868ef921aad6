"""What the cells of a table mean. Files and data frames are both typed here."""
