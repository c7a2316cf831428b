// The changes that would admit a mix, each with a button where the page can make it.

import { button } from "../dom.js";
import { described } from "../inputs.js";
import { reference, state, update } from "../state.js";
import { capitalised, inSentence, reworded } from "../wording.js";
import { stated } from "./findings.js";

const setOption = (path, value) => update({ options: { ...state.options, [path]: value } });

/** The reference comes back into the form, since it is what the search starts from. */
function changeReference(field, value) {
  const { name, mix } = reference();
  update({ name, mix: { ...mix, [field]: value }, reference: null });
}

/** `[text, make]` */
function remedy({ code, message, field, value, unit, min }) {
  const [name, to] = [inSentence(described(field)?.label ?? ""), value !== undefined && stated(value, unit)];
  const end = min === undefined ? "max" : "min";
  if (code === "change_input" && field in reference().mix) {
    return [`change the reference’s ${name} to ${to}`, () => changeReference(field, value)];
  }
  if (code === "bound") {
    return [
      `set your ${end === "max" ? "most" : "least"} ${name} to ${to}`,
      () => setOption(`bounds.${field}.${end}`, value),
    ];
  }
  return [reworded(message), code === "practical_step" && (() => setOption(field, value))];
}

export const remedies = (design) =>
  design.remedy
    .map(remedy)
    .map(([text, make]) => [
      capitalised(text),
      " ",
      make && button("Do so", make, { className: "link", ariaLabel: `Do so: ${text}` }),
    ]);
