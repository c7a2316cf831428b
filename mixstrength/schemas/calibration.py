"""What `calibrate` returns."""

from pydantic import Field

from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import optional
from mixstrength.schemas.base import Result
from mixstrength.schemas.results import MixWarning, ModelTag


class TestReview(Result):
    """One plant test, beside what the model expects of it."""

    __test__ = False  # not a pytest class

    index: int = Field(description="Position in plant_tests, from 0.")
    id: str | int | None = optional()
    line: int | None = optional("In the table that the test was read from.")
    batch: str | int | None = optional()
    mix_code: str | int | None = optional()
    cast_on: str | None = optional()
    strength_mpa: float
    uncalibrated_mpa: float = Field(description="The prediction without plant tests.")
    calibrated_mpa: float = Field(description="The prediction with all of them, for a new batch at the present level.")
    suspect: bool
    age_days: float
    water_binder_ratio: float
    replacement_percent: float
    curing_temperature_c: float
    air_percent: float
    addition_percents: dict[str, float] = Field(description="Those that it holds, by their fields.")
    warnings: list[MixWarning]


class MixReview(Result):
    """The results of one mix design at about one age and curing. Suspect ones are left out."""

    id: str | int | None = optional("That of its first test.")
    mix_code: str | int | None = optional()
    design: int = Field(description="The same for all ages of one design. From 0, in the order of their first tests.")
    first_test: int = Field(description="Position in plant_tests, from 0.")
    age_days: float
    curing_temperature_c: float
    water_binder_ratio: float
    replacement_percent: float
    count: int
    mean_mpa: float
    standard_deviation_mpa: float | None = Field(description="Null for one result.")
    uncalibrated_mpa: float
    calibrated_mpa: float


class Suspect(Result):
    index: int = Field(description="Position in plant_tests, from 0.")
    id: str | int | None = optional()
    line: int | None = optional()
    batch: str | int | None = optional()
    mix_code: str | int | None = optional()
    cast_on: str | None = optional()
    age_days: float
    strength_mpa: float
    expected_mpa: float = Field(description="What the other batches give for its mix, at its age and on its day.")


class Shift(Result):
    """A lasting step in the plant's level, as after a change of cement."""

    began_on: str = Field(description="The first casting date at the new level.")
    change_percent: float


class Calibration(Result):
    specimen: Specimen
    test_count: int
    mix_count: int = Field(description="Of mix designs.")
    batch_count: int
    bias_percent: float = Field(description="How far the plant lies above (+) or below the uncalibrated model.")
    scatter_percent: float = Field(description="The standard deviation between batches of one mix, at 28 days.")
    rmse_without_tests_mpa: float
    rmse_with_tests_mpa: float | None = Field(description="Each mix predicted from the others; null for one mix.")
    r_squared_without_tests: float | None = Field(description="Of the same results; null if they are all alike.")
    r_squared_with_tests: float | None
    suspect_tests: list[int] = Field(description="Positions in plant_tests. They say little about other batches.")
    suspects: list[Suspect]
    shifts: list[Shift] = Field(description="Oldest first. Predictions are at the level since the last.")
    mixes: list[MixReview]
    tests: list[TestReview]
    model: ModelTag
