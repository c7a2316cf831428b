// What the service says about a table: how it read it, or what it must be told first.

import { details, element, list, options, paragraph, row, scroller, table } from "../dom.js";
import { counted, reworded, tableErrorLine } from "../wording.js";

const MOST_LISTED = 100;
// No program can tell these apart, so the user says which.
const CODE_PAGES = {
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp1257: "Baltic",
  cp874: "Thai",
};

/** `{columns, sheet, encoding}`, the user's answers so far, with any `others`, as a request's query. */
export const queryOf = ({ columns = {}, sheet, encoding } = {}, others = {}) =>
  new URLSearchParams([
    ...Object.entries(columns).map(([key, answer]) => ["column", `${key}=${answer}`]),
    ...Object.entries({ sheet, encoding, ...others }).filter(([, value]) => value),
  ]);

/** It stays open, since a column read wrongly gives a wrong strength. */
export function readingNotes({ notes = [], left_out = [], left_out_count }) {
  const isWarning = (note) => note.startsWith("Warning:");
  const isListed = (note) => left_out.length > 0 && note.includes("may be a real result was left out");
  const cell = ({ sheet, line, column, value, reason }) =>
    `${[sheet, line && `line ${line}`, column].filter(Boolean).join(", ")}: ${value ? `“${value}” ` : ""}${reason}`;
  const unlisted = left_out_count - Math.min(left_out.length, MOST_LISTED);
  const plain = notes.filter((note) => !isWarning(note));
  return [
    notes.filter((note) => isWarning(note) && !isListed(note)).map((note) => paragraph("warning", note)),
    left_out.length > 0 && [
      paragraph("warning", `${counted(left_out_count, "entry", "entries")} could not be read:`),
      list("notes", [...left_out.slice(0, MOST_LISTED).map(cell), ...(unlisted ? [`and ${unlisted} more`] : [])]),
    ],
    plain.length > 0 && details("How the table was read", true, list("notes", plain)),
  ];
}

/** Each column of a table that has been read, where it can be read differently. `onAnswer` is as for a refusal. */
export const columnsAsRead = ({ columns, fields }, answers, onAnswer) =>
  columns?.length > 0 && details("Change how a column is read", false, columnsForm(columns, fields, answers, onAnswer));

/** A refusal. If it is a question, `onAnswer` gets the `answers` so far with the user's new ones. */
export function refusalOf(problem, answers, onAnswer) {
  const linesOf = (errors) => errors.slice(0, 10).map(tableErrorLine);
  if (!problem.table) return linesOf(problem.errors);
  const { sheet, sheets = [], columns, fields, missing = [], rows = [] } = problem.table;
  // These are worded for a command line, and the form asks the same.
  const inForm = { column_in_doubt: columns.some(({ question }) => question), missing_columns: missing.length > 0 };
  const sheetChoice = element("select", { onchange: () => onAnswer({ sheet: sheetChoice.value }) }, [
    !sheet && new Option("Choose…", ""),
    options(sheets.map((name) => [name, name])),
  ]);
  sheetChoice.value = sheet ?? "";
  const alphabet = element(
    "select",
    { onchange: () => onAnswer({ encoding: alphabet.value }) },
    options([["", "Western or Unicode"], ...Object.entries(CODE_PAGES)]),
  );
  alphabet.value = answers.encoding ?? "";
  const mayBeGarbled = answers.encoding || problem.errors.some(({ message }) => message.includes("encoding"));
  const asItStands = rows.map((cells, at) =>
    row(
      String(at + 1),
      cells.map((text) => String(text ?? "")),
    ),
  );
  return [
    linesOf(problem.errors.filter(({ code }) => !inForm[code])),
    paragraph("", "These are the table’s first rows. Say below what its columns hold."),
    sheets.length > 1 && element("label", { className: "tools" }, "Sheet", sheetChoice),
    mayBeGarbled && element("label", { className: "tools" }, "If its letters look wrong, its alphabet is", alphabet),
    scroller("The table’s first rows", element("table", { className: "first-rows" }, element("tbody", {}, asItStands))),
    missing.length > 0 && paragraph("warning", `No column has been found for: ${reworded(missing.join(", "))}.`),
    columns.length > 0 && columnsForm(columns, fields, answers, onAnswer),
  ];
}

/** The columns that are asked about come first. */
function columnsForm(columns, fields, answers, onAnswer) {
  const choices = columns
    .toSorted((one, other) => Boolean(other.question) - Boolean(one.question))
    .map((column) => columnChoice(column, fields, answers.columns?.[column.key]));
  const onsubmit = (event) => {
    event.preventDefault();
    const given = choices.filter(({ isAnswered }) => isAnswered()).map(({ key, answer }) => [key, answer()]);
    onAnswer({ ...answers, columns: { ...answers.columns, ...Object.fromEntries(given) } });
  };
  const headings = ["Column", "Read as", "Unit or age, if not in its header", "First values"];
  const rows = choices.map((choice) => choice.row);
  return element(
    "form",
    { className: "mapping", onsubmit },
    scroller("The table’s columns", table(headings, rows)),
    element("button", { className: "primary" }, "Read with these columns"),
  );
}

function columnChoice({ key, header, values, read_as, question, choices }, fields, earlier) {
  const name = header || `Column ${key.slice(1)}`;
  const labelOf = (value) => fields.find((each) => each.value === value)?.label;
  const answered = earlier ?? (question ? "" : (read_as ?? ""));
  const [field, detail = ""] = labelOf(answered) || choices.includes(answered) ? [answered] : answered.split(":");
  const labelled = (value, [stem, unit] = value.split(":")) => [
    value,
    labelOf(value) ?? [labelOf(stem) ?? stem, unit].filter(Boolean).join(", in "),
  ];
  const offered = [...new Set([...choices, ...(field ? [field] : []), ...fields.map(({ value }) => value)])];
  const select = element(
    "select",
    { ariaLabel: `Read ${name} as`, required: Boolean(question) },
    options([["", question ? "Choose…" : "Not read"], ...offered.map((value) => labelled(value))]),
  );
  select.value = field;
  const unit = element("input", {
    ariaLabel: `Unit or age of ${name}`,
    value: detail,
    placeholder: "Unit or age",
    title: "Such as hours, lb/yd3, or 7d psi",
  });
  const heading = [name, question && element("span", { className: "warning" }, question)];
  return {
    key,
    row: row(heading, [select, unit, values.join(" · ")], question ? "asked" : ""),
    isAnswered: () => select.value !== field || unit.value !== detail,
    answer: () => (select.value ? [select.value, unit.value.trim()].filter(Boolean).join(":") : "ignore"),
  };
}
