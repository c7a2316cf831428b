// Open the page as it was left, or on the mix in its address, and keep both up to date.

import { fromAddress, toAddress } from "./address.js";
import { isReloaded, keepDesk, keptDesk } from "./desk.js";
import { byId, notify } from "./dom.js";
import { inputNamed, models } from "./inputs.js";
import { exampleOf, plant, state, subscribe, update } from "./state.js";

const SETTLE_MS = 200; // Safari refuses to change the address at the pace of typing

export function openVisit() {
  const desk = keptDesk();
  const example = exampleOf(models[0]);
  // Another set of models may have been served at this address since.
  const readable = (each) => !each || Object.keys(each.mix).every(inputNamed);
  const kept = { ...desk?.state, ...(desk && readable(desk.state) && readable(desk.state.reference) ? {} : example) };
  Object.assign(state, kept);
  const isOwn = kept.mix !== example.mix && (isReloaded() || location.hash === desk.address);
  if (location.hash && !isOwn) openAddress();
  else update();
  addEventListener("hashchange", openAddress);
}

export function keepVisit() {
  let timer, kept;
  const keep = () => (byId("desk-unkept").hidden = keepDesk());
  subscribe(() => {
    const now = JSON.stringify([state, String(toAddress())]);
    if (now === kept) return;
    kept = now;
    keep();
    clearTimeout(timer);
    timer = setTimeout(() => {
      history.replaceState(null, "", `#${toAddress()}`);
      keep();
    }, SETTLE_MS);
    document.title = [state.name, "mixstrength"].filter(Boolean).join(" · ");
  });
}

function openAddress() {
  const { changes, withTests, fault } = location.hash ? fromAddress(location.hash) : { changes: {} };
  update(changes ?? exampleOf(models[0]));
  if (fault) return notify(`${fault} This is the worked example.`);
  const theirs = withTests && "This address was made with plant tests, which it does not hold.";
  const yours = plant() && `The results of “${plant().name}” are in use here.`;
  notify(
    (theirs || yours) &&
      [theirs, yours, `So your answer ${theirs && yours ? "may" : "will"} differ from the sender’s.`]
        .filter(Boolean)
        .join(" "),
  );
}
