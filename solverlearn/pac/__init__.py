"""What a fit to the sample says about new rows."""
