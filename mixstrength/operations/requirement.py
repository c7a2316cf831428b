"""Turn a target or a specification into what a mix must do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats
from mixstrength.concrete.codes import aci, en206
from mixstrength.concrete.fields import (
    AGE,
    STANDARD_AGE_DAYS,
    STANDARD_CURING_C,
    STANDARD_TEMPERATURE_C,
    TEMPERATURE,
    WATER_BINDER,
)
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import SPECIMEN_FACTOR, Specimen
from mixstrength.errors import InvalidInputError
from mixstrength.operations.context import Context
from mixstrength.schemas.designs import RuleResult
from mixstrength.schemas.specifications import AciSpecification, EnSpecification

NOTE = "A prediction chooses trial mixes. It never replaces testing."


@dataclass(frozen=True)
class Cap:
    """A code's upper limit on one column of a mix."""

    column: str
    most: float
    rule: str
    edition: str

    def met(self, mixes: Mixes) -> Bools:
        return mixes.column(self.column) <= self.most + 1e-9


@dataclass
class Requirement:
    """`mean_mpa` is on the request's specimen. It comes from the plant's scatter, never from the model's error."""

    mean_mpa: float
    edition: str
    derivation: str
    caps: list[Cap] = field(default_factory=list)
    unseen: list[RuleResult] = field(default_factory=list)  # rules about what the models cannot see
    needs_air: bool = False
    remarks: list[str] = field(default_factory=list)


def requirement_of(request: Mapping[str, Any], mix: Mixes, specimen: Specimen) -> Requirement:
    if ("target_mean_mpa" in request) == ("specification" in request):
        raise InvalidInputError.at("specification", "give either target_mean_mpa or specification")
    if "target_mean_mpa" in request:
        return Requirement(request["target_mean_mpa"], "the user's target", "the target as given")
    specification = request["specification"]
    return (_aci if specification["code"] == "aci" else _en206)(specification, mix, specimen)


class Credit:
    """The strength that counts toward a requirement: as cured or, where that is lower, without heat beyond the data."""

    def __init__(self, context: Context, mixes: Mixes) -> None:
        hottest_c = context.predictor.rules.covered_c[1]
        hottest_c = STANDARD_TEMPERATURE_C if hottest_c == STANDARD_CURING_C[1] else hottest_c
        self.as_cured = context.estimate(mixes)
        self.withholds_heat = bool((mixes.column(TEMPERATURE) > hottest_c).any())
        self._estimates = [self.as_cured]
        if self.withholds_heat:
            unheated = mixes.replace(curing_temperature_c=np.minimum(mixes.column(TEMPERATURE), hottest_c))
            self._estimates.append(context.estimate(unheated))

    def median_mpa(self, row: int) -> float:
        return min(float(each.strengths_mpa[0, row]) for each in self._estimates)

    def probability_of_mean(self, required_mpa: float, row: int) -> float:
        return min(each.probability_of_mean(required_mpa, row) for each in self._estimates)

    def assured_mean_mpa(self, confidence: float) -> Floats:
        assured: Floats = np.min([each.assured_mean_mpa(confidence) for each in self._estimates], axis=0)
        return assured


def _aci(specification: AciSpecification, mix: Mixes, specimen: Specimen) -> Requirement:
    if ("specified_strength_mpa" in specification) == ("specified_strength_psi" in specification):
        raise InvalidInputError.at("specification", "give either specified_strength_mpa or specified_strength_psi")
    if ("standard_deviation_mpa" in specification) != ("test_count" in specification):
        raise InvalidInputError.at("specification", "a record needs both standard_deviation_mpa and test_count")
    unit: aci.Unit = "MPa" if "specified_strength_mpa" in specification else "psi"
    given = specification["specified_strength_mpa"] if unit == "MPa" else specification["specified_strength_psi"]
    mpa_per_unit = (1.0 if unit == "MPa" else aci.MPA_PER_PSI) * SPECIMEN_FACTOR[specimen]
    classes = list(dict.fromkeys(specification.get("exposure_classes", [])))

    specified = max([given, *(aci.min_specified_strength(exposure, unit) for exposure in classes)])
    if "test_count" in specification:
        deviation = specification["standard_deviation_mpa"] / mpa_per_unit
        required = aci.required_average_with_record(specified, deviation, specification["test_count"], unit)
        record = f"s = {deviation:.4g} {unit} from {specification['test_count']} tests"
    else:
        required, record = aci.required_average_without_record(specified, unit), "no test record"
    derivation = f"f'cr = {required:.5g} {unit} on cylinders, from f'c = {specified:g} {unit} and {record}"

    needs = Requirement(required * mpa_per_unit, aci.STRENGTH_EDITION, derivation)
    if specified > given:
        needs.remarks.append(
            f"{aci.EXPOSURE_EDITION} raises f'c from {given:g} to {specified:g} {unit} for this exposure."
        )
    if (age_days := mix.column(AGE)[0]) != STANDARD_AGE_DAYS:
        needs.remarks.append(f"This takes f'c to be specified at the mix's age of {age_days:g} days, not at 28.")

    def unseen(rule: str, message: str) -> None:
        needs.unseen.append(RuleResult(rule=rule, edition=aci.EXPOSURE_EDITION, passed=None, message=message))

    for exposure in classes:
        if ratio := aci.max_water_binder_ratio(exposure):
            needs.caps.append(Cap(WATER_BINDER, ratio, f"{exposure}: largest w/cm", aci.EXPOSURE_EDITION))
        if percent := aci.max_replacement_percent(exposure, "rha" if mix.column("rha_kg_m3")[0] else "ggbfs"):
            needs.caps.append(
                Cap("replacement_percent", percent, f"{exposure}: largest replacement, %", aci.EXPOSURE_EDITION)
            )
        if aci.needs_entrained_air(exposure):
            needs.needs_air = True
            unseen(
                f"{exposure}: entrained air",
                f"{exposure} needs entrained air, which lowers strength and which the model cannot see.",
            )
        if aci.restricts_cement_type(exposure):
            unseen(
                f"{exposure}: cement type", f"{exposure} also restricts the type of cement, which is not checked here."
            )
    return needs


def _en206(specification: EnSpecification, mix: Mixes, specimen: Specimen) -> Requirement:
    if mix.column(AGE)[0] != STANDARD_AGE_DAYS:
        raise InvalidInputError.at("specification", "a strength class is at 28 days: set the mix's age_days to 28")
    strength_class = specification["strength_class"]
    if "standard_deviation_mpa" in specification:
        fck_mpa = en206.characteristic_strength_mpa(strength_class, specimen)
        deviation_mpa = specification["standard_deviation_mpa"]
        return Requirement(
            en206.required_mean_with_record_mpa(fck_mpa, deviation_mpa),
            en206.PRODUCTION_EDITION,
            f"fck + 1.48 σ on {specimen}s, from fck = {fck_mpa:g} MPa and σ = {deviation_mpa:g} MPa",
            remarks=["1.48 σ is the least margin for conformity. Producers aim at about 2 σ."],
        )
    fck_mpa = en206.characteristic_strength_mpa(strength_class, "cylinder")
    return Requirement(
        en206.mean_cylinder_strength_mpa(fck_mpa) * SPECIMEN_FACTOR[specimen],
        en206.DESIGN_EDITION,
        f"fcm = fck + 8 MPa on cylinders, from fck = {fck_mpa:g} MPa",
    )
