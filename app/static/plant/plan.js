// Which mixes to test next, around the reference.

import { byId, fill, paragraph, refill, row, table } from "../dom.js";
import { follow } from "../follow.js";
import { asSent, described } from "../inputs.js";
import { isLoaded, loadButton, weightsOf } from "../mix/proposals.js";
import { context, loadProposal, reference, route, state } from "../state.js";
import { digits, headed } from "../units.js";
import { errorLines } from "../wording.js";

const COUNT = 3;

export function startPlan() {
  follow({
    regions: [byId("plan")],
    ask: () => [[route("plan"), { reference_mix: asSent(reference().mix), count: COUNT, ...context() }]],
    also: () => [state.mix],
    show({ answer: [plan] = [], problem }) {
      refill(byId("plan-mixes"), plan && plannedMixes(plan.mixes, "Test mix"));
      const doubt = plan && `A nearby mix’s mean is now in doubt by ${digits(plan.doubt_percent, "%")} %.`;
      fill(
        byId("plan-message"),
        plan
          ? paragraph(
              "hint",
              `${doubt} These would teach the most, best first. Load one to batch it or to add its result.`,
            )
          : errorLines(problem.errors.slice(0, 1), problem),
      );
    },
  });
}

/** A row for each mix. `noun` names them. */
export function plannedMixes(mixes, noun) {
  const weights = weightsOf(mixes);
  const headings = [
    "Mix",
    ...weights.map(({ label, unit }) => headed(label, unit)),
    described("water_binder_ratio").label,
    headed("Median", "MPa"),
    "Doubt after it, %",
    "Action",
  ];
  const rows = mixes.map((planned, at) => {
    const name = `${noun} ${at + 1}`;
    return row(name, [
      ...weights.map((input) => digits(planned.weights[input.name] ?? 0, input.unit)),
      digits(planned.water_binder_ratio, ""),
      digits(planned.prediction.strength_mpa, "MPa"),
      digits(planned.doubt_after_percent, "%"),
      loadButton({ name, loaded: isLoaded(planned), load: () => loadProposal(name, planned.mix) }),
    ]);
  });
  return table(headings, rows);
}
