"""The production report on one screen, trouble first."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mixstrength.schemas.wording import amount, probability_text

from ..printing import print_table, say, say_model

if TYPE_CHECKING:
    from mixstrength import Monitoring
    from mixstrength.schemas.calibration import Suspect
    from mixstrength.schemas.monitor import MixConformity

_MOST_ALARMS, _MOST_MIXES, _MOST_OTHERS = 5, 15, 3
_LEFT_OUT = "plant_results_left_out"  # a result such as "<10" may be a failure
_CONFORMS = {True: "yes", False: "NO", None: "cannot tell"}


def unit_of(result: "Monitoring") -> str:
    """A plant that specifies only in psi reads its report in psi."""
    return "psi" if {mix.requirement.unit for mix in result.mixes if mix.requirement} == {"psi"} else "MPa"


def in_unit(strength_mpa: float, unit: str) -> float:
    """Strengths in psi are reported to the nearest 10."""
    from mixstrength.concrete.codes.aci import MPA_PER_PSI

    return round(strength_mpa / MPA_PER_PSI, -1) if unit == "psi" else strength_mpa


def show(result: "Monitoring") -> None:
    unit = unit_of(result)
    period = f", cast from {result.first_cast_on} to {result.last_cast_on}" if result.first_cast_on else ""
    say(f"Batches: {result.batch_count:,}{period}. Mix codes: {len(result.mixes):,}. Specimen: {result.specimen}.")
    _alarms(result, unit)
    broken = [(mix, rule) for mix in result.mixes for rule in mix.rules if rule.passed is False]
    _some([f"NOT CONFORMING, {mix.mix_code}: {rule.message}" for mix, rule in broken])
    _some(
        [f"STEP: the level changed by {each.change_percent:+.1f} % on {each.began_on}." for each in result.shifts[::-1]]
    )
    _some([_suspect(each, unit) for each in result.suspects])
    say(*(f"LEFT OUT: {each.message}" for each in result.findings if each.code == _LEFT_OUT))
    _mixes(result.mixes, unit)
    say(*(each.message for each in result.findings if each.code != _LEFT_OUT), result.note)
    say_model(result.model)


def _alarms(result: "Monitoring", unit: str) -> None:
    alarms = [each for each in result.forecasts if each.alarm]
    title = f"ALARMS: {len(alarms):,}" if alarms else "No alarm"
    say(f"{title}. Batches that await their specified age: {len(result.forecasts):,}.")
    if not alarms:
        return
    strengths = (f"{name}\n{unit}" for name in ("Result", "Usual", "Forecast", "Limit"))
    print_table(
        ["Batch", "Mix", "Cast", "Age\ndays", *strengths, "Chance of\nfailing"],
        (
            [
                *(str(each.batch), each.mix_code, each.cast_on or "", f"{each.early_age_days:g}"),
                *(_in(mpa, unit) for mpa in (each.early_strength_mpa, each.early_expected_mpa)),
                *(_in(mpa, unit) for mpa in (each.strength_mpa, each.limit_mpa)),
                "" if each.probability_of_failing is None else probability_text(each.probability_of_failing),
            ]
            for each in alarms[:_MOST_ALARMS]
        ),
        text_columns=(0, 1, 2),
    )
    _say_rest(len(alarms) - _MOST_ALARMS)


def _suspect(test: "Suspect", unit: str) -> str:
    result = f"{_in(test.strength_mpa, unit)} {unit} at {amount(test.age_days, 'days')}"
    where = f"line {test.line}" + ("" if test.batch is None else f", batch {test.batch}")
    return f"SUSPECT, {where}: {result}, where {_in(test.expected_mpa, unit)} is usual. It still counts."


def _mixes(mixes: Sequence["MixConformity"], unit: str) -> None:
    strengths = (f"{name}\n{unit}" for name in ("Mean", "Deviation", "Required mean"))
    print_table(
        ["Mix", "Specified", "Conforms", "Results", *strengths, "Spare binder\nkg/m³"],
        (
            [
                *(mix.mix_code, mix.specified or "", _CONFORMS[mix.conforms], f"{mix.count:,}"),
                *(_in(mpa, unit) for mpa in (mix.mean_mpa, mix.standard_deviation_mpa, mix.required_mean_mpa)),
                ""
                if mix.spare_binder_kg_m3 is None
                else f"{'' if mix.spare_binder_suffices else '< '}{mix.spare_binder_kg_m3:.0f}",
            ]
            for mix in mixes[:_MOST_MIXES]
        ),
        text_columns=(0, 1, 2),
    )
    _say_rest(len(mixes) - _MOST_MIXES)
    without = [mix for mix in mixes if mix.binder_kg_m3 and mix.requirement and (mix.spare_binder_kg_m3 or 0) <= 0]
    _some([f"Binder of {mix.mix_code}: {mix.spare_binder_note}" for mix in without])


def _some(lines: Sequence[str]) -> None:
    say(*lines[:_MOST_OTHERS])
    _say_rest(len(lines) - _MOST_OTHERS)


def _say_rest(count: int) -> None:
    if count > 0:
        say(f"  … and {count:,} more: -o report.xlsx lists them all.")


def _in(strength_mpa: float | None, unit: str) -> str:
    return "" if strength_mpa is None else f"{in_unit(strength_mpa, unit):.{1 if unit == 'MPa' else 0}f}"
