"""Read tables of mixes as engineers save them, and write them back with results.

The rooms are the steps: `files` turns bytes into grids, `structure` finds the tables in them, `meaning` reads those as
mixes and tests, and `answered` gives them back. All read text by `words`. `account` keeps the fate of each cell.
"""

from mixstrength.tables.account import LeftOut
from mixstrength.tables.answered.file import RESULT_COLUMNS, PredictedFile
from mixstrength.tables.files.grid import Format, Limits, TableTooLargeError
from mixstrength.tables.meaning.plant_tests import PlantTests
from mixstrength.tables.reading import read_mix, read_mix_designs, read_mixes, read_plant_tests, read_results
from mixstrength.tables.words.given_columns import parse_columns

__all__ = [
    "RESULT_COLUMNS",
    "Format",
    "LeftOut",
    "Limits",
    "PlantTests",
    "PredictedFile",
    "TableTooLargeError",
    "parse_columns",
    "read_mix",
    "read_mix_designs",
    "read_mixes",
    "read_plant_tests",
    "read_results",
]
