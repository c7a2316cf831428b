// Which plant's results are in use: none, one kept in this browser, or one on the server.

import { Encoded } from "../api.js";
import { byId, element, fill, options } from "../dom.js";
import { derived, state, update, watch } from "../state.js";
import { counted } from "../wording.js";
import * as ledger from "./ledger.js";

export const SPECIMENS = Object.entries({ cylinder: "Cylinders", cube: "Cubes" });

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
  byId("plant-choice").onchange = ({ target }) => update({ chosenPlant: JSON.parse(target.value) });
  fill(byId("served-specimen"), options([["", "What was tested?"], ...SPECIMENS])).onchange = ({ target }) =>
    update({ servedSpecimens: { ...state.servedSpecimens, [derived.plant.name]: target.value || undefined } });
  ledger.whenChanged(update);
}

function servedPlant(listed) {
  const { name, tests, specimen } = listed;
  const asked = listed.state === "ready" && !specimen;
  const said = asked ? state.servedSpecimens[name] : specimen;
  return { ...listed, served: true, asked, specimen: said, count: tests, request: { plant: name } };
}

const texts = new WeakMap();

/** Made once for each test, so an edit costs one row. Its label is left out: it would only slow each request. */
function jsonOf({ test }) {
  if (!texts.has(test)) texts.set(test, JSON.stringify({ ...test, id: undefined }));
  return texts.get(test);
}

/** `used` lines up with the tests in `request`. */
function keptPlant(id, record) {
  const { rows, used, request } = derived.plant ?? {};
  if (rows === record.rows) return { ...record, id, used, count: used.length, request };
  const now = record.rows.filter((row) => !row.left_out);
  return {
    ...record,
    id,
    used: now,
    count: now.length,
    request: now.length ? { plant_tests: new Encoded(now.map(jsonOf)) } : null,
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
}
