// Add one result, of the mix in the form.

import { byId, fill, paragraph } from "../dom.js";
import { NumberField, roots, TextField } from "../fields.js";
import { AGE, described, formOf } from "../inputs.js";
import { specimen, state, subscribe } from "../state.js";
import { newPlant, ownPlant } from "./choice.js";
import { addTests } from "./intake.js";

/** `prediction` gives the outcome for the mix in the form. */
export function startEntry(prediction) {
  const entered = {};
  const setter = (name) => (value) => (entered[name] = value);
  const fields = {
    id: new TextField(described("id"), setter("id")),
    cast_on: new TextField({ ...described("cast_on"), type: "date" }, setter("cast_on")),
    [AGE]: new NumberField({ label: "Tested at", unit: "days" }, setter(AGE)),
    strength_mpa: new NumberField({ label: "Result", unit: "MPa" }, setter("strength_mpa")),
  };
  fill(byId("entry-fields"), roots(fields));
  subscribe(() => {
    for (const [name, field] of Object.entries(fields)) field.show(entered[name]);
    fields.id.control.placeholder = state.name;
    fields[AGE].control.placeholder = state.mix[AGE] ?? "";
    byId("entry-add").textContent = `Add this ${specimen()} result`;
  });

  byId("entry").onsubmit = (event) => {
    event.preventDefault();
    const say = (line) => fill(byId("plant-messages"), line);
    const { id = state.name || undefined, cast_on, age_days = state.mix[AGE], strength_mpa } = entered;
    const numbers = { [AGE]: age_days, strength_mpa };
    const lacking = Object.keys(numbers).filter((name) => typeof numbers[name] !== "number");
    for (const name of Object.keys(numbers)) fields[name].say();
    for (const name of lacking) fields[name].refuse({ code: "not_a_number" });
    if (lacking.length) return fields[lacking[0]].control.focus();

    const assessed = prediction()?.answer?.[0].reference;
    if (!assessed) return say(paragraph("error", "Nothing has been added, since the mix has no prediction."));
    // The table keeps to the form that it has.
    const mix = assessed[formOf(ownPlant()?.rows[0]?.test ?? state.mix)];
    const tested = specimen();
    if (!ownPlant()) newPlant();
    entered.strength_mpa = undefined;
    say(addTests([{ ...mix, id, cast_on, ...numbers }], tested));
  };
}
