// Word the rules and findings of a check or a design from their codes and numbers, in the chosen units.
// One with a code that is not known here keeps the service's own words, through `reworded`.

import { described, materialLabel } from "../inputs.js";
import { state } from "../state.js";
import { amount, brief, digits, quantity, range, toSi, withUnit } from "../units.js";
import { assuredMeanName, inSentence, reworded } from "../wording.js";

const LIMITED = {
  water_cementitious_ratio: "w/cm",
  water_cement_ratio: "water/(cement + k × additions)",
  cement_content: "cement + k × additions",
  air_content: "air",
  slag_share: "slag in all",
  pozzolan_share: "pozzolans in all",
  silica_fume_share: "silica fume in all",
  pozzolan_and_silica_fume_share: "pozzolans and silica fume",
  all_additions_share: "all additions",
};

/** A code's strength is in MPa or in psi. In its own unit it is shown exactly, so 5200 psi stays 5200. */
export function strengthDigits(value, unit) {
  if (unit !== "psi") return digits(value, "MPa");
  return state.units === "us" ? String(Math.round(value)) : digits(toSi(value, "MPa", "us"), "MPa");
}

export function stated(value, unit = "") {
  return ["MPa", "psi"].includes(unit) ? withUnit(strengthDigits(value, unit), "MPa") : quantity(value, unit);
}

function span({ min, max, unit = "" }) {
  if ((min ?? max) === undefined) return "as the largest aggregate needs";
  if (min === undefined) return `at most ${stated(max, unit)}`;
  return max === undefined ? `at least ${stated(min, unit)}` : range({ min, max }, unit);
}

const fieldName = ({ field }) => inSentence(described(field)?.label ?? field);

export const materials = (names) => names.map((name) => inSentence(materialLabel(name))).join(", ");

const isStrength = ({ code }) => ["mean_strength", "other_age_strength"].includes(code);

/** A rule without the mix: what it limits, and to what. */
export function demand(rule) {
  if (isStrength(rule)) return `${rule.age_days ? `${rule.age_days}-day mean` : "Mean"} ${span(rule)}`;
  if (!Object.hasOwn(LIMITED, rule.code)) return rule.rule ?? reworded(rule.message);
  return [rule.exposure_class, `${LIMITED[rule.code]} ${span(rule)}`].filter(Boolean).join(": ");
}

/** The mix's own figure for a rule, without its unit. Of a strength, it is the probability. */
export const standing = (rule) =>
  rule.probability_text ?? (rule.value === undefined ? "" : brief(rule.value, rule.unit ?? ""));

const FINDINGS = {
  outside_data: (finding) => `The ${fieldName(finding)} lies outside the model’s data, ${span(finding)}.`,
  implausible_yield: ({ value }) => `The weights make ${amount(value, "m³")}, too far from a full batch to be trusted.`,
  bound: (finding) =>
    `Your limit on the ${fieldName(finding)} is ${span(finding)}. This mix has ${stated(finding.value, finding.unit)}.`,
  strength_raised: ({ names, value, min, unit }) =>
    `The exposure raises the strength from ${names?.[0] ?? stated(value, unit)} to ${names?.[1] ?? stated(min, unit)}.`,
  deviation_raised: ({ value, min, unit }) =>
    `σ is taken as ${stated(min, unit)}, the least to rely on, not ${stated(value, unit)}.`,
  pass_mark: ({ value, unit }) =>
    `The pass mark for conformity is ${stated(value, unit)}. A plant whose mean sits there fails half of its assessments.`,
  mixes_found: (finding, { step, confidence }) =>
    `The trial mixes reach a mean of ${stated(finding.min, finding.unit)} with ${Math.round(100 * confidence)} % ` +
    `confidence. They keep the reference’s water, air and sand share, and lie within ${step.replacement_points} points ` +
    `of replacement and ${step.binder_percent} % of binder of it.`,
  no_mix: ({ min, value, unit }, design) =>
    `No mix meets the requirement, a mean of ${stated(min, unit)} within every limit.` +
    (value === undefined ? "" : ` The best ${inSentence(assuredMeanName(design))} is ${stated(value, unit)}.`),
  unpriced: ({ names }) => `Costs leave out ${materials(names)}, with no price.`,
};

export function findingText(finding, design) {
  if (Object.hasOwn(FINDINGS, finding.code)) return FINDINGS[finding.code](finding, design);
  const isKnownRule = finding.value !== undefined && (isStrength(finding) || Object.hasOwn(LIMITED, finding.code));
  if (!isKnownRule) return reworded(finding.message);
  const has = isStrength(finding) ? "is predicted at" : "has";
  return `${demand(finding)}. This mix ${has} ${stated(finding.value, finding.unit)}.`;
}

const WHOSE = { bound: "your limit on", practical_step: "the practical step in", outside_data: "the model’s data on" };

const hasLimit = ({ min, max }) => (min ?? max) !== undefined;

/** A limit that stands in a design's way. */
export function obstacleText(obstacle) {
  if (!hasLimit(obstacle)) return reworded(obstacle.message);
  if (Object.hasOwn(WHOSE, obstacle.code)) return `${WHOSE[obstacle.code]} ${fieldName(obstacle)}, ${span(obstacle)}`;
  return demand(obstacle);
}

/** The specification in one line, in the unit that it was given in. */
export function specificationText(required) {
  const { code, unit, specimen, age_days, specified_strength, strength_class, exposure_classes } = required;
  const named = {
    target: "Your target",
    aci: `${required.edition}, f′c = ${specified_strength} ${unit} on cylinders`,
    en206: `${required.edition}, ${strength_class}`,
  }[code];
  return [
    `${named}. Required mean ${stated(required.required_mean, unit)} on ${specimen}s at ${age_days} days`,
    code === "target" ? "." : `: ${required.derivation}.`,
    exposure_classes.length > 0 && ` Exposure ${exposure_classes.join(", ")}, by ${required.exposure_edition}.`,
    required.nominal_max_aggregate_mm && ` Largest aggregate ${required.nominal_max_aggregate_mm} mm.`,
  ]
    .filter(Boolean)
    .join("");
}
