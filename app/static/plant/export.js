// Save a plant's results as a CSV file that the service, the commands and this page all read.

import { element } from "../dom.js";
import { blank, formOf, inputs } from "../inputs.js";

/** The fields of a mix that any of the rows has. */
function fieldsHeld(rows) {
  return inputs.filter(({ name }) => rows.some(({ test }) => test[name] !== undefined));
}

/** A test's value, or the default that stands for it. A field of the other form has none. */
export const valueIn = (test, input) =>
  (input.form ?? formOf(test)) === formOf(test) ? (test[input.name] ?? blank(input)) : undefined;

export function exportResults({ name, specimen, rows }) {
  const held = fieldsHeld(rows);
  const fields = ["id", "cast_on", ...held.map((input) => input.name), "strength_mpa", "specimen", "notes"];
  // A result that was left out must stay out wherever the file is read, so it moves to the notes.
  const data = rows.map(({ test, left_out }) => [
    test.id,
    test.cast_on,
    ...held.map((input) => valueIn(test, input)),
    ...(left_out ? ["", specimen, `left out: ${test.strength_mpa} MPa`] : [test.strength_mpa, specimen, ""]),
  ]);
  const text = window.Papa.unparse({ fields, data }, { escapeFormulae: /^[=+\-@\t\r]/ });
  // The byte order mark tells Excel that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text, "\r\n"], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}
