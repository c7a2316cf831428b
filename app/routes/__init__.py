"""The HTTP routes. Each reads its input, calls `Model`, and writes the answer."""
