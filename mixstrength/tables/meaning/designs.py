"""Read tables that give each mix code its weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS, STANDARD_TEMPERATURE_C, TEMPERATURE
from mixstrength.concrete.labels import LABEL_FIELDS, MIX_CODE, Labels
from mixstrength.concrete.mix_designs import NO_DESIGNS, MixDesigns
from mixstrength.concrete.mixes import Mixes
from mixstrength.tables.meaning import identities
from mixstrength.tables.meaning.layout import Layout
from mixstrength.tables.meaning.mix_table import MixTable, Record
from mixstrength.tables.meaning.specifications import Grades, Specified

_NOT_OF_A_DESIGN = (AGE, TEMPERATURE, *LABEL_FIELDS)


class Designs(NamedTuple):
    checked: MixDesigns
    records: list[Record]
    specified: list[Specified]


def read_designs(layouts: Sequence[Layout]) -> Designs:
    """Any bad row refuses them all."""
    parts, records, specified = [], {}, []
    for layout in layouts:
        layout.is_by_code = False
        codes = identities.design_codes(layout)
        mix_table, grades = MixTable(layout, has_ages=True), Grades(layout)
        if len(codes) and (codes == "").all():
            layout.missing.append("Mix code")
        layout.faults.add(codes == "", "has no mix code")
        mix_table.codes = np.full(len(codes), "", object)  # or a row without weights would pass for its own design
        specified += grades.specified(codes)
        mixes, own = mix_table.all_or_raise(np.full(len(codes), None))
        standard = mixes.replace(age_days=STANDARD_AGE_DAYS, curing_temperature_c=STANDARD_TEMPERATURE_C)
        parts.append(standard.labelled(Labels(mix_code=codes)))
        for code, mix in zip(codes.tolist(), own, strict=True):
            records[code] = {MIX_CODE: code} | {name: mix[name] for name in mix if name not in _NOT_OF_A_DESIGN}
    checked = MixDesigns.of(Mixes.joined(parts), "table") if records else NO_DESIGNS
    return Designs(checked, list(records.values()), specified)
