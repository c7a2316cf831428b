// Word the service's errors and warnings from their codes and numbers, in the chosen units.
// One with a code that is not known here keeps the service's own words, through `reworded`.

import { button, paragraph } from "./dom.js";
import { described, materialLabel } from "./inputs.js";
import { derived, plant, retry, state } from "./state.js";
import { amount, brief, digits, limit, quantity, range, unitName, withUnit } from "./units.js";

const MOST_ERRORS = 5;
const PER_MATERIAL = {
  prices: { label: "Price", unit: "per kg" },
  carbon_factors: { label: "Carbon factor", unit: "kg CO₂e/kg" },
};

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const inSentence = (label) => label.charAt(0).toLowerCase() + label.slice(1);

export const grouped = new Intl.NumberFormat("en").format;

export const counted = (count, noun, plural = `${noun}s`) => `${grouped(count)} ${count === 1 ? noun : plural}`;

export const intervalName = (prediction) => `${Math.round(100 * prediction.interval.level)} % interval`;

export const assuredMeanName = (design) => `Mean at ${Math.round(100 * design.confidence)} % confidence`;

export const modelInUse = () => `the model for ${inSentence(derived.model.material)}`;

/** Whose results a strength rests on. */
export const testsInUse = () =>
  plant() ? `${plant().served ? "the server’s results" : counted(plant().count, "result")} of “${plant().name}”` : "";

/** What to say where some of the plant's results cannot correct a prediction. */
export function unweighedResults() {
  const { judged = [], used = [] } = derived.plant ?? {};
  const count = judged.length - used.length;
  return (
    count > 0 && `${counted(count, "result has", "results have")} only a mix code, and no say here without its design. `
  );
}

/** What the user knows a test by, if anything. */
export const labelOf = ({ batch, id, mix_code }) => batch ?? id ?? mix_code;

/** The name of the plant's test at `index`. Of a plant on the server, only its `review` can say. */
export function testName(index, review = {}) {
  const sent = state.view === "production" ? derived.plant.judged : derived.plant.used;
  const test = sent?.[index]?.test ?? review;
  return [labelOf(test) ?? `Result ${index + 1}`, test.cast_on].filter((part) => part !== undefined).join(", ");
}

/** A result in a few words. */
export const resultText = (test) =>
  [
    labelOf(test),
    test.cast_on,
    test.age_days !== undefined && counted(test.age_days, "day"),
    typeof test.strength_mpa === "number" && quantity(test.strength_mpa, "MPa"),
  ]
    .filter(Boolean)
    .join(", ");

const FIELD_NAME = /\b[a-z]+(?:_[a-z0-9]+)+\b/g;
const NUMBER = String.raw`-?\d+(?:\.\d+)?`;
const SI_AMOUNT = new RegExp(`(?:(?<=between )(${NUMBER})( and )|(${NUMBER})(–))?(${NUMBER}) (MPa|kg/m³|°C)`, "g");

/** The service's own words, with the page's labels for its field names, and its amounts in the chosen units. */
export function reworded(message) {
  const labelled = message.replace(FIELD_NAME, (name) => inSentence(described(name)?.label ?? name));
  if (state.units === "si") return labelled;
  return labelled.replace(SI_AMOUNT, (all, from, and, least, dash, last, unit) => {
    const first = from ?? least;
    return (first ? brief(Number(first), unit) + (and ?? dash) : "") + quantity(Number(last), unit);
  });
}

function bounds({ value, min, max }, unit) {
  const [least, most] = [min !== undefined && limit(min, unit, "min"), max !== undefined && limit(max, unit, "max")];
  if (least && most) return `between ${least} and ${withUnit(most, unit)}`;
  if (least) return `${value === min ? "more than" : "at least"} ${withUnit(least, unit)}`;
  return `${value === max ? "less than" : "at most"} ${withUnit(most, unit)}`;
}

const checkWeights = () => `Check that the weights are in ${unitName("kg/m³")}.`;

