"""From a request's options to the model that answers it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from threading import Lock
from typing import Any, get_args

from mixstrength.cancellation import about_to_wait, cancelled_by
from mixstrength.concrete.specimens import Specimen
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.plants import unusable
from mixstrength.schemas.history import History
from mixstrength.schemas.requests import Request
from mixstrength.strength.predictor import Predictor

# From a plant's name to its results: the same object for as long as they are unchanged.
NamedPlants = Callable[[str], History]


class Resolver:
    """Conditions one model for each request. A named plant is conditioned once for each version of its table."""

    def __init__(self, predictor: Predictor, tag: Mapping[str, Any], plants: NamedPlants | None) -> None:
        self._plain, self._plants = ConditionedModel(predictor, predictor, tag), plants
        self._named: dict[tuple[str, Specimen], tuple[History, ConditionedModel | list[FieldError]]] = {}
        self._conditioning = Lock()  # one plant at a time bounds memory, and none is done twice

    def of(self, request: Request) -> ConditionedModel:
        model, specimen = self._plain, request.get("specimen")
        if "plant" in request:
            if request.get("plant_tests"):
                raise InvalidInputError.at("plant", "give either plant or plant_tests, not both", "conflict")
            model = self._of_plant(request["plant"], specimen)
        elif "plant_tests" in request:
            tests = request["plant_tests"]
            history = tests if isinstance(tests, History) else History.of(tests, model.predictor.check)
            model = model.with_tests(history, specimen)
        elif specimen:
            model = replace(model, specimen=specimen)
        if not request.get("explain"):
            return model
        if not model.predictor.parameters.curve.law:
            message = "the published recipe has no law to set its learner against: use the anchored recipe"
            raise InvalidInputError.at("explain", message, "not_in_model")
        return replace(model, explain=True)

    def _of_plant(self, name: str, specimen: Specimen | None) -> ConditionedModel:
        if not self._plants:
            raise InvalidInputError.at("plant", "no named plants are served here: send plant_tests", "unknown_plant")
        try:
            history = self._plants(name)
        except InvalidInputError:
            for kind in get_args(Specimen):
                self._named.pop((name, kind), None)
            raise
        key = name, history.specimen_given(specimen)
        seen, found = self._named.get(key, (None, self._plain))
        if seen is not history:
            about_to_wait()
            with self._conditioning, cancelled_by(None):
                seen, found = self._named.get(key, (None, self._plain))
                if seen is not history:
                    found = self._conditioned(history, key[1])
                    self._named[key] = history, found
        if isinstance(found, list):
            raise InvalidInputError(found)
        return found

    def _conditioned(self, history: History, specimen: Specimen) -> ConditionedModel | list[FieldError]:
        try:
            model = self._plain.with_tests(history, specimen)
        except InvalidInputError as refusal:
            return [unusable(refusal, history)]
        _ = model.warnings  # worked out now, and not by the first caller, who may be an event loop
        return model
