import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mixstrength.training.learners.examples import Examples
from mixstrength.training.learners.network import Weights, fit_pso_bp
from mixstrength.training.learners.perceptron import Residuals, monotone_bounds, nguyen_widrow
from mixstrength.training.metrics import rmse
from mixstrength.training.optimisers import OPTIMISERS
from scipy.optimize import least_squares

quick = settings(max_examples=15, derandomize=True, deadline=None)


def truth(x):
    return 0.5 * np.tanh(2 * x[:, 0]) - 0.3 * np.tanh(x[:, 1] + x[:, 2])


def generated(rows, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (rows, 3))
    return x, truth(x) + noise * rng.standard_normal(rows)


def fit(x, y, seed=0, **options):
    return fit_pso_bp(x, y, rng=np.random.default_rng(seed), **{"hidden": 4, "iterations": 30} | options)


def error_on_new_rows(weights):
    x, y = generated(500, seed=99)
    return rmse(y, weights.predict(x))


@quick
@given(seed=st.integers(0, 10**6), inputs=st.integers(1, 5), hidden=st.integers(1, 6))
def test_jacobian_and_swarm_cost_agree_with_the_plain_network(seed, inputs, hidden):
    rng = np.random.default_rng(seed)
    x, y, weight = rng.normal(size=(12, inputs)), rng.normal(size=12), rng.uniform(0, 3, 12)
    residuals = Residuals(Examples.checked(x, y, weight))
    vector = nguyen_widrow(inputs, hidden, rng).to_vector()

    def plain(v):
        return (Weights.from_vector(v, inputs).predict(x) - y) * np.sqrt(weight)

    differences = [(plain(vector + step) - plain(vector - step)) / 2e-6 for step in 1e-6 * np.eye(vector.size)]
    assert residuals(vector) == pytest.approx(plain(vector))
    assert residuals.jacobian(vector) == pytest.approx(np.transpose(differences), abs=1e-7)
    swarm, decay = rng.normal(size=(3, vector.size)), rng.random(vector.size)
    expected = [np.sqrt((plain(v) @ plain(v) + decay @ v**2) / weight.sum()) for v in swarm]
    assert residuals.swarm_cost(decay)(swarm) == pytest.approx(expected, rel=1e-5)


def test_the_swarm_cost_holds_where_units_saturate():
    x, y = np.array([[-1e4], [-60.0], [0.0], [60.0], [1e4]]), np.array([-1.0, -1, 0, 1, 1])
    cost = Residuals(Examples.checked(x, y)).swarm_cost(np.zeros(4))
    assert cost(np.array([[1.0, 0, 1, 0], [1, 0, 1, 0.5]])) == pytest.approx([0, 0.5], abs=1e-6)


def test_nguyen_widrow_spreads_units_of_one_length():
    weights = nguyen_widrow(2, 9, np.random.default_rng(0))
    assert np.linalg.norm(weights.hidden_weights, axis=0) == pytest.approx(np.full(9, 4.2))
    assert np.abs(weights.hidden_bias) == pytest.approx(np.abs(np.linspace(-4.2, 4.2, 9)))


@pytest.mark.parametrize("optimiser", [*OPTIMISERS, None])
def test_any_start_recovers_a_function_that_the_network_can_represent(optimiser):
    assert error_on_new_rows(fit(*generated(150), optimiser=optimiser, iterations=10, validation_share=0)) < 1e-3


def test_the_swarm_alone_learns_and_refinement_improves_on_it():
    x, y = generated(150)
    swarm, hybrid = (error_on_new_rows(fit(x, y, iterations=200, epochs=epochs)) for epochs in (0, 100))
    assert hybrid < swarm < y.std() / 3


@pytest.mark.parametrize("guard", [{"validation_share": 0.2}, {"weight_decay": 0.05}])
def test_each_guard_holds_back_overfitting(guard):
    x, y = generated(80, noise=0.15)
    unguarded = error_on_new_rows(fit(x, y, hidden=12, validation_share=0, epochs=200))
    assert error_on_new_rows(fit(x, y, hidden=12, **guard)) < min(unguarded / 2, 0.15)


@pytest.mark.parametrize("monotone", [[0, 0, 0], [1, -1, 1]])
def test_scipy_cannot_improve_on_a_penalised_bounded_fit(monotone):
    x, y = generated(120, noise=0.1)
    weight = np.random.default_rng(1).uniform(0.2, 3, len(y))
    vector = fit(x, y, weight_decay=0.3, sample_weight=weight, monotone=monotone).to_vector()

    def terms(v):
        return np.append((Weights.from_vector(v, 3).predict(x) - y) * np.sqrt(weight), np.sqrt(0.3) * v[:-1])

    polished = least_squares(terms, vector, bounds=monotone_bounds(monotone, 4))
    assert terms(vector) @ terms(vector) == pytest.approx(2 * polished.cost, rel=1e-3)


def test_rows_of_no_weight_have_no_say():
    x, y = generated(150)
    spoilt = np.arange(150) < 50
    assert error_on_new_rows(fit(x, y + 5 * spoilt, sample_weight=1.0 - spoilt)) < 0.01


@quick
@given(
    seed=st.integers(0, 10**6),
    monotone=st.lists(st.sampled_from([-1, 0, 1]), min_size=3, max_size=3).filter(any),
    options=st.sampled_from([{}, {"epochs": 0}, {"optimiser": None}, {"weight_decay": 0.01}]),
)
def test_directions_hold_everywhere_even_against_the_data(seed, monotone, options):
    weights = fit(*generated(60, noise=0.2, seed=seed), seed=seed, monotone=monotone, **{"epochs": 40} | options)
    x = np.random.default_rng(seed).uniform(-5, 5, (300, 3))
    for step in np.diag(monotone):
        assert np.all(weights.predict(x + 0.3 * step) >= weights.predict(x) - 1e-12)


def test_true_directions_cost_no_accuracy():
    assert error_on_new_rows(fit(*generated(150), monotone=[1, -1, -1], weight_decay=1e-4)) < 0.01


@pytest.mark.parametrize("options", [{}, {"weight_decay": 1.0}])
@pytest.mark.parametrize("rows", [1, 5, 100])
def test_nothing_to_learn_gives_a_constant(rows, options):
    x, _ = generated(rows)
    assert fit(x, np.zeros(rows), validation_share=0, **options).predict(x) == pytest.approx(np.zeros(rows), abs=1e-3)


def test_the_seed_decides_the_network():
    first, again, other = (fit(*generated(60, noise=0.1), seed=seed).to_vector() for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.zeros(3)}, "one value per row"),
        ({"y": np.full(10, np.nan)}, "finite"),
        ({"hidden": 0}, "hidden unit"),
        ({"monotone": [1]}, "each of the 3 inputs"),
        ({"sample_weight": -np.ones(10)}, "non-negative"),
        ({"validation_share": 1}, "validation_share"),
        ({"weight_decay": -1}, "weight_decay"),
    ],
)
def test_bad_arguments_are_named(change, message):
    x, y = generated(10)
    with pytest.raises(ValueError, match=message):
        fit(**{"x": x, "y": y} | change)
