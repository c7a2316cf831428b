// The plants kept in this browser. A change shows at once, and is then made to the stored record in one transaction.

import { currentPlant, VERSION } from "../formats.js";
import * as stored from "../vendor/idb-keyval.js";
import { applied, inverse, newKey } from "./changes.js";

// Storing a long record takes a while, so the new strength goes first. Leaving the page saves at once.
const LONG_ROWS = 1000;
const LONG_DELAY_MS = 250;
const store = stored.createStore("mixstrength", "plants");
const otherTabs = new BroadcastChannel("mixstrength.plants");

class NewerRecord extends Error {}

/** By id: `record` is what is shown, which is `saved` with the `pending` changes made. */
export const plants = new Map();
/** The names of the plants that a newer release has written, by id. They are neither used nor changed. */
export const newer = new Map();

let onChange = () => {};
let turn = Promise.resolve();
let fault;

export const whenChanged = (listener) => (onChange = listener);

/** "full", "blocked" or "newer" while storage fails, and otherwise undefined. */
export const storageFault = () => fault;

export const hasUnsaved = () => [...plants.values()].some(({ pending }) => pending.length);

/** One use of the storage at a time. Resolves to whether it worked. */
function inTurn(work) {
  turn = turn.then(work).then(
    () => {
      if (!hasUnsaved()) fault = undefined;
      return true;
    },
    (error) => {
      fault = error instanceof NewerRecord ? "newer" : error?.name === "QuotaExceededError" ? "full" : "blocked";
      return false;
    },
  );
  return turn.finally(onChange); // apart from `turn`, so that a fault in drawing cannot stop the next save
}

export function openLedger() {
  otherTabs.onmessage = ({ data: { erased } }) =>
    inTurn(() => {
      for (const id of erased) if (!plants.get(id)?.pending.length) forget(id);
      return read();
    });
  addEventListener("pageshow", ({ persisted }) => persisted && inTurn(read));
  addEventListener("beforeunload", (event) => {
    document.activeElement?.blur(); // a cell that is still being typed in becomes a change
    if (hasUnsaved()) event.preventDefault();
    save();
  });
  document.addEventListener("visibilitychange", save);
  return inTurn(read);
}

const forget = (id) => [plants, newer].forEach((each) => each.delete(id));

function adopt(id, saved) {
  const { pending = [], history = [] } = plants.get(id) ?? {};
  plants.set(
    id,
    Object.assign(plants.get(id) ?? {}, { saved, pending, history, record: pending.reduce(applied, saved) }),
  );
}

/** A plant that the browser has dropped from its storage stays here, and its next change saves it again. */
async function read() {
  for (const [id, kept] of await stored.entries(store)) {
    const saved = currentPlant(kept);
    if (saved.version !== VERSION) {
      if (!plants.get(id)?.pending.length) forget(id);
      newer.set(id, String(saved.name));
    } else if (saved.revision !== plants.get(id)?.saved.revision) adopt(id, saved);
  }
}

async function write(id, plant) {
  const changes = [...plant.pending];
  let saved, merged;
  await stored.update(
    id,
    (kept = plant.saved) => {
      if (kept.version > VERSION) throw new NewerRecord();
      merged = kept.revision !== plant.saved.revision;
      return (saved = { ...changes.reduce(applied, merged ? currentPlant(kept) : plant.saved), revision: newKey() });
    },
    store,
  );
  plant.pending.splice(0, changes.length);
  if (merged) adopt(id, saved);
  else plant.saved = saved;
  otherTabs.postMessage({ erased: [] });
}

/** A plant that cannot be saved does not hold up the others. */
export const save = () =>
  hasUnsaved() &&
  inTurn(async () => {
    const due = [...plants].filter(([, { pending }]) => pending.length);
    const failed = (await Promise.allSettled(due.map((each) => write(...each)))).find(
      ({ reason }) => reason !== undefined,
    );
    if (failed) throw failed.reason;
  });

/** Returns its id. */
export function create(name) {
  const id = newKey();
  adopt(id, { version: VERSION, revision: id, name, specimen: null, rows: [], codes: [] });
  make(plants.get(id), { plant: { to: { name } } });
  // Asks the browser not to clear it when space is short.
  navigator.storage?.persist?.().catch(() => {});
  return id;
}

function make(plant, change) {
  plant.record = applied(plant.record, change);
  plant.pending.push(change);
  if (plant.record.rows.length > LONG_ROWS) setTimeout(save, LONG_DELAY_MS);
  else save();
  onChange();
}

/** A change can be undone if it has a name, `what`. */
export function change(id, change) {
  if (change.what) plants.get(id).history.push(change);
  make(plants.get(id), change);
}

/** Undo `change`, or else the latest. Returns it, unless it has been undone already. */
export function undo(id, change = plants.get(id).history.at(-1)) {
  const { history } = plants.get(id);
  if (!history.includes(change)) return undefined;
  history.splice(history.indexOf(change), 1);
  make(plants.get(id), inverse(change));
  return change;
}

export const erase = (ids) =>
  inTurn(async () => {
    // One that storage never took has nothing there to erase.
    const kept = ids.filter((id) => plants.get(id)?.saved.revision !== id);
    if (kept.length) await stored.delMany(kept, store);
    ids.forEach(forget);
    otherTabs.postMessage({ erased: ids });
  });
