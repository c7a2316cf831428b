"""The model card: what a model is, what it was trained on, and how far to trust it."""

from mixstrength.concrete.fields import TEMPERATURE
from mixstrength.schemas.results import HeldOutMetrics, Range
from mixstrength.strength.learners import Learner
from mixstrength.strength.modelfile import ModelFile

from .data import Dataset
from .markdown import table

_RECIPES = {
    "anchored": "ln strength is a strength law plus the paper's learner on what the law leaves. "
    "It never falls with age and never rises with w/b.",
    "published": "The paper's learner on the paper's inputs, with its answer kept within the strengths that it has "
    "seen. Nothing makes it rise with age or fall with w/b.",
}


def summary(dataset: Dataset, held_out: HeldOutMetrics) -> str:
    error = f"{held_out.rmse_mpa:.0f} MPa (RMSE)" if held_out.rmse_mpa >= 10 else f"{held_out.rmse_mpa:.1f} MPa (RMSE)"
    if held_out.held_out == "studies":
        trust = f"At a laboratory that it has not seen, it misses by about {error} until given that plant's tests."
    else:
        trust = f"On other mixes from that source it misses by about {error}; elsewhere its error is unmeasured."
    return f"Trained on {dataset.description}. {trust}"


def model_card(model: ModelFile, dataset: Dataset) -> str:
    parameters, held_out = model.parameters, model.metrics
    ranges, curve = parameters.ranges, parameters.curve
    sections = [
        f"# {dataset.family.addition.label} concrete: `{parameters.recipe}` model",
        f"Version `{model.files()[0]}`, {model.algorithm}, seed {model.seed}. {model.summary}",
        _RECIPES[parameters.recipe],
        "A prediction chooses trial mixes. It never replaces testing.",
        "## Error",
        f"Whole {held_out.held_out} were held out of a complete fit, tuning and interval included. "
        f"Scored on {held_out.scope}, without plant tests.",
        table(
            ["Results", held_out.held_out.capitalize(), "RMSE, MPa", "MAE, MPa", "Inside the 90 % interval"],
            [[held_out.rows, held_out.groups, held_out.rmse_mpa, held_out.mae_mpa, f"{100 * held_out.coverage:.0f} %"]],
        ),
        "## Data",
        table(
            ["Source", "Rows used", "Credit", "Licence"], [[s.name, s.rows, s.credit, s.licence] for s in model.sources]
        ),
        *dataset.notes,
        *_public_notes(dataset),
        "## Ranges",
        table(
            ["Input", "The paper's data", "Training data", "No warning within"],
            [
                [f"`{name}`", *(_span(kind.get(name)) for kind in (ranges.published, ranges.trained, ranges.effective))]
                for name in ranges.effective
            ],
        ),
        f"Unused inputs: {', '.join(f'`{name}`' for name in parameters.unused_inputs) or 'none'}.",
        "## Parts",
    ]
    if curve.law:
        sections.append(
            table(["Term of the law", "Coefficient"], [[t, f"{c:.3f}"] for t, c in curve.law.coefficients.items()])
        )
    learners = {"Learner": curve.learner, "Learner of a laboratory's level": curve.level_learner}
    sections += [_learner(role, learner) for role, learner in learners.items() if learner]
    if curve.law and not dataset.varies(TEMPERATURE):
        sections.append("The data have one curing temperature, so its effect comes from a maturity law.")
    return "\n\n".join(sections) + "\n"


def _public_notes(dataset: Dataset) -> list[str]:
    if not dataset.public:
        return []
    counts = sorted(dataset.ledger.counts.items(), key=lambda item: item[0][0])
    return [
        "The paper's own database is not among these. No source records curing temperature, so all are taken as "
        "standard-cured. Cubes and cylinders are mixed in them, so without plant tests the specimen is only nominal. "
        "Where a source names no studies, they are inferred by rule, or the source counts as one.",
        "Cleaning, in the order applied. No rule looks at how well a row is predicted.",
        table(["Source", "Rule", "Rows"], [[source, rule, count] for (source, rule), count in counts]),
    ]


def _span(limits: Range | None) -> str:
    return f"{limits.min:g}–{limits.max:g}" if limits else ""


def _learner(role: str, learner: Learner) -> str:
    settings = ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in learner.settings.items())
    return f"{role}: a {learner.kind} on {', '.join(f'`{name}`' for name in learner.inputs)}; {settings}."
