import httpx
import pytest

import mixstrength
from tests.servers import serving
from tests.tables.support import records


@pytest.fixture(scope="session")
def slag():
    return mixstrength.load("ggbfs")


@pytest.fixture(scope="session")
def http():
    with serving() as server, httpx.Client(base_url=server.url) as client:
        yield client


@pytest.fixture(scope="session")
def predicted(slag):
    """Predicts a table, for slag unless `family` says otherwise."""
    models = {"ggbfs": slag, "rha": mixstrength.load("rha")}

    def predict(table, family="ggbfs", **options):
        return models[family].predict_file(table.encode() if isinstance(table, str) else table, **options)

    return predict


@pytest.fixture(scope="session")
def rows(predicted):
    """The rows of a table's result, read back from CSV."""
    return lambda table, family="ggbfs", **options: records(predicted(table, family, output="csv", **options).content)
