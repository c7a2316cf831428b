// Production over time: the plant's level, its CUSUM, and each code's results against its limits.

import {
  chartFrame,
  dateAxis,
  dayOf,
  drawChart,
  extent,
  level,
  line,
  marks,
  removeCharts,
  thinned,
  upright,
} from "../chart.js";
import { byId, element, fill } from "../dom.js";
import { amount } from "../units.js";
import { counted } from "../wording.js";

const FIRST_CODES = 6; // those in trouble come first

let showsAll = false;

export function showCharts(report) {
  byId("plant-charts").hidden = !report.level.cast_on.length;
  if (report.level.cast_on.length) drawPlant(report);
  const alarmed = new Set(report.forecasts.filter(({ alarm }) => alarm).map(({ mix_code }) => mix_code));
  const isInTrouble = ({ mix_code, conforms }) => conforms === false || alarmed.has(mix_code);
  const mixes = report.mixes.filter(({ results }) => results.strength_mpa.length);
  showCodes(mixes.sort((one, other) => isInTrouble(other) - isInTrouble(one)));
}

const series = (dates, values) => dates.map((date, at) => ({ x: dayOf(date), y: values[at] }));

function drawPlant({ level: levels, cusum, shifts }) {
  const x = dateAxis(levels.cast_on);
  const steps = (points) => {
    const ends = extent(points.map(({ y }) => y));
    return shifts.map(({ began_on }, at) => upright(at ? "" : "Change of level", dayOf(began_on), ends));
  };
  const percents = series(levels.cast_on, levels.level_percent);
  drawChart(byId("level").querySelector(".chart"), {
    description: `The plant’s level by casting date, with ${counted(shifts.length, "change")} of level.`,
    x,
    y: { label: "Above the plant’s average", unit: "%" },
    datasets: [line("Level", percents, "accent"), ...steps(percents), level("", 0, x, "muted")],
  });
  const [falling, rising] = [cusum.falling, cusum.rising].map((sums) => series(cusum.cast_on, sums));
  drawChart(byId("cusum").querySelector(".chart"), {
    description: `The CUSUM by casting date. A sum over ${cusum.decision_interval} signals a change of level.`,
    x,
    y: { label: "Sum, in standard deviations", unit: "", min: 0 },
    datasets: [
      line("Strength falling", falling, "error", { borderWidth: 1.5 }),
      line("Strength rising", rising, "test", { borderWidth: 1, borderDash: [3, 2] }),
      level("Signals a change", cusum.decision_interval, x, "ink"),
    ],
  });
}

function showCodes(mixes) {
  const shown = showsAll ? mixes : mixes.slice(0, FIRST_CODES);
  const frames = shown.map(chartFrame);
  removeCharts(byId("code-charts"));
  fill(
    byId("code-charts"),
    shown.map(({ mix_code }, at) => element("div", {}, element("h4", {}, mix_code), frames[at])),
  );
  shown.forEach((mix, at) => drawCode(frames[at], mix));
  Object.assign(byId("all-codes"), {
    hidden: mixes.length <= FIRST_CODES,
    textContent: showsAll ? `Chart the first ${FIRST_CODES} codes only` : `Chart all ${mixes.length} codes`,
    onclick() {
      showsAll = !showsAll;
      showCodes(mixes);
    },
  });
}

/** Results without dates stand in their order. */
function drawCode(frame, { mix_code, age_days, results, rules: [each, mean], required_mean_mpa }) {
  const { batch, cast_on, strength_mpa, running_mean_mpa } = results;
  const isDated = cast_on.every(Boolean);
  const x = isDated ? dateAxis(cast_on) : { label: "Result", unit: "", min: 0, max: batch.length + 1 };
  const place = (at) => (isDated ? dayOf(cast_on[at]) : at + 1);
  const points = strength_mpa.map((y, at) => ({
    x: place(at),
    y,
    caption: [batch[at], cast_on[at], amount(y, "MPa")].filter(Boolean).join(", "),
  }));
  const { true: low = [], false: others = [] } = Object.groupBy(points, ({ y }) => y < each?.limit_mpa);
  const means = running_mean_mpa.map((y, at) => ({ x: place(at), y })).filter(({ y }) => y !== null);
  drawChart(frame, {
    description: `${mix_code}: ${counted(points.length, "result")} over time, ${low.length} of them under the limit.`,
    x,
    y: { label: `${age_days}-day strength`, unit: "MPa" },
    datasets: [
      marks("Under the limit", low, "error", { pointStyle: "triangle", pointRadius: 4 }),
      line("Running mean", means, "accent", { borderWidth: 1.5 }),
      marks("Result", thinned(others), "test", { pointRadius: points.length > 150 ? 1.2 : 2 }),
      each && level("Least result", each.limit_mpa, x, "error"),
      mean && level("Least mean", mean.limit_mpa, x, "warning", { borderDash: [5, 3] }),
      required_mean_mpa && level("Required mean", required_mean_mpa, x, "muted", { borderDash: [2, 3] }),
    ].filter(Boolean),
  });
}
