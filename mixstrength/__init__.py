"""Compressive strength of slag and rice husk ash concrete."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mixstrength.client import Client
    from mixstrength.errors import (
        FieldError,
        InvalidInputError,
        MixstrengthError,
        ModelFileError,
        ServiceError,
        ServiceTimeoutError,
        ServiceUnavailableError,
    )
    from mixstrength.model import Model, load
    from mixstrength.schemas.results import Calibration, Check, Design, ModelInfo, Prediction, RefusedRow, Sweep

__all__ = [
    "Calibration",
    "Check",
    "Client",
    "Design",
    "FieldError",
    "InvalidInputError",
    "MixstrengthError",
    "Model",
    "ModelFileError",
    "ModelInfo",
    "Prediction",
    "RefusedRow",
    "ServiceError",
    "ServiceTimeoutError",
    "ServiceUnavailableError",
    "Sweep",
    "load",
]


def __getattr__(name: str) -> object:
    # Imported on first use, so that a client needs no numpy, a server no httpx, and `--help` neither.
    if name in __all__:
        for module in ("errors", "schemas.results", "client" if name == "Client" else "model"):
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
