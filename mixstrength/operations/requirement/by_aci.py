"""What an ACI specification asks. Its strengths stay in the unit that f'c was given in."""

from functools import partial
from operator import methodcaller

from mixstrength.concrete.codes import aci
from mixstrength.concrete.fields import AIR
from mixstrength.concrete.specimens import SPECIMEN_FACTOR, Specimen
from mixstrength.errors import InvalidInputError
from mixstrength.operations.requirement.needs import AirOfUnknownAggregate, ExposureLimit, Needs
from mixstrength.operations.requirement.record import Margin, Record
from mixstrength.schemas.designs import Finding, Requirement
from mixstrength.schemas.specifications import AciSpecification
from mixstrength.schemas.wording import amount


def by_aci(specification: AciSpecification, age_days: float, specimen: Specimen, record: Record) -> Needs:
    if not (strength := _in_one_unit(specification, "specified_strength")):
        message = "give either specified_strength_mpa or specified_strength_psi"
        raise InvalidInputError.at("specification", message, "required")
    given, unit = strength
    classes = list(dict.fromkeys(specification.get("exposure_classes", [])))
    is_plain = specification.get("plain_concrete", False)
    governing = {exposure: aci.for_plain_concrete(exposure) if is_plain else exposure for exposure in classes}
    specified = max([given, *(aci.min_specified_strength(exposure, unit) for exposure in governing.values())])
    mpa_per_unit = aci.MPA_PER_UNIT[unit]
    to_mpa = mpa_per_unit * SPECIMEN_FACTOR[specimen]  # from `unit` on cylinders to MPa on the specimen
    margin = _margin(specification, record, specified, unit, to_mpa)
    deviation_mpa, basis = margin.deviation_mpa, margin.basis
    if deviation_mpa is not None:
        basis = f"s = {deviation_mpa / to_mpa:.4g} {unit}, {basis}"
    derivation = f"f'cr = {amount(margin.mean_mpa / to_mpa, unit)} on cylinders, from f'c = {specified:g} {unit} and "

    aggregate_mm = specification.get("nominal_max_aggregate_mm")
    requirement = Requirement(
        code="aci",
        edition=aci.STRENGTH_EDITION,
        unit=unit,
        specimen=specimen,
        age_days=age_days,
        required_mean=round(margin.mean_mpa / mpa_per_unit, 6),
        derivation=derivation + basis,
        specified_strength=specified,
        standard_deviation=deviation_mpa and round(deviation_mpa / mpa_per_unit, 6),
        test_count=margin.count,
        deviation_source=margin.source,
        exposure_classes=classes,
        exposure_edition=aci.EXPOSURE_EDITION if classes else None,
        nominal_max_aggregate_mm=aggregate_mm,
    )
    needs = Needs.of(requirement, to_mpa * aci.least_single_test(specified, unit))
    if specified > given:
        message = f"{aci.EXPOSURE_EDITION} raises f'c from {given:g} to {specified:g} {unit} for this exposure."
        needs.findings.append(Finding(code="strength_raised", message=message, value=given, min=specified, unit=unit))
    for exposure in classes:
        needs.limits += _proportions(exposure, governing[exposure])
        if aci.restricts_cement_type(exposure):
            needs.restrict_cement(exposure)
    if freezing := list(filter(aci.needs_entrained_air, classes)):
        needs.limits.append(_air(max(freezing), aggregate_mm, specified, unit))  # the most severe class governs
    return needs


def _margin(specification: AciSpecification, record: Record, specified: float, unit: aci.Unit, to_mpa: float) -> Margin:
    def with_record(deviation_mpa: float, count: int) -> float:
        return to_mpa * aci.required_average_with_record(specified, deviation_mpa / to_mpa, count, unit)

    stated, count = _in_one_unit(specification, "standard_deviation"), specification.get("test_count")
    if stated and count:
        deviation_mpa = stated[0] * aci.MPA_PER_UNIT[stated[1]]
        return Margin("stated", f"as stated for {count} tests", with_record(deviation_mpa, count), deviation_mpa, count)
    if stated or count:
        message = "a record needs both standard_deviation_mpa (or _psi) and test_count"
        raise InvalidInputError.at("specification", message, "required")
    without_mpa = to_mpa * aci.required_average_without_record(specified, unit)
    return record.margin(aci.LEAST_RECORD_TESTS, with_record, without_mpa)


def _in_one_unit(specification: AciSpecification, stem: str) -> tuple[float, aci.Unit] | None:
    values = {unit: specification.get(f"{stem}_{unit.lower()}") for unit in aci.MPA_PER_UNIT}
    given = [(value, unit) for unit, value in values.items() if isinstance(value, float | int)]
    if len(given) > 1:
        raise InvalidInputError.at("specification", f"give either {stem}_mpa or {stem}_psi", "conflict")
    return given[0] if given else None


def _proportions(exposure: aci.ExposureClass, governing: aci.ExposureClass) -> list[ExposureLimit]:
    limits = []
    if ratio := aci.max_water_cementitious_ratio(governing):
        measure = aci.water_cementitious_ratio
        limits.append(ExposureLimit("water_cementitious_ratio", exposure, "w/cm", measure, None, 2, max=ratio))
    for cap in aci.addition_caps(exposure):
        quantity, share = f"share of {cap.label} (with any in the cement)", partial(aci.share_percent, cap.additions)
        limits.append(ExposureLimit(f"{cap.name}_share", exposure, quantity, share, "%", 0, max=cap.most_percent))
    return limits


def _air(exposure: aci.ExposureClass, aggregate_mm: float | None, specified: float, unit: aci.Unit) -> ExposureLimit:
    rule = ("air_content", exposure, "entrained air", methodcaller("column", AIR), "%", 1)
    by_size = {size_mm: aci.air_range_percent(exposure, size_mm, specified, unit) for size_mm in aci.AGGREGATE_SIZES_MM}
    if aggregate_mm:
        return ExposureLimit(*rule, *by_size[aggregate_mm])
    return AirOfUnknownAggregate(*rule, min=by_size[9.5][0], max=by_size[25][1], by_size_mm=by_size)
