"""Judge a mix against a specification."""

from mixstrength.operations.context import Context
from mixstrength.operations.judgement import NOTE, Judgement
from mixstrength.operations.predict import answers
from mixstrength.operations.requirement import needs_of
from mixstrength.schemas.designs import Check, Finding
from mixstrength.schemas.requests import Request


def check(context: Context, request: Request) -> Check:
    mix = context.mixes([request["mix"]], "mix")
    needs = needs_of(context, request, mix)
    judgement = Judgement(context, needs, mix)
    judged, credit = judgement.judged(0), judgement.credits[0]
    rules, findings = judged["rules"], judged["findings"]
    findings += judgement.remarks
    if not context.history and any(rule.passed is None for rule in rules[: len(needs.targets)]):
        message = "Most of the doubt is about your plant's level. A few plant tests would narrow it."
        findings.append(Finding(code="no_plant_tests", message=message))
    return Check(
        **judged,
        required_mean_mpa=round(credit.target.mean_mpa, 2),
        predicted_mean_mpa=credit.median_mpa[0],
        requirement=needs.requirement,
        reasons=[each.message for each in (rules[0], *(rule for rule in rules[1:] if not rule.passed), *findings)],
        prediction=answers(context, mix, credit.as_cured)[0] | {"id": request["mix"].get("id")},
        note=NOTE,
    )
