"""The production report as a workbook, with a sheet for each part."""

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Any

from .screen import in_unit, unit_of

if TYPE_CHECKING:
    from mixstrength import Monitoring

Row = dict[str, Any]
_UNITS = {"_mpa": " (MPa)", "_kg_m3": " (kg/m³)", "_days": " (days)", "_percent": " (%)"}
_NOT_SHOWN = {"requirement", "rules", "results", "breaches", "interval", "level", "code", "index"}


def report(result: "Monitoring") -> bytes:
    from mixstrength.tables.files.new_workbook import workbook_of

    answer = result.model_dump()
    mixes, forecasts = answer["mixes"], answer["forecasts"]
    rules = [{"mix_code": mix["mix_code"]} | rule for mix in mixes for rule in mix["rules"]]
    model = "Model: {family}, {recipe}, version {version}.".format(**answer["model"])
    notes = [f"Strengths are on {result.specimen}s.", *(each.message for each in result.findings), result.note, model]
    sheets = {
        "Forecasts": (each | each["interval"] for each in forecasts),
        "Mixes": (mix | {"required_mean_note": (mix["requirement"] or {}).get("derivation")} for mix in mixes),
        "Rules": rules,
        "Breaches": (
            {name: rule[name] for name in ("mix_code", "rule", "limit_mpa")} | breach
            for rule in rules
            for breach in rule["breaches"]
        ),
        "Results": ({"mix_code": mix["mix_code"]} | row for mix in mixes for row in _rows(mix["results"])),
        "Level": _rows(answer["level"]),
        "CUSUM": _rows(
            answer["cusum"] | {"decision_interval": [result.cusum.decision_interval] * len(result.cusum.cast_on)}
        ),
        "Shifts": answer["shifts"],
        "Suspects": answer["suspects"],
        "Notes": ({"note": note} for note in notes),
    }
    return workbook_of({name: _table(list(rows), unit_of(result)) for name, rows in sheets.items()})


def _rows(columns: Row) -> Iterator[Row]:
    return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))


def _table(rows: list[Row], unit: str) -> list[list[Any]]:
    """The answer's own members are the columns."""
    names = [name for name in {name: None for row in rows for name in row} if name not in _NOT_SHOWN]
    header = [_header(name).replace("MPa", unit) for name in names] or ["None"]
    return [header, *([_cell(name, row.get(name), unit) for name in names] for row in rows)]


def _header(name: str) -> str:
    ending = next(filter(name.endswith, _UNITS), "")
    return name.removesuffix(ending).replace("_", " ").capitalize() + _UNITS.get(ending, "")


def _cell(name: str, value: Any, unit: str) -> Any:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if value and name.endswith("_mpa"):
        return in_unit(value, unit)
    return date.fromisoformat(value) if value and name.endswith("_on") else value
