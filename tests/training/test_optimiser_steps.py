"""Each optimiser's moves against its equations.

A search converges even with one move broken, so these tests hold a population still and study what it proposes. Each
member has one value in all of many coordinates, so one trial is a whole sample of what is drawn per coordinate.
"""

import numpy as np
import pytest
from mixstrength.training.optimisers import OPTIMISERS, ParticleSwarm
from mixstrength.training.optimisers.search import Search
from scipy import stats

DIMENSIONS = 400
# Mantegna's steps for the index 1.5.
NORMALS = np.random.default_rng(1).standard_normal((2, 50_000))
LEVY = 0.696575 * NORMALS[0] / np.abs(NORMALS[1]) ** (2 / 3)
UNIT, CENTRED = stats.uniform(0, 1).cdf, stats.uniform(-1, 2).cdf


def proposals(optimiser, positions, values=None, *, iterations, best=None, box=(-1e12, 1e12)):
    """For each iteration that evaluates anything, the share of the run behind it and the batches that it asks about."""
    batches, rounds = [], []

    def never_better(points):
        batches.append(points.copy())
        return np.full(len(points), 1e6)

    lower, upper = (np.full(DIMENSIONS, float(side)) for side in box)
    search = Search(never_better, lower, upper, len(positions), np.random.default_rng(0))
    search.members[:], search.values[:] = np.c_[positions], values or 1
    point, search.best_value = best or (positions[search.values.argmin()], search.values.min())
    search.best_point = np.full(DIMENSIONS, float(point))
    batches.clear()
    for _ in OPTIMISERS.get(optimiser, optimiser).iterate(search, iterations):
        if batches:
            rounds.append(((len(rounds) + 1) / iterations, batches.copy()))
            batches.clear()
    return rounds


def follows(sample, distribution):
    return stats.kstest(np.ravel(sample)[:20_000], distribution).pvalue > 1e-3


def shares(sample, levels, within):
    """How often the sample takes each level. It must take no other."""
    near = np.abs(np.c_[sample] - levels) <= within
    assert near.any(axis=1).all()
    return near.mean(axis=0)


@pytest.fixture(scope="module")
def puffin():
    """The candidates of a member at 10, whose partners stand at 9 and 11."""
    return [(spent, batches[0]) for spent, batches in proposals("apo", [10, 9, 11], iterations=1000)]


def moves(puffin, candidates):
    """The share of the run that remains, and then each candidate: two in a flight, three in a dive."""
    remaining, batches = zip(*((1 - spent, batch) for spent, batch in puffin if len(batch) == candidates), strict=True)
    return np.array(remaining), *np.swapaxes(batches, 0, 1)


def test_apo_flies_less_as_the_run_goes_on(puffin):
    flights = np.reshape([len(batch) == 2 for _, batch in puffin[:-1]], (3, -1))
    chances = np.reshape([np.exp(-0.25 / (1 - spent)) for spent, _ in puffin[:-1]], (3, -1))
    assert flights.mean(axis=1) == pytest.approx(chances.mean(axis=1), abs=0.06)


def test_apo_glides_by_levy_steps(puffin):
    _, glide, _ = moves(puffin, 2)
    not_jolted = np.abs(np.median(glide, axis=1) - 10) < 0.15
    assert follows(glide[not_jolted] - 10, LEVY)


def test_apo_swoops_by_a_cauchy_factor_on_each_coordinate_of_the_glide(puffin):
    _, glide, swoop = moves(puffin, 2)
    assert follows(swoop / glide, stats.cauchy.cdf)
    assert follows(swoop[0] / glide[0], stats.cauchy.cdf)


def test_apo_jolts_all_coordinates_alike_in_one_flight_of_twenty():
    rounds = proposals("apo", [0, 0, 0], iterations=600)
    glides = np.array([batch[0] for _, batches in rounds for batch in batches if len(batch) == 2])
    jolts = glides[glides.any(axis=1)]
    assert len(jolts) / len(glides) == pytest.approx(0.05, abs=0.02)
    assert not np.ptp(jolts, axis=1).any()
    assert follows(jolts[:, 0], stats.norm.cdf)


def test_apo_gathers_around_a_partner_and_then_shrinks_that_point(puffin):
    remaining, gather, intensify, _ = (part[:-1] for part in moves(puffin, 3))  # at the very end nothing shrinks
    plain = np.ptp(gather, axis=1) == 0
    assert plain.mean() == pytest.approx(0.5, abs=0.07)
    assert shares(gather[plain, 0], [8, 10, 12], 0) == pytest.approx([0.25, 0.5, 0.25], abs=0.08)
    partners = np.where(np.median(gather[~plain], axis=1, keepdims=True) < 10, 9, 11)
    assert follows(gather[~plain] - partners, LEVY)
    assert not np.ptp(intensify[plain], axis=1).any()
    assert follows((1 - intensify[:, 0] / gather[:, 0]) / (0.1 * remaining), UNIT)


def test_apo_dodges_along_the_difference_of_any_two_members(puffin):
    steps = moves(puffin, 3)[3] - 10
    plain = np.ptp(steps, axis=1) == 0
    rng = np.random.default_rng(2)
    differences = rng.choice([-2, -1, -1, 1, 1, 2], LEVY.size)
    assert plain.mean() == pytest.approx(0.5, abs=0.07)
    assert follows(steps[plain, 0], rng.random(LEVY.size) * differences)
    assert follows(steps[~plain, :8], 0.5 * LEVY * differences)


