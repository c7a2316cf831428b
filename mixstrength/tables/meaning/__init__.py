"""What a table's columns hold, as mixes and tests, and what has to be asked about them."""
