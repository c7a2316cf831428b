"""`mixstrength serve`."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from .options import Command, chosen_model, model_options

if TYPE_CHECKING:
    from mixstrength.schemas.options import Recipe

_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "POLARS_MAX_THREADS")


def _setting(name: str, default: str | int, kind: Any, meaning: str) -> Callable[[Command], Command]:
    """An option that is also an environment variable."""
    variable = f"MIXSTRENGTH_{name.upper().replace('-', '_')}"
    return click.option(
        f"--{name}", default=default, type=kind, envvar=variable, show_envvar=True, show_default=True, help=meaning
    )


@click.command()
@_setting("host", "127.0.0.1", str, "Address to listen on.")
@_setting("port", 8000, click.IntRange(0, 65535), "0 picks a free one.")
@_setting("workers", 1, click.IntRange(1), "Processes; one a core is enough.")
@_setting("max-batches", 8, click.IntRange(1), "Large batches that a worker holds at once. More get 503.")
@model_options
def serve(host: str, port: int, workers: int, max_batches: int, recipe: "Recipe | None", models: Path | None) -> None:
    """Serve the HTTP API and the web page."""
    recipe, models = chosen_model(recipe, models)
    # Workers inherit the environment, and numpy and Prometheus read it when they are imported.
    settings = {"RECIPE": recipe, "MODELS": models, "MAX_BATCHES": max_batches}
    os.environ.update({f"MIXSTRENGTH_{name}": str(value or "") for name, value in settings.items()})
    for variable in _ONE_THREAD:
        os.environ.setdefault(variable, "1")
    with ExitStack() as cleanup:
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = cleanup.enter_context(TemporaryDirectory(prefix="mixstrength-"))
        import_module("..main", __package__)  # loads the models, so that a bad one stops us here and not in each worker
        from ..runtime import server

        server.run(host, port, workers)
