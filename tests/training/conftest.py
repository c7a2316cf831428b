import pytest
from click.testing import CliRunner
from mixstrength.training.cli import main


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch, tmp_path):
    """The tests must not depend on which public tables this user has fetched."""
    monkeypatch.setattr("mixstrength.training.data.catalogue.default_data_dir", lambda: tmp_path / "cache")


@pytest.fixture
def train():
    """Run `mixstrength-train`, expecting this exit code, and return all that it printed."""

    def run(*arguments, exit_code=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return run
