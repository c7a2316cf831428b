"""Judge a mix against a specification."""

from dataclasses import replace

from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.judgement import NOTE, Judgement
from mixstrength.operations.predict import answers
from mixstrength.operations.requirement import needs_of
from mixstrength.schemas.designs import Check, Finding
from mixstrength.schemas.requests import Request


def check(model: ConditionedModel, request: Request) -> Check:
    mix = model.mixes([request["mix"]], "mix")
    mix = mix.labelled(replace(mix.labels, batch=None))  # a requirement is on the mix's mean, not on one batch of it
    needs = needs_of(model, request, mix)
    judgement = Judgement(model, needs, mix)
    judged, credit = judgement.judged(0), judgement.credits[0]
    rules, findings = judged["rules"], judged["findings"]
    findings += judgement.remarks
    if not model.history and any(rule.passed is None for rule in rules[: len(needs.targets)]):
        message = "Most of the doubt is about your plant's level. A few plant tests would narrow it."
        findings.append(Finding(code="no_plant_tests", message=message))
    return Check(
        **judged,
        required_mean_mpa=round(credit.target.mean_mpa, 2),
        predicted_mean_mpa=credit.median_mpa[0],
        requirement=needs.requirement,
        reasons=[each.message for each in (rules[0], *(rule for rule in rules[1:] if not rule.passed), *findings)],
        prediction=answers(model, mix, credit.as_cured)[0] | {"id": request["mix"].get("id")},
        note=NOTE,
    )
