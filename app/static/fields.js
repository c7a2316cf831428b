// Labelled fields, each with a place for a warning or an error.

import { element, options } from "./dom.js";
import { state } from "./state.js";
import { brief, digits, toSi, unitName } from "./units.js";
import { errorText } from "./wording.js";

const DECIMAL = /^[+-]?(\d+[.,]?\d*|[.,]\d+)$/;
const THOUSANDS_OR_DECIMAL = /^[+-]?[1-9]\d{0,2},\d{3}$/;

let fieldCount = 0;

/** Undefined for no text, and null for text that is not surely one number. The service refuses null. */
export function parsed(text) {
  if (!text) return undefined;
  return DECIMAL.test(text) && !THOUSANDS_OR_DECIMAL.test(text) ? Number(text.replace(",", ".")) : null;
}

class Field {
  constructor(control, label, unit = "") {
    const id = `field-${++fieldCount}`;
    Object.assign(this, { control, unit });
    this.label = element("label", { htmlFor: id }, label);
    this.hint = element("span", { id: `${id}-hint`, className: "hint" });
    this.unitText = element("span", { id: `${id}-unit`, className: "unit" });
    this.message = element("p", { id: `${id}-message` });
    control.id = id;
    control.setAttribute("aria-describedby", `${id}-unit ${id}-hint ${id}-message`);
    const name = element("div", {}, this.label, this.hint);
    this.root = element("div", { className: "field" }, name, control, this.unitText, this.message);
  }

  /** `kind` is "error", "warning" or "hint". With no arguments, clear the message. */
  say(kind = "", text = "") {
    Object.assign(this.message, { className: kind, textContent: text });
    this.root.dataset.kind = kind;
    this.control.ariaInvalid = kind === "error" ? "true" : null;
    if (["error", "warning"].includes(kind)) this.root.closest("details")?.setAttribute("open", "");
  }

  refuse(error) {
    this.say("error", errorText(error, this.unit));
  }
}

/** What to say of text that is not a number, or undefined for text that is one. */
export function notANumber(text) {
  if (THOUSANDS_OR_DECIMAL.test(text)) return `Write ${text.replace(",", "")} or ${text.replace(",", ".")}.`;
  return typeof parsed(text) === "number" ? undefined : "Enter a number.";
}

export class NumberField extends Field {
  #typed = {};
  #blank;

  /** `blank` is the value of an empty field. */
  constructor({ label, unit, blank }, onChange) {
    super(element("input", { inputMode: "decimal", autocomplete: "off", maxLength: 20 }), label, unit);
    this.#blank = blank;
    this.control.oninput = () => {
      const text = this.control.value;
      const number = parsed(text.trim());
      const value = number === undefined ? blank : number === null ? null : toSi(number, this.unit);
      this.#typed = { text, units: typeof number === "number" && state.units, value };
      onChange(value);
    };
  }

  /** What was typed stays as typed for as long as it stands for `value`, so switching units back restores it. */
  show(value) {
    const written = (number) => (typeof number === "number" ? brief(number, this.unit, 5) : "");
    if (this.#typed.value !== value) this.#typed = {};
    const { text: typed, units } = this.#typed;
    const text = typed !== undefined && (!units || units === state.units) ? typed : written(value);
    if (this.control.value !== text) this.control.value = text;
    if (typeof this.#blank === "number") this.control.placeholder = written(this.#blank);
    this.unitText.textContent = unitName(this.unit);
  }

  refuse(error) {
    const fault =
      ["not_a_number", "required", "wrong_type"].includes(error.code) && notANumber(this.control.value.trim());
    if (fault) this.say("error", fault);
    else super.refuse(error);
  }
}

export class TextField extends Field {
  /** `choices` are offered, and anything else may be typed. */
  constructor({ label, choices = [], default: usual = "" }, onChange = () => {}) {
    const oninput = () => onChange(this.control.value.trim() || undefined);
    super(element("input", { placeholder: usual, maxLength: 100, autocomplete: "off", oninput }), label);
    const offered = element(
      "datalist",
      { id: `${this.control.id}-choices` },
      options(choices.map((each) => [each, ""])),
    );
    this.control.setAttribute("list", offered.id);
    this.root.append(offered);
    this.root.classList.add("wide");
  }

  show(value = "") {
    if (this.control.value.trim() !== value) this.control.value = value;
  }
}

export class DerivedField extends Field {
  constructor({ label, unit }) {
    super(element("output", { ariaLive: "off" }), label, unit);
  }

  show(value) {
    this.control.textContent = value === undefined ? "–" : digits(value, this.unit);
    this.unitText.textContent = unitName(this.unit);
  }
}

export class ChoiceField extends Field {
  #values;

  /** `choices` are `[value, text]`, and a value may be of any type. */
  constructor(label, choices, onChange) {
    const onchange = () => onChange(this.#values[this.control.selectedIndex]);
    super(element("select", { onchange }, options(choices.map(([value, text]) => [value ?? "", text]))), label);
    this.#values = choices.map(([value]) => value);
    this.root.classList.add("wide");
  }

  show(value) {
    this.control.selectedIndex = value === undefined ? 0 : this.#values.indexOf(value);
  }
}

/** The field for one of a mix's inputs. `blank` is the value of an empty one. */
export function inputField(input, blank, onChange) {
  const { label, choices } = input;
  if (!choices) return new NumberField({ ...input, blank }, onChange);
  if (typeof choices[0] === "string") return new TextField(input, onChange);
  return new ChoiceField(label, [[undefined, "Unknown"], ...choices.map((each) => [each, each])], onChange);
}

/** Put each error beside its field in `fields`, an object keyed by path. */
export function placeErrors(fields, errors) {
  for (const field of Object.values(fields)) field.say();
  for (const error of errors) fields[error.field]?.refuse(error);
}

export const roots = (fields) => Object.values(fields).map((field) => field.root);
