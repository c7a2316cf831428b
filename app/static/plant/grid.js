// A plant's results as a table. One page of rows is drawn, however long the history.

import { byId, element, fill, table } from "../dom.js";
import { AGE, blank, described, formOf, inputs } from "../inputs.js";
import { derived, state, update, watch } from "../state.js";
import { headed } from "../units.js";
import { actionsCell, editableCell, predictedCell, readOnlyCell, remarkCell, useCell } from "./cells.js";

const PAGE_ROWS = 12;
const LEADING = ["id", AGE, "strength_mpa"];
const SHOWN = {
  all: () => true,
  suspect: ({ review }) => review?.suspect,
  left_out: ({ row }) => row.left_out,
};

let view = { page: 0 };
let drawn = {}; // `{layout, rows}`, where each row has its `tr` and its `cells`

const look = (changes) => {
  view = { ...view, ...changes };
  update();
};

export function showRow(key) {
  byId("grid-search").value = "";
  byId("grid-filter").value = "all";
  look({ wanted: key });
}

/** `prediction` and `review` give the outcomes of predicting with the tests and of calibrating on them. */
export function startGrid(prediction, review) {
  byId("grid-search").oninput = byId("grid-filter").onchange = () => look({ page: 0 });
  byId("grid-columns").onchange = () => look({});
  byId("grid-previous").onclick = () => look({ page: view.page - 1 });
  byId("grid-next").onclick = () => look({ page: view.page + 1 });
  let pointedAt;
  watch(
    () => [derived.plant, review(), prediction()?.problem, state.units, view],
    () => {
      const problem = prediction()?.problem ?? review()?.problem;
      const entries = entriesOf(derived.plant, review()?.answer?.[0].tests, problem?.errors);
      // A refused row stops every prediction, so it is brought into view, once.
      const refused = entries.find(({ errors }) => errors.length)?.row.key;
      if (refused && refused !== pointedAt) queueMicrotask(() => showRow(refused));
      pointedAt = refused;
      byId("grid").hidden = !entries.length;
      draw(entries);
    },
  );
}

function entriesOf(plant, reviews = [], errors = []) {
  if (plant?.served)
    return reviews.map((test, at) => ({ row: { key: at, test }, number: at + 1, review: test, errors: [] }));
  const ofTests = errors
    .map((error) => [error, ...error.field.split(".")])
    .filter(([, first]) => first === "plant_tests");
  const byIndex = Map.groupBy(ofTests, ([, , index]) => Number(index));
  let index = -1;
  return (plant?.rows ?? []).map((row, at) => {
    if (row.left_out) return { row, number: at + 1, errors: [] };
    const own = byIndex.get(++index)?.map(([error, , , field]) => ({ ...error, field })) ?? [];
    return { row, number: at + 1, review: reviews[index], errors: own };
  });
}

function draw(entries) {
  const sought = byId("grid-search").value.trim().toLowerCase();
  const isSought = ({ row: { test } }) =>
    !sought || `${test.id ?? ""} ${test.cast_on ?? ""}`.toLowerCase().includes(sought);
  const matching = entries.filter(SHOWN[byId("grid-filter").value]).filter(isSought);
  const wanted = matching.findIndex(({ row }) => row.key === view.wanted);
  const lastPage = Math.max(Math.ceil(matching.length / PAGE_ROWS) - 1, 0);
  Object.assign(view, {
    page: Math.min(wanted < 0 ? view.page : Math.floor(wanted / PAGE_ROWS), lastPage),
    wanted: null,
  });
  const first = view.page * PAGE_ROWS;
  const page = matching.slice(first, first + PAGE_ROWS);

  const columns = columnsOf(derived.plant);
  const layout = JSON.stringify([columns.map(([heading]) => heading), page.map(({ row }) => row.key)]);
  if (layout !== drawn.layout) drawn = { layout, rows: build(columns, page.length) };
  page.forEach((entry, at) => {
    const { tr, cells } = drawn.rows[at];
    tr.firstChild.textContent = entry.number;
    tr.className = entry.errors.length || entry.review?.suspect ? "suspect" : entry.row.left_out ? "left-out" : "";
    for (const cell of cells) cell.show(entry);
  });
  const total = matching.length.toLocaleString("en");
  byId("grid-place").textContent = page.length ? `${first + 1}–${first + page.length} of ${total}` : "None";
  byId("grid-previous").disabled = view.page === 0;
  byId("grid-next").disabled = view.page === lastPage;
  byId("grid-columns").parentNode.hidden = Boolean(derived.plant?.served);
}

/** Each is `[heading, newCell]`. */
function columnsOf(plant) {
  const column = (newCell) => (name) => [headed(described(name).label, described(name).unit), () => newCell(name)];
  const judged = [
    [headed("Predicted", "MPa"), predictedCell],
    ["Remark", remarkCell],
  ];
  if (plant?.served) {
    return [
      ...LEADING.map(column(readOnlyCell)),
      ...judged,
      ...["cast_on", "water_binder_ratio", "replacement_percent"].map(column(readOnlyCell)),
    ];
  }
  const others = ["cast_on", ...mixColumns(plant?.rows ?? []).filter((name) => name !== AGE)];
  return [
    ["Use", useCell],
    ...LEADING.map(column(editableCell)),
    ...judged,
    ...others.map(column(editableCell)),
    ["Actions", actionsCell],
  ];
}

/** Unless all are asked for, those in which some row has more than the default. */
function mixColumns(rows) {
  const isOfAForm = ({ form }) => !form || rows.some(({ test }) => formOf(test) === form);
  const tells = (input, usual = blank(input)) => rows.some(({ test }) => (test[input.name] ?? usual) !== usual);
  return inputs
    .filter((input) => (byId("grid-columns").checked ? isOfAForm(input) : tells(input)))
    .map(({ name }) => name);
}

function build(columns, count) {
  const rows = Array.from({ length: count }, () => {
    const cells = columns.map(([, newCell]) => newCell());
    const data = cells.map(({ node }) => element("td", {}, node));
    return { cells, tr: element("tr", {}, element("th", { scope: "row" }), data) };
  });
  fill(
    byId("grid-rows"),
    table(
      ["Row", ...columns.map(([heading]) => heading)],
      rows.map(({ tr }) => tr),
    ),
  );
  return rows;
}
