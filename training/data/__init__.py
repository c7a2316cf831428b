"""Measured data: the public tables, their readers and cleaning rules, and users' own results."""

from .dataset import Dataset, load

__all__ = ["Dataset", "load"]
