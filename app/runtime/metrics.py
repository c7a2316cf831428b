"""Prometheus metrics. Every label's values come from the service, never from a request."""

import os
from collections.abc import Mapping
from functools import cache

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

from mixstrength.operations.predict import Answer
from mixstrength.schemas.results import ModelTag

_BUCKETS_S = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

_REQUESTS = Counter("mixstrength_requests", "Requests answered.", ["route", "status"])
_DURATION = Histogram("mixstrength_request_duration_seconds", "Time to answer.", ["route"], buckets=_BUCKETS_S)
_PREDICTIONS = Counter("mixstrength_predictions", "Mixes answered by /predict and its batches.", ["family"])
_MERGED = Counter("mixstrength_merged_calls", "Model calls that single mixes shared.", ["family"])
_REFUSED = Counter("mixstrength_refused_rows", "Rows of batches that were refused.", ["family"])
_WARNINGS = Counter("mixstrength_warnings", "Warnings on those mixes.", ["family", "code"])
_MODEL = Gauge("mixstrength_model_info", "The models served.", ["family", "recipe", "version"], multiprocess_mode="max")


@cache  # looking up labels costs more than counting
def _series(route: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(route, status), _DURATION.labels(route)


def count_request(route: str, status: int, duration_s: float) -> None:
    requests, duration = _series(route, status)
    requests.inc()
    duration.observe(duration_s)


class ModelMetrics:
    def __init__(self, model: ModelTag) -> None:
        _MODEL.labels(model.family, model.recipe, model.version).set(1)
        self._predictions, self._refused = _PREDICTIONS.labels(model.family), _REFUSED.labels(model.family)
        self.merged_calls = _MERGED.labels(model.family)
        self._warnings = cache(lambda code: _WARNINGS.labels(model.family, code))

    def count_answer(self, answer: Answer) -> None:
        self._predictions.inc()
        for warning in answer["warnings"]:
            self._warnings(warning["code"]).inc()

    def count_rows(self, rows: int, refused: int, warnings: Mapping[str, int]) -> None:
        self._predictions.inc(rows - refused)
        self._refused.inc(refused)
        for code, count in warnings.items():
            self._warnings(code).inc(count)


def exposition() -> bytes:
    """With several workers each keeps its counts in a file, and whichever is asked adds them all up."""
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
