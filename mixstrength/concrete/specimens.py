"""The shapes that concrete is tested in."""

from typing import Literal

Specimen = Literal["cylinder", "cube"]

# Strength on each specimen, relative to a cylinder. Cylinder ≈ 0.8 × cube is an approximation.
SPECIMEN_FACTOR: dict[Specimen, float] = {"cylinder": 1.0, "cube": 1 / 0.8}
POSSIBLE_STRENGTH_MPA = (0.1, 2000.0)  # a result typed ten times too large is flagged, not refused
