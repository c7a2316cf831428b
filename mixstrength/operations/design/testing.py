"""When tests are the next step: what doubt costs, and which mixes to test at which ages."""

from collections.abc import Iterator

import numpy as np

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AGE, STANDARD_TEMPERATURE_C, TEMPERATURE
from mixstrength.concrete.mixes import Mixes
from mixstrength.operations.constraints import STRENGTHS
from mixstrength.operations.design.brief import Brief
from mixstrength.operations.design.search import Search
from mixstrength.operations.judgement import Credit
from mixstrength.operations.neighbourhood import places, steps
from mixstrength.operations.plan import USUAL_COUNT, planned_mixes
from mixstrength.schemas.designs import Finding
from mixstrength.schemas.plans import PlannedMix
from mixstrength.schemas.wording import amount, listing
from mixstrength.strength.plant.planning import Doubt

# The share of the first trial's carbon or cost that makes doubt costly; and the least that is worth a word at all.
_COSTLY, _NOTABLE = 0.08, 0.02
_SAME_AGE = 0.25
_MEANS, _DRAWS = 150, 400
_MARGIN_AFTER_TESTS = 0.05  # in ln strength
_SAME_MIX = 0.15  # of a usual step
_WORTH_AN_AGE = 0.25  # of what the mix's most telling age gains
_WORTH_A_MIX = 0.002  # in the deviation of ln strength


def advice(brief: Brief, search: Search, trials: Ints) -> tuple[list[Finding], list[PlannedMix]]:
    """Why to test and what to test, or nothing where tests would change little."""
    reason = _costly_doubt(brief, search, trials[0]) if len(trials) else _binding_doubt(search)
    if not reason or not (plan := _plan(brief, search)):
        return [], []
    return [reason.model_copy(update={"message": f"{reason.message} Test {tests_in_words(plan)}."})], plan


def tests_in_words(plan: list[PlannedMix]) -> str:
    curings = {each for mix in plan for each in zip(mix.test_ages_days, mix.test_temperatures_c, strict=True)}
    ages = [
        amount(age, "days") + (f" (cured at {celsius:g} °C)" if celsius != STANDARD_TEMPERATURE_C else "")
        for age, celsius in sorted(curings)
    ]
    mixes = "the reference" if len(plan) == 1 and plan[0].is_reference else "the mixes of the plan"
    return f"{mixes} at {listing(ages)}, then design again"


def _binding_doubt(search: Search) -> Finding | None:
    admissible = search.tried.keeping_all_but(*STRENGTHS)
    if (admissible & search.tried.hopeful).any():
        message = "Doubt is what binds: a mix within the limits is strong enough at its median."
        return Finding(code="doubt_binds", message=message)
    if (admissible & search.tried.possible).any():
        message = "No mix within the limits is strong enough at its median, but tests may yet show that one is."
        return Finding(code="tests_may_help", message=message)
    return None


def _costly_doubt(brief: Brief, search: Search, first_trial: int) -> Finding | None:
    """The first trial against the best mix that is strong enough at its median."""
    tried = search.tried
    hopeful = np.flatnonzero(tried.keeping_all_but(*STRENGTHS) & tried.hopeful)
    rows = np.array([first_trial, min(hopeful, key=brief.score(tried.mixes).__getitem__, default=first_trial)])
    reference, trial, at_median = brief.burden(Mixes.joined([brief.reference, tried.mixes.take(rows)]))
    is_richer = trial > (1 + _NOTABLE) * reference
    if trial - at_median <= (_NOTABLE if is_richer or _untested_ages(brief).any() else _COSTLY) * trial:
        return None
    percent, burden = round(100 * (1 - at_median / trial)), "cost" if brief.objective == "cost" else "carbon"
    message = f"Doubt is costly: a mix with {percent} % less {burden} than the first trial "
    message += "is strong enough at its median."
    if is_richer:
        share = (trial - at_median) / (trial - reference)
        message += f" So {'all' if share >= 1 else f'{100 * share:.0f} %'} of what that trial adds to the "
        message += f"reference's {burden} is for doubt."
    return Finding(code="doubt_is_costly", message=message, value=percent, unit="%")


