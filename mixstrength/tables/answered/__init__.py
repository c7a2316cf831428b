"""The table that goes back, with its results."""
