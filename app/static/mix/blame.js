// A fault of the whole mix, such as an impossible yield, names no field that can be typed in. Find the likely ones.

import { inputNamed } from "../inputs.js";
import { derived, state } from "../state.js";

const OF_THE_WHOLE_MIX = ["impossible_yield", "impossible_water_binder_ratio", "binder_cannot_set"];

let lastAccepted;

/** `errors`, with such a fault at each field that is likely to have caused it. */
export function blamed(errors, accepted) {
  if (accepted) lastAccepted = state.mix;
  return errors.flatMap((error) => {
    const [whose, name] = error.field.split(".");
    if (whose !== "mix" || (name in state.mix && !OF_THE_WHOLE_MIX.includes(error.code)) || !name) return error;
    return likely().map((field) => ({ ...error, field: `mix.${field}` }));
  });
}

/** Of the proportions: those both newly changed and unusual, or else either, or else all. */
function likely() {
  const { mix } = state;
  const proportions = Object.keys(mix).filter((name) => inputNamed(name).form || name.endsWith("_kg_m3"));
  const changed = proportions.filter((name) => lastAccepted && mix[name] !== lastAccepted[name]);
  const unusual = proportions.filter((name) => {
    const { min, max } = derived.model.ranges.trained[name] ?? {};
    return mix[name] < min || mix[name] > max;
  });
  return (
    [changed.filter((name) => unusual.includes(name)), changed, unusual, proportions].find(({ length }) => length) ?? []
  );
}
