"""Compressive strength of concrete with slag, rice husk ash and other additions."""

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
    from mixstrength.operations.predict import Predictions
    from mixstrength.schemas.calibration import Calibration
    from mixstrength.schemas.designs import Check, Design
    from mixstrength.schemas.maturity import MaturityEstimate
    from mixstrength.schemas.mix import Mix, PlantTest
    from mixstrength.schemas.monitor import Monitoring
    from mixstrength.schemas.plans import Plan
    from mixstrength.schemas.plants import NamedPlant
    from mixstrength.schemas.results import ModelInfo, Prediction, RefusedRow, Sweep

__all__ = [
    "Calibration",
    "Check",
    "Client",
    "Design",
    "FieldError",
    "InvalidInputError",
    "MaturityEstimate",
    "Mix",
    "MixstrengthError",
    "Model",
    "ModelFileError",
    "ModelInfo",
    "Monitoring",
    "NamedPlant",
    "Plan",
    "PlantTest",
    "Prediction",
    "Predictions",
    "RefusedRow",
    "ServiceError",
    "ServiceTimeoutError",
    "ServiceUnavailableError",
    "Sweep",
    "load",
]
_LIGHT_MODULES = ("errors", "schemas.mix", "schemas.results", "schemas.plants", "operations.catalogue")


def __getattr__(name: str) -> object:
    # Imported on first use, so that a server needs no httpx, and `--help` no numpy.
    if name in __all__:
        for module in (*_LIGHT_MODULES, "client" if name == "Client" else "model"):
            if member := getattr(import_module(f"{__name__}.{module}"), name, None):
                return member
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
