"""Read tables of mixes as engineers save them, and write them back with results.

`files` turns bytes into grids; `headers`, `blocks` and `source` turn grids into plain tables; `layout`, `amounts`,
`conditions` and `doubts` say what their columns mean; `account` keeps the fate of every cell.
"""

from mixstrength.tables.account import LeftOut
from mixstrength.tables.answers import parse_columns
from mixstrength.tables.files.grid import Format, Limits, TableTooLargeError
from mixstrength.tables.reading import PlantTests, Results, read_mix, read_mixes, read_plant_tests, read_results
from mixstrength.tables.results import RESULT_COLUMNS, PredictedFile

__all__ = [
    "RESULT_COLUMNS",
    "Format",
    "LeftOut",
    "Limits",
    "PlantTests",
    "PredictedFile",
    "Results",
    "TableTooLargeError",
    "parse_columns",
    "read_mix",
    "read_mixes",
    "read_plant_tests",
    "read_results",
]
