// The optional fields of a design: objective, confidence, additions, the user's limits, prices and carbon factors.

import { byId, element, fill } from "../dom.js";
import { ChoiceField, NumberField, placeErrors, roots } from "../fields.js";
import { additionsOf, described, inputsOf, materialLabel, materialsIn } from "../inputs.js";
import { derived, reference, state, subscribe, update } from "../state.js";

export const OBJECTIVES = { carbon: "Least carbon", cost: "Least cost", replacement: "Most replacement" };
const CONFIDENCES = [0.9, 0.95, 0.99, 0.8, 0.5]; // the first is the service's default

// By path. One that is about an addition has its `material`, and applies only while that addition does.
const fields = {};

const setter = (path) => (value) => update({ options: { ...state.options, [path]: value } });

/** The additions that a design may use: the reference's, unless the user has said otherwise. */
const searched = () =>
  derived.model.inputs
    .filter(({ form, material }) => form === "weights" && material)
    .map(({ material }) => material)
    .filter((material) => state.options[`additions.${material}`] ?? materialsIn(reference().mix).includes(material));

function applies({ material }, path) {
  const inMixes = path.startsWith("bounds") ? [] : [state.mix, reference().mix].flatMap(materialsIn);
  return !material || [...searched(), ...inMixes].includes(material);
}

export function startOptions(schemas) {
  const number = (path, look, material) =>
    (fields[path] = Object.assign(new NumberField(look, setter(path)), { material }));
  const perKg = (group, unit) =>
    inputsOf("weights")
      .filter((input) => input.unit === "kg/m³")
      .map(({ name, label, material }) =>
        number(`${group}.${name.slice(0, -"_kg_m3".length)}`, { label, unit }, material),
      );
  const bounds = Object.keys(schemas.Bounds.properties)
    .filter(described)
    .flatMap((name) => {
      const { label, unit, material } = described(name);
      const shortLabel = material ? materialLabel(material) : label;
      return ["min", "max"].map((end) =>
        number(`bounds.${name}.${end}`, { label: `${shortLabel}, ${end}.`, unit }, material),
      );
    });
  const steps = [
    number("step.replacement_percent", { label: "Step in replacement", unit: "points" }),
    number("step.binder_percent", { label: "Step in binder", unit: "%" }),
  ];
  const confidences = CONFIDENCES.map((level) => [level, `${Math.round(100 * level)} %`]);
  fields.objective = new ChoiceField("Objective", Object.entries(OBJECTIVES), setter("objective"));
  fields.confidence = new ChoiceField("Confidence in the mean", confidences, setter("confidence"));
  const boxes = additionsOf("weights").map(({ material }) =>
    element("input", {
      type: "checkbox",
      value: material,
      onchange: (event) => setter(`additions.${material}`)(event.target.checked),
    }),
  );
  const fieldset = (name, ...members) =>
    element("fieldset", {}, element("legend", {}, name), element("div", {}, members));
  const ticks = boxes.map((box) => element("label", { className: "tick" }, box, materialLabel(box.value)));
  fill(
    byId("option-fields"),
    fieldset("Search", roots([fields.objective, fields.confidence, ...steps])),
    fieldset("Additions that the plant has", ticks),
    fieldset("Your limits", roots(bounds)),
    fieldset("Prices, in any currency", roots(perKg("prices", "per kg"))),
    fieldset("Carbon factors", roots(perKg("carbon_factors", "kg CO₂e/kg"))),
  );

  subscribe(() => {
    for (const box of boxes) box.checked = searched().includes(box.value);
    for (const [path, field] of Object.entries(fields)) {
      field.root.hidden = !applies(field, path);
      field.show(state.options[path]);
    }
  });
}

/** The options that have been entered and that apply, nested as a design request takes them. */
export function enteredOptions() {
  const body = { additions: searched() };
  for (const [path, field] of Object.entries(fields)) {
    if (state.options[path] === undefined || !applies(field, path)) continue;
    const names = path.split(".");
    const last = names.pop();
    names.reduce((parent, name) => (parent[name] ??= {}), body)[last] = state.options[path];
  }
  return body;
}

const within = (...groups) =>
  Object.fromEntries(Object.entries(fields).filter(([path]) => groups.includes(path.split(".")[0])));

/** The factors in force stand in their empty fields. */
export function showCarbonFactors(factors = {}, errors) {
  for (const [name, factor] of Object.entries(factors)) {
    const field = fields[`carbon_factors.${name}`];
    if (field) field.control.placeholder = factor;
  }
  placeErrors(within("carbon_factors"), errors);
}

/** So does the step that a design took. */
export function showStep({ replacement_points, binder_percent }) {
  fields["step.replacement_percent"].control.placeholder = replacement_points;
  fields["step.binder_percent"].control.placeholder = binder_percent;
}

export function placeOptionErrors(errors) {
  const located = (error) => (`${error.field}.min` in fields ? { ...error, field: `${error.field}.min` } : error);
  placeErrors(within("bounds", "prices", "step"), errors.map(located));
}
