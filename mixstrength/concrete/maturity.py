"""How age and curing temperature combine."""

from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.fields import STANDARD_AGE_DAYS, STANDARD_TEMPERATURE_C

_GAS_CONSTANT_J_MOL_K = 8.314
_ZERO_C_IN_K = 273.15


def strength_gain(age_days: Floats) -> Floats:
    """The age term of EN 1992-1-1:2004, eq. 3.2: ln f(t)/f(28) = s × this. Zero at 28 days, below 1 at any age."""
    return 1 - np.sqrt(STANDARD_AGE_DAYS / age_days)


@dataclass(frozen=True)
class Maturity:
    """The effect of a temperature that is held over the whole age. Each model stores its own copy."""

    oldest_days: float  # heat never carries a mix past the oldest age in the data
    # Barnett et al., Cem. Concr. Res. 36 (2006) 434: 34 kJ/mol without slag, 60 kJ/mol at 70 %.
    activation_j_mol: float = 34_000.0
    activation_j_mol_per_slag_percent: float = 26_000.0 / 70
    # Below 20 °C, Portland cement slows more than one activation energy allows (Freiesleben Hansen and Pedersen).
    activation_j_mol_per_c_of_cold: float = 1_200.0
    heat_damping: float = 1.3  # a power on the ratio of activation energies, without slag and with it
    # Assumed, from reported losses of 2–31 % at 40–60 °C (doi:10.3390/app9142776).
    heat_loss_per_c: float = 0.005
    full_heat_loss_c: float = 60.0

    def equivalent_age_days(self, age_days: Floats, temperature_c: Floats, slag_percent: Floats) -> Floats:
        """Arrhenius age at 20 °C, as in ASTM C1074.

        Undamped, slag's high activation energy promises 1.6 times the 7-day strength at 45 °C, where 1.15–1.29 was
        measured (doi:10.1186/s40069-020-00437-6). So the gain from heat is damped as slag rises. The loss from cold
        is not.
        """
        by_slag = self.activation_j_mol_per_slag_percent * slag_percent
        by_cold = self.activation_j_mol_per_c_of_cold * (STANDARD_TEMPERATURE_C - temperature_c)
        activation = self.activation_j_mol + np.maximum(by_slag, by_cold)
        warmth = 1 / (STANDARD_TEMPERATURE_C + _ZERO_C_IN_K) - 1 / (temperature_c + _ZERO_C_IN_K)
        in_heat = self.activation_j_mol * (self.activation_j_mol / activation) ** self.heat_damping
        damped = np.where(warmth > 0, in_heat, activation)
        equivalent: Floats = age_days * np.exp(damped * warmth / _GAS_CONSTANT_J_MOL_K)
        return np.minimum(equivalent, np.maximum(age_days, self.oldest_days))

    def heat_retention(self, temperature_c: Floats) -> Floats:
        """The share of its strength that hot-cured concrete keeps, at any slag level.

        The rate of loss builds up to its full value at 60 °C. Applied in full at 45 °C, it would leave plain concrete
        short of its measured 7-day gain.
        """
        excess_c = np.maximum(temperature_c - STANDARD_TEMPERATURE_C, 0)
        built_up = np.minimum(excess_c / (self.full_heat_loss_c - STANDARD_TEMPERATURE_C), 1)
        return 1 - self.heat_loss_per_c * excess_c * built_up
