// Which plant's results are in use: none, one kept in this browser, or one on the server.

import { Encoded } from "../api.js";
import { eraseDesk } from "../desk.js";
import { button, byId, element, fill, options, paragraph } from "../dom.js";
import { keepKey } from "../key.js";
import { derived, state, subscribe, update, watch } from "../state.js";
import { counted } from "../wording.js";
import { exportResults } from "./export.js";
import * as ledger from "./ledger.js";

const FAULTS = {
  full: "This browser’s storage is full.",
  blocked: "This browser does not let the page use its storage.",
  newer: "A newer release of this page has saved this plant. Reload once you have exported your changes.",
};

/** The chosen plant, if it is one of this browser's. */
export const ownPlant = () => (derived.plant?.id ? derived.plant : null);

export const changePlant = (change) => ledger.change(ownPlant().id, change);

export function newPlant() {
  const names = new Set([...ledger.plants.values()].map(({ record }) => record.name));
  let name = "My plant";
  for (let number = 2; names.has(name); number++) name = `My plant ${number}`;
  update({ chosenPlant: { id: ledger.create(name) } });
}

export function startChoice(served) {
  const chosen = () => ledger.plants.get(state.chosenPlant?.id);
  watch(
    () => [chosen()?.record, state.chosenPlant?.served, state.servedSpecimens],
    () => {
      const name = state.chosenPlant?.served;
      if (name) derived.plant = servedPlant(served.find((each) => each.name === name) ?? { name });
      else derived.plant = chosen() ? keptPlant(state.chosenPlant.id, chosen().record) : null;
    },
  );
  watch(
    () => [derived.plant, ...ledger.newer.keys(), ...[...ledger.plants.values()].map(({ record }) => record)],
    () => list(served),
  );
  watch(() => [ledger.storageFault(), ledger.hasUnsaved(), state.chosenPlant, derived.plant], showStorage);
  subscribe(() => {
    const latest = chosen()?.history.at(-1);
    Object.assign(byId("plant-undo"), { disabled: !latest, title: latest?.what ?? "" });
  });
  connectTools();
  ledger.whenChanged(update);
}

function servedPlant(listed) {
  const { name, tests, specimen } = listed;
  const asked = listed.state === "ready" && !specimen;
  const said = asked ? state.servedSpecimens[name] : specimen;
  return { ...listed, served: true, asked, specimen: said, count: tests, request: { plant: name } };
}

/** `used` lines up with the tests in `request`. Labels are left out of it: they would only slow each request. */
function keptPlant(id, record) {
  const { rows, used, request } = derived.plant ?? {};
  if (rows === record.rows) return { ...record, id, used, count: used.length, request };
  const now = record.rows.filter((row) => !row.left_out);
  const tests = now.map(({ test }) => ({ ...test, id: undefined }));
  return {
    ...record,
    id,
    used: now,
    count: now.length,
    request: now.length ? { plant_tests: new Encoded(tests) } : null,
  };
}

function list(served) {
  const select = byId("plant-choice");
  const group = (label, choices) => choices.length > 0 && element("optgroup", { label }, choices);
  const option = (text, chosen, settings) => Object.assign(new Option(text, JSON.stringify(chosen)), settings);
  const kept = [...ledger.plants].map(([id, { record }]) =>
    option(`${record.name} (${counted(record.rows.length, "result")})`, { id }),
  );
  const unreadable = [...ledger.newer.values()].map((name) =>
    option(`${name} (saved by a newer release)`, null, { disabled: true }),
  );
  const gone = derived.plant?.served && !served.some(({ name }) => name === derived.plant.name);
  const onServer = [...served, ...(gone ? [derived.plant] : [])].map(({ name, state: standing, tests }) =>
    option(`${name} (${standing === "ready" ? counted(tests, "result") : "cannot be read"})`, { served: name }),
  );
  fill(
    select,
    option("None: published data alone", null),
    group("In this browser", [...kept, ...unreadable]),
    group("On the server", onServer),
  );
  select.value = JSON.stringify(derived.plant ? state.chosenPlant : null);

  byId("served-specimen").hidden = !derived.plant?.asked;
  byId("served-specimen").value = derived.plant?.specimen ?? "";
  byId("served-specimen").ariaInvalid = derived.plant?.asked && !derived.plant.specimen ? "true" : null;

  const own = ownPlant();
  byId("plant-tools").hidden = !own;
  byId("plant-export").disabled = byId("plant-specimen").hidden = !own?.rows.length;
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

function connectTools() {
  const set = (field, value, what) =>
    changePlant({ kind: "set", from: { [field]: ownPlant()[field] }, to: { [field]: value }, what });
  const [select, name, specimen] = ["choice", "name", "specimen"].map((id) => byId(`plant-${id}`));
  select.onchange = () => update({ chosenPlant: JSON.parse(select.value) });
  name.onchange = () =>
    name.value.trim() ? set("name", name.value.trim(), "the new name") : (name.value = ownPlant().name);
  const specimens = Object.entries({ cylinder: "Cylinders", cube: "Cubes" });
  fill(specimen, options(specimens));
  fill(byId("served-specimen"), options([["", "What was tested?"], ...specimens])).onchange = ({ target }) =>
    update({ servedSpecimens: { ...state.servedSpecimens, [derived.plant.name]: target.value || undefined } });
  specimen.onchange = () => set("specimen", specimen.value, "the change of specimen");
  byId("plant-new").onclick = () => {
    newPlant();
    name.focus();
    name.select();
  };
  byId("plant-undo").onclick = () => {
    fill(byId("plant-messages"), paragraph("hint", `Undid ${ledger.undo(ownPlant().id).what}.`));
  };
  byId("plant-export").onclick = () => exportResults(ownPlant());
  byId("plant-erase").onclick = async () => {
    const { id, name: title, rows } = ownPlant();
    if (
      !confirm(`Erase “${title}” and its ${counted(rows.length, "result")} from this browser? This cannot be undone.`)
    )
      return;
    if (await ledger.erase([id])) update({ chosenPlant: null });
    select.focus();
  };
  byId("erase-all").onclick = async () => {
    const ids = [...ledger.plants.keys(), ...ledger.newer.keys()];
    if (
      !confirm(
        `Erase ${counted(ids.length, "plant")}, the mix and the prices from this browser? This cannot be undone.`,
      )
    )
      return;
    if (!(await ledger.erase(ids))) return;
    eraseDesk();
    keepKey(null);
    location.replace(location.pathname);
  };
}
