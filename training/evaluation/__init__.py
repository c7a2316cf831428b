"""Nested evaluation of the recipes, with and without plant tests."""

from .report import evaluate

__all__ = ["evaluate"]
