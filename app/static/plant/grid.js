// A plant's results as a table. One page of rows is drawn, however long the history.

import { byId, element, fill, table } from "../dom.js";
import { AGE, blank, described, formOf, hasMix, inputs } from "../inputs.js";
import { derived, state, update, watch } from "../state.js";
import { headed } from "../units.js";
import { grouped } from "../wording.js";
import { actionsCell, editableCell, isUnread, predictedCell, readOnlyCell, remarkCell, useCell } from "./cells.js";
import { isYetToCome } from "./dates.js";

const PAGE_ROWS = 12;
const LABELS = ["batch", "id", "mix_code"];

const isDoubtful = ({ row, review, errors }) =>
  errors.length > 0 || review?.suspect || isUnread(row) || isYetToCome(row.test);

const SHOWN = {
  all: () => true,
  doubtful: isDoubtful,
  left_out: ({ row }) => row.left_out,
};

let view = { page: 0 };
let drawn = {}; // `{layout, rows}`, where each row has its `tr` and its `cells`

const look = (changes) => {
  view = { ...view, ...changes };
  update();
};

/** Turn to the page that has this row. */
export function showRow(key) {
  byId("grid-search").value = "";
  byId("grid-filter").value = "all";
  look({ wanted: key });
}

/** `prediction` and `review` give the outcomes of predicting with the tests and of calibrating on them. */
export function startGrid(prediction, review) {
  byId("grid-search").oninput = byId("grid-filter").onchange = () => look({ page: 0 });
  byId("grid-doubts").onclick = () => {
    byId("grid-filter").value = "doubtful";
    byId("grid-filter").focus();
    look({ page: 0 });
  };
  byId("grid-columns").onchange = () => look({});
  byId("grid-previous").onclick = () => look({ page: view.page - 1 });
  byId("grid-next").onclick = () => look({ page: view.page + 1 });
  let pointedAt;
  watch(
    () => [derived.plant, review(), prediction()?.problem, state.units, state.view, view],
    () => {
      if (state.view !== "results") return;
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
  const indexOf = new Map(plant?.used.map((row, index) => [row, index]));
  return (plant?.live ?? []).map((row, at) => {
    const index = indexOf.get(row);
    const own = byIndex.get(index)?.map(([error, , , field]) => ({ ...error, field })) ?? [];
    return { row, number: at + 1, review: reviews[index], errors: own };
  });
}

function draw(entries) {
  const sought = byId("grid-search").value.trim().toLowerCase();
  const isSought = ({ row: { test } }) =>
    !sought ||
    [...LABELS, "cast_on"]
      .map((name) => test[name])
      .join(" ")
      .toLowerCase()
      .includes(sought);
  const matching = entries.filter(SHOWN[byId("grid-filter").value]).filter(isSought);
  const wanted = matching.findIndex(({ row }) => row.key === view.wanted);
  const lastPage = Math.max(Math.ceil(matching.length / PAGE_ROWS) - 1, 0);
  Object.assign(view, {
    page: Math.min(wanted < 0 ? view.page : Math.floor(wanted / PAGE_ROWS), lastPage),
    wanted: null,
  });
  const first = view.page * PAGE_ROWS;
  const page = matching.slice(first, first + PAGE_ROWS);

  const columns = columnsOf(entries.map(({ row }) => row));
  const layout = JSON.stringify([columns.map(([heading]) => heading), page.map(({ row }) => row.key)]);
  if (layout !== drawn.layout) drawn = { layout, rows: build(columns, page.length) };
  page.forEach((entry, at) => {
    const { tr, cells } = drawn.rows[at];
    tr.firstChild.textContent = entry.number;
    tr.className = entry.row.left_out ? "left-out" : isDoubtful(entry) ? "suspect" : "";
    for (const cell of cells) cell.show(entry);
  });
  const total = grouped(matching.length);
  byId("grid-place").textContent = page.length ? `${first + 1}–${first + page.length} of ${total}` : "None";
  const doubtful = entries.filter(isDoubtful).length;
  byId("grid-doubts").hidden = !doubtful || byId("grid-filter").value === "doubtful";
  byId("grid-doubts").textContent = `${grouped(doubtful)} to check`;
  byId("grid-previous").disabled = view.page === 0;
  byId("grid-next").disabled = view.page === lastPage;
  byId("grid-columns").parentNode.hidden = Boolean(derived.plant?.served);
}

/** Each is `[heading, newCell]`. */
function columnsOf(rows) {
  const column = (newCell) => (name) => [headed(described(name).label, described(name).unit), () => newCell(name)];
  const showsAll = byId("grid-columns").checked && !derived.plant?.served;
  const count = (name) => rows.filter(({ test }) => test[name] !== undefined).length;
  const isEcho = (name) => name === "id" && rows.every(({ test }) => (test.id ?? test.mix_code) === test.mix_code);
  const labels = LABELS.filter((name) => showsAll || (count(name) && !isEcho(name)));
  // The fullest label leads, so that a phone shows it beside the result.
  const [label = "id", ...otherLabels] = labels.sort((one, other) => count(other) - count(one));
  const [leading, placing] = [
    [label, AGE, "strength_mpa"],
    ["cast_on", ...otherLabels],
  ];
  const judged = [
    [headed("Predicted", "MPa"), predictedCell],
    ["Remark", remarkCell],
  ];
  if (derived.plant?.served) {
    const ratios = [...placing, "water_binder_ratio", "replacement_percent"];
    return [...leading.map(column(readOnlyCell)), ...judged, ...ratios.map(column(readOnlyCell))];
  }
  const others = [...placing, ...mixColumns(rows, showsAll).filter((name) => name !== AGE)];
  return [
    ["Use", useCell],
    ...leading.map(column(editableCell)),
    ...judged,
    ...others.map(column(editableCell)),
    ["Actions", actionsCell],
  ];
}

/** Unless all are asked for, those in which some row has more than the default. */
function mixColumns(rows, showsAll) {
  const isOfAForm = ({ form }) => !form || rows.some(({ test }) => hasMix(test) && formOf(test) === form);
  const tells = (input, usual = blank(input)) => rows.some(({ test }) => (test[input.name] ?? usual) !== usual);
  return inputs.filter((input) => (showsAll ? isOfAForm(input) : tells(input))).map(({ name }) => name);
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
