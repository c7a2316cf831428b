"""Where a table stands in its grid: its header, its blocks of records, and the text around them."""
