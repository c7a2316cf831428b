// Write a mix as an address, and read it back. It goes after the #, so it stays out of servers' logs.

import { parsed } from "./fields.js";
import { completed, inputNamed, modelFor, models } from "./inputs.js";
import { derived, plant, specimen, state } from "./state.js";

const VERSION = "2";
// An address with no version always had every field of its family, and these came last.
const LAST_UNVERSIONED = { ggbfs: "curing_temperature_c", rha: "age_days" };

/** It closes with `end`, so that one that was cut off anywhere can be told from a whole one. */
export function toAddress() {
  const { name, units, mix } = state;
  const fields = { v: VERSION, family: derived.model.family, name, specimen: specimen(), units, ...mix };
  const entries = Object.entries({ ...fields, tests: plant() ? "yes" : undefined, end: 1 });
  return new URLSearchParams(
    entries.filter(([, value]) => value !== undefined).map(([field, value]) => [field, value ?? ""]),
  );
}

/** `{changes, withTests}`, or `{fault}`. A field dropped in silence would give the strength of another mix. */
export function fromAddress(hash) {
  const found = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  const { v, family, name = "", specimen, units, tests, end, ...fields } = found;
  const model = models.find((each) => each.family === family);
  const whole = v === undefined ? Boolean(fields[LAST_UNVERSIONED[family]]) : end === "1";
  if (!whole && (model || v)) return { fault: "That address was cut off, so its mix is not shown. Ask for all of it." };

  const value = (field, text) => (typeof inputNamed(field)?.choices?.[0] === "string" ? text : (parsed(text) ?? null));
  const mix = completed(Object.fromEntries(Object.entries(fields).map(([field, text]) => [field, value(field, text)])));
  const known = Object.keys(fields).every((field) => field in mix) && ["cylinder", "cube"].includes(specimen);
  if (!model || !known || (v ?? VERSION) !== VERSION) {
    return { fault: "This service cannot read the mix in that address, so it is not shown." };
  }
  const choices = { specimen, units: units === "us" ? "us" : "si", family: modelFor(mix) === model ? null : family };
  return { changes: { name, mix, reference: null, ...choices }, withTests: tests !== undefined };
}
