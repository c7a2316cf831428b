"""What an EN 206 specification asks."""

from collections.abc import Collection, Iterator
from functools import partial
from operator import methodcaller

from mixstrength.concrete.codes import en206
from mixstrength.concrete.fields import AIR, STANDARD_AGE_DAYS
from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import InvalidInputError
from mixstrength.operations.requirement.needs import ExposureLimit, Needs
from mixstrength.operations.requirement.record import Margin, Record
from mixstrength.schemas.designs import Finding, Requirement
from mixstrength.schemas.specifications import EnSpecification
from mixstrength.schemas.wording import listing

_LATEST_AGE_DAYS = 91.0
_HIGH_STRENGTH_CUBE_MPA = 60.0


def by_en206(specification: EnSpecification, age_days: float, specimen: Specimen, record: Record) -> Needs:
    if not STANDARD_AGE_DAYS <= age_days <= _LATEST_AGE_DAYS:
        message = f"a strength class is at 28 days, or up to {_LATEST_AGE_DAYS:g}: set the mix's age_days to 28, "
        message += "and put an early strength in other_ages"
        ends = {"min": STANDARD_AGE_DAYS, "max": _LATEST_AGE_DAYS}
        raise InvalidInputError.at("specification", message, "out_of_bounds", value=age_days, **ends)
    given, classes = specification["strength_class"], list(dict.fromkeys(specification.get("exposure_classes", [])))
    fck_of = partial(en206.characteristic_strength_mpa, specimen=specimen)
    strength_class = max([given, *(en206.EXPOSURES[exposure].min_class for exposure in classes)], key=fck_of)
    fck_mpa = fck_of(strength_class)
    margin = _margin(specification, record, fck_mpa, specimen)
    measured_mpa, deviation_mpa, pass_mark_mpa = margin.deviation_mpa, None, None
    derivation = f"fck + {margin.mean_mpa - fck_mpa:g} MPa, from fck = {fck_mpa:g} MPa and {margin.basis}"
    if measured_mpa is not None:
        deviation_mpa = max(measured_mpa, en206.LEAST_DEVIATION_MPA)
        origin = margin.basis if deviation_mpa == measured_mpa else f"in place of {measured_mpa:g} {margin.basis}"
        derivation = f"fck + 2 σ, from fck = {fck_mpa:g} MPa and σ = {deviation_mpa:g} MPa, {origin}"
        if margin.source != "plant_scatter":
            pass_mark_mpa = round(en206.pass_mark_mpa(fck_mpa, measured_mpa), 2)

    requirement = Requirement(
        code="en206",
        edition=en206.PRODUCTION_EDITION if deviation_mpa else en206.DESIGN_EDITION,
        unit="MPa",
        specimen=specimen,
        age_days=age_days,
        required_mean=round(margin.mean_mpa, 6),
        derivation=derivation,
        specified_strength=fck_mpa,
        strength_class=strength_class,
        standard_deviation=deviation_mpa,
        test_count=margin.count,
        deviation_source=margin.source,
        pass_mark=pass_mark_mpa,
        exposure_classes=classes,
        exposure_edition=en206.EXPOSURE_EDITION if classes else None,
    )
    needs = Needs.of(requirement, en206.least_single_result_mpa(fck_mpa))
    needs.findings += _findings(specification, requirement, measured_mpa)
    for exposure in classes:
        needs.limits += _limits(exposure, specification.get("counted_in_full", []))
        if en206.restricts_cement_type(exposure):
            needs.restrict_cement(exposure, " where sulfate is its cause")
    return needs


def _margin(specification: EnSpecification, record: Record, fck_mpa: float, specimen: Specimen) -> Margin:
    def with_record(deviation_mpa: float, _count: int = 0) -> float:
        return en206.target_mean_with_record_mpa(fck_mpa, deviation_mpa)

    if stated_mpa := specification.get("standard_deviation_mpa"):
        return Margin("stated", "as stated", with_record(stated_mpa), stated_mpa)
    return record.margin(en206.LEAST_RECORD_TESTS, with_record, en206.target_mean_without_record_mpa(fck_mpa, specimen))


def _limits(exposure: en206.ExposureClass, in_full: Collection[str]) -> Iterator[ExposureLimit]:
    _, ratio, cement_kg_m3, air_percent = en206.EXPOSURES[exposure]
    if ratio:
        measure = partial(en206.water_cement_ratio, exposure, in_full)
        yield ExposureLimit(
            "water_cement_ratio", exposure, "water/(cement + k × additions)", measure, None, 2, max=ratio
        )
    if cement_kg_m3:
        measure = partial(en206.cement_content_kg_m3, exposure, in_full)
        yield ExposureLimit("cement_content", exposure, "cement + k × additions", measure, "kg/m³", 0, min=cement_kg_m3)
    if air_percent:
        yield ExposureLimit(
            "air_content", exposure, "entrained air", methodcaller("column", AIR), "%", 1, min=air_percent
        )


def _findings(specification: EnSpecification, used: Requirement, measured_mpa: float | None) -> Iterator[Finding]:
    given = specification["strength_class"]
    given_mpa, fck_mpa = en206.characteristic_strength_mpa(given, used.specimen), used.specified_strength or 0
    if used.strength_class != given:
        message = f"This exposure raises the class from {given} to {used.strength_class}."
        names = [given, used.strength_class]
        yield Finding(code="strength_raised", message=message, value=given_mpa, min=fck_mpa, unit="MPa", names=names)
    if measured_mpa != used.standard_deviation:
        message = f"σ is taken as {used.standard_deviation:g} MPa, the least to rely on, not {measured_mpa:g}."
        yield Finding(
            code="deviation_raised", message=message, value=measured_mpa, min=used.standard_deviation, unit="MPa"
        )
    if used.pass_mark:
        message = f"The pass mark for conformity is fck + 1.48 σ = {used.pass_mark:.1f} MPa. "
        message += "A plant whose mean sits there fails half of its assessments, so the aim is higher."
        yield Finding(code="pass_mark", message=message, value=used.pass_mark, unit="MPa")
    if used.exposure_classes:
        in_full = specification.get("counted_in_full", [])
        message = f"The limits are those recommended in {en206.EXPOSURE_EDITION}. Each country sets its own."
        message += f" Counted in full, not by k-value: {listing(in_full)}." if in_full else ""
        yield Finding(code="national_limits", message=message, names=in_full or None)
    if used.specimen == "cube" and fck_mpa >= _HIGH_STRENGTH_CUBE_MPA:
        message = "Where tests on cubes do not say otherwise, cube strength is taken as cylinder strength ÷ 0.8. "
        yield Finding(code="high_strength_cubes", message=message + "From C50/60 up that is too high, by up to 9 %.")
