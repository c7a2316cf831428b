"""Turn a target or a specification into what a mix must do."""

from mixstrength.concrete.fields import AGE, TEMPERATURE
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import InvalidInputError
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.requirement.by_aci import by_aci
from mixstrength.operations.requirement.by_en206 import by_en206
from mixstrength.operations.requirement.needs import USERS_TARGET, Needs, Target
from mixstrength.operations.requirement.record import Record
from mixstrength.schemas.designs import Requirement
from mixstrength.schemas.requests import Request
from mixstrength.schemas.specifications import Specification


def needs_from(specification: Specification, age_days: float, specimen: Specimen, record: Record) -> Needs:
    """A deviation that the specification states outranks the `record`."""
    if (due := specification.get("age_days", age_days)) != age_days:
        message = f"is {due:g}, but the mix is at {age_days:g} days"
        raise InvalidInputError.at("specification.age_days", message, "conflict")
    if specification["code"] == "aci":
        return by_aci(specification, age_days, specimen, record)
    return by_en206(specification, age_days, specimen, record)


def needs_of(model: ConditionedModel, request: Request, mix: Mixes) -> Needs:
    if ("target_mean_mpa" in request) == ("specification" in request):
        code = "conflict" if "specification" in request else "required"
        raise InvalidInputError.at("specification", "give either target_mean_mpa or specification", code)
    age_days = float(mix.column(AGE)[0])
    if specification := request.get("specification"):
        needs = needs_from(specification, age_days, model.specimen, Record.of(model, mix))
    else:
        target = Requirement(
            code="target",
            edition=USERS_TARGET,
            unit="MPa",
            specimen=model.specimen,
            age_days=age_days,
            required_mean=request["target_mean_mpa"],
            derivation="the target as given",
        )
        needs = Needs.of(target, target.required_mean)
    for number, other in enumerate(request.get("other_ages", ())):
        curing = {name: other[name] for name in (AGE, TEMPERATURE) if name in other}
        mean_mpa = other["target_mean_mpa"]
        needs.targets.append(Target("other_age_strength", mean_mpa, "MPa", other[AGE], mean_mpa, curing))
        model.predictor.check.answerable(needs.targets[-1].cured(mix)).all_or_raise(f"other_ages.{number}")
    return needs
