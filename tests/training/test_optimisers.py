import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mixstrength.training.optimisers import OPTIMISERS, ParticleSwarm, find_optimiser

J = np.arange(1, 11)
SHIFT = (-1.0) ** J * (0.25 + 0.05 * J)


def sphere(z):
    return (z**2).sum(axis=1)


def rastrigin(z):
    return (z**2 + 10 - 10 * np.cos(2 * np.pi * z)).sum(axis=1)


def rosenbrock(z):
    return (100 * (z[:, 1:] - z[:, :-1] ** 2) ** 2 + (1 - z[:, :-1]) ** 2).sum(axis=1)


def minimise_shifted(name, function, seed=0, iterations=500):
    """The optimum is moved off the origin, which NGO and APO would find even with a broken update."""
    reach = np.full(10, {sphere: 100, rastrigin: 5.12, rosenbrock: 30}[function], dtype=float)
    return find_optimiser(name).minimise(
        lambda x: function(x - SHIFT * reach),
        -reach,
        reach,
        population=30,
        iterations=iterations,
        rng=np.random.default_rng(seed),
    )


# The lowest and highest of five runs of a separate implementation, at the same settings.
@pytest.mark.parametrize(
    ("name", "function", "low", "high"),
    [
        ("ngo", sphere, 6e-12, 2e-9),
        ("ngo", rastrigin, 13, 25),
        ("ngo", rosenbrock, 4.1, 6.0),
        ("apo", sphere, 3e-17, 1e-15),
        ("apo", rastrigin, 3.0, 14),
        ("apo", rosenbrock, 2.6, 5.4),
        ("cfoa", sphere, 2e-4, 3e-4),
        ("cfoa", rastrigin, 7.8, 26),
        ("cfoa", rosenbrock, 8.4, 110),
    ],
)
def test_order_of_magnitude_on_shifted_functions(name, function, low, high):
    result = minimise_shifted(name, function)
    assert low / 10 < result.value < high * 10
    assert result.evaluations == pytest.approx({"ngo": 30_030, "apo": 37_260, "cfoa": 15_000}[name], rel=0.01)


def test_the_swarm_solves_the_sphere_and_then_stops_by_the_papers_rule():
    result = minimise_shifted("pso", sphere, iterations=2000)
    gains = -np.diff(result.history)
    assert result.value < 1e-6
    assert len(result.history) < 2000
    assert gains[-100:].max() < 1e-8 <= gains[-101]


def test_acceleration_coefficients_matter():
    assert minimise_shifted(ParticleSwarm(cognitive=2, social=0), sphere).value > 100


def test_random_search_spends_exactly_its_budget_and_loses_on_a_smooth_function():
    result = minimise_shifted("random", sphere)
    assert result.evaluations == 30 * 500
    assert result.value > 100


@pytest.mark.parametrize("name", OPTIMISERS)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    dimensions=st.integers(1, 4),
    population=st.integers(3, 9),
    iterations=st.integers(1, 8),
    plateaus=st.booleans(),
)
def test_the_result_is_a_true_and_repeatable_record(name, seed, dimensions, population, iterations, plateaus):
    lower = np.random.default_rng(seed).uniform(-3, 3, dimensions)
    upper = lower + 2
    seen = []

    def value(x):
        return np.floor(x.sum(axis=1)) if plateaus else np.sin(3 * x).sum(axis=1)

    def objective(x):
        seen.extend(x.copy())
        return value(x)

    size = {"population": population, "iterations": iterations}
    minimise = OPTIMISERS[name].minimise
    result = minimise(objective, lower, upper, **size, rng=np.random.default_rng(seed))
    points = np.array(seen)
    assert np.all((points >= lower) & (points <= upper))
    assert result.evaluations == len(points) == result.history_evaluations[-1]
    assert result.value == pytest.approx(value(result.point[np.newaxis])[0])
    assert result.history == pytest.approx([value(points[:spent]).min() for spent in result.history_evaluations])
    assert len(result.history) == iterations
    assert np.array_equal(minimise(value, lower, upper, **size, rng=np.random.default_rng(seed)).point, result.point)


@pytest.mark.parametrize("name", OPTIMISERS)
def test_undefined_regions_and_a_box_of_one_point_are_survived(name):
    options = {"population": 8, "iterations": 20, "rng": np.random.default_rng(0)}
    minimise = OPTIMISERS[name].minimise
    result = minimise(lambda x: np.where(x[:, 0] < 0.5, np.nan, x[:, 0]), np.zeros(2), np.ones(2), **options)
    assert 0.5 <= result.value < 0.6
    assert minimise(sphere, np.ones(2), np.ones(2), **options).value == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"population": 2}, "population must be at least 3"),
        ({"iterations": 0}, "iterations must be at least 1"),
        ({"upper": -np.ones(2)}, "lower <= upper"),
        ({"upper": np.full(2, np.inf)}, "finite"),
        ({"objective": np.sum}, "one value per point"),
    ],
)
def test_bad_arguments_are_named(change, message):
    good = {"objective": sphere, "lower": np.zeros(2), "upper": np.ones(2), "population": 5, "iterations": 2}
    with pytest.raises(ValueError, match=message):
        OPTIMISERS["apo"].minimise(**good | change, rng=np.random.default_rng(0))


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="pso, apo, ngo, cfoa, random"):
        find_optimiser("whale")
