"""The production report as a workbook, with a sheet for each part."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import TYPE_CHECKING, Any

from .screen import CONFORMS

if TYPE_CHECKING:
    from mixstrength import Monitoring

Row = dict[str, Any]  # by the header of each cell


def report(result: "Monitoring") -> bytes:
    from mixstrength.tables.files.new_workbook import workbook_of

    sheets = {
        "Forecasts": _forecasts(result),
        "Mixes": _mixes(result),
        "Rules": _rules(result),
        "Breaches": _breaches(result),
        "Results": _results(result),
        "Level": _level(result),
        "CUSUM": _cusum(result),
        "Shifts": ({"Began on": _day(each.began_on), "Change (%)": each.change_percent} for each in result.shifts),
        "Suspects": _suspects(result),
        "Notes": ({"Note": note} for note in _notes(result)),
    }
    return workbook_of({name: _table(rows) for name, rows in sheets.items()})


def _table(rows: Iterable[Row]) -> list[list[Any]]:
    table: list[list[Any]] = []
    for row in rows:
        table += [list(row.values())] if table else [list(row), list(row.values())]
    return table or [["None"]]


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def _forecasts(result: "Monitoring") -> Iterator[Row]:
    for each in result.forecasts:
        yield {
            "Batch": each.batch,
            "Mix code": each.mix_code,
            "Cast on": _day(each.cast_on),
            "Alarm": ", ".join(each.reasons).replace("_", " "),
            "Tested at (days)": each.early_age_days,
            "Result (MPa)": each.early_strength_mpa,
            "Usual (MPa)": each.early_expected_mpa,
            "Forecast for (days)": each.age_days,
            "Forecast (MPa)": each.strength_mpa,
            "Lower (MPa)": each.interval.lower_mpa,
            "Upper (MPa)": each.interval.upper_mpa,
            "Limit (MPa)": each.limit_mpa,
            "Probability of failing": each.probability_of_failing,
        }


def _mixes(result: "Monitoring") -> Iterator[Row]:
    for mix in result.mixes:
        yield {
            "Mix code": mix.mix_code,
            "Specified": mix.specified,
            "Age (days)": mix.age_days,
            "Conforms": CONFORMS[mix.conforms],
            "Results": mix.count,
            "Mean (MPa)": mix.mean_mpa,
            "Deviation (MPa)": mix.standard_deviation_mpa,
            "Required mean (MPa)": mix.required_mean_mpa,
            "Binder (kg/m³)": mix.binder_kg_m3,
            "Spare binder (kg/m³)": mix.spare_binder_kg_m3,
            "On the required mean": mix.requirement and mix.requirement.derivation,
            "On the spare binder": mix.spare_binder_note,
        }


def _rules(result: "Monitoring") -> Iterator[Row]:
    for mix in result.mixes:
        for rule in mix.rules:
            yield {
                "Mix code": mix.mix_code,
                "Rule": rule.rule,
                "Edition": rule.edition,
                "Met": CONFORMS[rule.passed],
                "Limit (MPa)": rule.limit_mpa,
                "Lowest (MPa)": rule.value_mpa,
                "σ (MPa)": rule.standard_deviation_mpa,
                "Results": rule.count,
                "From": _day(rule.first_cast_on),
                "To": _day(rule.last_cast_on),
                "Breaches": rule.breach_count,
            }


def _breaches(result: "Monitoring") -> Iterator[Row]:
    for mix in result.mixes:
        for rule, breach in ((each, breach) for each in mix.rules for breach in each.breaches):
            yield {
                "Mix code": mix.mix_code,
                "Rule": rule.rule,
                "Cast on": _day(breach.cast_on),
                "Strength (MPa)": breach.value_mpa,
                "Limit (MPa)": rule.limit_mpa,
                "Batches": ", ".join(map(str, breach.batches)),
            }


def _results(result: "Monitoring") -> Iterator[Row]:
    for mix in result.mixes:
        series = mix.results
        for batch, cast_on, strength_mpa, mean_mpa in zip(
            series.batch, series.cast_on, series.strength_mpa, series.running_mean_mpa, strict=True
        ):
            yield {
                "Mix code": mix.mix_code,
                "Batch": batch,
                "Cast on": _day(cast_on),
                "Result (MPa)": strength_mpa,
                "Running mean (MPa)": mean_mpa,
            }


def _level(result: "Monitoring") -> Iterator[Row]:
    for cast_on, percent in zip(result.level.cast_on, result.level.level_percent, strict=True):
        yield {"Cast on": _day(cast_on), "Level (%)": percent}


def _cusum(result: "Monitoring") -> Iterator[Row]:
    cusum = result.cusum
    for cast_on, falling, rising in zip(cusum.cast_on, cusum.falling, cusum.rising, strict=True):
        sums = {"Falling (σ)": falling, "Rising (σ)": rising, "Decision interval (σ)": cusum.decision_interval}
        yield {"Cast on": _day(cast_on)} | sums


def _suspects(result: "Monitoring") -> Iterator[Row]:
    for each in result.suspects:
        yield {
            "Line": each.line,
            "Batch": each.batch,
            "Mix code": each.mix_code,
            "Cast on": _day(each.cast_on),
            "Age (days)": each.age_days,
            "Result (MPa)": each.strength_mpa,
            "Usual (MPa)": each.expected_mpa,
        }


def _notes(result: "Monitoring") -> list[str]:
    model = f"Model: {result.model.family}, {result.model.recipe}, version {result.model.version}."
    return [f"Strengths are on {result.specimen}s.", *(each.message for each in result.findings), result.note, model]
