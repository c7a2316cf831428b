"""The shipped models, and real servers, for any test."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack

import pytest

import mixstrength
from tests.servers import Server, serving


@pytest.fixture(scope="session")
def server() -> Iterator[Server]:
    """`mixstrength serve` with its defaults, shared by every test."""
    with serving() as shared:
        yield shared


@pytest.fixture(scope="session")
def server_url(server: Server) -> str:
    return server.url


@pytest.fixture
def start_server() -> Iterator[Callable[..., Server]]:
    """Start a server of one's own: `start_server("--workers", "2", env={...}, cwd=...)`. It has `url` and `stop()`."""
    with ExitStack() as servers:
        yield lambda *options, **settings: servers.enter_context(serving(*options, **settings))


@pytest.fixture(scope="session", params=["ggbfs", "rha"])
def model(request):
    return mixstrength.load(request.param)


@pytest.fixture(scope="session")
def ggbfs():
    return mixstrength.load("ggbfs")


@pytest.fixture(scope="session")
def rha():
    return mixstrength.load("rha")
