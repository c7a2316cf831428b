// Draw a temperature log, and the strength that it has given.

import { band, drawChart, level, line, upright } from "../chart.js";
import { byId } from "../dom.js";
import { specimen } from "../state.js";
import { amount, brief, interval, quantity } from "../units.js";
import { capitalised, intervalName } from "../wording.js";

// A target that is reached long after the log would squeeze the log into a corner.
const MOST_LOGS_AHEAD = 3;

export function drawLog(estimate) {
  const { points, hours, hours_to_target: target } = estimate;
  const reached = Object.entries({ Typical: target?.median, Cautious: target?.cautious }).filter(
    ([, at]) => typeof at === "number" && at <= MOST_LOGS_AHEAD * hours,
  );
  const x = {
    label: "From casting",
    unit: "hours",
    min: 0,
    max: Math.max(hours, ...reached.map(([, at]) => 1.03 * at)),
  };
  const series = (name, caption) =>
    points.map((point) => ({
      x: point.hours,
      y: point[name],
      caption: caption && `${brief(point.hours, "hours")} hours: ${caption(point)}`,
    }));

  const temperatures = series("temperature_c", (point) => quantity(point.temperature_c, "°C", 3));
  drawChart(byId("log-temperature").querySelector(".chart"), {
    description: `Temperature over time, from ${temperatures[0].caption} to ${temperatures.at(-1).caption}.`,
    x,
    y: { label: "Temperature", unit: "°C" },
    datasets: [line("The concrete’s coldest sensor", temperatures, "warning")],
  });

  const medians = series("strength_mpa", (point) => `${amount(point.strength_mpa, "MPa")} (${interval(point)})`);
  const drop = ([name, at]) =>
    upright(name, at, [0, target.target_mpa], { borderDash: name === "Typical" ? [3, 2] : [] });
  drawChart(byId("log-strength").querySelector(".chart"), {
    description: `Strength over time, to ${medians.at(-1).caption}.`,
    x,
    y: { label: `${capitalised(specimen())} strength`, unit: "MPa", min: 0 },
    datasets: [
      ...(target
        ? [level(quantity(target.target_mpa, "MPa"), target.target_mpa, x, "warning"), ...reached.map(drop)]
        : []),
      line("Median", medians, "accent"),
      ...band(intervalName(estimate), series("upper_mpa"), series("lower_mpa")),
    ],
  });
}