def _untested_ages(brief: Brief) -> Bools:
    """For each target, whether the plant has results, but none near its age. One test then teaches much."""
    ages_days = np.array([[target.age_days] for target in brief.needs.targets])
    tested_days = np.unique(brief.model.history.mixes.column(AGE)) if brief.model.history else ages_days.T
    untested: Bools = np.abs(np.log(tested_days / ages_days)).min(axis=1) > _SAME_AGE
    return untested


def _plan(brief: Brief, search: Search) -> list[PlannedMix]:
    """Tests within every limit, chosen for the mixes that might prove best and the ages at which they are in doubt."""
    of_reference, targets = search.gauge(brief.reference), brief.needs.targets
    has_reference = bool(of_reference.keeping_all_but(*STRENGTHS)[0])
    mixes = Mixes.joined([brief.reference.repeat(int(has_reference)), search.sample(_MEANS // len(targets))])
    credits = [Credit(brief.model, target, mixes) for target in targets]
    covariance, noise = brief.model.predictor.covariance(Mixes.joined([credit.mixes for credit in credits]))
    margins = np.array([each.as_cured.ln_median - np.log(each.target.mean_mpa) for each in credits])
    in_doubt = np.array([each.assured_mean_mpa(brief.confidence) < each.target.mean_mpa for each in credits])
    care = _chance_of_being_best(margins, covariance, brief.score(mixes)) * in_doubt
    if not care.any():
        return []

    # The plant makes its reference anyway, so that is the cheapest test.
    leading = in_doubt[:, 0] | (_untested_ages(brief) & care.any(axis=1))
    first = leading if has_reference and of_reference.possible[0] and leading.any() else None
    doubt = Doubt(covariance, noise, care.ravel())
    before, plan = doubt.deviation, list[PlannedMix]()
    for row, ages in _tests(doubt, places(mixes), first):
        curings = [
            tuple(each.mixes.matrix([AGE, TEMPERATURE])[0]) for each, age in zip(credits, ages, strict=True) if age
        ]
        is_reference = has_reference and row == 0
        mix = mixes.take(np.array([row]))
        plan += planned_mixes(brief.model, mix, brief.request, [curings], [doubt.deviation], [is_reference])
        if is_reference and brief.model.history and doubt.deviation**2 < before**2 / 2:
            break  # that result will change the picture, so a longer plan would be made in the dark
    return plan


def _tests(doubt: Doubt, at: Floats, first: Bools | None) -> Iterator[tuple[int, Bools]]:
    """Distinct mixes to test, each with its ages. `at` holds their places, and `first` any ages for mix 0 to lead."""
    untaken = np.ones(at.shape[1], bool)
    for number in range(USUAL_COUNT):
        gains, before = doubt.gains.reshape(-1, len(untaken)) * untaken, doubt.deviation
        row = int(gains.sum(axis=0).argmax())
        ages = gains[:, row] >= _WORTH_AN_AGE * gains[:, row].max()
        row, ages = (0, first) if number == 0 and first is not None else (row, ages)
        doubt.count_tests(np.flatnonzero(ages) * len(untaken) + row)
        if not untaken[row] or (number > 1 and before - doubt.deviation < _WORTH_A_MIX):
            return
        untaken &= (np.abs(at - at[:, [row]]) > _SAME_MIX * steps(at)).any(axis=0)
        yield row, ages


def _chance_of_being_best(margins: Floats, covariance: Floats, score: Floats) -> Floats:
    """Draw plants that agree with what is known, and count how often each mix is the best that is strong enough.

    `margins` (ages, mixes) are ln (median ÷ target). Where no mix is strong enough, the nearest counts.
    """
    variances, axes = np.linalg.eigh(covariance)
    root = axes * np.sqrt(variances.clip(0)) @ axes.T  # the symmetric one, which is the same on every machine
    errors = np.random.default_rng(0).standard_normal((_DRAWS, len(root))) @ root
    least = (margins + errors.reshape(-1, *margins.shape)).min(axis=1)
    strong = least >= np.minimum(_MARGIN_AFTER_TESTS, least.max(axis=1, keepdims=True))
    return np.bincount(np.where(strong, score, np.inf).argmin(axis=1), minlength=len(score)) / _DRAWS
