// Add one result, of the mix in the form.

import { byId, fill, paragraph } from "../dom.js";
import { NumberField, roots, TextField } from "../fields.js";
import { AGE, described, formOf } from "../inputs.js";
import { derived, specimen, state, subscribe, watch } from "../state.js";
import { linkTo } from "../views.js";
import { resultText } from "../wording.js";
import { newRows } from "./changes.js";
import { changePlant, ownPlant } from "./choice.js";
import { isYetToCome, readDate } from "./dates.js";
import { showRow } from "./grid.js";
import { sayDone } from "./undo.js";

const say = (...lines) => fill(byId("entry-message"), lines);

/** `prediction` gives the outcome for the mix in the form. */
export function startEntry(prediction) {
  const entered = {};
  const setter = (name) => (value) => (entered[name] = value);
  const fields = {
    id: new TextField(described("id"), setter("id")),
    cast_on: new TextField(described("cast_on"), setter("cast_on")),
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
  watch(() => [derived.plant?.id], say);

  function add(cast_on) {
    const { id = state.name || undefined, age_days = state.mix[AGE], strength_mpa } = entered;
    const numbers = { [AGE]: age_days, strength_mpa };
    const lacking = Object.keys(numbers).filter((name) => typeof numbers[name] !== "number");
    for (const name of Object.keys(numbers)) fields[name].say();
    for (const name of lacking) fields[name].refuse({ code: "not_a_number" });
    if (lacking.length) return fields[lacking[0]].control.focus();

    const assessed = prediction()?.answer?.[0].reference;
    if (!assessed) return say(paragraph("error", "Nothing has been added, since the mix has no prediction."));
    // The table keeps to the form that it has.
    const test = { ...assessed[formOf(ownPlant()?.live[0]?.test ?? state.mix)], id, cast_on, ...numbers };
    entered.strength_mpa = undefined;
    const change = changePlant({ add: newRows([{ test }]), specimen: specimen(), what: `adding ${resultText(test)}` });
    showRow(change.add[0].key);
    const doubt = isYetToCome(test) ? " Its casting date is yet to come." : "";
    const text = `Added to “${ownPlant().name}”: ${resultText(test)}.${doubt}`;
    sayDone(byId("entry-message"), text, change, linkTo("results"));
  }

  byId("entry").onsubmit = (event) => {
    event.preventDefault();
    if (entered.cast_on) readDate(entered.cast_on, say, add);
    else add();
  };
}
