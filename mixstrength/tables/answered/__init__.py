"""The table that goes back with its results, as a `file` or as one of the `frames` that pandas and polars hold."""
