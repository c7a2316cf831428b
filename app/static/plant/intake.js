// Take in a pasted or uploaded table: have it read, settle what it leaves open, and show what it would change.

import { outcomeOf, request } from "../api.js";
import { acceptFiles, button, byId, fill, paragraph, tools } from "../dom.js";
import { parsed } from "../fields.js";
import { derived, route, watch } from "../state.js";
import { columnsAsRead, queryOf, readingNotes, refusalOf } from "../tables/reading.js";
import { counted } from "../wording.js";
import { edit } from "./changes.js";
import { changePlant, newPlant, ownPlant } from "./choice.js";
import { showRow } from "./grid.js";
import { preview } from "./preview.js";
import { sayDone, undo } from "./undo.js";

let attempt = 0; // only the latest table may take effect
let waiting; // `{source, table}` while its preview is shown

function say(...lines) {
  waiting = null;
  fill(byId("plant-messages"), lines);
}

const question = (text, ...choices) => tools(paragraph("warning", text), choices);

export function startIntake() {
  const upload = (holds) => (file) => read({ body: file, answers: {}, holds });
  byId("plant-read").onclick = () => read(pasted(byId("plant-text").value));
  acceptFiles(["intake", "plant", "report"].map(byId), byId("plant-file"), upload());
  acceptFiles([byId("codes")], byId("designs-file"), upload("mix_designs"));
  watch(
    () => [derived.plant?.id, derived.plant?.served && derived.plant.name],
    () => {
      attempt++;
      say(derived.plant?.served && readingNotes(derived.plant));
      fill(byId("grid-message"));
    },
  );
  watch(
    () => [derived.plant?.rows, derived.plant?.codes, derived.plant?.specimen],
    () => waiting && offer(waiting.source, waiting.table),
  );
}

const firstRow = (text) => window.Papa.parse(text, { preview: 1, delimitersToGuess: ["\t", ";", ","] }).data[0] ?? [];

/** Rows that come without headers are read under those of the plant's last paste, if they have as many cells. */
function pasted(text) {
  const { headers, width, answers } = ownPlant()?.layout ?? {};
  const cells = firstRow(text);
  const numbers = (row) => row.filter((cell) => typeof parsed(cell.trim()) === "number").length;
  const isBare = cells.length === width && numbers(cells) > numbers(firstRow(headers.split("\n").at(-1)));
  return isBare ? { body: `${headers}\n${text}`, answers, reused: true } : { body: text, answers: {} };
}

/** `source` has the `body`, a file or pasted text, and the user's `answers` about its columns and its `specimen`. */
async function read(source) {
  const own = ++attempt;
  say(paragraph("hint", "Reading…"));
  byId("plant-messages").scrollIntoView({ block: "nearest" });
  const path = `${route("plant-tests")}?${queryOf(source.answers, { ask_all: true, holds: source.holds })}`;
  const { answer, problem } = await outcomeOf(request(path, { body: new Blob([source.body]) }));
  if (own !== attempt) return;
  if (answer) return offer(source, answer.content);
  say(
    paragraph(problem.table ? "warning" : "error", "Nothing has been added yet."),
    refusalOf(problem, source.answers, (answers) => read({ ...source, answers })),
    problem.passing && button("Try again", () => read(source)),
  );
}

function offer(source, table) {
  const specimen = table.specimen ?? source.specimen;
  const { live = [], specimen: held, name } = ownPlant() ?? {};
  const hasResults = table.plant_tests.length > 0 || table.left_out.some(({ test }) => test);
  if (hasResults && !specimen) {
    // Cubes read about a quarter higher, so this is never guessed.
    const choice = (kind) => button(`They are ${kind}s`, () => offer({ ...source, specimen: kind }, table));
    return say(question("The table does not say what was tested.", choice("cylinder"), choice("cube")));
  }
  if (hasResults && live.length && held !== specimen) {
    const apart = button("Keep them as a new plant", () => {
      newPlant();
      offer(source, table);
    });
    return say(question(`These are ${specimen}s and “${name}” holds ${held}s, so they are not added.`, apart));
  }
  say(
    source.reused && paragraph("hint", "These rows were read under the headers of your last paste."),
    preview(table, { specimen, onAccept: (change) => add(source, table, change), onCancel: () => say() }),
    readingNotes(table),
    columnsAsRead(table, source.answers, (answers) => read({ ...source, answers })),
  );
  waiting = { source, table };
}

function add(source, table, change) {
  waiting = null;
  const isPasted = typeof source.body === "string";
  const layout = isPasted && layoutOf(source, table);
  const made = changePlant({ ...change, plant: layout && edit(ownPlant(), { layout }) });
  if (isPasted) byId("plant-text").value = "";
  if (change.add.length) showRow(change.add[0].key);
  const again = button("Undo, and read it differently", () => {
    undo(made);
    read(source);
  });
  const { name, specimen, judged } = ownPlant();
  const inUse = judged.length ? ` It has ${counted(judged.length, specimen)} in use.` : "";
  sayDone(byId("plant-messages"), `Added to “${name}”: ${change.summary}.${inUse}`, made, again);
}

/** What rows without headers will be read by. */
function layoutOf({ body, answers }, { lines, left_out }) {
  const all = body.split("\n");
  const starts = [...lines, ...left_out.map(({ line }) => line ?? Infinity)];
  const first = starts.reduce((one, other) => Math.min(one, other), Infinity) - 1;
  if (!(first > 0 && first < all.length)) return undefined;
  return { headers: all.slice(0, first).join("\n"), width: firstRow(all.slice(first).join("\n")).length, answers };
}
