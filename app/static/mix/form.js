// The mix's fields, and what the mix works out as in the other form.

import { button, byId, fill, options } from "../dom.js";
import { ChoiceField, DerivedField, NumberField, placeErrors, roots, TextField } from "../fields.js";
import {
  additionsOf,
  blank,
  completed,
  described,
  formOf,
  inBothForms,
  inputNamed,
  inputsOf,
  materialLabel,
  materialsIn,
  models,
  OTHER_FORM,
} from "../inputs.js";
import { derived, editMix, exampleOf, loadReference, state, subscribe, update, watch } from "../state.js";
import { quantity, range } from "../units.js";
import { inSentence, isGrave, warningText } from "../wording.js";
import { blamed } from "./blame.js";
import { changeForm } from "./conversion.js";

const TUCKED_AWAY = ["air_percent", "cement_type", "cement_strength_class"];

let entered, workedOut;

export function startForm() {
  byId("mix-name").oninput = (event) => update({ name: event.target.value });
  byId("other-form").onclick = changeForm;
  byId("to-reference").onclick = () => leaveProposal(loadReference);
  byId("rebase").onclick = () => leaveProposal(() => update({ reference: null, name: ownName() }));
  const example = (model) =>
    Object.assign(
      button(model.material, () => update({ ...exampleOf(model), family: null })),
      {
        className: "link",
        ariaLabel: `Example with ${inSentence(model.material)}`,
      },
    );
  fill(byId("examples"), "Examples:", models.map(example));
  watch(() => [formOf(state.mix), materialsIn(state.mix).join()], build);
  subscribe(show);
}

/** The page's name for a proposal would stand beside the next proposal of that name. */
const ownName = () => (state.name.startsWith(state.reference.loadedAs) ? "" : state.name);

function leaveProposal(leave) {
  leave();
  byId("mix-name").focus();
}

function offerAdditions(absent) {
  const choices = absent.map(({ name, material }) => [name, materialLabel(material)]);
  const select = fill(byId("add-addition"), options([["", "Add to the binder…"], ...choices]));
  select.hidden = !absent.length;
  select.onchange = () => {
    const name = select.value;
    editMix(completed({ ...state.mix, [name]: 0 }));
    entered[name].control.focus();
    entered[name].control.select();
  };
}

function build() {
  const form = formOf(state.mix);
  const fieldsOf = (each) =>
    inputsOf(each).filter(({ material }) => !material || materialsIn(state.mix).includes(material));
  entered = Object.fromEntries(fieldsOf(form).map((input) => [input.name, fieldFor(input)]));
  const others = fieldsOf(OTHER_FORM[form]).filter((input) => input.form);
  const names = [...others.map(({ name }) => name), "binder_kg_m3", "volume_m3"];
  workedOut = Object.fromEntries(names.map((name) => [name, new DerivedField(described(name))]));

  const shown = Object.keys(entered).filter((name) => !TUCKED_AWAY.includes(name));
  const water = shown.indexOf("water_kg_m3");
  const groups = {
    "binder-fields": shown.slice(0, water),
    "other-fields": shown.slice(water),
    "tucked-fields": TUCKED_AWAY,
  };
  for (const [id, members] of Object.entries(groups)) fill(byId(id), roots(members.map((name) => entered[name])));
  fill(byId("derived-fields"), roots(workedOut));
  byId("other-form").textContent = form === "ratios" ? "Enter as batch weights" : "Enter as ratios";
  offerAdditions(additionsOf(form).filter(({ name }) => !(name in entered)));
}

function fieldFor(input) {
  const { name, label, choices, material } = input;
  const edit = (value) => editMix({ ...state.mix, [name]: value });
  if (typeof choices?.[0] === "string") return new TextField(input, edit);
  if (choices) return new ChoiceField(label, [[undefined, "Unknown"], ...choices.map((each) => [each, each])], edit);
  const field = new NumberField({ ...input, blank: blank(input) }, edit);
  if (!material) return field;
  const remove = button("×", () => {
    editMix(Object.fromEntries(Object.entries(state.mix).filter(([other]) => other !== name)));
    byId("add-addition").focus();
  });
  const title = `Remove ${inSentence(materialLabel(material))}`;
  field.message.before(Object.assign(remove, { className: "remove", title, ariaLabel: title }));
  return field;
}

function show() {
  const { mix, name, reference } = state;
  const { ranges, unused_inputs } = derived.model;
  if (byId("mix-name").value !== name) byId("mix-name").value = name;
  for (const [field, control] of Object.entries(entered)) control.show(mix[field]);
  for (const [field, { hint, unit }] of Object.entries({ ...entered, ...workedOut })) {
    const limits = field in ranges.trained && !inputNamed(field)?.choices && ranges.effective[field];
    const unused = field in entered && unused_inputs.includes(field) && "unused by the model";
    hint.textContent = [limits && range(limits, unit), unused].filter(Boolean).join(", ");
  }
  const air = typeof mix.air_percent === "number" && `${quantity(mix.air_percent, "%")} air`;
  const cement = [mix.cement_type ?? inputNamed("cement_type").default, mix.cement_strength_class].join(" ").trim();
  byId("tucked-values").textContent = [air, cement].filter(Boolean).join(", ");
  byId("proposal").hidden = !reference;
  byId("reference-name").textContent = reference?.name ? `, “${reference.name}”,` : "";
}

/** Show the service's assessment of the mix at its fields. Returns the errors, led to the fields that are marked. */
export function showAtFields(assessed, errors) {
  const values = assessed ? inBothForms(assessed) : {};
  for (const [name, field] of Object.entries(workedOut)) field.show(assessed && (values[name] ?? 0));
  const fields = { ...entered, ...workedOut };
  const located = blamed(errors, Boolean(assessed));
  placeErrors(Object.fromEntries(Object.entries(fields).map(([name, field]) => [`mix.${name}`, field])), located);
  // Reversed, so that where a field has two warnings the first and gravest stays.
  for (const warning of assessed?.prediction.warnings.toReversed() ?? []) {
    fields[warning.field]?.say(isGrave(warning) ? "warning" : "hint", warningText(warning));
  }
  return located;
}
