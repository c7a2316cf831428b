"""What the words of a table say, be they in a header, a cell, a title or a note."""
