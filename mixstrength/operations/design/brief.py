"""Read what a design is asked for."""

from collections.abc import Iterator
from math import inf

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.carbon import Carbon, by_material, per_m3
from mixstrength.concrete.fields import REPLACEMENT
from mixstrength.concrete.materials import ADDITIONS, CEMENT, MATERIALS, Material
from mixstrength.concrete.mixes import Mixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.operations.assessment import form_of
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.judgement import LIKELY
from mixstrength.operations.neighbourhood import Neighbourhood, step_of
from mixstrength.operations.requirement.needs import Needs
from mixstrength.schemas.designs import Finding
from mixstrength.schemas.requests import Request
from mixstrength.schemas.wording import amount, listing, name_of, unit_of

# Whole kilograms would miss a bound that is a single value, so it gets finer weights and this much room.
_PINNED, _PINNED_ROOM = 0.01, 0.002
TOLERANCE = 1e-6  # on any limit: answers have six decimals


class Brief:
    """`bounds` are as the user stated them, with an infinity for an end that was left out."""

    def __init__(self, model: ConditionedModel, reference: Mixes, needs: Needs, request: Request) -> None:
        self.model, self.needs, self.request, self.sent = model, needs, request, request.get("reference_mix", {})
        self.near = Neighbourhood(model, reference, form_of(self.sent), step_of(request.get("step", {})))
        self.reference = self.near.reference
        self.confidence: float = request.get("confidence", LIKELY)
        self.objective: str = request.get("objective", "carbon")
        self.count: int = request.get("count", 3)
        own = model.predictor.family.addition
        self.carbon = Carbon(request.get("carbon_factors", {}), own)
        self.prices = by_material(request["prices"], own, "prices") if "prices" in request else None
        self.bounds: dict[str, tuple[float, float]] = {
            name: (bound.get("min", -inf), bound.get("max", inf)) for name, bound in request.get("bounds", {}).items()
        }
        self.findings: list[Finding] = []
        self.additions = self._additions(own)
        if errors := [*self._bound_errors(), *self._addition_errors(), *self._price_errors()]:
            raise InvalidInputError(errors)
        self.unpriced = (
            [] if self.prices is None else [each.name for each in self._used if each.name not in self.prices]
        )
        if self.unpriced:
            message = f"Costs leave out {listing(self.unpriced)}, for which no price was given."
            self.findings.append(Finding(code="unpriced", message=message, names=self.unpriced))

    def score(self, mixes: Mixes) -> Floats:
        """What to minimise. Carbon settles ties."""
        carbon = self.carbon.per_m3(mixes)
        if self.objective == "replacement":
            return 1e-4 * carbon - mixes.column(REPLACEMENT).round()
        return 1e-9 * carbon + self.burden(mixes)

    def burden(self, mixes: Mixes) -> Floats:
        """Each mix's cost where that is the objective, and otherwise its carbon."""
        return per_m3(mixes, self.prices or {}) if self.objective == "cost" else self.carbon.per_m3(mixes)

    def broken_bounds(self, mixes: Mixes, row: int) -> Iterator[Finding]:
        for name, (least, most) in self.bounds.items():
            value, unit = float(mixes.column(name)[row]), unit_of(name)
            if abs(value - (end := min(max(value, least), most))) > self.room(name) + TOLERANCE:
                side, words = ("min", "least") if value < end else ("max", "most")
                message = f"Your limit on {name_of(name)} is at {words} {amount(end, unit)}, "
                message += f"and this mix has {amount(round(value, 3), unit)}."
                numbers = {"field": name, "value": round(value, 3), side: end, "unit": unit}
                yield Finding.model_validate({"code": "bound", "message": message, **numbers})

    def room(self, name: str) -> float:
        """How far a rounded mix may miss this bound."""
        least, most = self.bounds[name]
        return _PINNED_ROOM * most if least > 0 and most - least < _PINNED * least else 0.0

    @property
    def extra_decimals(self) -> int:
        return int(any(map(self.room, self.bounds)))

    @property
    def _used(self) -> list[Material]:
        in_reference = zip(MATERIALS, self.reference.masses_kg_m3[:, 0], strict=True)
        return [each for each, mass in in_reference if mass or each in self.additions]

    def _additions(self, own: Material) -> list[Material]:
        if "additions" in self.request:
            return [each for each in ADDITIONS if each.name in self.request["additions"]]
        held = [each for each in ADDITIONS if self.reference.column(each.mass_field)[0]]
        is_barred = self._refused(own) or self.bounds.get(own.percent_field, (0, inf))[1] == 0
        wanted = held if is_barred else [*held, own]
        if held and own not in held and self.prices is not None and own.name not in self.prices:
            wanted = held
            self._leave_out(own, "it has no price, and the reference holds none")
        for each in ADDITIONS:
            if each not in (*wanted, own) and self.bounds.get(each.percent_field, (0, 0))[1] > 0:
                self._leave_out(each, "a limit only restricts, so name it among the additions to use it")
        return [each for each in ADDITIONS if each in wanted]

    def _leave_out(self, addition: Material, reason: str) -> None:
        message = f"{addition.label} was not searched: {reason}."
        self.findings.append(Finding(code="addition_left_out", message=message, names=[addition.name]))

    def _refused(self, addition: Material) -> bool:
        return self.model.predictor.parameters.answerable.get(addition.percent_field, (0, inf))[1] == 0

    def _bound_errors(self) -> Iterator[FieldError]:
        for name, (least, most) in self.bounds.items():
            if least > most:
                message = f"min is above max: {least:g} against {most:g}"
                yield FieldError(field=f"bounds.{name}", code="conflict", message=message, min=least, max=most)
            for end, value in (("min", least), ("max", most)):
                if name.endswith("percent") and 0 < value < 1:
                    message = f"{value:g} looks like a fraction: send {100 * value:g}, as it is a percentage"
                    yield FieldError(
                        field=f"bounds.{name}.{end}", code="looks_like_fraction", message=message, value=value
                    )

    def _addition_errors(self) -> Iterator[FieldError]:
        for each in ADDITIONS:
            bound = f"bounds.{each.percent_field}"
            if each in self.additions and self._refused(each):
                message = f"this model never saw {each.name}: use a shipped anchored model"
                yield FieldError(field="additions", code="material_not_in_model", message=message)
            if each not in self.additions and self.bounds.get(each.percent_field, (0, 0))[0] > 0:
                message = f"asks for {each.name}, which is not among the additions: name it there as well"
                yield FieldError(field=f"{bound}.min", code="conflict", message=message)

    def _price_errors(self) -> Iterator[FieldError]:
        if self.prices is None and self.objective != "cost":
            return
        for each in (CEMENT, *ADDITIONS):
            if each in self._used and each.name not in (self.prices or {}):
                message = "is required, per kg: prices have no default, and a binder is never counted as free"
                yield FieldError(field=f"prices.{each.name}", code="required", message=message)
