from collections.abc import Iterator

import httpx
import pytest

import mixstrength
from mixstrength.strength.families import FAMILIES


@pytest.fixture(scope="session")
def http(server_url: str) -> Iterator[httpx.Client]:
    with httpx.Client(base_url=server_url, timeout=60) as client:
        yield client


@pytest.fixture(scope="session")
def client(server_url: str) -> Iterator[mixstrength.Client]:
    with mixstrength.Client(server_url) as client:
        yield client


@pytest.fixture(scope="session", params=list(FAMILIES))
def family(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture(scope="session")
def model(family: str) -> mixstrength.Model:
    return mixstrength.load(family)
