// Keep what is on the page, apart from a plant's results: for this tab across a reload, and for the next visit.

import { currentDesk, VERSION } from "./formats.js";
import { mixOnDesk, state } from "./state.js";

const ITEM = "mixstrength.desk";
const [THIS_TAB, NEXT_VISIT] = ["sessionStorage", "localStorage"];

let erased = false;

function read(storage) {
  try {
    return currentDesk(JSON.parse(window[storage].getItem(ITEM)));
  } catch {
    return null;
  }
}

const readable = (storage) => [read(storage)].find((desk) => desk?.version === VERSION);

/** `{state, address}` as this tab or else the last one left them, or undefined. */
export const keptDesk = () => readable(THIS_TAB) ?? readable(NEXT_VISIT);

/** Whether this tab has been reloaded and has its own desk, which is then newer than its address. */
export const isReloaded = () =>
  performance.getEntriesByType("navigation")[0]?.type === "reload" && Boolean(readable(THIS_TAB));

/** A shared mix stays in its tab. The next visit opens on the user's own, as whichever tab last left it. */
function forNextVisit(desk) {
  if (!state.setAside) return desk;
  const last = readable(NEXT_VISIT);
  const own = mixOnDesk(last?.state ?? state.setAside);
  return { ...desk, address: last?.address ?? "", state: { ...state, ...own, setAside: null } };
}

/** Returns whether the browser took it. What a newer release wrote is left as it is. */
export function keepDesk() {
  if (erased) return true;
  const desk = { version: VERSION, address: location.hash, state };
  try {
    for (const [storage, kept] of Object.entries({ [THIS_TAB]: desk, [NEXT_VISIT]: forNextVisit(desk) })) {
      if (!(read(storage)?.version > VERSION)) window[storage].setItem(ITEM, JSON.stringify(kept));
    }
    return true;
  } catch {
    return false;
  }
}

/** Nothing more is kept until the page is loaded again. */
export function eraseDesk() {
  erased = true;
  for (const storage of [THIS_TAB, NEXT_VISIT]) if (read(storage)) window[storage].removeItem(ITEM);
}
