// Write a mix as an address, and read it back. It goes after the #, so it stays out of servers' logs.

import { parsed } from "./fields.js";
import { completed, inputNamed, models } from "./inputs.js";
import { derived, hasOwnCarbonFactors, plant, specimen, state } from "./state.js";
import { VIEWS } from "./views.js";

const VERSION = "2";
// An address with no version always had every field of its family, and these came last.
const LAST_UNVERSIONED = { ggbfs: "curing_temperature_c", rha: "age_days" };

/** It closes with `end`, so that one that was cut off anywhere can be told from a whole one. */
export function toAddress() {
  const { view, name, units, mix, targetMpa, secondAgeDays } = state;
  const entries = Object.entries({
    ...{ v: VERSION, family: derived.model.family, view, name, specimen: specimen(), units, ...mix },
    reach_mpa: targetMpa,
    also_days: secondAgeDays,
    tests: plant() ? "yes" : undefined,
    factors: hasOwnCarbonFactors() ? "yes" : undefined,
    end: 1,
  });
  return new URLSearchParams(
    entries.filter(([, value]) => value !== undefined).map(([field, value]) => [field, value ?? ""]),
  );
}

/**
 * `{view, shared, withTests, withFactors}`, where `shared` is a change of state; or else `{fault}`.
 * A field dropped in silence would give the strength of another mix.
 */
export function fromAddress(hash) {
  const given = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  const { v, view, family, name = "", specimen, units, reach_mpa, also_days, tests, factors, end, ...fields } = given;
  const isServed = models.some((model) => model.family === family);
  const whole = v === undefined ? Boolean(fields[LAST_UNVERSIONED[family]]) : end === "1";
  if (!whole && (isServed || v)) {
    return { fault: "That address was cut off, so its mix is not shown. Ask for all of it." };
  }
  const value = (field, text) => (typeof inputNamed(field)?.choices?.[0] === "string" ? text : (parsed(text) ?? null));
  const mix = completed(Object.fromEntries(Object.entries(fields).map(([field, text]) => [field, value(field, text)])));
  const known = Object.keys(fields).every((field) => field in mix) && ["cylinder", "cube"].includes(specimen);
  if (!isServed || !known || (v ?? VERSION) !== VERSION) {
    return { fault: "This service cannot read the mix in that address, so it is not shown." };
  }
  const ages = { targetMpa: parsed(reach_mpa), ...(also_days && { secondAgeDays: parsed(also_days) }) };
  return {
    view: Object.hasOwn(VIEWS, view) ? view : "predict",
    shared: { name, mix, reference: null, family, specimen, units: units === "us" ? "us" : "si", ...ages },
    withTests: tests !== undefined,
    withFactors: factors !== undefined,
  };
}
