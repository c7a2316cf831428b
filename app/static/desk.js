// Keep what is on the page, apart from a plant's results: for this tab across a reload, and for the next visit.

import { state } from "./state.js";

const ITEM = "mixstrength.desk";
const VERSION = 1;
const STORAGES = ["sessionStorage", "localStorage"];

let erased = false;

function read(storage) {
  try {
    return JSON.parse(window[storage].getItem(ITEM));
  } catch {
    return null;
  }
}

/** `{state, address}` as this tab or else the last one left them, or undefined. */
export const keptDesk = () => STORAGES.map(read).find((desk) => desk?.version === VERSION);

/** Whether this tab has been reloaded and has its own desk, which is then newer than its address. */
export const isReloaded = () =>
  performance.getEntriesByType("navigation")[0]?.type === "reload" && read("sessionStorage")?.version === VERSION;

/** Returns whether the browser took it. What a newer release wrote is left as it is. */
export function keepDesk() {
  if (erased) return true;
  const text = JSON.stringify({ version: VERSION, address: location.hash, state });
  try {
    for (const storage of STORAGES) if (!(read(storage)?.version > VERSION)) window[storage].setItem(ITEM, text);
    return true;
  } catch {
    return false;
  }
}

/** Nothing more is kept until the page is loaded again. */
export function eraseDesk() {
  erased = true;
  for (const storage of STORAGES) if (read(storage)) window[storage].removeItem(ITEM);
}
