// A trial batch: its volume and its aggregates' moisture, and what to weigh out for each mix.

import { byId, element, fill, paragraph, row, scroller, table } from "../dom.js";
import { NumberField, placeErrors, roots } from "../fields.js";
import { weightsOf } from "../mix/proposals.js";
import { state, subscribe, update } from "../state.js";
import { headed, quantity, weighed } from "../units.js";
import { inSentence } from "../wording.js";

const AGGREGATES = { fine_aggregate: "Fine aggregate", coarse_aggregate: "Coarse aggregate" };
const PROPERTIES = { moisture_percent: "moisture", absorption_percent: "absorption" };
const VOLUME = "trial_batch.volume_l";

const fields = {}; // by their path in a request

export function startBatch() {
  const number = (path, look) =>
    (fields[path] = new NumberField(look, (value) => update({ options: { ...state.options, [path]: value } })));
  number(VOLUME, { label: "Batch volume", unit: "L" });
  for (const [aggregate, label] of Object.entries(AGGREGATES)) {
    for (const [property, name] of Object.entries(PROPERTIES)) {
      number(`trial_batch.${aggregate}.${property}`, { label: `${label}, ${name}`, unit: "%" });
    }
  }
  fill(byId("batch-fields"), roots(fields));
  subscribe(() => {
    for (const [path, field] of Object.entries(fields)) field.show(state.options[path]);
  });
}

/** As a request takes it, or undefined until it has a volume. An aggregate needs both of its figures, or neither. */
export function trialBatch() {
  if (state.options[VOLUME] === undefined) return undefined;
  const wet = Object.keys(AGGREGATES).flatMap((aggregate) => {
    const given = Object.keys(PROPERTIES).map((name) => [name, state.options[`trial_batch.${aggregate}.${name}`]]);
    return given.some(([, value]) => value !== undefined) ? [[aggregate, Object.fromEntries(given)]] : [];
  });
  return { volume_l: state.options[VOLUME], ...Object.fromEntries(wet) };
}

export const placeBatchErrors = (errors) => placeErrors(fields, errors);

/** A row for each of the `named` mixes, `[name, mix]`, that has been weighed out. */
export function batchTable(named) {
  const mixes = named.filter(([, mix]) => mix.batch_kg);
  if (!mixes.length) return null;
  const weights = weightsOf(mixes.map(([, mix]) => mix));
  const massKg = (mix, { name }) => mix.batch_kg[name.slice(0, -"_kg_m3".length)] ?? 0;
  const rows = mixes.map(([name, mix]) =>
    row(
      name,
      weights.map((input) => weighed(massKg(mix, input))),
    ),
  );
  const batch = trialBatch();
  const condition = ([aggregate, label], wet = batch[aggregate]) =>
    `the ${inSentence(label)} ` +
    (wet
      ? `at ${wet.moisture_percent} % moisture, with ${wet.absorption_percent} % absorption`
      : "saturated and surface-dry");
  const conditions = Object.entries(AGGREGATES).map((each) => condition(each));
  return element(
    "div",
    { className: "planned" },
    paragraph("", `For ${quantity(batch.volume_l, "L")}, with ${conditions.join(", and ")}. The water is what to add.`),
    scroller("What to weigh out", table(["Mix", ...weights.map(({ label }) => headed(label, "kg"))], rows)),
  );
}
