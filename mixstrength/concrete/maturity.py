"""How age and curing temperature combine."""

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import STANDARD_AGE_DAYS, STANDARD_TEMPERATURE_C

_GAS_CONSTANT_J_MOL_K = 8.314
_ZERO_C_IN_K = 273.15
# Barnett et al., Cem. Concr. Res. 36 (2006) 434: 34 kJ/mol without slag, 60 kJ/mol at 70 %.
_PLAIN_ACTIVATION_J_MOL = 34_000.0
_ACTIVATION_J_MOL_PER_SLAG_SHARE = 26_000.0 / 0.7
# Assumed, from reported losses of 2–31 % at 40–60 °C (doi:10.3390/app9142776).
_HEAT_LOSS_PER_C = 0.005
_FULL_HEAT_LOSS_C = 60.0


def strength_gain(age_days: Floats) -> Floats:
    """The age term of EN 1992-1-1:2004, eq. 3.2: ln f(t)/f(28) = s × this. Zero at 28 days, below 1 at any age."""
    return 1 - np.sqrt(STANDARD_AGE_DAYS / age_days)


def equivalent_age_days(age_days: Floats, temperature_c: Floats, slag_share: Floats, oldest_days: float) -> Floats:
    """Arrhenius age at 20 °C, as in ASTM C1074, for a temperature held over the whole age.

    Undamped, slag's high activation energy promises 1.6 times the 7-day strength at 45 °C, where 1.15–1.29 was
    measured (doi:10.1186/s40069-020-00437-6). So the gain from heat is damped as slag rises, and heat never carries
    a mix past `oldest_days`. The loss from cold is not damped.
    """
    activation = _PLAIN_ACTIVATION_J_MOL + _ACTIVATION_J_MOL_PER_SLAG_SHARE * slag_share
    warmth = 1 / (STANDARD_TEMPERATURE_C + _ZERO_C_IN_K) - 1 / (temperature_c + _ZERO_C_IN_K)
    damped = np.where(warmth > 0, _PLAIN_ACTIVATION_J_MOL**2 / activation, activation)
    equivalent: Floats = age_days * np.exp(damped * warmth / _GAS_CONSTANT_J_MOL_K)
    return np.minimum(equivalent, np.maximum(age_days, oldest_days))


def heat_retention(temperature_c: Floats) -> Floats:
    """The share of its strength that hot-cured concrete keeps, at any slag level.

    The rate of loss builds up to its full value at 60 °C. Applied in full at 45 °C, it would leave plain concrete
    short of its measured 7-day gain.
    """
    excess_c = np.maximum(temperature_c - STANDARD_TEMPERATURE_C, 0)
    return 1 - _HEAT_LOSS_PER_C * excess_c * np.minimum(excess_c / (_FULL_HEAT_LOSS_C - STANDARD_TEMPERATURE_C), 1)
