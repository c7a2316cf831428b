// Name, undo, export and erase a plant that is kept in this browser, and say whether it is saved.

import { eraseDesk } from "../desk.js";
import { button, byId, element, fill, options } from "../dom.js";
import { keepKey } from "../key.js";
import { derived, state, update, watch } from "../state.js";
import { counted } from "../wording.js";
import { edit } from "./changes.js";
import { changePlant, newPlant, ownPlant, SPECIMENS } from "./choice.js";
import { exportDesigns, exportResults } from "./export.js";
import * as ledger from "./ledger.js";
import { undo } from "./undo.js";

const FAULTS = {
  full: "This browser’s storage is full.",
  blocked: "This browser does not let the page use its storage.",
  newer: "A newer release of this page has saved this plant. Reload once you have exported your changes.",
};

export function startTools() {
  const set = (field, value, what) => changePlant({ plant: edit(ownPlant(), { [field]: value }), what });
  const [name, specimen] = [byId("plant-name"), fill(byId("plant-specimen"), options(SPECIMENS))];
  name.onchange = () =>
    name.value.trim() ? set("name", name.value.trim(), "the new name") : (name.value = ownPlant().name);
  specimen.onchange = () => set("specimen", specimen.value, "the change of specimen");
  byId("plant-new").onclick = () => {
    newPlant();
    name.focus();
    name.select();
  };
  byId("plant-undo").onclick = () => fill(byId("plant-messages"), undo());
  byId("plant-export").onclick = () => exportResults(ownPlant());
  byId("designs-export").onclick = () => exportDesigns(ownPlant());
  byId("plant-erase").onclick = erasePlant;
  byId("erase-all").onclick = eraseAll;
  watch(() => [derived.plant], showTools);
  watch(() => [ledger.storageFault(), ledger.hasUnsaved(), state.chosenPlant, derived.plant], showStorage);
}

function showTools() {
  const own = ownPlant();
  const latest = ledger.plants.get(own?.id)?.history.at(-1);
  byId("plant-tools").hidden = !own;
  Object.assign(byId("plant-undo"), { disabled: !latest, title: latest ? `Undo ${latest.what}` : "" });
  byId("plant-export").disabled = byId("plant-specimen").hidden = !own?.live.length;
  byId("designs-export").hidden = !own?.designs.length;
  byId("plant-specimen").value = own?.specimen;
  if (document.activeElement !== byId("plant-name")) byId("plant-name").value = own?.name ?? "";
}

function showStorage() {
  const fault = ledger.storageFault();
  const unsaved = ledger.hasUnsaved();
  const loss = unsaved
    ? "Your latest changes are not saved, and go when this tab closes."
    : "Results will not be kept.";
  const missing = state.chosenPlant?.id && !derived.plant;
  fill(
    byId("storage-fault"),
    fault && [
      `${FAULTS[fault]} ${loss}`,
      unsaved && [button("Export now", exportUnsaved), button("Save again", ledger.save)],
    ],
  );
  fill(
    byId("plant-saved"),
    ownPlant() && (!unsaved ? "Saved in this browser" : fault ? "Not saved" : "Saving…"),
    missing && element("span", { className: "warning" }, "The plant that was in use can no longer be read here."),
  );
}

function exportUnsaved() {
  for (const { pending, record } of ledger.plants.values()) if (pending.length) exportResults(record);
}

const mayErase = (what) => confirm(`Erase ${what} from this browser? This cannot be undone.`);

async function erasePlant() {
  const { id, name, live } = ownPlant();
  if (!mayErase(`“${name}” and its ${counted(live.length, "result")}`) || !(await ledger.erase([id]))) return;
  update({ chosenPlant: null });
  byId("plant-choice").focus();
}

async function eraseAll() {
  const ids = [...ledger.plants.keys(), ...ledger.newer.keys()];
  if (!mayErase(`${counted(ids.length, "plant")}, the mix and the prices`) || !(await ledger.erase(ids))) return;
  eraseDesk();
  keepKey(null);
  location.replace(location.pathname);
}
