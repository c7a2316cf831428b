// Draw a sweep: the median, its interval as a band, this mix, the plant's tests, and a strength to reach.

import { band, drawChart, extent, level, line, marks, upright } from "../chart.js";
import { AGE, described, inBothForms, inputs } from "../inputs.js";
import { suspectMarks, trustedMarks } from "../plant/marks.js";
import { specimen, state } from "../state.js";
import { amount, interval, quantity } from "../units.js";
import { capitalised, inSentence, intervalName, isGrave } from "../wording.js";

const TEST_AGES_DAYS = [1, 3, 7, 14, 28, 56, 90, 180, 365, 730];
// How far a tested mix may differ from this one and still be expected near its curve.
const SIMILAR = { water_binder_ratio: 0.025, curing_temperature_c: 5, air_percent: 1.5 };
const SIMILAR_ADDITION_POINTS = 5;
// The axis follows the median. A wide band may run off the top, and does not flatten the curve.
const HEADROOM = 1.3;

/** `untested` is the same sweep without plant tests, and `reviews` are those tests, where there are any. */
export function drawCurve(frame, sweep, untested, reviews = []) {
  const { vary, points, reference, age_to_strength: reached } = sweep;
  const { label, unit } = described(vary);
  const mix = { ...state.mix, ...inBothForms(reference) };
  const median = (value, { prediction, carbon_kg_co2e_m3 }) => ({
    x: value,
    y: prediction.strength_mpa,
    inRange: !prediction.warnings.some((warning) => described(warning.field) && isGrave(warning)),
    caption: [
      `${quantity(value, unit)}: ${amount(prediction.strength_mpa, "MPa")} (${interval(prediction.interval)})`,
      amount(carbon_kg_co2e_m3, "kg CO₂e/m³"),
    ],
  });
  const edge = (of, end) => of?.points.map((point) => ({ x: point.value, y: point.prediction.interval[end] })) ?? [];
  const here = median(mix[vary] ?? 0, reference);
  const medians = points.map((point) => median(point.value, point));
  const tests = testPoints(reviews, vary, mix);
  const trusted = tests.filter((test) => !test.suspect);
  const [, topMpa] = extent([
    ...[...medians.map(({ y }) => y), reached?.target_mpa ?? 0].map((mpa) => HEADROOM * mpa),
    1.02 * reference.prediction.interval.upper_mpa,
    ...trusted.map(({ y }) => 1.02 * y),
  ]);
  const [min, max] = extent([here, ...medians, ...tests].map((point) => point.x));
  const extrapolated = ({ p0, p1 }) => (p0.raw.inRange && p1.raw.inRange ? undefined : [4, 4]);
  const outline = { borderWidth: 1, borderDash: [2, 3] };
  const alike = (similar) => trusted.filter((test) => test.similar === similar);
  const suspects = tests.filter((test) => test.suspect);

  drawChart(frame, {
    description: `Strength against ${inSentence(label)}. ${[medians[0], here, medians.at(-1)]
      .map((point) => point?.caption[0])
      .join("; ")}.`,
    x: { label, unit, min, max, ...(vary === AGE && { ticks: TEST_AGES_DAYS, isLogarithmic: true }) },
    y: { label: `${capitalised(specimen())} strength`, unit: "MPa", min: 0, max: topMpa },
    datasets: [
      marks("This mix", [here], "ink", { pointStyle: "rectRot", pointRadius: 5.5, pointHoverRadius: 6 }),
      ...(reached ? targetLine(reached, min, max) : []),
      ...suspectMarks(suspects, topMpa),
      trustedMarks("Test, similar mix", alike(true)),
      trustedMarks("Test, other mix", alike(false), { backgroundColor: "transparent", borderWidth: 1 }),
      line(medians.every((point) => point.inRange) ? "Median" : "Median, dashed outside the data", medians, "accent", {
        segment: { borderDash: extrapolated },
      }),
      ...band(intervalName(reference.prediction), edge(sweep, "upper_mpa"), edge(sweep, "lower_mpa")),
      line("Without tests", edge(untested, "upper_mpa"), "muted", outline),
      line("", edge(untested, "lower_mpa"), "muted", outline),
    ],
  });
}

/** A level line at the target, and a drop to the axis at each age that reaches it. */
function targetLine({ target_mpa: y, median_age_days, lower_bound_age_days }, min, max) {
  const drop = (name, x, borderDash) => upright(name, x, x === null ? [] : [0, y], { borderDash });
  return [
    level(quantity(y, "MPa"), y, { min, max }, "warning"),
    drop("Typical", median_age_days, [3, 2]),
    drop("Cautious", lower_bound_age_days, []),
  ];
}

/** Every test against age; against anything else, those at this mix's age. */
function testPoints(reviews, vary, mix) {
  const shares = inputs.filter(({ form, material }) => material && form === "ratios");
  const nearness = [...Object.entries(SIMILAR), ...shares.map(({ name }) => [name, SIMILAR_ADDITION_POINTS])];
  const valueOf = (test, name) => test[name] ?? test.addition_percents?.[name] ?? 0;
  const isNear = (test) =>
    nearness.every(([name, most]) => name === vary || Math.abs(valueOf(test, name) - (mix[name] ?? 0)) <= most);
  return reviews
    .filter((test) => vary === AGE || test[AGE] === mix[AGE])
    .map((test) => ({
      x: valueOf(test, vary),
      y: test.strength_mpa,
      suspect: test.suspect,
      similar: isNear(test),
      test,
    }));
}
