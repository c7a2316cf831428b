"""Load a model and use it in process. The service and the commands come this way too."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, cast, get_args

from mixstrength.cancellation import about_to_wait
from mixstrength.concrete.validation import UncheckedMixes
from mixstrength.errors import FieldError, InvalidInputError, ModelFileError
from mixstrength.operations.catalogue import OPERATIONS, Operations
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.describe import describe, verify
from mixstrength.operations.plants import PlantFolder
from mixstrength.operations.predict import Answer, Predictions
from mixstrength.operations.resolving import NamedPlants, Resolver
from mixstrength.schemas.base import Result
from mixstrength.schemas.limits import MAX_BATCH_ROWS
from mixstrength.schemas.mix import AnyMix
from mixstrength.schemas.options import PredictOptions, Recipe, family_name
from mixstrength.schemas.plants import NamedPlant
from mixstrength.schemas.records import Records, listed
from mixstrength.schemas.requests import BATCH, OPTIONS, Request
from mixstrength.schemas.results import ModelInfo, Prediction
from mixstrength.strength import modelfile
from mixstrength.strength.predictor import Predictor

if TYPE_CHECKING:
    from mixstrength.tables import PlantTests, PredictedFile
    from mixstrength.tables.reading import Columns, DesignTable
    from mixstrength.tables.temperature_log import LogReadings

_Frame = TypeVar("_Frame")

_PACKAGE = Path(__file__).parent
# A wheel carries the models inside the package; a checkout has them beside it.
_SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent / "models"
_OPTION_NAMES = frozenset(OPTIONS.fields)


class Model(Operations):
    """One family's model. Make it with `load`. Threads may share it."""

    def __init__(
        self, folder: Path, plants: NamedPlants | None = None, of_recipe: Callable[[Recipe], "Model"] | None = None
    ) -> None:
        version, self._stored = modelfile.read(folder)
        parameters, self._folder, self._of_recipe = self._stored.parameters, folder, of_recipe
        self.predictor = Predictor(parameters)
        self._tag: dict[str, Any] = {
            "family": parameters.family,
            "algorithm": self._stored.algorithm,
            "recipe": parameters.recipe,
            "version": version,
            "unused_inputs": parameters.unused_inputs,
        }
        self._plants, self._resolver = plants, Resolver(self.predictor, self._tag, plants)
        if not verify(self.predictor, self._stored.checks):
            raise ModelFileError(f"{folder / modelfile.MODEL_FILE} does not reproduce its own check predictions")

    @cached_property
    def info(self) -> ModelInfo:
        """Its inputs, ranges, held-out metrics and sources, and an example mix."""
        return describe(self._stored, self._tag, get_args(Recipe) if self._of_recipe else [self._tag["recipe"]])

    @cached_property
    def card(self) -> str:
        """The model card, in Markdown."""
        card = self._folder / modelfile.CARD_FILE
        return card.read_text(encoding="utf-8", errors="replace") if card.is_file() else self._stored.summary

    def plants(self) -> list[NamedPlant]:
        """The tables in the `plants` folder, and what became of each."""
        if not isinstance(self._plants, PlantFolder):
            return []
        return self._plants.listing(partial(self._conditioned, needs_weights=False))

    def predict(self, mix: AnyMix, **options: Unpack[PredictOptions]) -> Prediction:
        """One mix's strength, interval and warnings."""
        (result,) = self.answer_each([{**mix, **options}])
        if isinstance(result, InvalidInputError):
            raise result
        return Prediction.model_validate(result)

    def predict_batch(self, mixes: Iterable[AnyMix] | UncheckedMixes, **options: Unpack[PredictOptions]) -> Predictions:
        """A result for each mix, in order. A bad mix gives a `RefusedRow`, and the rest are answered."""
        return self.answer_batch({"mixes": mixes, **options})

    def predict_table(self, frame: _Frame, *, columns: "Columns" = None, **options: Any) -> _Frame:
        """A copy of a pandas or polars DataFrame with result columns added. `plant_tests` may be a frame too.

        `columns` says what a column is, as `{"Time": "age_days", "Rig": "ignore"}`.
        """
        from mixstrength.operations.table import predict_frame

        return predict_frame(self.conditioned, self._tag["family"], frame, columns, **options)

    def predict_file(self, content: bytes, **options: Any) -> "PredictedFile":
        """A table's file with result columns added. It takes `output`, `columns`, `sheet`, `encoding` and `limits`."""
        from mixstrength.operations.table import predict_file

        own = ("output", "columns", "sheet", "encoding", "limits")
        how = {name: options.pop(name) for name in own if name in options}
        return predict_file(self.conditioned(options), content, **how)

    def read_plant_tests(self, table: Any, **how: Any) -> "PlantTests":
        """The tests in a file's bytes or a DataFrame. It takes `columns`, `sheet`, `encoding` and `limits`.

        With `ask_all`, a doubt about the dates or about a grade in the title is a question, and not a note.
        """
        from mixstrength.tables import read_plant_tests

        return read_plant_tests(table, self._tag["family"], **how)

    def read_mix_designs(self, table: Any, **how: Any) -> "DesignTable":
        """A table with a mix for each code: its `mix_designs`, any `specifications`, and notes on its reading."""
        from mixstrength.tables import read_mix_designs

        return read_mix_designs(table, self._tag["family"], **how)

    def read_log(self, table: Any, **how: Any) -> "LogReadings":
        """A logger's file or a DataFrame, whose `log` is for `maturity`. It takes `cast_at`, the time of casting."""
        from mixstrength.tables.temperature_log import read_log

        return read_log(table, **how)

    def read_mixes(self, table: Any, **how: Any) -> tuple[list[dict[str, Any]], list[str], list[str]]:
        """A table's mixes, each one's place, and notes on its reading. Any bad row refuses it."""
        from mixstrength.tables import read_mixes

        return read_mixes(table, self._tag["family"], **how)

    def read_mix(self, table: Any, **how: Any) -> tuple[dict[str, Any], list[str]]:
        """The one mix in a file's bytes or a DataFrame, and notes on its reading. It takes what `read_mixes` does."""
        from mixstrength.tables import read_mix

        return read_mix(table, self._tag["family"], **how)

    # The same, for callers that hold a request's body.

    def answer(self, operation: str, body: object) -> Result:
        """Any of `OPERATIONS`."""
        declared = OPERATIONS[operation]
        request = declared.request.parse(body)
        model = self._conditioned(request, declared.needs_weights)
        request.pop("plant_tests", None)  # they are in the model
        return cast(Result, declared.run(model, **request))

    def answer_batch(self, body: object) -> Predictions:
        """Its `mixes` are records, or columns already."""
        request = BATCH.parse(body)
        if not isinstance(mixes := request["mixes"], UncheckedMixes):
            mixes = Records(listed(mixes, "mixes", MAX_BATCH_ROWS)).unchecked()
        return Predictions(self._conditioned(request), mixes)

    def answer_each(self, bodies: Sequence[Any]) -> list[Answer | InvalidInputError]:
        """Independent `/predict` requests. Those with the same options, and no tests of their own, are one batch."""
        batches: dict[object, tuple[Request, list[int]]] = {}
        for position, body in enumerate(bodies):
            options: Request = {}
            key: object = None
            if isinstance(body, dict) and (names := _OPTION_NAMES.intersection(body)):
                options = {name: body[name] for name in names}
                key = frozenset(options.items()) if set(map(type, options.values())) <= {str, bool} else position
            batches.setdefault(key, (options, []))[1].append(position)
        results: dict[int, Answer | InvalidInputError] = {}
        for options, positions in batches.values():
            mixes = Records([bodies[position] for position in positions], "predict").unchecked()
            try:
                answers = Predictions(self.conditioned(options), mixes).answers(0, len(mixes))
                results.update(zip(positions, map(_or_refusal, answers), strict=True))
            except InvalidInputError as refusal:
                results.update(dict.fromkeys(positions, refusal))
        return [results[position] for position in range(len(bodies))]

    def conditioned(self, options: object) -> ConditionedModel:
        """The model, plant and specimen that a prediction's options name."""
        return self._conditioned(OPTIONS.parse(options) if options else {})

    def _conditioned(self, request: Request, needs_weights: bool = True) -> ConditionedModel:
        return self.with_recipe(request.get("recipe"))._resolver.of(request, needs_weights=needs_weights)

    def with_recipe(self, recipe: Recipe | None) -> "Model":
        """The model that answers a request for `recipe`."""
        if recipe is None or recipe == self._tag["recipe"]:
            return self
        if not self._of_recipe:
            message = f"the models here are of the {self._tag['recipe']} recipe only"
            raise InvalidInputError.at("recipe", message, "not_in_model")
        return self._of_recipe(recipe)


