// The cells of one row of a plant's results. Each is `{node, show}`, so a row is refreshed without losing the focus.

import { button, byId, element, fill, paragraph } from "../dom.js";
import { notANumber, parsed } from "../fields.js";
import { AGE, blank, described, formOf, hasMix, inputNamed, TEMPERATURE, valueIn } from "../inputs.js";
import { loadProposal } from "../state.js";
import { brief, digits, toSi } from "../units.js";
import { openView } from "../views.js";
import { errorText, inSentence, isGrave, labelOf, resultText } from "../wording.js";
import { codeEntry, edit } from "./changes.js";
import { changePlant, ownPlant } from "./choice.js";
import { isYetToCome, readDate } from "./dates.js";
import { sayDone } from "./undo.js";

const TEXTS = ["batch", "id", "mix_code", "cast_on", "cement_type"];

const say = (...lines) => fill(byId("grid-message"), lines);

const written = (name, value) =>
  typeof value === "number" && !TEXTS.includes(name) ? brief(value, described(name).unit, 5) : (value ?? "");

export const isUnread = (row) => row.test.strength_mpa === null;

/** Each `show` takes `{row, number, review, errors}`. */
export function useCell() {
  const node = element("input", { type: "checkbox" });
  const show = ({ row, number }) => {
    const what = `${row.left_out ? "using" : "leaving out"} row ${number}`;
    const onchange = () => changePlant({ rows: [{ key: row.key, row: edit(row, { left_out: !row.left_out }) }], what });
    Object.assign(node, { checked: !row.left_out, ariaLabel: `Use row ${number}`, onchange });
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
  let shown;

  function commit(row, number) {
    const text = node.value.trim();
    const place = `the ${inSentence(label)} of row ${number}`;
    const correct = (value) => {
      const edits = { test: edit(row.test, { [name]: value }), row: edit(row, { as_added: row.as_added ?? row.test }) };
      say();
      changePlant({ rows: [{ key: row.key, ...edits }], what: `changing ${place}` });
    };
    node.value = shown;
    if (name === "cast_on" && text) return readDate(text, say, correct);
    const empty = input ? blank(input) : isText ? undefined : null;
    const fault = text ? !isText && notANumber(text) : empty === null && "Enter a number.";
    if (fault) say(paragraph("error", `“${text}” was not taken as ${place}. ${fault}`));
    else correct(!text ? empty : isText ? text : toSi(parsed(text), unit));
  }

  function show({ row, number, errors }) {
    const { test } = row;
    const isGarbled = name === "strength_mpa" && isUnread(row);
    const text = isGarbled ? row.unread : String(written(name, input ? valueIn(test, input) : test[name]));
    if (text !== shown) node.value = shown = text; // otherwise it may be being typed in
    const isWrong =
      isGarbled || (name === "cast_on" && isYetToCome(test)) || errors.some(({ field }) => field === name);
    const isForeign = hasMix(test) ? input?.form && input.form !== formOf(test) : input && text === "";
    Object.assign(node, {
      ariaLabel: `${label}, row ${number}`,
      ariaInvalid: isWrong ? "true" : null,
      hidden: Boolean(isForeign),
      onchange: () => commit(row, number),
    });
  }
  return { node, show };
}

export function predictedCell() {
  const node = element("span");
  const show = ({ review }) => (node.textContent = review?.calibrated_mpa ? digits(review.calibrated_mpa, "MPa") : "");
  return { node, show };
}

export function remarkCell() {
  const node = element("span", { className: "remark" });
  const show = ({ row, review, errors }) => {
    const fieldName = ({ field }) => inSentence(described(field)?.label ?? field);
    const unusual = new Set(review?.warnings?.filter(isGrave).map(fieldName));
    const remarks = [
      ...errors.map((error) => errorText(error, described(error.field)?.unit ?? "")),
      isUnread(row) && "Not read: type the result",
      isYetToCome(row.test) && "Its date is yet to come",
      row.left_out && "Left out",
      review?.suspect && "Suspect",
      unusual.size && `Unusual ${[...unusual].join(", ")}`,
    ];
    node.textContent = remarks.filter(Boolean).join("; ");
  };
  return { node, show };
}

export function actionsCell() {
  const [load, remove] = ["Load", "Delete"].map((text) => button(text, null, { className: "link" }));
  const show = ({ row, number }) => {
    const { test } = row;
    const design = test.mix_code !== undefined && codeEntry(ownPlant().codes, test.mix_code)?.design;
    const curing = Object.fromEntries([AGE, TEMPERATURE].map((name) => [name, valueIn(test, inputNamed(name))]));
    const mix = hasMix(test) ? test : design && { ...design, ...curing };
    Object.assign(load, { ariaLabel: `Load the mix of row ${number}`, hidden: !mix });
    load.onclick = () => {
      loadProposal(String(labelOf(test) ?? `Row ${number}`), mix);
      openView("predict");
    };
    remove.ariaLabel = `Delete row ${number}`;
    remove.onclick = () => {
      const rows = [{ key: row.key, row: edit(row, { deleted: true }) }];
      const change = changePlant({ rows, what: `deleting row ${number}` });
      sayDone(byId("grid-message"), `Deleted row ${number}: ${resultText(test)}.`, change);
    };
  };
  return { node: [load, remove], show };
}
