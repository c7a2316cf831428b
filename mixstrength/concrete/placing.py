"""What can be placed, and what to weigh out. Slump cannot be predicted from proportions, so the rules are rough."""

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.fields import WATER_BINDER
from mixstrength.concrete.materials import BINDERS, METAKAOLIN, RHA, SILICA_FUME, SUPERPLASTICIZER, WATER
from mixstrength.concrete.mixes import Mixes

MOST_BINDER_KG_M3 = 550.0
MOST_PASTE_PERCENT = 38.0
# Without a superplasticizer: the least w/b, and the most of each fine pozzolan alone, in % of the binder.
LEAST_WATER_BINDER = 0.40
_MOST_FINE_PERCENT = {SILICA_FUME: 5.0, METAKAOLIN: 10.0, RHA: 15.0}
_LEAST_DOSE_PERCENT = 0.1
_DEMAND_OF_FINES = 0.25  # assumed: a full load of them stiffens a mix as much as going from w/b 0.53 to 0.40


def paste_percent(mixes: Mixes) -> Floats:
    """Binder, water and admixture, as a share of 1 m³."""
    paste = (*BINDERS, WATER, SUPERPLASTICIZER)
    litres: Floats = np.sum([mixes.column(each.mass_field) / each.specific_gravity for each in paste], axis=0)
    return litres / 10


def fines_load(mixes: Mixes) -> Floats:
    """Silica fume, metakaolin and RHA together, where 1 is the most that can be placed without a superplasticizer."""
    load: Floats = np.sum([mixes.column(each.percent_field) / most for each, most in _MOST_FINE_PERCENT.items()], 0)
    return load


def is_plasticized(mixes: Mixes) -> Bools:
    return mixes.column(SUPERPLASTICIZER.percent_field) >= _LEAST_DOSE_PERCENT


def admixture_demand(mixes: Mixes) -> Floats:
    """An order among mixes, from those that need least superplasticizer to those that need most."""
    return LEAST_WATER_BINDER / mixes.column(WATER_BINDER) + _DEMAND_OF_FINES * fines_load(mixes)


def dose_curve(mixes: Mixes) -> tuple[Floats, Floats]:
    """These mixes' demands in order, and the never-falling dose, in % of binder, that lies closest to theirs.

    It is level unless the mixes that need more are also given more.
    """
    demand, dose = admixture_demand(mixes), mixes.column(SUPERPLASTICIZER.percent_field)
    order = np.lexsort([-dose, demand.round(3)])
    most_so_far, least_to_come = np.maximum.accumulate(dose[order]), np.minimum.accumulate(dose[order][::-1])[::-1]
    return demand.round(3)[order], (most_so_far + least_to_come) / 2


def wet_mass_kg(surface_dry_kg: Floats, moisture_percent: float, absorption_percent: float) -> Floats:
    """ACI 211.1: an aggregate as it stands in the bin. Both percentages are of its oven-dry mass."""
    return surface_dry_kg * (100 + moisture_percent) / (100 + absorption_percent)
