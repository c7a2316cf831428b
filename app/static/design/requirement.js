// The fields of a target or a specification, and the part of a request that they make.

import { byId, fill, radios } from "../dom.js";
import { ChoiceField, NumberField, placeErrors, roots } from "../fields.js";
import { described } from "../inputs.js";
import { specimen, state, subscribe, update } from "../state.js";
import { fromSi, significant, toSi } from "../units.js";

const CODES = { target: "Target mean", aci: "ACI 301 / 318", en206: "EN 206" };
const EXPOSURES = {
  aci: { F: "Freezing and thawing", S: "Sulfate", W: "Contact with water", C: "Corrosion" },
  en206: { XC: "Carbonation", XD: "Chlorides", XS: "Sea water", XF: "Freeze–thaw attack", XA: "Chemical attack" },
};
const INCHES = { 9.5: "⅜", 12.5: "½", 19: "¾", 25: "1", 37.5: "1½", 50: "2", 75: "3" };
const COUNTED_IN_FULL = ["ggbfs", "fly_ash", "limestone"];
// Where each of these stands in a request, if not in its specification or at its top.
const PATHS = { other_mean_mpa: "other_ages.0.target_mean_mpa", other_age_days: "other_ages.0.age_days" };

const fields = {};

const change = (changes) => update({ requirement: { ...state.requirement, ...changes } });

export function startRequirement(schemas) {
  const markCode = radios(byId("code"), Object.entries(CODES), (code) => update({ code }));
  const number = (name, look = described(name)) =>
    // ACI's psi rules are not conversions of its MPa rules, so a figure is judged in the units that it was typed in.
    (fields[name] = new NumberField(look, (value) => change({ [name]: value, [`${name}_typed_in`]: state.units })));
  const choice = (name, label, none, values, text = String) =>
    (fields[name] = new ChoiceField(
      label,
      [[undefined, none], ...values.map((value) => [value, text(value)])],
      (value) => change({ [name]: value }),
    ));
  const [aci, en206] = [schemas.AciSpecification.properties, schemas.EnSpecification.properties];
  const exposures = (code, { exposure_classes }) =>
    Object.entries(EXPOSURES[code]).map(([group, label]) =>
      choice(
        group,
        label,
        "None",
        exposure_classes.items.enum.filter((name) => name.startsWith(group)),
      ),
    );

  const deviation = number("standard_deviation_mpa");
  const shown = {
    target: [number("target_mean_mpa")],
    aci: [number("specified_strength_mpa")],
    en206: [choice("strength_class", "Strength class", "Choose", en206.strength_class.enum), deviation],
  };
  shown.aci.push(
    deviation,
    number("test_count"),
    ...exposures("aci", aci),
    choice(
      "aggregate_mm",
      "Largest aggregate",
      "Not stated",
      aci.nominal_max_aggregate_mm.examples,
      (mm) => `${mm} mm, ${INCHES[mm]} in`,
    ),
  );
  shown.en206.push(
    ...exposures("en206", en206),
    choice("in_full", "Slag, fly ash and limestone count", "By k-value", [true], () => "In full"),
  );
  const early = [
    number("other_mean_mpa", { label: "Also a mean of", unit: "MPa" }),
    number("other_age_days", { label: "At an age of", unit: "days" }),
  ];
  const all = new Set([shown.target[0], shown.aci[0], shown.en206[0], ...shown.aci, ...shown.en206, ...early]);
  fill(byId("requirement-fields"), roots([...all]));
  fields.specified_strength_mpa.hint.textContent = "on cylinders";
  fields.test_count.hint.textContent = "behind that deviation";
  fields.other_mean_mpa.hint.textContent = "as for stripping; optional";

  subscribe(() => {
    markCode(state.code);
    for (const field of all) field.root.hidden = ![...shown[state.code], ...early].includes(field);
    for (const [name, field] of Object.entries(fields)) field.show(state.requirement[name]);
    fields.other_age_days.root.hidden = state.requirement.other_mean_mpa === undefined;
    fields.target_mean_mpa.hint.textContent = `on ${specimen()}s`;
    deviation.hint.textContent = `of your ${specimen()}s; optional`;
  });
}

/** Null until a strength has been entered. */
export function requirement() {
  const { target_mean_mpa, other_mean_mpa, other_age_days = null } = state.requirement;
  const asked = state.code === "target" ? { target_mean_mpa } : { specification: specification() };
  if (Object.values(asked)[0] === undefined) return null;
  if (other_mean_mpa === undefined) return asked;
  return { ...asked, other_ages: [{ age_days: other_age_days, target_mean_mpa: other_mean_mpa }] };
}

function specification() {
  const { code, requirement: entered } = state;
  const { strength_class, standard_deviation_mpa, test_count, aggregate_mm, in_full } = entered;
  const exposure_classes = Object.keys(EXPOSURES[code])
    .map((group) => entered[group])
    .filter(Boolean);
  if (code === "en206") {
    const counted_in_full = in_full && COUNTED_IN_FULL;
    return strength_class && { code, strength_class, exposure_classes, standard_deviation_mpa, counted_in_full };
  }
  if (entered.specified_strength_mpa === undefined) return undefined;
  const asTyped = (stem, mpa = entered[`${stem}_mpa`]) =>
    entered[`${stem}_mpa_typed_in`] === "us" && typeof mpa === "number"
      ? { [`${stem}_psi`]: significant(fromSi(mpa, "MPa", "us"), 10) }
      : { [`${stem}_mpa`]: mpa };
  const strengths = { ...asTyped("specified_strength"), ...asTyped("standard_deviation") };
  return { code, ...strengths, test_count, exposure_classes, nominal_max_aggregate_mm: aggregate_mm };
}

/** The errors, with those in psi made out for the page's own fields, which hold MPa. */
export const requirementErrors = (errors) =>
  errors.map((error) => {
    if (!error.field.endsWith("_psi")) return error;
    const numbers = ["value", "min", "max"].filter((name) => name in error);
    const converted = numbers.map((name) => [name, toSi(error[name], "MPa", "us")]);
    return { ...error, ...Object.fromEntries(converted), field: `${error.field.slice(0, -"psi".length)}mpa` };
  });

export function placeRequirementErrors(errors) {
  const byPath = Object.entries(fields).map(([name, field]) => [PATHS[name] ?? name, field]);
  const located = (error) =>
    error.field.startsWith("specification.") ? { ...error, field: error.field.split(".").at(-1) } : error;
  placeErrors(Object.fromEntries(byPath), requirementErrors(errors).map(located));
}
