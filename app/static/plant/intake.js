// Add a pasted or uploaded table to a plant's results. Nothing that is there already is ever replaced.

import { outcomeOf, request } from "../api.js";
import { acceptFiles, button, byId, element, fill, paragraph } from "../dom.js";
import { parsed } from "../fields.js";
import { blank, inputNamed } from "../inputs.js";
import { derived, route, watch } from "../state.js";
import { queryOf, readingNotes, refusalOf } from "../tables/reading.js";
import { counted } from "../wording.js";
import { newRows } from "./changes.js";
import { changePlant, newPlant, ownPlant } from "./choice.js";
import { showRow } from "./grid.js";

const LEAST_NUMBERS_IN_A_ROW = 4;

let attempt = 0; // only the latest table may take effect

const say = (...lines) => fill(byId("plant-messages"), lines);

const question = (text, ...choices) => element("div", { className: "tools" }, paragraph("warning", text), choices);

export function startIntake() {
  byId("plant-read").onclick = () => read(pasted(byId("plant-text").value));
  acceptFiles(byId("plant"), byId("plant-file"), (file) => read({ body: file, answers: {} }));
  watch(
    () => [derived.plant?.id, derived.plant?.served && derived.plant.name],
    () => {
      attempt++;
      say(derived.plant?.served && readingNotes(derived.plant));
    },
  );
}

const firstRow = (text) => window.Papa.parse(text, { preview: 1, delimitersToGuess: ["\t", ";", ","] }).data[0] ?? [];

/** Rows that come without headers are read under those of the plant's last paste, if they have as many cells. */
function pasted(text) {
  const { headers, width, answers } = ownPlant()?.layout ?? {};
  const cells = firstRow(text);
  const isBare = cells.filter((cell) => typeof parsed(cell.trim()) === "number").length >= LEAST_NUMBERS_IN_A_ROW;
  if (isBare && cells.length === width) return { body: `${headers}\n${text}`, answers, reused: true };
  return { body: text, answers: headers && text.startsWith(`${headers}\n`) ? answers : {} };
}

/** `source` is `{body, answers}`: a file or pasted text, and what the user has said about its columns. */
async function read(source) {
  const own = ++attempt;
  say(paragraph("hint", "Reading…"));
  const path = `${route("plant-tests")}?${queryOf(source.answers)}`;
  const { answer, problem } = await outcomeOf(request(path, { body: new Blob([source.body]) }));
  if (own !== attempt) return;
  if (problem) {
    return say(
      paragraph("error", "Nothing has been added."),
      refusalOf(problem, source.answers, (answers) => read({ ...source, answers })),
      problem.passing && button("Try again", () => read(source)),
    );
  }
  const table = answer.content;
  if (table.specimen) return offer(source, table);
  // Cubes read about a quarter higher, so this is never guessed.
  const choice = (specimen) => button(`They are ${specimen}s`, () => offer(source, { ...table, specimen }));
  say(question("The table does not say what was tested, so it is not added yet.", choice("cylinder"), choice("cube")));
}

function offer(source, table) {
  const { rows = [], specimen, name } = ownPlant() ?? {};
  if (!rows.length || specimen === table.specimen) return add(source, table);
  const apart = button("Keep them as a new plant", () => {
    newPlant();
    add(source, table);
  });
  say(question(`These are ${table.specimen}s and “${name}” holds ${specimen}s, so they are not added.`, apart));
}

function add(source, table) {
  if (!ownPlant()) newPlant();
  const { fresh, repeated } = sifted(table.plant_tests, ownPlant().rows);
  if (fresh.length) addTests(fresh, table.specimen);
  if (typeof source.body === "string") {
    byId("plant-text").value = "";
    keepLayout(source, table);
  }
  const anyway = button("Add them too", () => say(addTests(repeated, table.specimen)));
  say(
    added(fresh.length),
    source.reused && paragraph("hint", "They were read under the headers of your last paste."),
    repeated.length > 0 &&
      question(`${counted(repeated.length, "result")} already there, and not added again.`, anyway),
    readingNotes(table),
  );
}

function added(count) {
  const { name, specimen, count: used } = ownPlant();
  return paragraph("", `${counted(count, "result")} added to “${name}”, which has ${counted(used, specimen)} in use.`);
}

/** Returns the line that says so. */
export function addTests(tests, specimen) {
  const rows = newRows(tests);
  changePlant({ kind: "add", rows, specimen, what: `adding ${counted(rows.length, "result")}` });
  showRow(rows[0].key);
  return added(rows.length);
}

function keepLayout({ body, answers }, { lines, left_out = [] }) {
  const all = body.split("\n");
  const first =
    [...lines, ...left_out.map(({ line }) => line ?? Infinity)].reduce((one, other) => Math.min(one, other)) - 1;
  if (!(first > 0)) return;
  const layout = {
    headers: all.slice(0, first).join("\n"),
    width: firstRow(all.slice(first).join("\n")).length,
    answers,
  };
  changePlant({ kind: "set", to: { layout } });
}

/** A register that is pasted again, a week longer, must not count its old results twice. */
function sifted(tests, rows) {
  const isStated = ([name, value]) => value !== undefined && value !== (inputNamed(name) && blank(inputNamed(name)));
  const mark = (test) => JSON.stringify(Object.entries(test).filter(isStated).sort());
  // A row is known by what it was when it was added too, so a corrected typo does not come back.
  const held = Map.groupBy(
    rows.flatMap((row) => [row.test, row.as_added].filter(Boolean).map((test) => [mark(test), row])),
    ([text]) => text,
  );
  const [matched, fresh, repeated] = [new Set(), [], []];
  for (const test of tests) {
    const candidates = held.get(mark(test)) ?? [];
    while (matched.has(candidates.at(-1)?.[1])) candidates.pop();
    if (candidates.length) matched.add(candidates.at(-1)[1]);
    (candidates.length ? repeated : fresh).push(test);
  }
  return { fresh, repeated };
}
