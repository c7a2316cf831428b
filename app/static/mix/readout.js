// The strength, its interval, the carbon and the yield, with what must be said beside them.

import { button, byId, fill, paragraph } from "../dom.js";
import { specimen, state } from "../state.js";
import { brief, digits, interval, large, withUnit } from "../units.js";
import { cautions, errorLines, intervalName, testsInUse } from "../wording.js";

/** `untested` is the same mix without plant tests. */
export function showReadout({ assessed, untested, problem, errors }) {
  const prediction = assessed?.prediction;
  const figures = assessed && {
    strength: large(digits(prediction.strength_mpa, "MPa"), "MPa"),
    interval: large(interval(prediction.interval), "MPa"),
    carbon: large(digits(assessed.carbon_kg_co2e_m3, "kg CO₂e/m³"), "kg CO₂e/m³"),
    yield: large(digits(assessed.volume_m3, "m³"), "m³"),
  };
  for (const id of ["strength", "interval", "carbon", "yield"]) fill(byId(id), figures?.[id] ?? "–");
  byId("strength-label").textContent = assessed
    ? `Median, ${brief(state.mix.age_days, "days")}-day ${specimen()}`
    : "Median";
  byId("interval-label").textContent = assessed ? `${intervalName(prediction)} for one test` : "Interval";
  const warnings = assessed ? cautions(prediction).map((text) => paragraph("warning", text)) : [];
  byId("readout").classList.toggle("doubtful", warnings.length > 0);
  fill(byId("standing"), assessed ? [warnings, basis(untested)] : refusal(errors, problem));
}

function basis(untested) {
  const text = untested
    ? `Corrected by ${testsInUse()}. Without them the interval is ` +
      `${withUnit(interval(untested.prediction.interval), "MPa")}.`
    : "From published data alone, with no plant tests.";
  return paragraph("hint", text, " The lower end is not a characteristic strength.");
}

/** The marked field may be far off on a phone, so the first fault is spelt out here too. */
function refusal(errors, problem) {
  const marked = () => document.querySelector("[aria-invalid=true]");
  const show = Object.assign(
    button("Go to the field", () => marked()?.focus()),
    { className: "link" },
  );
  return [
    errorLines(errors.slice(0, 1), problem),
    /^(specimen|(mix|carbon_factors|plant_tests)\.)/.test(errors[0].field) && show,
  ];
}
