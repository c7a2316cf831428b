// The mix's fields, and what the mix works out as in the other form.

import { button, byId, fill, options } from "../dom.js";
import { DerivedField, inputField, placeErrors, roots } from "../fields.js";
import { inOtherForm, tracesIn } from "../forms.js";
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
import { brief, quantity, range } from "../units.js";
import { inSentence, isGrave, warningText } from "../wording.js";
import { blamed, fieldsBehind } from "./blame.js";

const TUCKED_AWAY = ["air_percent", "cement_type", "cement_strength_class"];

let entered, workedOut;
let lastChange; // `{from, to}`, the mix before and after the latest change of form

export function startForm() {
  byId("mix-name").oninput = (event) => update({ name: event.target.value });
  byId("other-form").onclick = changeForm;
  byId("to-reference").onclick = () => leaveProposal(loadReference);
  byId("rebase").onclick = () => leaveProposal(() => update({ reference: null, name: ownName() }));
  const example = (model) =>
    button(model.material, () => update(exampleOf(model)), {
      className: "link",
      ariaLabel: `Example with ${inSentence(model.material)}`,
    });
  fill(byId("examples"), "Examples:", models.map(example));
  watch(() => [formOf(state.mix), materialsIn(state.mix).join()], build);
  subscribe(show);
}

/** Changing straight back restores the numbers that were typed, even where they could not be converted. */
function changeForm() {
  lastChange = { from: state.mix, to: lastChange?.to === state.mix ? lastChange.from : inOtherForm(state.mix) };
  update({ mix: lastChange.to });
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
  const names = [...others.map(({ name }) => name), "binder_kg_m3", "replacement_percent", "volume_m3"];
  workedOut = Object.fromEntries(names.map((name) => [name, new DerivedField(described(name))]));

  for (const [name, field] of Object.entries(entered)) field.root.dataset.name = name;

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
  const { name, material } = input;
  const field = inputField(input, blank(input), (value) => editMix({ ...state.mix, [name]: value }));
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
  if (byId("mix-name").value !== name) byId("mix-name").value = name;
  for (const [field, control] of Object.entries(entered)) control.show(mix[field]);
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
  const { ranges } = derived.model;
  const { unused_inputs } = assessed?.prediction.model ?? derived.model;
  for (const [name, { hint, unit }] of Object.entries(fields)) {
    const limits = name in ranges.trained && !inputNamed(name)?.choices && ranges.effective[name];
    const unused = name in entered && unused_inputs.includes(name) && "unused by the model";
    hint.textContent = [limits && range(limits, unit), unused].filter(Boolean).join(", ");
  }
  const located = blamed(errors, Boolean(assessed));
  placeErrors(Object.fromEntries(Object.entries(fields).map(([name, field]) => [`mix.${name}`, field])), located);
  if (assessed) showWarnings(fields, assessed.prediction.warnings);
  return located;
}

/** A field shows all of its warnings, in the tone of the gravest. */
function showWarnings(fields, warnings) {
  const remarks = warnings.flatMap((warning) => {
    const [name, text, grave] = [warning.field, warningText(warning), isGrave(warning)];
    const behind = grave && !(name in entered) ? fieldsBehind(name) : [];
    return [
      { name, text, grave },
      ...behind.map((each) => ({ name: each, text: `${described(name)?.label}: ${text}`, grave })),
    ];
  });
  for (const { name } of tracesIn(state.mix)) {
    const [share, meant] = [1, 100].map((times) => brief(times * state.mix[name], "", 2));
    remarks.push({ name, text: `Taken as ${share} %, not ${meant} %.`, grave: true });
  }
  for (const [name, own] of Map.groupBy(remarks, (remark) => remark.name)) {
    const gravestFirst = own.toSorted((one, other) => other.grave - one.grave);
    fields[name]?.say(gravestFirst[0].grave ? "warning" : "hint", gravestFirst.map(({ text }) => text).join(" "));
  }
}
