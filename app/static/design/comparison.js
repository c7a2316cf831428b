// The reference and the trial mixes, side by side.

import { element, paragraph, row, scroller, table } from "../dom.js";
import { described, inputNamed } from "../inputs.js";
import { loadButton, weightsOf } from "../mix/proposals.js";
import { digits, interval, unitName } from "../units.js";
import { assuredMeanName, cautions, intervalName } from "../wording.js";
import { demand, findingText, standing } from "./findings.js";
import { ruleWord, verdictWord } from "./verdict.js";

/** Each column is `{name, detail, trial, loaded, load}`. */
export function comparison(columns, design) {
  const trials = columns.map(({ trial }) => trial);
  const line = (label, unit, cell, className) =>
    row([label, " ", element("span", { className: "unit" }, unitName(unit))], trials.map(cell), className);
  const numbers = (label, unit, value, className) =>
    line(label, unit, (trial) => (typeof value(trial) === "number" ? digits(value(trial), unit) : "–"), className);
  const named = (name, className) =>
    numbers(described(name).label, described(name).unit, (trial) => trial[name], className);
  const given = (trial, name) => trial.weights[name] ?? inputNamed(name).default;
  const ruleLine = (rule, at) =>
    line(demand(rule), "", ({ rules }) => [standing(rules[at]), " ", ruleWord(rules[at])], at ? "rule" : "rule first");

  const result = table(
    ["Quantity", ...columns.map((column) => heading(column, columns))],
    [
      weightsOf(trials).map(({ name, label, unit }) => numbers(label, unit, (trial) => trial.weights[name] ?? 0)),
      numbers("Air content", "%", (trial) => given(trial, "air_percent")),
      line("Cement type", "", (trial) =>
        [given(trial, "cement_type"), given(trial, "cement_strength_class")].join(" "),
      ),
      named("water_binder_ratio", "first"),
      named("replacement_percent"),
      named("volume_m3"),
      numbers("Median strength", "MPa", (trial) => trial.prediction.strength_mpa, "first key"),
      line(intervalName(design.reference.prediction), "MPa", (trial) => interval(trial.prediction.interval)),
      numbers(assuredMeanName(design), "MPa", (trial) => trial.assured_mean_mpa),
      line("Probability of required mean", "", (trial) => trial.probability_text),
      design.reference.rules.map(ruleLine),
      line("Verdict", "", (trial) => verdictWord(trial.verdict), "key"),
      numbers("Carbon", "kg CO₂e/m³", (trial) => trial.carbon_kg_co2e_m3, "first key"),
      numbers("Carbon saved", "%", (trial) => trial.carbon_saving_percent),
      design.prices && numbers("Cost", "per m³", (trial) => trial.cost_per_m3, "key"),
      design.prices && numbers("Cost saved", "%", (trial) => trial.cost_saving_percent),
    ],
  );
  const shading = [{}, ...columns].map(({ loaded }) => element("col", { className: loaded ? "loaded" : "" }));
  result.prepend(element("colgroup", {}, shading));
  return [scroller("Comparison", result), columns.map((column) => shortfall(column, design)), warnings(columns)];
}

const fails = ({ meets, verdict }) => (meets === undefined ? verdict !== "likely" : !meets);

function heading(column, columns) {
  const { name, detail, trial, load } = column;
  // A mix may keep the name that it was proposed under, which by now is another's.
  const isOwnName = detail && !columns.some((other) => other.name === detail);
  return [
    element("span", {}, name),
    isOwnName && element("span", { className: "hint" }, detail),
    fails(trial)
      ? element("span", { className: "unlikely" }, "Falls short")
      : element("span", { className: "likely" }, "Meets"),
    load && loadButton(column),
  ];
}

function shortfall({ name, trial }, design) {
  if (!fails(trial)) return null;
  // A check does not list them, and its findings include those of the requirement, which are shown already.
  const isOwn = ({ code }) => !design.findings.some((finding) => finding.code === code);
  const broken = trial.rules.filter(({ passed, value }) => !passed && value !== undefined);
  const unmet = trial.unmet ?? [...broken, ...trial.findings.filter(isOwn)];
  const reason = (finding) =>
    finding.code === "mean_strength"
      ? `${demand(finding)}: the probability is only ${trial.probability_text}.`
      : findingText(finding, design);
  return paragraph("error", `${name} does not meet the requirement. ${unmet.map(reason).join(" ")}`);
}

/** Each warning once, with the mixes that it concerns unless that is all of them. */
function warnings(columns) {
  const texts = new Set(columns.flatMap(({ trial }) => cautions(trial.prediction)));
  return [...texts].map((text) => {
    const names = columns.filter(({ trial }) => cautions(trial.prediction).includes(text)).map(({ name }) => name);
    return paragraph("warning", names.length < columns.length && `${names.join(", ")}: `, text);
  });
}