def _or_refusal(answer: Answer) -> Answer | InvalidInputError:
    return InvalidInputError(FieldError(**error) for error in answer["errors"]) if "errors" in answer else answer


def load(
    family: str,
    *,
    recipe: Recipe | None = None,
    models: str | PathLike[str] | None = None,
    plants: str | PathLike[str] | NamedPlants | None = None,
) -> Model:
    """A shipped model, `anchored` by default, or the one that `fit --out models` wrote.

    `plants` is a folder with a table of results for each plant that a call may name.
    """
    name = family_name(family)
    if recipe and models is not None:
        raise InvalidInputError.at("recipe", "give a recipe or a models folder, not both", "conflict")
    if recipe and recipe not in get_args(Recipe):
        known = " or ".join(get_args(Recipe))
        raise InvalidInputError.at("recipe", f"unknown recipe {recipe!r}: use {known}", "unknown_choice")

    named = PlantFolder(Path(plants), name) if isinstance(plants, str | PathLike) else plants

    @cache
    def shipped(recipe: Recipe) -> Model:
        about_to_wait()
        return Model(_SHIPPED / recipe / name, named, shipped)

    if models is None:
        return shipped(recipe or "anchored")
    model = Model(Path(models) / name, named)
    if (held := model.predictor.family.name) != name:
        raise ModelFileError(f"{Path(models) / name / modelfile.MODEL_FILE} holds a {held} model, not a {name} model")
    return model
