"""Let each held-out study play a plant: some of its results are the tests, and others are predicted."""

from collections.abc import Callable, Iterator

import numpy as np

from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS

from ..data import Dataset
from ..held_out import CrossValidation
from .scores import Scores

_DRAWS = 12
_HARD_CASE_TESTS = 5

# From one study's rows to its tests and the rows to predict. It yields nothing for a study that does not qualify.
Case = Callable[[Dataset, np.random.Generator], Iterator[tuple[Dataset, Dataset]]]


def other_mixes(most_tests: int) -> Case:
    """28-day blends predict the study's other blends. Fewer tests are the first of these, and predict the same rows."""

    def case(study: Dataset, rng: np.random.Generator) -> Iterator[tuple[Dataset, Dataset]]:
        blends = study.take(study.blends_at_28_days)
        if len(np.unique(blends.mix_id)) >= most_tests + 2:
            yield from (blends.draw_tests(most_tests, rng) for _ in range(_DRAWS))

    return case


def seven_days(study: Dataset, rng: np.random.Generator) -> Iterator[tuple[Dataset, Dataset]]:
    """The 7-day results of up to five mixes predict those mixes at 28 days."""
    early, late = (study.take(study.mixes.column(AGE) == age_days) for age_days in (7, STANDARD_AGE_DAYS))
    mix_ids = [study.mix_id[study.mixes.column(AGE) == age_days] for age_days in (7, STANDARD_AGE_DAYS)]
    both = np.intersect1d(*mix_ids)
    for _ in range(_DRAWS if len(both) else 0):
        chosen = rng.permutation(both)[:_HARD_CASE_TESTS]
        tests = early.take(np.isin(mix_ids[0], chosen)).draw_tests(_HARD_CASE_TESTS, rng)[0]
        yield tests, late.take(np.isin(mix_ids[1], chosen))


def plain_controls(study: Dataset, rng: np.random.Generator) -> Iterator[tuple[Dataset, Dataset]]:
    """Up to five plain mixes predict the study's blends, all at 28 days."""
    blends = study.take(study.blends_at_28_days)
    plain = study.take((study.mixes.column(AGE) == STANDARD_AGE_DAYS) & ~study.blends_at_28_days & ~study.ratio_only)
    if len(blends) and len(plain):
        yield from ((plain.draw_tests(_HARD_CASE_TESTS, rng)[0], blends) for _ in range(_DRAWS))


def play(validation: CrossValidation, case: Case, test_count: int, seed: int) -> Scores | None:
    """Score the predictions made with each draw's first `test_count` tests. None if no study qualifies."""
    dataset, parts = validation.dataset, []
    for predictor, held in validation.models:
        for study in np.unique(dataset.study[held]).tolist():
            # Seeded by the study, so that every model and every count meets the same draws.
            for tests, others in case(dataset.take(dataset.study == study), np.random.default_rng([seed, study])):
                plant, first = predictor, slice(test_count)
                if test_count:
                    plant = predictor.at_plant(tests.mixes.take(first), tests.strength_mpa[first])
                parts.append(Scores(others.study, others.strength_mpa, plant.estimate(others.mixes).strengths_mpa))
    return Scores.joined(parts) if parts else None
