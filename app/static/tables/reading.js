// What the service says about a table: how it read it, or what it must be told first.

import { element, list, options, paragraph, row, scroller, table } from "../dom.js";
import { counted, tableErrorLine } from "../wording.js";

const MOST_LISTED = 100;

/** `{columns, sheet}`, the user's answers so far, as a request's query. */
export const queryOf = ({ columns = {}, sheet } = {}) =>
  new URLSearchParams([
    ...Object.entries(columns).map(([key, answer]) => ["column", `${key}=${answer}`]),
    ...(sheet ? [["sheet", sheet]] : []),
  ]);

/** It stays open, since a column read wrongly gives a wrong strength. */
export function readingNotes({ notes = [], left_out = [], left_out_count }) {
  const isWarning = (note) => note.startsWith("Warning:");
  const cell = ({ sheet, line, column, value, reason }) =>
    `${[sheet, line && `line ${line}`, column].filter(Boolean).join(", ")}: ${value ? `“${value}” ` : ""}${reason}`;
  const unlisted = left_out_count - Math.min(left_out.length, MOST_LISTED);
  const plain = notes.filter((note) => !isWarning(note));
  return [
    notes.filter(isWarning).map((note) => paragraph("warning", note)),
    left_out.length > 0 && [
      paragraph("warning", `${counted(left_out_count, "entry", "entries")} could not be read:`),
      list("notes", [...left_out.slice(0, MOST_LISTED).map(cell), ...(unlisted ? [`and ${unlisted} more`] : [])]),
    ],
    plain.length > 0 &&
      element("details", { open: true }, element("summary", {}, "How the table was read"), list("notes", plain)),
  ];
}

/** A refusal. If it is a question, `onAnswer` gets the `answers` so far with the user's new ones. */
export function refusalOf(problem, answers, onAnswer) {
  const linesOf = (errors) => errors.slice(0, 10).map(tableErrorLine);
  if (!problem.table) return linesOf(problem.errors);
  const { sheet, sheets, columns, fields, missing, rows } = problem.table;
  // These are worded for a command line, and the form asks the same.
  const inForm = { column_in_doubt: columns.some(({ question }) => question), missing_columns: missing.length > 0 };
  const choices = columns.map((column) => columnChoice(column, fields, answers.columns?.[column.key]));
  const onsubmit = (event) => {
    event.preventDefault();
    const given = choices.filter(({ isAnswered }) => isAnswered()).map(({ key, answer }) => [key, answer()]);
    onAnswer({ ...answers, columns: { ...answers.columns, ...Object.fromEntries(given) } });
  };
  const sheetChoice = element("select", { onchange: () => onAnswer({ sheet: sheetChoice.value }) }, [
    !sheet && new Option("Choose…", ""),
    options(sheets.map((name) => [name, name])),
  ]);
  sheetChoice.value = sheet ?? "";
  const headings = ["Column", "First values", "Read as", "Unit or age, if not in its header"];
  const asItStands = rows.map((cells, at) =>
    row(
      String(at + 1),
      cells.map((text) => String(text ?? "")),
    ),
  );
  return element(
    "form",
    { className: "mapping", onsubmit },
    linesOf(problem.errors.filter(({ code }) => !inForm[code])),
    paragraph("", "These are the table’s first rows. Say below what its columns hold."),
    sheets.length > 1 && element("label", { className: "tools" }, "Sheet", sheetChoice),
    scroller("The table’s first rows", element("table", { className: "preview" }, element("tbody", {}, asItStands))),
    missing.length > 0 && paragraph("warning", `No column has been found for: ${missing.join(", ")}.`),
    columns.length > 0 && [
      scroller(
        "The table’s columns",
        table(
          headings,
          choices.map((choice) => choice.row),
        ),
      ),
      element("button", { className: "primary" }, "Read with these columns"),
    ],
  );
}

function columnChoice({ key, header, values, read_as, question, choices }, fields, earlier) {
  const name = header || `Column ${key.slice(1)}`;
  const [field, detail = ""] = (earlier ?? (question ? "" : (read_as ?? ""))).split(":");
  const labelled = (value) => [
    value,
    [fields.find((each) => each.value === value.split(":")[0])?.label ?? value, value.split(":")[1]]
      .filter(Boolean)
      .join(", in "),
  ];
  const offered = new Set([...choices, ...(field ? [field] : []), ...fields.map(({ value }) => value)]);
  const select = element(
    "select",
    { ariaLabel: `Read ${name} as`, required: Boolean(question) },
    options([["", question ? "Choose…" : "Not read"], ...[...offered].map(labelled)]),
  );
  select.value = field;
  const unit = element("input", {
    ariaLabel: `Unit or age of ${name}`,
    value: detail,
    title: "Such as hours, lb/yd3, or 7d psi",
  });
  const heading = [name, question && element("span", { className: "warning" }, question)];
  return {
    key,
    row: row(heading, [values.join(" · "), select, unit], question ? "asked" : ""),
    isAnswered: () => select.value !== field || unit.value !== detail,
    answer: () => [select.value || "ignore", unit.value.trim()].filter(Boolean).join(":"),
  };
}
