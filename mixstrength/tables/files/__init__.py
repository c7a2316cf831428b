"""Each format of file, to plain grids of cells and back. Nothing here knows what a cell means."""
