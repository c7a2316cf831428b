"""The `mixstrength` command."""

import io
import os
import sys
from typing import Any

import click

from .calibrate import calibrate
from .check import check
from .design import design
from .maturity import maturity
from .monitor import monitor
from .plan import plan
from .predict import predict
from .serve import serve
from .sweep import sweep


class _Group(click.Group):
    """Reports the library's errors, and the file system's, in one line."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows, click would turn `--allow-origin *` into the names of files.
        return super().main(*arguments, windows_expand_args=False, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            from mixstrength.errors import MixstrengthError  # not before now: it loads pydantic

            if isinstance(error, MixstrengthError | OSError):
                raise click.ClickException(str(error)) from error
            raise


@click.group(
    "mixstrength",
    cls=_Group,
    commands=[predict, calibrate, monitor, plan, sweep, maturity, check, design, serve],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="mixstrength")
def main() -> None:
    """Predict the compressive strength of slag (ggbfs) and rice husk ash (rha) concrete."""
    # Our matrices are small, and on a busy machine threads only wait for each other. numpy reads these at its import.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(sys.stdout.buffer, io.RawIOBase):  # unbuffered, it would take a short write for a whole one
            sys.stdout = open(sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
        sys.stdout.reconfigure(errors="replace")  # a Windows code page has no ₂ for CO₂
