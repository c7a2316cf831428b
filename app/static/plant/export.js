// Save a plant's results, or its designs, as a CSV file that the service, the commands and this page all read.

import { element } from "../dom.js";
import { inputs, valueIn } from "../inputs.js";
import { codeEntry, liveRows } from "./changes.js";
import { isInUse } from "./choice.js";

const STRENGTHS = ["strength_class", "specified_strength_mpa", "specified_strength_psi"];

/** A column is `[header, cellOf]`. These are for the fields of a mix that any of `mixes` has. */
const mixColumns = (mixes, mixOf) =>
  inputs
    .filter(({ name }) => mixes.some((mix) => mix[name] !== undefined))
    .map((input) => [input.name, (item) => valueIn(mixOf(item), input)]);

/** The columns of `names` in which any of `items` has a value. */
const filledColumns = (names, items, fieldsOf) =>
  names
    .map((name) => [name, (item) => fieldsOf(item)?.[name]])
    .filter(([, cellOf]) => items.some((item) => cellOf(item) !== undefined));

export function exportResults(record) {
  const [rows, testOf] = [liveRows(record), (row) => row.test];
  const specificationOf = ({ test }) => codeEntry(record.codes, test.mix_code)?.specification;
  // A result that is not in use must stay out wherever the file is read, so it moves to the notes.
  const note = ({ test, unread }) =>
    test.strength_mpa === null ? `not read: ${unread}` : `left out: ${test.strength_mpa} MPa`;
  save(record.name, rows, [
    ...filledColumns(["id", "batch", "mix_code", "cast_on"], rows, testOf),
    ...filledColumns(STRENGTHS, rows, specificationOf),
    ...filledColumns(["specified_age_days"], rows, (row) => ({ specified_age_days: specificationOf(row)?.age_days })),
    ...mixColumns(rows.map(testOf), testOf),
    ["strength_mpa", (row) => (isInUse(row) ? row.test.strength_mpa : "")],
    ["specimen", () => record.specimen],
    ["notes", (row) => (isInUse(row) ? "" : note(row))],
  ]);
}

export function exportDesigns({ name, designs }) {
  const columns = [["mix_code", (design) => design.mix_code], ...mixColumns(designs, (design) => design)];
  save(`${name} designs`, designs, columns);
}

function save(name, items, columns) {
  const fields = columns.map(([header]) => header);
  const data = items.map((item) => columns.map(([, cellOf]) => cellOf(item)));
  const text = window.Papa.unparse({ fields, data }, { escapeFormulae: /^[=+\-@\t\r]/ });
  // The byte order mark tells Excel that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text, "\r\n"], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}
