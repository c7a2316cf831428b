// What the service makes of a plant's results: against its predictions, over time, and mix by mix.

import { clearChart, dateAxis, dayOf, drawChart, extent, level, line, upright } from "../chart.js";
import { byId, figure, fill, paragraph, row, table } from "../dom.js";
import { follow } from "../follow.js";
import { designsWanted } from "../mix/readout.js";
import { context, derived, plant, route } from "../state.js";
import { brief, digits, headed, large, signed } from "../units.js";
import { counted, errorLines, grouped } from "../wording.js";
import { suspectMarks, trustedMarks } from "./marks.js";

const MOST_MIXES = 50;

export function startReview() {
  const [against, overTime] = ["against", "over-time"].map((id) => byId(id).querySelector(".chart"));
  return follow({
    views: ["results", "predict"],
    last: true,
    regions: [byId("plant-review")],
    ask: () => plant() && [[route("calibrate"), context()]],
    also: () => [derived.plant],
    show({ answer: [calibration] = [], problem }) {
      byId("review-results").hidden = !calibration;
      fill(
        byId("review-messages"),
        problem && errorLines(problem.errors, problem),
        calibration?.shifts.map(shiftLine),
        designsWanted(),
      );
      if (!calibration) return;
      const { tests } = calibration;
      fill(byId("review-figures"), figures(calibration));
      fill(byId("review-mixes"), mixTable(calibration.mixes));
      drawAgainst(against, tests);
      drawOverTime(overTime, tests, calibration.shifts);
    },
  });
}

export const shiftLine = ({ began_on, change_percent }) =>
  paragraph(
    "warning",
    `The plant’s level changed by ${signed(change_percent, "%")} % from ${began_on}. Predictions are at its latest level.`,
  );

function figures({ bias_percent, scatter_percent, rmse_without_tests_mpa, rmse_with_tests_mpa, suspects, test_count }) {
  const miss = (mpa) => (mpa === null ? "–" : large(digits(mpa, "MPa"), "MPa"));
  return [
    figure("RMSE without the tests", miss(rmse_without_tests_mpa)),
    figure("RMSE, each mix from the others", miss(rmse_with_tests_mpa)),
    figure("Your plant against the model", large(signed(bias_percent, "%"), "%")),
    figure("Scatter between batches", large(digits(scatter_percent, "%"), "%")),
    figure("Suspect results", `${suspects.length} of ${grouped(test_count)}`),
  ];
}

function mixTable(mixes) {
  const strengths = ["Mean", "Deviation", "Predicted"].map((name) => headed(name, "MPa"));
  const headings = ["Mix", "Age, days", "w/b", "Replacement, %", "Results", ...strengths];
  const mostTested = mixes.toSorted((one, other) => other.count - one.count).slice(0, MOST_MIXES);
  const rows = mixes
    .filter((mix) => mostTested.includes(mix))
    .map((mix) =>
      row(String(mix.mix_code ?? mix.id ?? `Mix ${mix.design + 1}`), [
        brief(mix.age_days, "days"),
        digits(mix.water_binder_ratio, ""),
        digits(mix.replacement_percent, "%"),
        String(mix.count),
        ...[mix.mean_mpa, mix.standard_deviation_mpa, mix.calibrated_mpa].map((mpa) =>
          mpa === null ? "–" : digits(mpa, "MPa"),
        ),
      ]),
    );
  return [
    table(headings, rows),
    mixes.length > rows.length && paragraph("hint", `The ${MOST_MIXES} most tested of ${mixes.length}.`),
  ];
}

/** The marks, and the top of the axis that suits the trusted ones. */
function plotted(tests, place, least) {
  const { true: suspects = [], false: trusted = [] } = Object.groupBy(
    tests.map((test) => ({ ...place(test), test })),
    ({ test }) => test.suspect,
  );
  const top = extent([least, ...trusted.map(({ y }) => 1.15 * y)])[1];
  return { top, datasets: [...suspectMarks(suspects, top), trustedMarks("Result", trusted)] };
}

function drawAgainst(frame, tests) {
  const [, mostMpa] = extent(tests.map((test) => test.calibrated_mpa));
  const { top, datasets } = plotted(
    tests,
    (test) => ({ x: test.calibrated_mpa, y: test.strength_mpa }),
    1.15 * mostMpa,
  );
  const equal = [0, top].map((mpa) => ({ x: mpa, y: mpa }));
  drawChart(frame, {
    description: `${counted(tests.length, "result")} against their predictions. The table above lists them.`,
    x: { label: "Predicted with the plant’s results", unit: "MPa", min: 0, max: top },
    y: { label: "Measured", unit: "MPa", min: 0, max: top },
    datasets: [...datasets, line("As predicted", equal, "muted", { borderWidth: 1 })],
  });
}

/** Against their predictions, so that every mix and age can share one chart. */
function drawOverTime(frame, tests, shifts) {
  const dated = tests.filter((test) => test.cast_on);
  if (!dated.length) return clearChart(frame, "Give results their casting dates to see them over time.");
  const place = (test) => ({ x: dayOf(test.cast_on), y: 100 * (test.strength_mpa / test.calibrated_mpa - 1) });
  const { top, datasets } = plotted(dated, place, 20);
  const x = dateAxis(dated.map((test) => test.cast_on));
  const bottom = extent([-20, ...dated.map((test) => 1.15 * place(test).y)])[0];
  const step = ({ began_on }, at) => upright(at ? "" : "Change of level", dayOf(began_on), [bottom, top]);
  drawChart(frame, {
    description: `${counted(dated.length, "result")} by casting date, with ${counted(shifts.length, "change")} of level.`,
    x,
    y: { label: "Above today’s prediction", unit: "%", min: bottom, max: top },
    datasets: [...datasets, ...shifts.map(step), level("", 0, x, "muted")],
  });
}
