// The fields of a target or a specification, and the part of a request that they make.

import { byId, fill, radios } from "../dom.js";
import { NumberField, placeErrors, roots } from "../fields.js";
import { described } from "../inputs.js";
import { specimen, state, subscribe, update } from "../state.js";
import { CODES, SpecificationFields, specificationOf } from "./specification.js";

let specified, byPath;

const change = (changes) => update({ requirement: { ...state.requirement, ...changes } });

export function startRequirement(schemas) {
  const kinds = Object.entries({ target: "Target mean", ...CODES });
  const markCode = radios(byId("code"), kinds, (code) => update({ code }));
  const number = (name, look) => [name, new NumberField(look, (value) => change({ [name]: value }))];
  const fields = Object.fromEntries([
    number("target_mean_mpa", described("target_mean_mpa")),
    number("other_mean_mpa", { label: "Also a mean of", unit: "MPa" }),
    number("other_age_days", { label: "At an age of", unit: "days" }),
  ]);
  const { target_mean_mpa: target, other_mean_mpa: otherMean, other_age_days: otherAge } = fields;
  specified = new SpecificationFields(schemas, change);
  byPath = { target_mean_mpa: target, "other_ages.0.target_mean_mpa": otherMean, "other_ages.0.age_days": otherAge };
  fill(byId("requirement-fields"), target.root, roots(specified.fields), otherMean.root, otherAge.root);
  otherMean.hint.textContent = "as for stripping; optional";

  subscribe(() => {
    markCode(state.code);
    specified.show(state.code, state.requirement);
    for (const [name, field] of Object.entries(fields)) field.show(state.requirement[name]);
    target.root.hidden = state.code !== "target";
    target.hint.textContent = `on ${specimen()}s`;
    otherAge.root.hidden = state.requirement.other_mean_mpa === undefined;
  });
}

/** Null until a strength has been entered. */
export function requirement() {
  const { code, requirement: entered } = state;
  const { target_mean_mpa, other_mean_mpa, other_age_days = null } = entered;
  const asked = code === "target" ? { target_mean_mpa } : { specification: specificationOf(code, entered) };
  if (Object.values(asked)[0] === undefined) return null;
  if (other_mean_mpa === undefined) return asked;
  return { ...asked, other_ages: [{ age_days: other_age_days, target_mean_mpa: other_mean_mpa }] };
}

export function placeRequirementErrors(errors) {
  placeErrors(byPath, errors);
  const own = errors.filter(({ field }) => field.startsWith("specification."));
  specified.placeErrors(own, state.code, state.requirement);
}
