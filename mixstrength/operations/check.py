"""Judge a mix against a specification."""

from mixstrength.operations.context import Context
from mixstrength.operations.predict import answers
from mixstrength.operations.requirement import NOTE, Credit, requirement_of
from mixstrength.schemas.designs import Check, RuleResult, Verdict
from mixstrength.schemas.requests import Request
from mixstrength.schemas.results import Prediction

LIKELY, UNLIKELY = 0.9, 0.1


def check(context: Context, request: Request) -> Check:
    mix = context.mixes([request["mix"]], "mix")
    needs = requirement_of(request, mix, context.specimen)
    credit = Credit(context, mix)
    prediction = Prediction.model_validate(answers(context, mix, credit.as_cured)[0])
    probability = credit.probability_of_mean(needs.mean_mpa, 0)

    strength = RuleResult(
        rule="required mean strength",
        edition=needs.edition,
        passed=True if probability >= LIKELY else False if probability <= UNLIKELY else None,
        message=f"The mean must reach {needs.mean_mpa:.1f} MPa on {context.specimen}s ({needs.derivation}). "
        f"The probability that it does is {100 * probability:.0f} %.",
    )
    caps = [
        RuleResult(
            rule=cap.rule,
            edition=cap.edition,
            passed=bool(cap.met(mix)[0]),
            message=f"{cap.rule} is {cap.most:g}, and this mix has {mix.column(cap.column)[0]:.4g}.",
        )
        for cap in needs.caps
    ]
    reasons = [strength.message, *(rule.message for rule in (*caps, *needs.unseen) if not rule.passed), *needs.remarks]
    if credit.withholds_heat:
        reasons.append("Heat earns no credit, since the training data do not cover this temperature.")
    doubtful = [
        warning.field
        for warning in prediction.warnings
        if warning.source == "data" or warning.code == "implausible_yield"
    ]
    if doubtful:
        reasons.append(f"The mix is outside the model's data ({', '.join(doubtful)}), so it cannot be called likely.")
    if strength.passed is None and not context.history:
        reasons.append("Most of the doubt is about your plant's level. A few plant tests would narrow it.")

    verdict: Verdict = "uncertain"
    if any(rule.passed is False for rule in (strength, *caps)):
        verdict = "unlikely"
    elif strength.passed and not needs.needs_air and not doubtful:
        verdict = "likely"
    return Check(
        verdict=verdict,
        probability=round(probability, 4),
        required_mean_mpa=round(needs.mean_mpa, 2),
        predicted_mean_mpa=credit.median_mpa(0),
        rules=[strength, *caps, *needs.unseen],
        reasons=reasons,
        prediction=prediction,
        note=NOTE,
    )
