"""What an ACI specification asks. Its strengths stay in the unit that f'c was given in."""

from functools import partial
from operator import methodcaller

from mixstrength.concrete.codes import aci
from mixstrength.concrete.fields import AIR
from mixstrength.concrete.specimens import SPECIMEN_FACTOR, Specimen
from mixstrength.errors import InvalidInputError
from mixstrength.operations.requirement.needs import Limit, Needs
from mixstrength.schemas.designs import Finding, Requirement
from mixstrength.schemas.specifications import AciSpecification
from mixstrength.schemas.wording import amount

_USUAL_AGGREGATES_MM = (9.5, 25.0)


def by_aci(specification: AciSpecification, age_days: float, specimen: Specimen) -> Needs:
    if not (strength := _in_one_unit(specification, "specified_strength")):
        message = "give either specified_strength_mpa or specified_strength_psi"
        raise InvalidInputError.at("specification", message, "required")
    given, unit = strength
    classes = list(dict.fromkeys(specification.get("exposure_classes", [])))
    specified = max([given, *(aci.min_specified_strength(exposure, unit) for exposure in classes)])
    scatter, test_count = _in_one_unit(specification, "standard_deviation"), specification.get("test_count")
    factor, deviation = SPECIMEN_FACTOR[specimen], None
    if scatter and test_count:
        deviation = round(scatter[0] * aci.MPA_PER_UNIT[scatter[1]] / aci.MPA_PER_UNIT[unit], 6)
        required = aci.required_average_with_record(specified, deviation / factor, test_count, unit)
        record = f"s = {deviation / factor:.4g} {unit} from {test_count} tests"
    elif scatter or test_count:
        message = "a record needs both standard_deviation_mpa (or _psi) and test_count"
        raise InvalidInputError.at("specification", message, "required")
    else:
        required, record = aci.required_average_without_record(specified, unit), "no test record"

    aggregate_mm = specification.get("nominal_max_aggregate_mm")
    requirement = Requirement(
        code="aci",
        edition=aci.STRENGTH_EDITION,
        unit=unit,
        specimen=specimen,
        age_days=age_days,
        required_mean=round(required * factor, 6),
        derivation=f"f'cr = {amount(required, unit)} on cylinders, from f'c = {specified:g} {unit} and {record}",
        specified_strength=specified,
        standard_deviation=deviation,
        test_count=test_count,
        exposure_classes=classes,
        exposure_edition=aci.EXPOSURE_EDITION if classes else None,
        nominal_max_aggregate_mm=aggregate_mm,
    )
    needs = Needs.of(requirement)
    if specified > given:
        message = f"{aci.EXPOSURE_EDITION} raises f'c from {given:g} to {specified:g} {unit} for this exposure."
        needs.findings.append(Finding(code="strength_raised", message=message, value=given, min=specified, unit=unit))
    for exposure in classes:
        needs.limits += _proportions(exposure)
        if aci.restricts_cement_type(exposure):
            needs.restrict_cement(exposure)
    if freezing := list(filter(aci.needs_entrained_air, classes)):
        needs.limits.append(_air(max(freezing), aggregate_mm))  # the most severe class governs
    return needs


def _in_one_unit(specification: AciSpecification, stem: str) -> tuple[float, aci.Unit] | None:
    values = {unit: specification.get(f"{stem}_{unit.lower()}") for unit in aci.MPA_PER_UNIT}
    given = [(value, unit) for unit, value in values.items() if isinstance(value, float | int)]
    if len(given) > 1:
        raise InvalidInputError.at("specification", f"give either {stem}_mpa or {stem}_psi", "conflict")
    return given[0] if given else None


def _proportions(exposure: aci.ExposureClass) -> list[Limit]:
    limits = []
    if ratio := aci.max_water_cementitious_ratio(exposure):
        measure = aci.water_cementitious_ratio
        limits.append(Limit("water_cementitious_ratio", exposure, "w/cm", measure, None, 2, max=ratio))
    for cap in aci.addition_caps(exposure):
        quantity, share = f"share of {cap.label} (with any in the cement)", partial(aci.share_percent, cap.additions)
        limits.append(Limit(f"{cap.name}_share", exposure, quantity, share, "%", 0, max=cap.most_percent))
    return limits


def _air(exposure: aci.ExposureClass, aggregate_mm: float | None) -> Limit:
    """Without the aggregate's size, the air must suit all the usual sizes, and fails only if it suits none at all."""
    air = partial(Limit, "air_content", exposure, "entrained air", methodcaller("column", AIR), "%", 1)
    if aggregate_mm:
        return air(*aci.air_range_percent(exposure, aggregate_mm))
    finest, usual, coarsest = (
        aci.air_range_percent(exposure, size_mm) for size_mm in (*_USUAL_AGGREGATES_MM, aci.AGGREGATE_SIZES_MM[-1])
    )
    hint = " That range suits any aggregate of {:g} to {:g} mm: give nominal_max_aggregate_mm for your own."
    return air(finest[0], usual[1], (coarsest[0], finest[1]), hint.format(*_USUAL_AGGREGATES_MM))