// Each takes an error that has a `value`, and the unit of its field.
const ERRORS = {
  out_of_bounds: (error, unit) => `Must be ${bounds(error, unit)}, not ${brief(error.value, unit, 6)}.`,
  looks_like_percentage: ({ value }) => `${value} looks like a percentage: enter ${brief(value / 100, "")}.`,
  looks_like_fraction: ({ value }) => `${value} looks like a fraction: enter ${brief(value * 100, "")} for that share.`,
  impossible_yield: (error) =>
    `The weights make ${amount(error.value, "m³")}, outside ${range(error, "m³")}. ${checkWeights()}`,
  impossible_water_binder_ratio: (error) =>
    `${error.value > 1e6 ? "There is no binder" : `Water/binder comes to ${brief(error.value, "", 3)}`}, and the ratio ` +
    `must be ${bounds(error, "")}. Check the binder and the water.`,
  binder_cannot_set: ({ value }) =>
    `Clinker is ${digits(value, "%")} % of the binder: too little to set the additions.`,
  not_in_model: (error, unit) =>
    `This model takes ${error.min === error.max ? quantity(error.min, unit) : range(error, unit)} only.`,
  implausible_results: ({ value }) =>
    `Most results are about ${brief(value, "", 2)} times what such mixes give. Check their unit and their ages.`,
};

/** An error in a whole specification has numbers that belong to no one field, so its own words are the clearer. */
export function errorText(error, unit) {
  if (error.code === "conflict" && error.min > error.max) return "The least is above the most.";
  return Object.hasOwn(ERRORS, error.code) && error.value !== undefined && error.field !== "specification"
    ? ERRORS[error.code](error, unit)
    : capitalised(reworded(error.message));
}

/** The label and unit of what a dotted path in a request leads to. */
function atPath(path) {
  const [first, second, ...rest] = path.split(".");
  if (Object.hasOwn(PER_MATERIAL, first) && second) {
    return { ...PER_MATERIAL[first], label: `${PER_MATERIAL[first].label} of ${inSentence(materialLabel(second))}` };
  }
  const field = [second, ...rest].filter(Boolean).map(described).findLast(Boolean);
  if (!field && described(first)) return described(first);
  const owners = {
    reference_mix: () => "Reference mix",
    plant: () => "The server’s plant",
    plant_tests: () => derived.plant && testName(Number(second)),
    mix_designs: () => `Design ${derived.plant?.designs?.[second]?.mix_code ?? ""}`,
    specifications: () => `Specification of ${second}`,
  };
  return { label: [owners[first]?.(), field?.label].filter(Boolean).join(", "), unit: field?.unit ?? "" };
}

/** Errors as lines that make sense away from their fields, with a way on if the `problem` may pass. */
export function errorLines(errors, problem) {
  const lines = errors.slice(0, MOST_ERRORS).map((error) => {
    const { label, unit } = atPath(error.field);
    return paragraph(
      "error",
      label && `${label}: `,
      error.code === "not_a_number" ? "Enter a number." : errorText(error, unit),
    );
  });
  const more = errors.length - lines.length;
  return [lines, more && paragraph("error", `And ${more} more.`), problem?.passing && button("Try again", retry)];
}

/** An error in an uploaded table. It quotes the user's own headers and numbers. */
export const tableErrorLine = ({ field, message }) =>
  paragraph("error", capitalised(["", "table"].includes(field) ? message : `${field}: ${message}`));

const WARNINGS = {
  out_of_range: (warning, unit) =>
    `Outside ${warning.source === "paper" ? "the paper’s range" : "the model’s data"}, ${range(warning, unit)}.`,
  implausible_yield: (warning, unit) => `Outside ${range(warning, unit)}. ${checkWeights()}`,
  temperature_from_maturity_law: (warning, unit) =>
    `The data cover only ${range(warning, unit)}, so its effect comes from a maturity law.`,
  suspect_plant_test: (warning) =>
    `${amount(warning.value, "MPa")} is far from what the other results give. Check it: it says little about other batches.`,
};

export const warningText = (warning) =>
  Object.hasOwn(WARNINGS, warning.code)
    ? WARNINGS[warning.code](warning, atPath(warning.field).unit)
    : capitalised(reworded(warning.message));

/** Lying outside a paper's database is worth a note, but the model's own data decide how far to trust it. */
export const isGrave = (warning) => warning.source !== "paper";

/** A prediction's grave warnings, as sentences that make sense away from their fields. */
export function cautions({ warnings }) {
  const label = (warning) => atPath(warning.field).label || warning.field.replaceAll("_", " ");
  const outside = warnings.filter((warning) => warning.code === "out_of_range" && isGrave(warning));
  const others = warnings.filter((warning) => warning.code !== "out_of_range");
  return [
    outside.length && `An extrapolation. Outside the model’s data: ${outside.map(label).map(inSentence).join("; ")}.`,
    ...others.map((warning) => `${label(warning)}: ${warningText(warning)}`),
  ].filter(Boolean);
}
