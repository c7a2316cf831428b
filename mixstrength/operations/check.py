"""Judge a mix against a specification."""

from mixstrength.operations.calibrate import context_of
from mixstrength.operations.predict import answers
from mixstrength.operations.requirement import NOTE, Credit, requirement_of
from mixstrength.schemas.requests import parse
from mixstrength.schemas.results import Check, Prediction, RuleResult, Verdict
from mixstrength.strength.predictor import Predictor

LIKELY, UNLIKELY = 0.9, 0.1


def check(predictor: Predictor, body: object) -> Check:
    request = parse(predictor.family, "check", body)
    mix, context = predictor.mixes([request["mix"]], "mix"), context_of(predictor, request)
    needs = requirement_of(request, mix, context.specimen)
    credit = Credit(predictor, mix, context)
    prediction = Prediction.model_validate(answers(predictor, mix, credit.as_cured, context)[0])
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
        warning.field for warning in prediction.warnings if warning.code in ("out_of_range", "implausible_yield")
    ]
    if doubtful:
        reasons.append(f"The mix is outside the model's data ({', '.join(doubtful)}), so it cannot be called likely.")
    if strength.passed is None and not context.plant.tested:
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
