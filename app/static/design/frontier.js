// The least carbon for each strength. A point is loaded by a click, or from the list beneath the chart.

import { drawChart, line, marks } from "../chart.js";
import { byId, fill, options } from "../dom.js";
import { amount, digits } from "../units.js";
import { assuredMeanName } from "../wording.js";

const CARBON = "kg CO₂e/m³";

const summary = ({ assured_mean_mpa, carbon_kg_co2e_m3, replacement_percent, meets }) =>
  `${amount(assured_mean_mpa, "MPa")}, ${amount(carbon_kg_co2e_m3, CARBON)}, ${digits(replacement_percent, "%")} % replaced` +
  (meets ? "" : ": falls short");

function point(choice) {
  const { name, trial } = choice;
  return { x: trial.assured_mean_mpa, y: trial.carbon_kg_co2e_m3, caption: [name, summary(trial)], pick: choice };
}

/** Each choice is `{name, trial, loaded, load}`. */
export function showFrontier({ start, trials, frontier }, design) {
  const frame = byId("frontier").querySelector(".chart");
  const list = byId("frontier-mixes");
  fill(list, options([["", "Load a mix from the frontier"], ...frontier.map(({ trial }, at) => [at, summary(trial)])]));
  list.selectedIndex = 1 + frontier.findIndex((choice) => choice.loaded);
  list.onchange = () => frontier[list.value]?.load();
  byId("frontier").hidden = !frontier.length;
  if (!frontier.length) return;

  const all = [start, ...trials, ...frontier];
  const carbon = all.map(({ trial }) => trial.carbon_kg_co2e_m3);
  const required = [Math.min(...carbon), Math.max(...carbon)].map((y) => ({ x: design.required_mean_mpa, y }));
  const meeting = (meets) => frontier.filter(({ trial }) => trial.meets === meets).map(point);
  const clickable = { pointHitRadius: 5, pointHoverRadius: 6 };
  const ring = { ...clickable, pointRadius: 9, pointHoverRadius: 9, backgroundColor: "transparent", borderWidth: 1 };
  drawChart(frame, {
    description: `Carbon against strength, from ${summary(frontier[0].trial)} to ${summary(frontier.at(-1).trial)}.`,
    x: { label: assuredMeanName(design), unit: "MPa" },
    y: { label: "Carbon", unit: CARBON },
    onPick: (choice) => choice.load(),
    datasets: [
      marks("Reference", [point(start)], "ink", { ...clickable, pointStyle: "rectRot", pointRadius: 5.5 }),
      marks("Trial mixes", trials.map(point), "test", { ...clickable, pointRadius: 4 }),
      marks("Qualifies", meeting(true), "accent", { ...clickable, pointRadius: 2.5 }),
      marks("Falls short", meeting(false), "error", { ...clickable, pointStyle: "crossRot", pointRadius: 4 }),
      line("Frontier", frontier.map(point), "accent", { borderWidth: 1, pointHitRadius: 0 }),
      line("Required mean", required, "muted", { borderWidth: 1, borderDash: [4, 4] }),
      marks(
        "",
        all
          .filter((choice) => choice.loaded)
          .slice(0, 1)
          .map(point),
        "ink",
        ring,
      ),
    ],
  });
}
