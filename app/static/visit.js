// Open the page as it was left, or on the mix in its address, and keep both up to date.

import { fromAddress, toAddress } from "./address.js";
import { isReloaded, keepDesk, keptDesk } from "./desk.js";
import { byId, notify } from "./dom.js";
import { inputNamed, models } from "./inputs.js";
import { exampleOf, hasOwnCarbonFactors, mixOnDesk, plant, state, subscribe, update } from "./state.js";
import { VIEWS } from "./views.js";

const SETTLE_MS = 200; // Safari refuses to change the address at the pace of typing

export function openVisit() {
  const desk = keptDesk();
  const example = exampleOf(models[0]);
  // Another set of models may have been served at this address since.
  const readable = (each) => !each || Object.keys(each.mix).every(inputNamed);
  const hasMix = desk && readable(desk.state) && readable(desk.state.reference);
  Object.assign(state, desk?.state, hasMix ? {} : example);
  if (!location.hash) update(state.setAside ? ownMix() : {});
  else if (hasMix && (isReloaded() || location.hash === desk.address)) update();
  else openAddress();
  // A step back through the page's own views has a state, and is no new address.
  addEventListener("hashchange", () => location.hash && !history.state && openAddress());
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
      history.replaceState({ view: state.view }, "", `#${toAddress()}`);
      keep();
    }, SETTLE_MS);
    document.title = [VIEWS[state.view], state.name, "mixstrength"].filter(Boolean).join(" · ");
    byId("shared").hidden = !state.setAside;
    byId("own-name").textContent = state.setAside?.name ? `, “${state.setAside.name}”,` : "";
  });
  const leave = (changes) => {
    notify();
    update(changes);
  };
  byId("to-own").onclick = () => leave(ownMix());
  byId("adopt").onclick = () => leave({ setAside: null });
}

const ownMix = () => ({ ...mixOnDesk(state.setAside), setAside: null });

function openAddress() {
  const { view, shared, withTests, withFactors, fault } = fromAddress(location.hash);
  if (fault) {
    update();
    return notify(fault);
  }
  const isWorthKeeping = [shared, ...models.map(exampleOf)].every(
    ({ mix }) => state.reference || JSON.stringify(mix) !== JSON.stringify(state.mix),
  );
  update({ view, setAside: state.setAside ?? (isWorthKeeping ? mixOnDesk(state) : null), ...shared });
  const differences = [
    difference(
      "strength",
      withTests && "This address was made with plant tests, which it does not hold.",
      plant() && `The results of “${plant().name}” are in use here.`,
    ),
    difference(
      "carbon",
      withFactors && "It was made with the sender’s own carbon factors, which it does not hold.",
      hasOwnCarbonFactors() && "Your own carbon factors are in use here.",
    ),
  ];
  notify(differences.flat().filter(Boolean).join(" "));
}

const difference = (figure, theirs, yours) =>
  (theirs || yours) && [
    theirs,
    yours,
    `So your ${figure} ${theirs && yours ? "may" : "will"} differ from the sender’s.`,
  ];
