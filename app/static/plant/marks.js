// A plant's tests on a chart. Each point has the `test` that it stands for, as /calibrate reviews it.

import { marks, thinned } from "../chart.js";
import { amount } from "../units.js";
import { counted, testName } from "../wording.js";

const captioned = (points) =>
  points.map(({ test, ...point }) => ({
    ...point,
    caption: `${testName(test.index, test)}, ${counted(test.age_days, "day")}: ${amount(test.strength_mpa, "MPa")}`,
  }));

export const trustedMarks = (label, points, look) =>
  marks(label, captioned(thinned(points)), "test", { pointRadius: points.length > 200 ? 2 : 3.5, ...look });

/** A result typed ten times too large would flatten the chart, so one above `top` is pinned to it. */
export function suspectMarks(points, top) {
  const [within, above] = [points.filter(({ y }) => y <= top), points.filter(({ y }) => y > top)];
  const pinned = above.map((point) => ({ ...point, y: top }));
  return [
    marks("Suspect test", captioned(thinned(within)), "error", {
      pointStyle: "crossRot",
      pointRadius: 6,
      borderWidth: 2,
    }),
    marks("Suspect, off the scale", captioned(thinned(pinned)), "error", { pointStyle: "triangle", pointRadius: 5 }),
  ];
}
