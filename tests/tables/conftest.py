import csv
import io
from collections.abc import Callable

import pytest

import mixstrength
from mixstrength.tables import PredictedFile, predict_file


@pytest.fixture(scope="session")
def slag() -> mixstrength.Model:
    return mixstrength.load("ggbfs")


@pytest.fixture(scope="session")
def predicted(slag: mixstrength.Model) -> Callable[..., PredictedFile]:
    """Predicts a table, for slag unless `family` says otherwise."""
    models = {"ggbfs": slag, "rha": mixstrength.load("rha")}

    def predict(table: str | bytes, family: str = "ggbfs", **options: object) -> PredictedFile:
        content = table.encode() if isinstance(table, str) else table
        return predict_file(content, models[family].context({}), **options)

    return predict


@pytest.fixture(scope="session")
def rows(predicted: Callable[..., PredictedFile]) -> Callable[..., list[dict[str, str]]]:
    """The rows of a table's result, read back from CSV."""

    def read(table: str | bytes, family: str = "ggbfs") -> list[dict[str, str]]:
        text = predicted(table, family, output="csv").content.decode("utf-8-sig")
        separator = text[text.index("predicted_strength_mpa") - 1]
        return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=separator))

    return read
