"""From measured results to a model's parameters."""

from .parameters import fit_parameters
from .plan import Plan

__all__ = ["Plan", "fit_parameters"]
