// The fields of an ACI or an EN 206 specification. What is `entered` in them is kept by the fields' names, in SI.

import { ChoiceField, NumberField, placeErrors } from "../fields.js";
import { described } from "../inputs.js";
import { specimen, state } from "../state.js";
import { fromSi, significant, toSi } from "../units.js";

export const CODES = { aci: "ACI 301 / 318", en206: "EN 206" };

const EXPOSURES = {
  aci: { F: "Freezing and thawing", S: "Sulfate", W: "Contact with water", C: "Corrosion" },
  en206: { XC: "Carbonation", XD: "Chlorides", XS: "Sea water", XF: "Freeze–thaw attack", XA: "Chemical attack" },
};
const INCHES = { 9.5: "⅜", 12.5: "½", 19: "¾", 25: "1", 37.5: "1½", 50: "2", 75: "3" };
const COUNTED_IN_FULL = ["ggbfs", "fly_ash", "limestone"];
const STRENGTHS = ["specified_strength", "standard_deviation"];

/** ACI sets the air of F1, F2 and F3 by the aggregate's size. */
const lacksSize = (code, { F = "F0", aggregate_mm }) => code === "aci" && F !== "F0" && aggregate_mm === undefined;

export class SpecificationFields {
  #ofCode;

  /** `schemas` are the API's, and `onChange` gets what has just been entered. */
  constructor(schemas, onChange) {
    const fields = (this.fields = {});
    // ACI's psi rules are not conversions of its MPa rules, so a figure is judged in the units that it was typed in.
    const number = (name) =>
      (fields[name] = new NumberField(described(name), (value) =>
        onChange({ [name]: value, [`${name}_typed_in`]: state.units }),
      ));
    const choice = (name, label, none, values, text = String) => {
      const choices = [[undefined, none], ...values.map((value) => [value, text(value)])];
      return (fields[name] = new ChoiceField(label, choices, (value) => onChange({ [name]: value })));
    };
    const [aci, en206] = [schemas.AciSpecification.properties, schemas.EnSpecification.properties];
    const exposures = (code, { exposure_classes }) =>
      Object.entries(EXPOSURES[code]).map(([group, label]) => {
        const classes = exposure_classes.items.enum.filter((name) => name.startsWith(group));
        return choice(group, label, "None", classes);
      });
    const sizes = aci.nominal_max_aggregate_mm.examples;

    const specifiedStrength = number("specified_strength_mpa");
    const strengthClass = choice("strength_class", "Strength class", "Choose", en206.strength_class.enum);
    const deviation = number("standard_deviation_mpa");
    this.#ofCode = {
      aci: [
        specifiedStrength,
        deviation,
        number("test_count"),
        ...exposures("aci", aci),
        choice("aggregate_mm", "Largest aggregate", "Not stated", sizes, (mm) => `${mm} mm, ${INCHES[mm]} in`),
        choice("plain_concrete", "Reinforcement", "Reinforced", [true], () => "Plain concrete"),
      ],
      en206: [
        strengthClass,
        deviation,
        ...exposures("en206", en206),
        choice("in_full", "Slag, fly ash and limestone count", "By k-value", [true], () => "In full"),
      ],
    };
    fields.specified_strength_mpa.hint.textContent = "on cylinders";
    fields.test_count.hint.textContent = "behind that deviation";
  }

  show(code, entered) {
    for (const [name, field] of Object.entries(this.fields)) {
      field.root.hidden = !this.#ofCode[code]?.includes(field);
      field.show(entered[name]);
    }
    this.fields.plain_concrete.root.hidden ||= entered.F !== "F3";
    this.fields.standard_deviation_mpa.hint.textContent = `of your ${specimen()}s; optional`;
  }

  /** Put a request's `errors` at these fields, and ask for what is still needed. */
  placeErrors(errors, code, entered) {
    const named = inMegapascals(errors).map((error) => ({ ...error, field: error.field.split(".").at(-1) }));
    placeErrors({ ...this.fields, nominal_max_aggregate_mm: this.fields.aggregate_mm }, named);
    if (lacksSize(code, entered))
      this.fields.aggregate_mm.say("warning", `Choose it: it sets the air for ${entered.F}.`);
  }
}

/** As a request takes it, or undefined until a strength has been entered. */
export function specificationOf(code, entered) {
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
      ? [`${stem}_psi`, significant(fromSi(mpa, "MPa", "us"), 10)]
      : [`${stem}_mpa`, mpa];
  return {
    code,
    ...Object.fromEntries(STRENGTHS.map((stem) => asTyped(stem))),
    test_count,
    exposure_classes,
    nominal_max_aggregate_mm: aggregate_mm,
    plain_concrete: entered.F === "F3" ? entered.plain_concrete : undefined,
  };
}

/** What to enter in the fields to get `specification`. */
export function enteredFor({ exposure_classes = [], nominal_max_aggregate_mm, counted_in_full, ...others } = {}) {
  const inPsi = STRENGTHS.filter((stem) => others[`${stem}_psi`] !== undefined).flatMap((stem) => [
    [`${stem}_mpa`, toSi(others[`${stem}_psi`], "MPa", "us")],
    [`${stem}_mpa_typed_in`, "us"],
  ]);
  const exposures = exposure_classes.map((name) => [name.slice(0, -1), name]);
  const choices = { aggregate_mm: nominal_max_aggregate_mm, in_full: counted_in_full && true };
  return { ...others, ...choices, ...Object.fromEntries([...inPsi, ...exposures]) };
}

/** Such as "C30/37, XC3", in the unit that it was given in. */
export function specificationName({ strength_class, specified_strength_mpa, specified_strength_psi, ...others }) {
  const strength = specified_strength_psi ? `${specified_strength_psi} psi` : `${specified_strength_mpa} MPa`;
  return [strength_class ?? `f′c ${strength}`, ...(others.exposure_classes ?? [])].join(", ");
}

/** The errors, with those in psi made out for the page's own fields, which hold MPa. */
export const inMegapascals = (errors) =>
  errors.map((error) => {
    if (!error.field.endsWith("_psi")) return error;
    const numbers = ["value", "min", "max"].filter((name) => name in error);
    const converted = numbers.map((name) => [name, toSi(error[name], "MPa", "us")]);
    return { ...error, ...Object.fromEntries(converted), field: `${error.field.slice(0, -"psi".length)}mpa` };
  });
