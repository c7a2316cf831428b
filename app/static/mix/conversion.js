// Change between ratios and batch weights. The service does the arithmetic.

import { outcomeOf, post } from "../api.js";
import { byId } from "../dom.js";
import { asSent, completed, formOf, inputNamed, inputsOf, materialsIn, OTHER_FORM } from "../inputs.js";
import { derived, route, state, update } from "../state.js";
import { oneSweep } from "./prediction.js";

let last; // `{from, to}`, the mix before and after the latest change

const part = (mix, keep) => Object.fromEntries(Object.entries(mix).filter(([name]) => keep(inputNamed(name))));
const ofItsForm = (mix) => part(mix, ({ form }) => form);
/** All that the other form's numbers depend on. */
const paste = (mix) => part(mix, ({ form, name }) => form || name === "water_kg_m3");

export async function changeForm() {
  const { mix } = state;
  const untouched = last && JSON.stringify(paste(last.to)) === JSON.stringify(paste(mix));
  byId("other-form").ariaBusy = "true";
  const numbers = untouched ? ofItsForm(last.from) : await converted(mix);
  byId("other-form").ariaBusy = "false";
  if (state.mix !== mix) return;
  last = { from: mix, to: completed({ ...part(mix, ({ form }) => !form), ...numbers }) };
  update({ mix: last.to });
}

/** The fields of the other form. Where they cannot be worked out they are empty, and must be entered. */
async function converted(mix) {
  const form = OTHER_FORM[formOf(mix)];
  const assess = (each) => outcomeOf(post(route("sweep"), oneSweep(asSent(each))));
  // A fault in another field, such as an empty one, need not stand in the way.
  const standIn = { ...part(derived.model.example, (input) => !input.form), ...paste(mix) };
  const answer = (await assess(mix)).answer ?? (await assess(standIn)).answer;
  const fields = inputsOf(form).filter(
    (input) => input.form && (!input.material || materialsIn(mix).includes(input.material)),
  );
  return Object.fromEntries(fields.map(({ name }) => [name, answer ? (answer.reference[form][name] ?? 0) : null]));
}
