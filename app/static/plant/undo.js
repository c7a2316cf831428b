// Say what a change did, with the way back beside it.

import { button, fill, paragraph, tools } from "../dom.js";
import { ownPlant } from "./choice.js";
import * as ledger from "./ledger.js";

/** Undo `change`, or else this tab's latest change of the chosen plant. Returns the line that says so. */
export function undo(change) {
  const undone = ledger.undo(ownPlant().id, change);
  return paragraph("hint", undone ? `Undid ${undone.what}.` : "That has been undone already.");
}

/** Put `text` in `region`, with a button that undoes `change`, and any `others`. That button takes the focus. */
export function sayDone(region, text, change, ...others) {
  const back = button("Undo", () => fill(region, undo(change)), { ariaLabel: `Undo ${change.what}` });
  fill(region, tools(paragraph("", text), back, others));
  back.focus();
}
