"""From a request's options to the model that answers it."""

import pickle
from collections.abc import Callable, Mapping
from dataclasses import replace
from hashlib import sha256
from threading import Lock
from typing import Any

import orjson

from mixstrength.cancellation import about_to_wait, cancelled_by
from mixstrength.concrete.mix_designs import NO_DESIGNS, MixDesigns
from mixstrength.concrete.specimens import Specimen
from mixstrength.concrete.validation import Checker
from mixstrength.errors import OTHER_VERSION, FieldError, InvalidInputError
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.plants import unusable
from mixstrength.schemas.history import History
from mixstrength.schemas.limits import MAX_MIX_DESIGNS, MAX_PLANT_TESTS
from mixstrength.schemas.records import Records, listed
from mixstrength.schemas.requests import Request
from mixstrength.strength.predictor import Predictor

# From a plant's name to its results: the same object for as long as they are unchanged.
NamedPlants = Callable[[str], History]

_MOST_RECENT, _REMEMBERED_LENGTHS = 2, range(500, 30_001)  # shorter records are quick, and longer ones too large


class Resolver:
    """Conditions one model for each request. A named plant is conditioned once for each version of its table."""

    def __init__(self, predictor: Predictor, tag: Mapping[str, Any], plants: NamedPlants | None) -> None:
        self._plain, self._plants = ConditionedModel(predictor, predictor, tag), plants
        self._named: dict[tuple[str, Specimen, bool], tuple[History, ConditionedModel | list[FieldError]]] = {}
        self._recent: dict[object, ConditionedModel] = {}
        self._conditioning = Lock()  # one plant at a time bounds memory, and none is done twice

    def of(self, request: Request, *, needs_weights: bool = True) -> ConditionedModel:
        """Without `needs_weights`, results that are known only by their code count too."""
        model, specimen, check = self._plain, request.get("specimen"), self._plain.predictor.check
        if request.get("model_version", model.tag["version"]) != model.tag["version"]:
            message = f"is {request['model_version']}, but the model here is {model.tag['version']}"
            raise InvalidInputError.at("model_version", message, OTHER_VERSION)
        designs = mix_designs_of(request["mix_designs"], check) if "mix_designs" in request else NO_DESIGNS
        if "plant" in request:
            if request.get("plant_tests"):
                raise InvalidInputError.at("plant", "give either plant or plant_tests, not both", "conflict")
            model = self._of_plant(request["plant"], specimen, designs, needs_weights)
        elif isinstance(tests := request.get("plant_tests"), History):
            model = self._tested(tests.with_designs(designs, check), specimen, needs_weights)
        elif "plant_tests" in request:
            model = self._of_records(tests, specimen, designs, needs_weights)
        elif specimen or designs:
            model = replace(model, specimen=specimen or model.specimen, mix_designs=designs)
        if not request.get("explain"):
            return model
        if not model.predictor.parameters.curve.law:
            message = "the published recipe has no law to set its learner against: use the anchored recipe"
            raise InvalidInputError.at("explain", message, "not_in_model")
        return replace(model, explain=True)

    def _tested(self, history: History, specimen: Specimen | None, needs_weights: bool) -> ConditionedModel:
        model = replace(self._plain, mix_designs=history.mix_designs)
        return model.with_tests(history.only_weighed() if needs_weights else history, specimen)

    def _of_records(
        self, tests: object, specimen: Specimen | None, designs: MixDesigns, needs_weights: bool
    ) -> ConditionedModel:
        """The page sends its whole record with every edit of a mix, so the last few long ones are remembered."""
        records = listed(tests, "plant_tests", MAX_PLANT_TESTS)
        if not (digest := _digest(records, designs)):
            # The records are several times the size of their columns, and the fit needs the room. Any label that
            # outlived them would pin the memory around it, so the history is packed away while they are freed.
            packed = pickle.dumps(History.of(records, self._plain.predictor.check, designs))
            del records
            history: History = pickle.loads(packed)
            del packed
            return self._tested(history, specimen, needs_weights)
        key = digest, specimen, needs_weights
        if not (model := self._recent.get(key)):
            with self._conditioning, cancelled_by(None):  # the next edit will want it, even if this one has gone
                model = self._recent.get(key) or self._tested(
                    History.of(records, self._plain.predictor.check, designs), specimen, needs_weights
                )
                self._recent = dict([*self._recent.items(), (key, model)][-_MOST_RECENT:])
        return model

    def _of_plant(
        self, name: str, specimen: Specimen | None, designs: MixDesigns, needs_weights: bool
    ) -> ConditionedModel:
        if not self._plants:
            raise InvalidInputError.at("plant", "no named plants are served here: send plant_tests", "unknown_plant")
        try:
            history = self._plants(name)
        except InvalidInputError:
            self._named = {key: kept for key, kept in self._named.copy().items() if key[0] != name}
            raise
        specimen = history.specimen_given(specimen)
        if designs:  # they are one caller's, so nothing is kept
            about_to_wait()
            model = self._of_table(history, specimen, designs, needs_weights)
        else:
            model = self._kept((name, specimen, needs_weights or bool(history.weighed.all())), history)
        if isinstance(model, list):
            raise InvalidInputError(model)
        return model

    def _kept(self, key: tuple[str, Specimen, bool], history: History) -> ConditionedModel | list[FieldError]:
        seen, model = self._named.get(key, (None, self._plain))
        if seen is not history:
            about_to_wait()
            with self._conditioning, cancelled_by(None):
                seen, model = self._named.get(key, (None, self._plain))
                if seen is not history:
                    model = self._of_table(history, key[1], NO_DESIGNS, key[2])
                    self._named[key] = history, model
        return model

    def _of_table(
        self, history: History, specimen: Specimen, designs: MixDesigns, needs_weights: bool
    ) -> ConditionedModel | list[FieldError]:
        try:
            model = self._tested(history.with_designs(designs, self._plain.predictor.check), specimen, needs_weights)
        except InvalidInputError as refusal:
            return [unusable(refusal, history)]
        _ = model.warnings  # worked out now, and not by the first caller, who may be an event loop
        return model


def _digest(tests: list[Any], designs: MixDesigns) -> bytes | None:
    """None for results that are not to be remembered, or that are not plain JSON."""
    if len(tests) not in _REMEMBERED_LENGTHS:
        return None
    codes = designs.mixes.labels.mix_code
    try:
        text = orjson.dumps([tests, [] if codes is None else codes.tolist()])
    except TypeError:
        return None
    return sha256(text + designs.mixes.values.tobytes()).digest()


def mix_designs_of(designs: object, check: Checker) -> MixDesigns:
    """A request's `mix_designs`, all of which must be possible."""
    if isinstance(designs, MixDesigns):
        return designs
    records = Records(listed(designs, "mix_designs", MAX_MIX_DESIGNS), "mix")
    return MixDesigns.of(check(records.unchecked()).all_or_raise("mix_designs.{}"))
