// The strength, its interval, the carbon and the yield, with what must be said beside them.

import { button, byId, fill, paragraph } from "../dom.js";
import { specimen, state } from "../state.js";
import { brief, digits, interval, large, withUnit } from "../units.js";
import { linkTo, openView } from "../views.js";
import { cautions, errorLines, intervalName, modelInUse, testsInUse, unweighedResults } from "../wording.js";

// By the first part of an error's path, the view that has its field.
const VIEW_OF = { mix: null, specimen: null, carbon_factors: "design", plant_tests: "results" };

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
  fill(byId("standing"), assessed ? [warnings, basis(untested), designsWanted()] : refusal(errors, problem));
}

export const designsWanted = () =>
  unweighedResults() && paragraph("hint", unweighedResults(), linkTo("production", "Give the designs"));

function basis(untested) {
  const text = untested
    ? `corrected by ${testsInUse()}. Without them the interval is ` +
      `${withUnit(interval(untested.prediction.interval), "MPa")}.`
    : "from published data alone.";
  const whose = state.name ? `“${state.name}”, by` : "By";
  return paragraph("hint", `${whose} ${modelInUse()}, ${text} The lower end is not a characteristic strength.`);
}

/** The marked field may be far off, or in another view, so the first fault is spelt out here too. */
function refusal(errors, problem) {
  const view = VIEW_OF[errors[0].field.split(".")[0]];
  const goToField = () => {
    if (view) openView(view);
    setTimeout(() => [...document.querySelectorAll("[aria-invalid=true]")].find((each) => each.offsetParent)?.focus());
  };
  return [
    errorLines(errors.slice(0, 1), problem),
    view !== undefined && button("Go to the field", goToField, { className: "link" }),
  ];
}
