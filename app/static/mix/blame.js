// A fault of the whole mix, or a warning about what it works out as, names no field that can be typed in. Find those.

import { counterpart } from "../forms.js";
import { additionsOf, formOf, inputNamed } from "../inputs.js";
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
  const proportions = Object.keys(mix).filter((name) => inputNamed(name).form || /_kg_m3|cement_type/.test(name));
  const changed = proportions.filter((name) => lastAccepted && mix[name] !== lastAccepted[name]);
  const unusual = proportions.filter((name) => {
    const { min, max } = derived.model.ranges.trained[name] ?? {};
    return mix[name] < min || mix[name] > max;
  });
  return (
    [changed.filter((name) => unusual.includes(name)), changed, unusual, proportions].find(({ length }) => length) ?? []
  );
}

/** The fields to type in to change `quantity`, which is worked out from them. */
export function fieldsBehind(quantity) {
  const additions = additionsOf(formOf(state.mix)).map(({ name }) => name);
  if (quantity === "held_in_cement_percent") return ["cement_type"];
  const added = quantity.replace(/^total_/, "");
  if (added !== quantity) return ["cement_type", ...(added in state.mix ? [added] : fieldsBehind(added))];
  const behind = {
    binder_kg_m3: ["cement_kg_m3", "water_binder_ratio"],
    replacement_percent: additions,
    volume_m3: ["fine_aggregate_kg_m3", "coarse_aggregate_kg_m3"],
  };
  return (behind[quantity] ?? [counterpart(quantity)]).filter((name) => name in state.mix);
}
