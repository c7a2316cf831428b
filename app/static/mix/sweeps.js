// Follow the mix with a sweep over age, which also says when a strength is reached, and one over a chosen input.

import { clearChart } from "../chart.js";
import { byId, figure, fill, options } from "../dom.js";
import { NumberField, placeErrors } from "../fields.js";
import { follow } from "../follow.js";
import { AGE, inputNamed, materialsIn } from "../inputs.js";
import { derived, sentMix, state, subscribe, update, watch } from "../state.js";
import { brief, large } from "../units.js";
import { inSentence } from "../wording.js";
import { drawCurve } from "./curve.js";
import { knowsAges, sweeps } from "./prediction.js";

/** `review` gives the outcome of calibrating, whose tests the charts show. */
export function startSweeps(review) {
  const tests = () => review()?.answer?.[0].tests;
  followAge(tests);
  followInput(tests);
}

function followAge(tests) {
  const [frame, region] = [byId("by-age").querySelector(".chart"), byId("reached")];
  const field = new NumberField({ label: "Age to reach", unit: "MPa" }, (mpa) => update({ targetMpa: mpa }));
  region.before(field.root);
  subscribe(() => field.show(state.targetMpa));
  follow({
    views: ["predict"],
    regions: [frame, region],
    ask: () => (knowsAges() ? sweeps({ mix: sentMix(), vary: AGE, target_mpa: state.targetMpa }) : null),
    also: () => [tests()],
    show({ answer: [sweep, untested] = [], problem }) {
      placeErrors({ target_mpa: field }, problem?.errors ?? []);
      const reached = (name) => (sweep?.age_to_strength ? age(sweep.age_to_strength[name], sweep.points) : "–");
      fill(
        region,
        figure("Typical: the median", reached("median_age_days")),
        figure("Cautious: the lower end", reached("lower_bound_age_days")),
      );
      if (sweep) drawCurve(frame, sweep, untested, tests());
      else clearChart(frame, problem ? "No prediction" : "This model was trained at one age only.");
    },
  });
}

/** The service searches the ages of its sweep, so it knows nothing of those before or after them. */
function age(days, points) {
  if (days === null) return large(`over ${brief(points.at(-1).value, "days")}`, "days");
  return large(`${days < points[0].value + 0.1 ? "within " : ""}${days}`, days === 1 ? "day" : "days");
}

/** The mix's own additions come first. */
function variable() {
  const absent = (name) => !materialsIn(state.mix).includes(inputNamed(name).material);
  const rank = (name) => (inputNamed(name).material ? 2 * absent(name) : 1);
  return derived.model.sweep_fields.filter((name) => name !== AGE).sort((one, other) => rank(one) - rank(other));
}

function followInput(tests) {
  const [frame, select] = [byId("by-input").querySelector(".chart"), byId("vary")];
  select.onchange = () => update({ vary: select.value });
  watch(
    () => [variable().join(), state.vary],
    () => {
      fill(select, options(variable().map((name) => [name, inSentence(inputNamed(name).label)])));
      if (variable().includes(state.vary)) select.value = state.vary;
    },
  );
  follow({
    views: ["predict"],
    regions: [frame],
    ask: () => sweeps({ mix: sentMix(), vary: select.value }),
    also: () => [tests()],
    show({ answer: [sweep, untested] = [] }) {
      if (sweep) drawCurve(frame, sweep, untested, tests());
      else clearChart(frame, "No prediction");
    },
  });
}
