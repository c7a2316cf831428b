// Bring what an earlier release kept in the browser up to this one's format. docs/page.md describes it.

import { modelFor } from "./inputs.js";

export const VERSION = 2;

/** Format 1 knew no mix codes. */
export const currentPlant = (record) => (record.version === 1 ? { ...record, version: 2, codes: [] } : record);

/** In format 1 the mix could choose its model, so that one is kept, and the strength stays what it was. */
export function currentDesk(desk) {
  if (desk?.version !== 1) return desk;
  const { family, reference, mix } = desk.state;
  return { ...desk, version: 2, state: { ...desk.state, family: family ?? modelFor(reference?.mix ?? mix).family } };
}
