"""The model card: what a model is, what it was trained on, and how far to trust it."""

import numpy as np

from mixstrength.concrete.fields import TEMPERATURE
from mixstrength.schemas.results import HeldOutMetrics, Range
from mixstrength.strength.law import Law, Reaction
from mixstrength.strength.learners import Learner
from mixstrength.strength.modelfile import ModelFile

from .data import Dataset
from .evaluation.scores import Scores
from .held_out import CrossValidation, headline_rows
from .markdown import table

_RECIPES = {
    "anchored": "ln strength is a strength law plus the paper's learner on what the law leaves. "
    "It never falls with age, and without plant tests it never rises with w/b or with air.",
    "published": "The paper's learner on the paper's inputs, with its answer kept within the strengths that it has "
    "seen. Nothing makes it rise with age or fall with w/b.",
}
_TELLING_FACTOR_SD = 0.02


def summary(dataset: Dataset, held_out: HeldOutMetrics) -> str:
    error = f"{held_out.rmse_mpa:.1f} MPa (RMSE)"
    if held_out.held_out == "studies":
        trust = f"At a laboratory that it has not seen, it misses by {error} until given that plant's tests."
    else:
        trust = f"On other mixes from that source it misses by {error}; elsewhere its error is unmeasured."
    return f"Trained on {dataset.description}. {trust}"


def error_table(held_out: HeldOutMetrics) -> str:
    columns = {
        "Held-out results": held_out.rows,
        held_out.held_out.capitalize(): held_out.groups,
        "RMSE, MPa": held_out.rmse_mpa,
        "MAE, MPa": held_out.mae_mpa,
        "R²": held_out.r_squared,
        "Inside the 90 % interval": f"{100 * held_out.coverage:.0f} %",
    }
    return table(list(columns), [list(columns.values())])


def model_card(model: ModelFile, validation: CrossValidation, left_out: int) -> str:
    """`left_out` counts the results that were read, but that this recipe cannot learn from."""
    parameters, held_out, dataset = model.parameters, model.metrics, validation.dataset
    ranges, curve = parameters.ranges, parameters.curve
    sections = [
        f"# {dataset.family.addition.label} concrete: `{parameters.recipe}` model",
        f"Version `{model.files()[0]}`, {model.algorithm}, seed {model.seed}. {model.summary}",
        _RECIPES[parameters.recipe],
        "A prediction chooses trial mixes. It never replaces testing.",
        "## Error",
        f"Whole {held_out.held_out} were held out of a complete fit, tuning and interval included. "
        f"Scored on {held_out.scope}, without plant tests.",
        error_table(held_out),
        *(_learners_share(model, validation) if curve.law else []),
        "## Data",
        table(
            ["Source", "Rows used", "Credit", "Licence"], [[s.name, s.rows, s.credit, s.licence] for s in model.sources]
        ),
        *([f"Another {left_out:,} results were read, and lie outside what the paper studies."] if left_out else []),
        *dataset.notes,
        *_public_notes(dataset),
        "## Ranges",
        table(
            ["Input", "The paper's data", "Training data", "In range within"],
            [
                [f"`{name}`", *(_span(kind.get(name)) for kind in (ranges.published, ranges.trained, ranges.effective))]
                for name in ranges.effective
            ],
        ),
        f"Unused inputs: {', '.join(f'`{name}`' for name in parameters.unused_inputs) or 'none'}.",
        "## Parts",
        *(_law(curve.law) if isinstance(curve.law, Law) else []),
        *map(_learner, curve.learners),
    ]
    if curve.law and not dataset.varies(TEMPERATURE):
        sections.append("The data have one curing temperature, so its effect comes from a maturity law.")
    return "\n\n".join(sections) + "\n"


def _learners_share(model: ModelFile, validation: CrossValidation) -> list[str]:
    dataset = validation.dataset
    mixes = dataset.mixes.take(np.unique(dataset.mix_id, return_index=True)[1])
    factor_sd = float(np.exp(model.parameters.curve.read(mixes).ln_learned).std())
    rows, unit = headline_rows(dataset)[0], "study" if dataset.has_studies else "mix"
    scores = [
        Scores(dataset.groups[rows], dataset.strength_mpa[rows], strengths[:, rows])
        for strengths in (validation.law_mpa()[None], validation.strengths_mpa())
    ]
    errors = np.array([[each.rmse_mpa(by_group=by_group)[0] for each in scores] for by_group in (False, True)])
    labels = "Over results", f"The mean of each {unit}'s own"
    verdict = f"Over the training mixes, the learner's factor has a standard deviation of {100 * factor_sd:.1f} %."
    if factor_sd < _TELLING_FACTOR_SD:
        verdict += " So it does little: this model is nearly the law alone."
    if (errors[:, 1] > errors[:, 0]).all():
        verdict += " Held out, the law does better without it."
    return [
        "## The learner's share",
        verdict,
        table(
            ["Held-out RMSE, MPa", "The law alone", "With the learner"],
            [[label, *(f"{each:.2f}" for each in row)] for label, row in zip(labels, errors, strict=True)],
        ),
    ]


def _public_notes(dataset: Dataset) -> list[str]:
    if not dataset.public:
        return []
    used = {source.name for source in dataset.sources}
    counts = sorted(dataset.ledger.counts.items(), key=lambda item: item[0][0])
    return [
        "The paper's own database is not among these. No source records curing temperature, so all are taken as "
        "standard-cured. Cubes and cylinders are mixed in them, so without plant tests the specimen is only nominal. "
        "Where a source names no studies, they are inferred by rule, or the source counts as one.",
        "Cleaning, in the order applied. No rule looks at how well a row is predicted.",
        table(
            ["Source", "Rule", "Rows"], [[source, rule, count] for (source, rule), count in counts if source in used]
        ),
    ]


def _span(limits: Range | None) -> str:
    return f"{limits.min:g}–{limits.max:g}" if limits else ""


def _law(law: Law) -> list[str]:
    terms = [[f"`{name}`", f"{value:.3f}"] for name, value in law if isinstance(value, float) and value]
    reactions = [[name, *(f"{value:.2f}" for _, value in reaction)] for name, reaction in law.reactions.items()]
    return [
        table(["Term of the law", "Coefficient"], terms),
        *([table(["Addition", *(f"`{name}`" for name in Reaction.model_fields)], reactions)] if reactions else []),
    ]


def _learner(learner: Learner) -> str:
    settings = ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in learner.settings.items())
    return f"Learner: a {learner.kind} on {', '.join(f'`{name}`' for name in learner.inputs)}; {settings}."
