// The reference and the trial mixes, side by side.

import { element, paragraph, row, scroller, table } from "../dom.js";
import { described, inBothForms, inputNamed } from "../inputs.js";
import { loadButton, weightsOf } from "../mix/proposals.js";
import { brief, digits, interval, unitName } from "../units.js";
import { assuredMeanName, cautions, intervalName } from "../wording.js";
import { demand, findingText, standing } from "./findings.js";
import { enteredOptions } from "./options.js";
import { ruleWord } from "./verdict.js";

// The findings of a check that hold a mix back.
const DOUBTS = ["outside_data", "implausible_yield", "suspect_low_result"];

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
  const ruleLine = (rule, at) => {
    const cell = ({ rules }) => [standing(rules[at]), " ", ruleWord(passes(rules[at], design))];
    return line(demand(rule) + (rule.probability_text ? ": probability" : ""), "", cell, at ? "rule" : "rule first");
  };
  const earlyLine = ({ age_days }, at) =>
    numbers(`Median at ${brief(age_days, "days")} days`, "MPa", (trial) => trial.early_strengths?.[at].strength_mpa);

  const result = table(
    ["Quantity", ...columns.map((column) => heading(column, columns, design))],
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
      design.reference.early_strengths.map(earlyLine),
      numbers(assuredMeanName(design), "MPa", (trial) => trial.assured_mean_mpa),
      design.reference.rules.map(ruleLine),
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

/** True, false or null, as a rule's `passed` is, but at the design's confidence. */
function passes({ passed, probability }, design) {
  if (probability === undefined) return passed;
  return probability >= design.confidence || (passed === false ? false : null);
}

/** What holds a mix back. Of the mix in the form, which has only been checked, it is worked out here. */
function unmetBy(trial, design) {
  if (trial.unmet) return trial.unmet;
  const broken = trial.rules.filter((rule) => rule.value !== undefined && !passes(rule, design));
  const beyond = Object.entries(enteredOptions().bounds ?? {})
    .map(([field, ends]) => ({
      code: "bound",
      field,
      value: inBothForms(trial)[field] ?? 0,
      unit: described(field).unit,
      ...ends,
    }))
    .filter(({ value, min, max }) => value < min || value > max);
  return [...broken, ...beyond, ...trial.findings.filter(({ code }) => DOUBTS.includes(code))];
}

/** "Meets" alone is said only of a mix that a check would call likely. */
function outcome(trial, design) {
  if (unmetBy(trial, design).length) {
    const isOpen = trial.verdict === "uncertain" && unmetBy(trial, design).every(({ code }) => code !== "bound");
    return isOpen ? ["uncertain", "Uncertain"] : ["unlikely", "Falls short"];
  }
  if (trial.rules.some((rule) => passes(rule, design) === null)) return ["uncertain", "A rule is open"];
  return trial.verdict === "likely"
    ? ["likely", "Meets"]
    : ["uncertain", `Meets at ${Math.round(100 * design.confidence)} % only`];
}

function heading(column, columns, design) {
  const { name, detail, trial, load } = column;
  const [className, word] = outcome(trial, design);
  // A mix may keep the name that it was proposed under, which by now is another's.
  const isOwnName = detail && !columns.some((other) => other.name === detail);
  return [
    element("span", {}, name),
    isOwnName && element("span", { className: "hint" }, detail),
    element("span", { className }, word),
    load && loadButton(column),
  ];
}

function shortfall({ name, trial }, design) {
  const unmet = unmetBy(trial, design);
  if (!unmet.length) return null;
  const reason = (finding) => {
    const rule = trial.rules.find(({ code, age_days }) => code === finding.code && age_days === finding.age_days);
    return rule?.probability_text
      ? `${demand(rule)}: the probability is only ${rule.probability_text}.`
      : findingText(finding, design);
  };
  const isOpen = outcome(trial, design)[0] === "uncertain";
  const verdict = isOpen ? "may not meet" : "does not meet";
  return paragraph(isOpen ? "warning" : "error", `${name} ${verdict} the requirement. ${unmet.map(reason).join(" ")}`);
}

/** Each warning once, with the mixes that it concerns unless that is all of them. */
function warnings(columns) {
  const texts = new Set(columns.flatMap(({ trial }) => cautions(trial.prediction)));
  return [...texts].map((text) => {
    const names = columns.filter(({ trial }) => cautions(trial.prediction).includes(text)).map(({ name }) => name);
    return paragraph("warning", names.length < columns.length && `${names.join(", ")}: `, text);
  });
}
