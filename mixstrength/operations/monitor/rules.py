"""Judge one code's results by its standard, and name the batches that break each rule."""

from dataclasses import replace

import numpy as np

from mixstrength.concrete.codes import aci, conformity, en206
from mixstrength.concrete.codes.conformity import Criterion
from mixstrength.concrete.specimens import SPECIMEN_FACTOR
from mixstrength.operations.monitor.register import Register
from mixstrength.schemas.designs import Requirement
from mixstrength.schemas.monitor import Breach, ConformityRule
from mixstrength.schemas.wording import amount, listing

_MOST_BREACHES = 100
_SUBJECTS = {
    "each_result": "each result",
    "mean_of_three": "each mean of 3 results",
    "mean_of_period": f"the mean of the last {conformity.PERIOD_TESTS} results",
}


def criteria_of(requirement: Requirement, results: Register, stated_deviation_mpa: float | None) -> list[Criterion]:
    """For each result, then for the mean, in MPa on the results' specimen."""
    specified = requirement.specified_strength
    assert specified
    if requirement.code == "en206":
        return list(conformity.en206_criteria(specified, results.strength_mpa, stated_deviation_mpa))
    to_mpa = aci.MPA_PER_UNIT[requirement.unit] * SPECIMEN_FACTOR[requirement.specimen]
    on_specimen = "({}) ÷ 0.8 for cubes" if requirement.specimen == "cube" else "{}"
    return [
        replace(each, least=each.least * to_mpa, formula=on_specimen.format(each.formula))
        for each in conformity.aci_criteria(specified, requirement.unit)
    ]


def judged(criterion: Criterion, results: Register, requirement: Requirement) -> ConformityRule:
    means_mpa, starts = criterion.means(results.strength_mpa), criterion.breaches(results.strength_mpa)
    breaches = [
        Breach(
            batches=results.names[start : start + criterion.span],
            cast_on=results.cast_on[start + criterion.span - 1],
            value_mpa=round(means_mpa[start - criterion.first], 2),
        )
        for start in starts[::-1][:_MOST_BREACHES].tolist()
    ]

    def shown(strength_mpa: float) -> str:
        return amount(strength_mpa / aci.MPA_PER_UNIT[requirement.unit], requirement.unit)

    rule = f"{_SUBJECTS[criterion.code]} at least {criterion.formula}"
    message = f"{_SUBJECTS[criterion.code].capitalize()} must reach {shown(criterion.least)} ({criterion.formula}). "
    if not len(means_mpa):
        message += "There are too few results to tell."
    elif len(means_mpa) == 1:
        message += f"It is {shown(means_mpa[0])}."
    elif not breaches:
        message += f"The lowest is {shown(means_mpa.min())}."
    else:
        latest, which = breaches[0], "One falls short:" if len(starts) == 1 else f"{len(starts):,} fall short, last"
        message += f"{which} {listing(list(map(str, latest.batches)))}, at {shown(latest.value_mpa)}"
        message += f", cast on {latest.cast_on}." if latest.cast_on else "."
    days = list(filter(None, results.cast_on[criterion.first :]))
    return ConformityRule(
        code=criterion.code,
        rule=rule,
        edition=en206.PRODUCTION_EDITION if requirement.code == "en206" else aci.EXPOSURE_EDITION,
        passed=not breaches if len(means_mpa) else None,
        message=message,
        limit_mpa=round(criterion.least, 2),
        value_mpa=round(float(np.min(means_mpa)), 2) if len(means_mpa) else None,
        standard_deviation_mpa=criterion.deviation and round(criterion.deviation, 2),
        count=len(results) - criterion.first,
        first_cast_on=min(days, default=None),
        last_cast_on=max(days, default=None),
        breach_count=len(starts),
        breaches=breaches,
    )
