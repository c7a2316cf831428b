"""How age and curing temperature combine."""

from dataclasses import dataclass

import numpy as np

from mixstrength.concrete.arrays import Floats, Ints
from mixstrength.concrete.fields import AGE, INPUT_NAMED, STANDARD_AGE_DAYS, STANDARD_TEMPERATURE_C
from mixstrength.errors import InvalidInputError

POSSIBLE_LOGGED_C = (-50.0, 100.0)
MOST_LOGGED_HOURS = 24 * INPUT_NAMED[AGE].highest
FREEZING_C = 0.0
FROST_PROOF_MPA = 3.5  # ACI 306: concrete that freezes before it has this strength is damaged

_NORMAL_S = 0.25  # EN 1992-1-1:2004, eq. 3.2, for normal cement
_UNSET_DAYS = 0.01  # the age function has no value at 0, and at this age there is no strength
_GAS_CONSTANT_J_MOL_K = 8.314
_ZERO_C_IN_K = 273.15


def strength_gain(age_days: Floats) -> Floats:
    """The age term of EN 1992-1-1:2004, eq. 3.2: ln f(t)/f(28) = s × this. Zero at 28 days, below 1 at any age."""
    return 1 - np.sqrt(STANDARD_AGE_DAYS / age_days)


@dataclass(frozen=True)
class TemperatureLog:
    """Readings in the concrete, by hours from casting. `lines` are their lines in a file, by which one is refused."""

    hours: Floats
    temperature_c: Floats
    lines: Ints | None = None

    def __post_init__(self) -> None:
        if not len(self.hours):
            raise InvalidInputError.at("log", "must have at least one reading", "too_few")
        for name, (least, most) in {"hours": (0, MOST_LOGGED_HOURS), "temperature_c": POSSIBLE_LOGGED_C}.items():
            values = getattr(self, name)
            for row in np.flatnonzero(~((values >= least) & (values <= most)))[:1]:
                message = f"{name} must be between {least:g} and {most:g}, not {values[row]:g}"
                raise InvalidInputError.at(self._field(row, name), message, "out_of_bounds", min=least, max=most)
        for row in np.flatnonzero(np.diff(self.hours) < 0)[:1] + 1:
            message = f"the log runs backward, from {self.hours[row - 1]:g} to {self.hours[row]:g} hours"
            raise InvalidInputError.at(self._field(row, "hours"), message, "log_runs_backward")

    def _field(self, row: int, name: str) -> str:
        return f"log.{row}.{name}" if self.lines is None else f"line {self.lines[row]}"


@dataclass(frozen=True)
class Maturity:
    """The effect of curing temperature. Each model stores its own copy."""

    oldest_days: float  # heat never carries a mix past the oldest age in the data
    # Barnett et al., Cem. Concr. Res. 36 (2006) 434: 34 kJ/mol without slag, 60 kJ/mol at 70 %.
    activation_j_mol: float = 34_000.0
    activation_j_mol_per_slag_percent: float = 26_000.0 / 70
    # Below 20 °C, Portland cement slows more than one activation energy allows. Freiesleben Hansen and Pedersen give
    # 1.47 kJ/mol for each °C; this is set from series cured at 5 and 10 °C.
    activation_j_mol_per_c_of_cold: float = 1_200.0
    heat_damping: float = 1.3  # a power on the ratio of activation energies, without slag and with it
    # Assumed, from reported losses of 2–31 % at 40–60 °C (doi:10.3390/app9142776).
    heat_loss_per_c: float = 0.005
    full_heat_loss_c: float = 60.0

    def equivalent_age_days(self, age_days: Floats, temperature_c: Floats, slag_percent: Floats) -> Floats:
        """At a temperature that is held over the whole age."""
        return self.capped(age_days * self.rate(temperature_c, slag_percent), age_days)

    def capped(self, equivalent_age_days: Floats, age_days: Floats) -> Floats:
        return np.minimum(equivalent_age_days, np.maximum(age_days, self.oldest_days))

    def rate(self, temperature_c: Floats, slag_percent: Floats) -> Floats:
        """Days at 20 °C for each day at this temperature: Arrhenius' factor, as in ASTM C1074.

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
        rate: Floats = np.exp(damped * warmth / _GAS_CONSTANT_J_MOL_K)
        return rate

    def heat_retention(self, temperature_c: Floats) -> Floats:
        """The share of its strength that hot-cured concrete keeps, at any slag level.

        The rate of loss builds up to its full value at 60 °C. Applied in full at 45 °C, it would leave plain concrete
        short of its measured 7-day gain.
        """
        excess_c = np.maximum(temperature_c - STANDARD_TEMPERATURE_C, 0)
        built_up = np.minimum(excess_c / (self.full_heat_loss_c - STANDARD_TEMPERATURE_C), 1)
        return 1 - self.heat_loss_per_c * excess_c * built_up


class Curing:
    """A log, reduced so that any moment of it is one age at one temperature.

    The equivalent age is the sum of ASTM C1074, over each interval at its mean temperature. The lasting effects of
    temperature do not add up in that way, so they are those of the mean temperature at which strength was gained.
    The first reading stands for the time before it.
    """

    def __init__(self, log: TemperatureLog, maturity: Maturity, slag_percent: Floats) -> None:
        self._maturity, self._slag_percent = maturity, slag_percent
        self._hours = np.append(0, log.hours)
        mean_c = (np.append(log.temperature_c[0], log.temperature_c[:-1]) + log.temperature_c) / 2
        rate = maturity.rate(mean_c, slag_percent) * (mean_c >= FREEZING_C)
        self._equivalent_days = np.append(0, np.cumsum(rate * np.diff(self._hours) / 24))
        self._gained = _share_gained(self._equivalent_days)
        self._gained_c = np.append(0, np.cumsum(mean_c * np.diff(self._gained)))

    def equivalent_age_days(self, hours: Floats) -> Floats:
        return self._maturity.capped(np.interp(hours, self._hours, self._equivalent_days), hours / 24)

    def as_constant(self, hours: Floats) -> tuple[Floats, Floats]:
        """The age in days, and the constant temperature, that match the log up to each of these hours."""
        uncapped = np.interp(hours, self._hours, self._equivalent_days)
        gained = _share_gained(uncapped)
        gained_c = np.interp(gained, self._gained, self._gained_c)
        mean_c = np.divide(gained_c, gained, out=np.full(len(hours), STANDARD_TEMPERATURE_C), where=gained > 0).round(6)
        rate = self._maturity.rate(mean_c, self._slag_percent)
        age_days = np.minimum(uncapped / rate, np.maximum(hours / 24, self.equivalent_age_days(hours) / rate))
        return np.maximum(age_days.round(6), _UNSET_DAYS), mean_c


def _share_gained(equivalent_age_days: Floats) -> Floats:
    """Of the 28-day strength, for normal cement."""
    return np.exp(_NORMAL_S * strength_gain(np.maximum(equivalent_age_days, 1e-9)))
