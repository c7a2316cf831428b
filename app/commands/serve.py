"""`mixstrength serve`."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from .options import Command, chosen_model, model_options

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _setting(name: str, default: object, kind: Any, meaning: str, **more: Any) -> Callable[[Command], Command]:
    """An option that is also an environment variable."""
    variable = f"MIXSTRENGTH_{name.upper().replace('-', '_')}"
    shown: dict[str, Any] = {"show_envvar": True, "show_default": True, "help": meaning}
    return click.option(f"--{name}", default=default, type=kind, envvar=variable, **shown, **more)


@click.command(epilog="With MIXSTRENGTH_API_KEYS=KEY,KEY set, callers must send `Authorization: Bearer KEY`.")
@_setting("host", "127.0.0.1", str, "Address to listen on.")
@_setting("port", 8000, click.IntRange(0, 65535), "0 picks a free one.")
@_setting("workers", 1, click.IntRange(1), "Processes; one a core is enough.")
@_setting("plants", None, _FOLDER, "A folder with a table of results for each plant that requests may name.")
@_setting("allow-origin", (), str, "A web site whose pages may call the service.", multiple=True, metavar="URL")
@_setting("root-path", None, str, "The path that a proxy serves this under.", metavar="/PREFIX")
@_setting("max-batches", 8, click.IntRange(1), "Large batches that a worker holds at once. More get 503.")
@_setting("stall-timeout-s", 30, float, "How long a caller may stop sending a body, or reading an answer.")
@model_options
def serve(port: int, workers: int, **options: Any) -> None:
    """Serve the HTTP API and the web page."""
    options["recipe"], options["models"] = chosen_model(options["recipe"], options["models"])
    options["allow_origin"] = ",".join(options["allow_origin"])
    # Workers inherit the environment, and Prometheus reads it when it is imported.
    for name, value in options.items():
        os.environ[f"MIXSTRENGTH_{name.upper()}"] = "" if value is None else str(value)
    with ExitStack() as cleanup:
        if workers > 1:
            from tempfile import TemporaryDirectory

            os.environ["PROMETHEUS_MULTIPROC_DIR"] = cleanup.enter_context(TemporaryDirectory(prefix="mixstrength-"))
        from ..runtime import server
        from ..settings import Settings

        settings, host = Settings.from_environment(), options["host"]
        if settings.has_open_plants and not server.is_private(host):
            raise click.UsageError(
                f"--plants on {host!r} would give your results to whoever can reach it: "
                "set MIXSTRENGTH_API_KEYS, or listen on 127.0.0.1"
            )
        import_module("..main", __package__)  # loads the models, so that a bad one stops us here and not in each worker
        server.run(host, port, workers, settings.stall_timeout_s)
