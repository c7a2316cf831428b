"""The materials of a mix. Each is declared once, and the rest of the product is written over these declarations."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Material:
    name: str
    label: str
    specific_gravity: float  # aggregates are saturated and surface-dry
    carbon_kg_co2e_per_kg: float  # docs/mix-design.md gives the sources
    aliases: tuple[str, ...] = ()  # other names for this very material
    # Its names in a table, as a pattern over lower-case words without accents, units, or words such as "content".
    headers: str = field(default="", compare=False, repr=False)

    @property
    def mass_field(self) -> str:
        return f"{self.name}_kg_m3"

    @property
    def percent_field(self) -> str:
        """Its mass against the binder's."""
        return f"{self.name}_percent"


_AGG = r"agg(?:regates?|r|s)?"

CEMENT = Material(
    "cement",
    "Cement",
    3.15,
    0.840,
    ("opc",),
    headers=r"c|o?pc|(?:ordinary )?(?:portland )?cement(?: o?pc)?|zement|ciment|[ce]{2}mento",
)
GGBFS = Material(
    "ggbfs",
    "Slag (GGBFS)",
    2.90,
    0.155,
    ("slag", "ggbs"),
    headers=r"(?:ground )?(?:granulated )?(?:blast ?furnace )?slag(?: cement| powder)?"
    r"|g?g?bfs|g?gbs|huttensand|escoria",
)
RHA = Material("rha", "Rice husk ash", 2.15, 0.103, ("rice husk ash",), headers=r"rha|rice (?:husk|hull) ash")
FLY_ASH = Material(
    "fly_ash",
    "Fly ash",
    2.30,
    0.022,
    ("pfa",),
    headers=r"fly ?ash|pfa|pulveri[sz]ed fuel ash|flugasche|cendres? volantes?|cenizas? volantes?",
)
SILICA_FUME = Material(
    "silica_fume",
    "Silica fume",
    2.20,
    0.028,
    ("microsilica",),
    headers=r"(?:condensed )?silica ?fume|micro ?silica|c?sf|silikastaub|humo de silice",
)
METAKAOLIN = Material("metakaolin", "Metakaolin", 2.50, 0.33, headers=r"meta ?kaolin|mk|hrm")
LIMESTONE = Material(
    "limestone",
    "Limestone powder",
    2.70,
    0.044,
    ("limestone filler", "limestone powder"),
    headers=r"(?:ground )?lime ?stone(?: powder| filler| fines)?|lsp|lp|kalksteinmehl",
)
WATER = Material(
    "water",
    "Water",
    1.0,
    0.00019,
    headers=r"w|(?:(?:free|mix|mixing|eff|effective|net|unit) )?water(?: eff)?|wasser|eau|agua",
)
FINE_AGGREGATE = Material(
    "fine_aggregate",
    "Fine aggregate",
    2.63,
    0.0078,
    ("sand",),
    headers=rf"(?:nfa|fagg|fine(?: ?{_AGG})?|(?:fine |coarse |m )?sand)(?: sand| fa)?|{_AGG} fine|sable|arena",
)
COARSE_AGGREGATE = Material(
    "coarse_aggregate",
    "Coarse aggregate",
    2.68,
    0.0078,
    ("gravel",),
    headers=rf"(?:n?c ?a|cagg|coarse(?: ?{_AGG})?|gravel|stone)(?: gravel| stone| ca)?|{_AGG} coarse|kies|grava",
)
SUPERPLASTICIZER = Material(
    "superplasticizer",
    "Superplasticizer",
    1.08,
    1.88,
    ("sp",),
    headers=r"sp|hrwra?|pce|super ?plastic|(?:super ?)?plastici[sz]ers?|(?:high range )?water reducer|fliessmittel",
)

ADDITIONS = (GGBFS, RHA, FLY_ASH, SILICA_FUME, METAKAOLIN, LIMESTONE)
BINDERS = (CEMENT, *ADDITIONS)
MATERIALS = (*BINDERS, WATER, FINE_AGGREGATE, COARSE_AGGREGATE, SUPERPLASTICIZER)
