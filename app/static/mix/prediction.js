// Follow the mix itself. This question goes before all others, and is as small as it can be.

import { enteredOptions, showCarbonFactors } from "../design/options.js";
import { byId } from "../dom.js";
import { follow } from "../follow.js";
import { AGE, inputNamed } from "../inputs.js";
import { context, derived, plant, route, sentMix, specimen, state } from "../state.js";
import { showAtFields } from "./form.js";
import { showReadout } from "./readout.js";

export const knowsAges = () => derived.model.sweep_fields.includes(AGE);

/** A sweep that is sent for its assessment of the mix: both forms, the carbon and the yield. */
const oneSweep = (mix) =>
  knowsAges() ? { mix, vary: AGE, values: [inputNamed(AGE).default] } : { mix, vary: derived.model.sweep_fields[0] };

/** With plant tests, a second sweep without them shows what they changed. */
export function sweeps(fields) {
  const body = { ...fields, specimen: specimen(), carbon_factors: enteredOptions().carbon_factors };
  return [{ ...body, ...context() }, ...(plant() ? [body] : [])].map((each) => [route("sweep"), each]);
}

export function startPrediction() {
  return follow({
    views: ["predict", "design", "temperature"],
    foremost: true,
    regions: [byId("readout"), byId("derived-fields")],
    ask: () => sweeps(oneSweep(sentMix())),
    also: () => [state.mix, state.name, derived.plant],
    show({ answer: [sweep, untested] = [], problem }) {
      const assessed = sweep?.reference;
      showCarbonFactors(sweep?.carbon_factors, problem?.errors ?? []);
      const errors = showAtFields(assessed, problem?.errors ?? []);
      showReadout({ assessed, untested: untested?.reference, problem, errors });
    },
  });
}