def test_apo_draws_anew_what_leaves_the_box_where_the_others_clip_it():
    on_a_bound = {}
    for name in ("apo", "ngo", "cfoa", "pso"):
        rounds = proposals(name, [0.1, 0.5, 0.999], iterations=10, box=(0, 1))
        on_a_bound[name] = any(np.isin(batch, (0, 1)).any() for _, batches in rounds for batch in batches)
    assert on_a_bound == {"apo": False, "ngo": True, "cfoa": True, "pso": True}


def test_ngo_attacks_better_prey_flees_worse_and_chases_in_a_shrinking_radius():
    rounds = proposals("ngo", [4, 10], [2, 1], iterations=400)[:-1]
    attack, chase, flight, _ = np.swapaxes([np.vstack(batches) for _, batches in rounds], 0, 1)
    # Prey may be the member itself. Otherwise it heads along 10 − 4 or 10 − 2 × 4.
    assert shares((attack - 4).max(axis=1), [0, 2, 6], 0.2) == pytest.approx([0.5, 0.25, 0.25], abs=0.07)
    assert follows((attack[attack.max(axis=1) > 7] - 4) / 6, UNIT)
    assert follows((flight[np.ptp(flight, axis=1) > 0] - 10) / 6, UNIT)
    assert follows(((chase / 4 - 1) / [[0.02 * (1 - spent)] for spent, _ in rounds])[::8], CENTRED)


def fishing(positions, values=None, *, exploring, **options):
    """The share of the run spent, and each member's trials, in the first half of a run or the second."""
    rounds = proposals("cfoa", positions, values, iterations=1000, **options)
    spent, trials = zip(*((spent, batch) for spent, (batch,) in rounds if (spent < 0.5) == exploring), strict=True)
    return np.array(spent), np.swapaxes(trials, 0, 1)


def test_cfoa_alone_moves_towards_a_better_partner_and_away_from_a_worse():
    # The values differ by a quarter of the spread from the worst to the best so far.
    spent, (worse, better) = fishing([0, 8], [5, 4], exploring=True, best=(0, 1))
    radius = np.sqrt(0.25) * (1 - spent) * 8 * np.sqrt(DIMENSIONS)
    assert follows(np.linalg.norm(worse - 2, axis=1) / radius, UNIT)
    assert follows(np.linalg.norm(better - 10, axis=1) / radius, UNIT)
    assert (worse.mean(), better.mean()) == pytest.approx((2, 10), abs=0.05)


def test_cfoa_forms_groups_more_often_and_with_less_noise_as_it_goes_on():
    spent, trials = fishing([0] * 4, exploring=True)
    grouped = trials.any(axis=2)
    rounds = grouped.any(axis=0)
    assert rounds.mean() == pytest.approx(np.mean(1 - (1 - 1.5 * spent) ** (1.5 * spent)), abs=0.05)
    assert set(grouped.sum(axis=0)) == {0, 3, 4}
    assert follows((trials / np.c_[1 - 2 * spent])[grouped], CENTRED)


def test_cfoa_groups_close_on_their_weighted_centre():
    _, trials = fishing([0, 1000, 2000], [1, 2, 7], exploring=True)
    grouped = (np.ptp(trials, axis=2) <= 2).all(axis=0)
    for start, means in zip([0, 1000, 2000], trials[:, grouped].mean(axis=2), strict=True):
        assert follows((means - start) / (1600 - start), UNIT)


def test_cfoa_ends_by_encircling_the_best_point_at_three_widths():
    spent, trials = fishing([1, 4, 7], [1, 2, 3], exploring=False)
    steps = (trials - 1) / np.c_[3 * np.sqrt(2 * (1 - spent) / ((1 - spent) ** 2 + 1))]
    thirds = np.round(3 * steps.std(axis=2, keepdims=True))
    assert shares(thirds.ravel(), [1, 2, 3], 0) == pytest.approx([1 / 3] * 3, abs=0.05)
    assert follows((3 * steps / thirds)[0, ::10], stats.norm.cdf)


def swarm_steps(swarm, **options):
    """The first two steps of particles that start at 0, in a box where the speed limit is 100."""
    (_, (first,)), (_, (second,)) = proposals(swarm, [0] * 300, iterations=2, box=(-500, 500), **options)
    return first, second - first


def test_pso_keeps_a_random_share_of_its_speed_and_turns_back_to_its_own_best():
    first, second = swarm_steps(ParticleSwarm(cognitive=0.8, social=0), best=(50, 0))
    kept = second / first  # the particle's inertia, less 0.8 of a draw for each coordinate
    assert follows(kept.max(axis=1), UNIT)
    assert np.ptp(kept, axis=1) == pytest.approx(0.8, abs=0.03)


def test_pso_heads_for_the_swarms_best_within_the_speed_limit():
    near, far = (swarm_steps(ParticleSwarm(cognitive=0), best=(point, 0))[0] for point in (4, 400))
    assert near.mean() == pytest.approx(2.5 * 0.5 * 4, abs=0.4)
    assert far.max() == 100
