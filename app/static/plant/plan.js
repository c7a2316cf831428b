// Which mixes to test next, around the reference, and at what ages.

import { byId, fill, paragraph, refill, row, table } from "../dom.js";
import { follow } from "../follow.js";
import { asSent } from "../forms.js";
import { AGE, described, TEMPERATURE } from "../inputs.js";
import { isLoaded, loadAssessed, loadButton, weightsOf } from "../mix/proposals.js";
import { context, reference, route, state } from "../state.js";
import { brief, digits, headed, quantity } from "../units.js";
import { errorLines } from "../wording.js";

const COUNT = 3;

export function startPlan() {
  follow({
    views: ["predict"],
    last: true,
    regions: [byId("plan-message"), byId("plan-mixes")],
    ask: () => [[route("plan"), { reference_mix: asSent(reference().mix), count: COUNT, ...context() }]],
    also: () => [state.mix],
    show({ answer: [plan] = [], problem }) {
      refill(byId("plan-mixes"), plan && plannedMixes(plan.mixes));
      const advice = () =>
        `A nearby mix’s mean is now in doubt by ${digits(plan.doubt_percent, "%")} %. ` +
        "These would teach the most, best first. Load one to batch it or to add its result.";
      fill(byId("plan-message"), plan ? paragraph("hint", advice()) : errorLines(problem.errors.slice(0, 1), problem));
    },
  });
}

/** Each planned mix as `[name, mix]`. */
export const namedPlan = (mixes) =>
  mixes.map((mix, at) => [`Test mix ${at + 1}${mix.is_reference ? ", the reference" : ""}`, mix]);

/** A test's temperature is named where it is not the mix's own. */
function testAges({ test_ages_days, test_temperatures_c, weights }) {
  const cured = (celsius) => (celsius === weights[TEMPERATURE] ? "" : ` at ${quantity(celsius, "°C")}`);
  return test_ages_days.map((days, at) => brief(days, "days") + cured(test_temperatures_c[at])).join(", ");
}

/** A row for each mix. */
export function plannedMixes(mixes) {
  const weights = weightsOf(mixes);
  const headings = [
    "Mix",
    "Test at, days",
    ...weights.map(({ label, unit }) => headed(label, unit)),
    described("water_binder_ratio").label,
    headed(`${brief(state.mix[AGE], "days")}-day median`, "MPa"),
    "Doubt after it, %",
    "Action",
  ];
  const rows = namedPlan(mixes).map(([name, planned]) =>
    row(name, [
      testAges(planned),
      ...weights.map((input) => digits(planned.weights[input.name] ?? 0, input.unit)),
      digits(planned.water_binder_ratio, ""),
      digits(planned.prediction.strength_mpa, "MPa"),
      digits(planned.doubt_after_percent, "%"),
      loadButton({ name, loaded: isLoaded(planned), load: () => loadAssessed(name, planned) }),
    ]),
  );
  return table(headings, rows);
}
