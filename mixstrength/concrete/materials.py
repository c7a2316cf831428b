"""The materials of a mix. Each is declared once, and the rest of the product is written over these declarations."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Material:
    name: str
    label: str
    specific_gravity: float  # aggregates are saturated and surface-dry
    carbon_kg_co2e_per_kg: float  # docs/mix-design.md gives the sources
    aliases: tuple[str, ...] = ()  # other names for this very material

    @property
    def mass_field(self) -> str:
        return f"{self.name}_kg_m3"

    @property
    def percent_field(self) -> str:
        """Its mass against the binder's."""
        return f"{self.name}_percent"


CEMENT = Material("cement", "Cement", 3.15, 0.840, ("opc",))
GGBFS = Material("ggbfs", "Slag (GGBFS)", 2.90, 0.155, ("slag", "ggbs"))
RHA = Material("rha", "Rice husk ash", 2.15, 0.103, ("rice husk ash",))
FLY_ASH = Material("fly_ash", "Fly ash", 2.30, 0.022, ("pfa",))
SILICA_FUME = Material("silica_fume", "Silica fume", 2.20, 0.028, ("microsilica",))
METAKAOLIN = Material("metakaolin", "Metakaolin", 2.50, 0.33)
LIMESTONE = Material("limestone", "Limestone powder", 2.70, 0.044, ("limestone filler", "limestone powder"))
WATER = Material("water", "Water", 1.0, 0.00019)
FINE_AGGREGATE = Material("fine_aggregate", "Fine aggregate", 2.63, 0.0078, ("sand",))
COARSE_AGGREGATE = Material("coarse_aggregate", "Coarse aggregate", 2.68, 0.0078, ("gravel",))
SUPERPLASTICIZER = Material("superplasticizer", "Superplasticizer", 1.08, 1.88, ("sp",))

ADDITIONS = (GGBFS, RHA, FLY_ASH, SILICA_FUME, METAKAOLIN, LIMESTONE)
BINDERS = (CEMENT, *ADDITIONS)
MATERIALS = (*BINDERS, WATER, FINE_AGGREGATE, COARSE_AGGREGATE, SUPERPLASTICIZER)
