"""Nested evaluation of the recipes, with and without plant tests."""
