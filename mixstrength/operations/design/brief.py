"""Read what a design is asked for."""

from collections.abc import Iterator, Mapping
from math import inf

import numpy as np

from mixstrength.concrete.arrays import Floats
from mixstrength.concrete.carbon import Carbon, by_material, per_m3
from mixstrength.concrete.fields import BINDER, REPLACEMENT, WATER_BINDER
from mixstrength.concrete.materials import ADDITIONS, CEMENT, MATERIALS, WATER, Material
from mixstrength.concrete.mixes import Mixes
from mixstrength.errors import FieldError, InvalidInputError
from mixstrength.operations.assessment import form_of
from mixstrength.operations.conditioned import ConditionedModel
from mixstrength.operations.constraints import BOUND, Constraint
from mixstrength.operations.judgement import LIKELY
from mixstrength.operations.neighbourhood import QUANTITIES, Box, Neighbourhood, refuse_fraction, step_of
from mixstrength.operations.requirement.needs import Needs
from mixstrength.schemas.designs import Finding
from mixstrength.schemas.requests import Request
from mixstrength.schemas.wording import amount, listing

# Whole kilograms would miss a bound that is a single value, so it gets finer weights and this much room.
_PINNED, _PINNED_ROOM = 0.01, 0.002


class Brief:
    """`bounds` are the user's limits, by their fields."""

    def __init__(self, model: ConditionedModel, reference: Mixes, needs: Needs, request: Request) -> None:
        self.model, self.needs, self.request, self.sent = model, needs, request, request.get("reference_mix", {})
        self.confidence: float = request.get("confidence", LIKELY)
        self.objective: str = request.get("objective", "carbon")
        self.count: int = request.get("count", 3)
        own = model.predictor.family.addition
        self.carbon = Carbon(request.get("carbon_factors", {}), own)
        self.prices = by_material(request["prices"], own, "prices") if "prices" in request else None
        self.bounds = {name: _bound(name, ends) for name, ends in request.get("bounds", {}).items()}
        self.findings: list[Finding] = []
        self.additions = self._additions(reference, own)
        self.near = Neighbourhood(
            model, reference, self.additions, form_of(self.sent), step_of(request.get("step", {}))
        )
        self.reference = self.near.reference
        if errors := [*self._addition_errors(), *self._price_errors()]:
            raise InvalidInputError(errors)
        self.unpriced = (
            [] if self.prices is None else [each.name for each in self._used if each.name not in self.prices]
        )
        if self.unpriced:
            message = f"Costs leave out {listing(self.unpriced)}, for which no price was given."
            self.findings.append(Finding(code="unpriced", message=message, names=self.unpriced))
        self.findings += self._limits_beyond_step()

    def score(self, mixes: Mixes) -> Floats:
        """What to minimise. Carbon settles ties."""
        carbon = self.carbon.per_m3(mixes)
        if self.objective == "replacement":
            return 1e-4 * carbon - mixes.column(REPLACEMENT).round()
        return 1e-9 * carbon + self.burden(mixes)

    def burden(self, mixes: Mixes) -> Floats:
        """Each mix's cost where that is the objective, and otherwise its carbon."""
        return per_m3(mixes, self.prices or {}) if self.objective == "cost" else self.carbon.per_m3(mixes)

    def broken_bounds(self, mix: Mixes) -> Iterator[Finding]:
        for bound in self.bounds.values():
            if excess := bound.excess(bound.values(mix))[0]:
                (side, end), value = bound.end(excess), round(float(bound.values(mix)[0]), 3)
                message = f"This mix's {amount(value, bound.unit)} breaks {bound.label} of {amount(end, bound.unit)}."
                yield bound.finding(message, value=value, **{side: end})

    @property
    def bounded(self) -> Box:
        """Where the bounds let a mix lie. The water is kept, so a bound on w/b is one on the binder."""
        least, most = np.array([self._ends(name) for name in QUANTITIES]).T[:, :, None]
        richest, leanest = self.reference.column(WATER.mass_field) / np.maximum(self._ends(WATER_BINDER), 0.01)
        least[0], most[0] = np.maximum(least[0], leanest), np.minimum(most[0], richest)
        return Box(least, most) & self.near.anywhere

    def _ends(self, field: str) -> tuple[float, float]:
        return (self.bounds[field].min, self.bounds[field].max) if field in self.bounds else (-inf, inf)

    def _limits_beyond_step(self) -> Iterator[Finding]:
        """Whoever typed such a limit may expect the search to reach it."""
        ends = np.hstack([self.near.within_step.least, self.near.within_step.most])
        spans = {name: span for name, span in zip(QUANTITIES, ends, strict=True) if span[1] > 0}
        spans[WATER_BINDER] = self.reference.column(WATER.mass_field) / spans[BINDER][::-1]
        spans[CEMENT.mass_field] = spans[BINDER] * (1 - ends[1, ::-1] / 100)
        for name, bound in self.bounds.items():
            for side, limit in self.request["bounds"][name].items():
                if name in spans and not np.isclose(limit, end := np.clip(limit, *spans[name])):
                    end = float(f"{end:.3g}")
                    message = f"The step ends at {amount(end, bound.unit)}, short of {bound.label} of "
                    message += f"{amount(limit, bound.unit)}. A limit only restricts: widen the step to go further."
                    yield bound.finding(message, code="limit_beyond_step", value=end, **{side: limit})

    @property
    def _used(self) -> list[Material]:
        in_reference = zip(MATERIALS, self.reference.masses_kg_m3[:, 0], strict=True)
        return [each for each, mass in in_reference if mass or each in self.additions]

    def _additions(self, reference: Mixes, own: Material) -> list[Material]:
        if "additions" in self.request:
            return [each for each in ADDITIONS if each.name in self.request["additions"]]
        held = [each for each in ADDITIONS if reference.column(each.mass_field)[0]]
        wanted = held if self._refused(own) or self._ends(own.percent_field)[1] == 0 else [*held, own]
        if held and own not in held and self.prices is not None and own.name not in self.prices:
            wanted = held
            self._leave_out(own, "it has no price, and the reference holds none")
        for each in ADDITIONS:
            if each not in (*wanted, own) and 0 < self._ends(each.percent_field)[1] < inf:
                self._leave_out(each, "a limit only restricts, so name it among the additions to use it")
        return [each for each in ADDITIONS if each in wanted]

    def _leave_out(self, addition: Material, reason: str) -> None:
        message = f"{addition.label} was not searched: {reason}."
        self.findings.append(Finding(code="addition_left_out", message=message, names=[addition.name]))

    def _refused(self, addition: Material) -> bool:
        return self.model.predictor.parameters.answerable.get(addition.percent_field, (0, inf))[1] == 0

    def _addition_errors(self) -> Iterator[FieldError]:
        for each in ADDITIONS:
            if each in self.additions and self._refused(each):
                message = f"this model never saw {each.name}: use a shipped anchored model"
                yield FieldError(field="additions", code="material_not_in_model", message=message)
            if each not in self.additions and self._ends(each.percent_field)[0] > 0:
                message = f"asks for {each.name}, which is not among the additions: name it there as well"
                yield FieldError(field=f"bounds.{each.percent_field}.min", code="conflict", message=message)

    def _price_errors(self) -> Iterator[FieldError]:
        if self.prices is None and self.objective != "cost":
            return
        for each in (CEMENT, *ADDITIONS):
            if each in self._used and each.name not in (self.prices or {}):
                message = "is required, per kg: prices have no default, and a binder is never counted as free"
                yield FieldError(field=f"prices.{each.name}", code="required", message=message)


def _bound(field: str, ends: Mapping[str, float]) -> Constraint:
    least, most = ends.get("min", -inf), ends.get("max", inf)
    if least > most:
        message = f"min is above max: {least:g} against {most:g}"
        raise InvalidInputError.at(f"bounds.{field}", message, "conflict", min=least, max=most)
    for side, percent in ends.items() if field.endswith("percent") else ():
        refuse_fraction(f"bounds.{field}.{side}", percent)
    room = _PINNED_ROOM * most if least > 0 and most - least < _PINNED * least else 0.0
    return Constraint.on(field, BOUND, "your limit on {}", least, most, room=room)
