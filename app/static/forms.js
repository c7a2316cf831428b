// A mix's two forms, batch weights and ratios. Changing between them needs no service, so it cannot lose a mix.

import { additionsOf, completed, formOf, inputsOf, materialsIn } from "./inputs.js";

const [CEMENT, WATER, WATER_BINDER] = ["cement_kg_m3", "water_kg_m3", "water_binder_ratio"];

/** The field of the other form that holds the same material, such as `ggbfs_percent` for `ggbfs_kg_m3`. */
export const counterpart = (name) =>
  ({ [CEMENT]: WATER_BINDER, [WATER_BINDER]: CEMENT })[name] ??
  (name.endsWith("_percent") ? name.replace(/percent$/, "kg_m3") : name.replace(/kg_m3$/, "percent"));

/** The same mix in its other form. A field that cannot be worked out is null, and must be entered. */
export function inOtherForm(mix) {
  const form = formOf(mix);
  const number = (name) => (mix[name] === null ? NaN : (mix[name] ?? 0));
  const additions = additionsOf(form).reduce((sum, { name }) => sum + number(name), 0);
  const binder = form === "ratios" ? number(WATER) / number(WATER_BINDER) : number(CEMENT) + additions;
  const converted = (name) => {
    if (name === WATER_BINDER) return binder * (1 - additions / 100);
    if (name === CEMENT) return number(WATER) / binder;
    return number(name) && (form === "ratios" ? (binder * number(name)) / 100 : (100 * number(name)) / binder);
  };
  const rounded = (value) => (Number.isFinite(value) ? Number(value.toPrecision(10)) : null);
  const entries = inputsOf(form)
    .filter(({ name }) => name in mix)
    .map(({ name, form: own }) => (own ? [counterpart(name), rounded(converted(name))] : [name, mix[name]]));
  return completed(Object.fromEntries(entries));
}

/** The mix's shares of under 1 %. */
export const tracesIn = (mix) => additionsOf("ratios").filter(({ name }) => mix[name] > 0 && mix[name] < 1);

/**
 * The service asks even plain concrete to name an addition. It also takes a share of under 1 % for a fraction, while
 * the page has "%" beside it, so such a mix goes as weights.
 */
export function asSent(mix) {
  if (!materialsIn(mix).length) return { ...mix, [additionsOf(formOf(mix))[0].name]: 0 };
  return tracesIn(mix).length ? inOtherForm(mix) : mix;
}
