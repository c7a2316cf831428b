"""From measured results to a model's parameters."""

from .fit_options import FitOptions
from .parameters import fit_parameters

__all__ = ["FitOptions", "fit_parameters"]
