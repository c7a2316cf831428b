// The cells of one row of a plant's results. Each is `{node, show}`, so a row is refreshed without losing the focus.

import { button, byId, element, fill, paragraph } from "../dom.js";
import { notANumber, parsed } from "../fields.js";
import { blank, described, formOf, inputNamed } from "../inputs.js";
import { loadProposal } from "../state.js";
import { brief, digits, toSi } from "../units.js";
import { errorText, inSentence, isGrave } from "../wording.js";
import { changePlant, ownPlant } from "./choice.js";
import { valueIn } from "./export.js";

const TEXTS = ["id", "cast_on", "cement_type"];

const written = (name, value) =>
  typeof value === "number" && name !== "id" ? brief(value, described(name).unit, 5) : (value ?? "");

/** Each `show` takes `{row, number, review, errors}`. */
export function useCell() {
  const node = element("input", { type: "checkbox" });
  const show = ({ row: { key, left_out }, number }) => {
    const what = `${left_out ? "using" : "leaving out"} row ${number}`;
    const onchange = () => changePlant({ kind: "mark", key, from: { left_out }, to: { left_out: !left_out }, what });
    Object.assign(node, { checked: !left_out, ariaLabel: `Use row ${number}`, onchange });
  };
  return { node, show };
}

export function readOnlyCell(name) {
  const node = element("span");
  return { node, show: ({ row }) => (node.textContent = written(name, row.test[name])) };
}

export function editableCell(name) {
  const [input, { label, unit }, isText] = [inputNamed(name), described(name), TEXTS.includes(name)];
  const node = element("input", {
    className: name,
    autocomplete: "off",
    maxLength: 200,
    inputMode: isText ? "text" : "decimal",
  });
  if (name === "cast_on") node.title = "Such as 2026-03-31";
  let shown;

  function commit({ key, test }, number) {
    const text = node.value.trim();
    const empty = input ? blank(input) : isText ? undefined : null;
    const fault = text ? !isText && notANumber(text) : empty === null && "Enter a number.";
    const place = `the ${inSentence(label)} of row ${number}`;
    fill(byId("grid-message"), fault && paragraph("error", `“${text}” was not taken as ${place}. ${fault}`));
    node.value = shown;
    if (fault) return;
    const value = !text ? empty : isText ? text : toSi(parsed(text), unit);
    changePlant({
      kind: "correct",
      key,
      from: { [name]: test[name] },
      to: { [name]: value },
      what: `changing ${place}`,
    });
  }

  function show({ row, number, errors }) {
    const text = String(written(name, input ? valueIn(row.test, input) : row.test[name]));
    if (text !== shown) node.value = shown = text; // otherwise it may be being typed in
    Object.assign(node, {
      ariaLabel: `${label}, row ${number}`,
      ariaInvalid: errors.some((error) => error.field === name) ? "true" : null,
      hidden: Boolean(input?.form) && input.form !== formOf(row.test),
      onchange: () => commit(row, number),
    });
  }
  return { node, show };
}

export function predictedCell() {
  const node = element("span");
  return { node, show: ({ review }) => (node.textContent = review ? digits(review.calibrated_mpa, "MPa") : "") };
}

export function remarkCell() {
  const node = element("span", { className: "remark" });
  const show = ({ row, review, errors }) => {
    const labelOf = ({ field }) => inSentence(described(field)?.label ?? field);
    const unusual = new Set(review?.warnings.filter(isGrave).map(labelOf));
    const remarks = [
      ...errors.map((error) => errorText(error, described(error.field)?.unit ?? "")),
      row.left_out && "Left out",
      review?.suspect && "Suspect: set aside",
      unusual.size && `Unusual ${[...unusual].join(", ")}`,
    ];
    node.textContent = remarks.filter(Boolean).join("; ");
  };
  return { node, show };
}

export function actionsCell() {
  const [load, remove] = ["Load", "Delete"].map((text) => Object.assign(button(text), { className: "link" }));
  const show = ({ row, number }) => {
    const { test } = row;
    load.ariaLabel = `Load the mix of row ${number}`;
    load.onclick = () => loadProposal(String(test.id ?? `Row ${number}`), test);
    remove.ariaLabel = `Delete row ${number}`;
    remove.onclick = () => {
      changePlant({ kind: "remove", rows: [row], specimen: ownPlant().specimen, what: `deleting row ${number}` });
      byId("plant-undo").focus({ preventScroll: true });
    };
  };
  return { node: [load, remove], show };
}
