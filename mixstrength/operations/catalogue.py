"""Every operation, declared once. Its route, its OpenAPI entry and its methods on `Model` and `Client` follow.

Each imports its work when it is first called, so that a client or a command starts quickly.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

from mixstrength.operations.declaration import operation
from mixstrength.schemas.calibration import Calibration
from mixstrength.schemas.designs import Check, Design
from mixstrength.schemas.maturity import Log, MaturityEstimate, MaturityOptions
from mixstrength.schemas.mix import AnyMix
from mixstrength.schemas.monitor import Monitoring, MonitorOptions
from mixstrength.schemas.options import ModelOptions, SweepField, SweepOptions
from mixstrength.schemas.plans import Plan, PlanOptions
from mixstrength.schemas.results import Sweep
from mixstrength.schemas.specifications import CheckOptions, DesignOptions

if TYPE_CHECKING:
    from mixstrength.operations.conditioned import ConditionedModel

_C25_30 = {"code": "en206", "strength_class": "C25/30"}
_COOL_DAYS = [{"hours": 12 * step, "temperature_c": c} for step, c in enumerate((16, 21, 14, 12, 10))]
_ACI = {"code": "aci", "specified_strength_mpa": 28, "exposure_classes": ["S1"]}
_BY_CODE = [
    {"batch": batch, "mix_code": "C25", "age_days": age_days, "strength_mpa": strength_mpa}
    for batch, strengths_mpa in enumerate([(27, 38), (29, 40), (26, 37), (17,)], start=1)
    for age_days, strength_mpa in zip((7, 28), strengths_mpa, strict=False)
]


class Operations:
    """On a `Model` these are called without `model`, and on a `Client` with the family in its place."""

    @operation(lambda mix, plant: {"Three made-up tests": plant})
    @staticmethod
    def calibrate(model: "ConditionedModel", plant_tests: Any = None, **options: Unpack[ModelOptions]) -> Calibration:
        """What a plant's own tests say: its bias and scatter, the error with and without them, and suspect results."""
        from mixstrength.operations.calibrate import calibrate

        return calibrate(model, {**options})

    @operation(
        lambda mix, plant: {
            "Made-up results by mix code": {"plant_tests": _BY_CODE, "specimen": "cube", "specification": _C25_30}
        },
        needs_weights=False,
    )
    @staticmethod
    def monitor(model: "ConditionedModel", plant_tests: Any = None, **options: Unpack[MonitorOptions]) -> Monitoring:
        """A plant's production from its register: alarms, conformity, spare binder, and its level over time."""
        from mixstrength.operations.monitor import monitor

        return monitor(model, {**options})

    @operation(lambda mix, plant: {"About a reference mix": {"reference_mix": mix, "count": 3}})
    @staticmethod
    def plan(
        model: "ConditionedModel",
        mixes: Iterable[AnyMix] | None = None,
        reference_mix: AnyMix | None = None,
        **options: Unpack[PlanOptions],
    ) -> Plan:
        """Which of `mixes` to test next, or which mixes about a `reference_mix`."""
        from mixstrength.operations.plan import plan

        among = {"mixes": mixes, "reference_mix": reference_mix}
        return plan(model, {name: given for name, given in among.items() if given is not None} | {**options})

    @operation(
        lambda mix, plant: {
            "Against w/b": {"mix": mix, "vary": "water_binder_ratio"},
            "The age at which it reaches 25 MPa": {"mix": mix, "vary": "age_days", "target_mpa": 25},
        }
    )
    @staticmethod
    def sweep(model: "ConditionedModel", mix: AnyMix, vary: SweepField, **options: Unpack[SweepOptions]) -> Sweep:
        """Strength, interval and carbon as one input of a mix varies."""
        from mixstrength.operations.sweep import sweep

        return sweep(model, {"mix": mix, "vary": vary, **options})

    @operation(
        lambda mix, plant: {
            "EN 206": {"mix": mix, "specification": _C25_30},
            "ACI, with made-up plant tests": {"mix": mix, "specification": _ACI} | plant,
        }
    )
    @staticmethod
    def check(model: "ConditionedModel", mix: AnyMix, **options: Unpack[CheckOptions]) -> Check:
        """Whether a mix is likely to meet `target_mean_mpa` or a `specification`."""
        from mixstrength.operations.check import check

        return check(model, {"mix": mix, **options})

    @operation(
        lambda mix, plant: {
            "The least carbon for 30 MPa": {"reference_mix": mix, "target_mean_mpa": 30},
            "With made-up plant tests": {"reference_mix": mix, "target_mean_mpa": 45} | plant,
        }
    )
    @staticmethod
    def design(model: "ConditionedModel", reference_mix: AnyMix, **options: Unpack[DesignOptions]) -> Design:
        """Trial mixes, made from the reference, that meet a target with the least carbon or cost."""
        from mixstrength.operations.design import design

        return design(model, {"reference_mix": reference_mix, **options})

    @operation(lambda mix, plant: {"Two cool days": {"mix": mix, "log": _COOL_DAYS, "target_mpa": 15}})
    @staticmethod
    def maturity(
        model: "ConditionedModel", mix: AnyMix, log: Log, **options: Unpack[MaturityOptions]
    ) -> MaturityEstimate:
        """How strong a pour is at the end of its temperature log, and when it reaches `target_mpa`."""
        from mixstrength.operations.maturity import maturity

        return maturity(model, {"mix": mix, "log": log, **options})


OPERATIONS = {name: each for name, each in vars(Operations).items() if not name.startswith("_")}
