"""A plant's week from its own register: alarms, conformity, its level and spare binder."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mixstrength.cancellation import checkpoint
from mixstrength.concrete.fields import STANDARD_AGE_DAYS
from mixstrength.concrete.labels import CAST_ON, MIX_CODE, key_of
from mixstrength.errors import InvalidInputError
from mixstrength.operations.calibrate import shifts_of, suspects_of
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.monitor.forecasts import riskiest_first
from mixstrength.operations.monitor.level import level_and_cusum
from mixstrength.operations.monitor.mix_code import MixCode
from mixstrength.operations.monitor.register import Register, by_code
from mixstrength.schemas.designs import Finding
from mixstrength.schemas.monitor import MixConformity, Monitoring
from mixstrength.schemas.requests import Request
from mixstrength.schemas.wording import listing

NOTE = "Conformity is judged on the results alone. Forecasts and spare binder are predictions: confirm them by test."
_MOST_NAMED = 5


def monitor(model: ConditionedModel, request: Request) -> Monitoring:
    history, plant = model.history, model.plant
    if not history or not plant:
        raise InvalidInputError.at("plant_tests", "is required, with at least one test, or else plant", "required")
    first_day = float(np.datetime64(request["since"], "D").astype(float)) if "since" in request else -np.inf
    tests = Register.of(history, plant.batch, plant.day)
    if not len(recent := tests.since(first_day)):
        raise InvalidInputError.at("since", "no batch is dated on or after this day", "out_of_bounds")

    # A result such as "<10" is no number, and may well be a failure.
    since = request["since"].isoformat() if "since" in request else ""
    unread = {key_of(test.get(MIX_CODE)) for test in history.unread_tests if test.get(CAST_ON, since) >= since}
    codes, mixes, forecasts = [], [], []
    for code in _mix_codes(model, request, by_code(tests, plant.design), first_day):
        checkpoint()
        codes.append(code)
        mixes.append(code.conformity(is_complete=key_of(code.name) not in unread and "" not in unread))
        forecasts += code.forecasts()

    is_recent, days = np.bincount(recent.batch, minlength=len(tests)) > 0, set(filter(None, recent.cast_on))
    level, cusum = level_and_cusum(plant)
    return Monitoring(
        specimen=model.specimen,
        batch_count=np.count_nonzero(is_recent),
        first_cast_on=min(days, default=None),
        last_cast_on=max(days, default=None),
        forecasts=riskiest_first(forecasts),
        mixes=_trouble_first(mixes),
        shifts=shifts_of(model),
        suspects=[each for each in suspects_of(model) if is_recent[plant.batch[each.index]]],
        level=level,
        cusum=cusum,
        findings=list(_findings(model, codes, request)),
        note=NOTE,
        model=model.tag,
    )


def _mix_codes(
    model: ConditionedModel, request: Request, tests_by_code: Iterable[tuple[str, Register]], first_day: float
) -> Iterator[MixCode]:
    """What a request says of a code outranks what a table does."""
    assert model.history
    stated = {**model.history.specifications, **request.get("specifications", {})}
    own = {key_of(code): specification for code, specification in stated.items()}
    of_others, age_days = (
        request.get("specification", own.get(key_of(None))),
        request.get("age_days", STANDARD_AGE_DAYS),
    )
    for name, tests in tests_by_code:
        try:
            yield MixCode(model, name, tests, own.get(key_of(name), of_others), age_days, first_day)
        except InvalidInputError as refusal:
            field = f"specifications.{name}" if key_of(name) in own else "specification"
            raise InvalidInputError(each.model_copy(update={"field": field}) for each in refusal.errors) from None


def _trouble_first(mixes: list[MixConformity]) -> list[MixConformity]:
    """Those that broke a rule, the latest first; then those that are short of binder."""

    def trouble(mix: MixConformity) -> tuple[bool, str, float]:
        latest = (rule.breaches[0].cast_on or "" for rule in mix.rules if rule.breaches)
        return mix.conforms is False, max(latest, default=""), max(-(mix.spare_binder_kg_m3 or 0), 0)

    return sorted(sorted(mixes, key=lambda mix: mix.mix_code), key=trouble, reverse=True)


def _findings(model: ConditionedModel, codes: Sequence[MixCode], request: Request) -> Iterator[Finding]:
    known = {key_of(code.name) for code in codes}
    lacking = {
        "unknown_mix_code": (
            "The register has no results of {}, for which a specification was given.",
            [name for name in request.get("specifications", ()) if key_of(name) not in known],
        ),
        "no_specification": (
            "There is no specification for {}, so no rule is judged.",
            [code.name for code in codes if not code.specification],
        ),
        "not_at_specified_age": (
            "Some batches of {} were tested only after the specified age. Those that pass then do not count.",
            [code.name for code in codes if code.has_batches_past_age],
        ),
        "strength_raised": (
            "The exposure of {} calls for more than the specified strength. It raises the required mean, but no rule.",
            [code.name for code in codes if code.is_raised_by_exposure],
        ),
        "no_design": (
            "There is no design for {}, so no spare binder is given.",
            [code.name for code in codes if not code.mix],
        ),
        "no_exposure_class": (
            "No exposure class is given for {}, so the spare binder allows for strength alone, and not for durability.",
            [c.name for c in codes if c.mix and c.specification and not c.specification.get("exposure_classes")],
        ),
    }
    for kind, (message, names) in lacking.items():
        if names:
            rest = [f"{len(names) - _MOST_NAMED:,} more"] if len(names) > _MOST_NAMED else []
            yield Finding(code=kind, message=message.format(listing(names[:_MOST_NAMED] + rest)), names=names)
    if "specification" in request and not any(code.specification is request["specification"] for code in codes):
        message = "Every code has a specification of its own, so the one for all the others was not used."
        yield Finding(code="specification_not_used", message=message)
    for warning in model.warnings:
        yield Finding(code=warning["code"], message=f"{warning['message']}.", value=warning["value"])
