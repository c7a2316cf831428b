// Which plant's results are in use: none, one kept in this browser, or one on the server.

import { Encoded } from "../api.js";
import { byId, element, fill, options } from "../dom.js";
import { asSent } from "../forms.js";
import { hasMix, inputNamed, TEMPERATURE } from "../inputs.js";
import { derived, state, update, watch } from "../state.js";
import { counted } from "../wording.js";
import { keyOf, liveRows } from "./changes.js";
import * as ledger from "./ledger.js";

const NEEDED = ["water_kg_m3", "fine_aggregate_kg_m3", "coarse_aggregate_kg_m3"];

export const SPECIMENS = Object.entries({ cylinder: "Cylinders", cube: "Cubes" });

/** The chosen plant, if it is one of this browser's. */
export const ownPlant = () => (derived.plant?.id ? derived.plant : null);

export function newPlant() {
  const names = new Set([...ledger.plants.values()].map(({ record }) => record.name));
  let name = "My plant";
  for (let number = 2; names.has(name); number++) name = `My plant ${number}`;
  update({ chosenPlant: { id: ledger.create(name) } });
}

/** Change the chosen plant, or a new one if none of this browser's is chosen. Returns the change. */
export function changePlant(change) {
  if (!ownPlant()) newPlant();
  ledger.change(ownPlant().id, change);
  return change;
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
  return {
    ...listed,
    served: true,
    asked,
    specimen: said,
    count: tests,
    request: { plant: name },
    register: { plant: name },
  };
}

const texts = new WeakMap();

/** Made once for each test, so an edit costs one row. What says nothing is left out, since every request carries it. */
function jsonOf({ test }) {
  if (!texts.has(test)) {
    const lean = { ...(hasMix(test) ? asSent(test) : test) };
    if (lean.id === lean.mix_code && lean.batch !== undefined) lean.id = undefined;
    if (lean[TEMPERATURE] === inputNamed(TEMPERATURE).default) lean[TEMPERATURE] = undefined;
    texts.set(test, JSON.stringify(lean));
  }
  return texts.get(test);
}

export const isInUse = (row) => !row.left_out && row.test.strength_mpa !== null;

function keptPlant(id, record) {
  const { rows, codes, live, judged, used, designs, count, register, request } = derived.plant ?? {};
  const isUnchanged = rows === record.rows && codes === record.codes;
  const results = isUnchanged ? { live, judged, used, designs, count, register, request } : resultsOf(record);
  return { ...record, id, ...results };
}

/**
 * The report judges every row in `judged`, and `register` is that part of its request. A prediction can be
 * corrected only by those whose weights are known: they are `used`, and `request` holds them.
 */
function resultsOf(record) {
  const live = liveRows(record);
  const designs = record.codes.filter(({ design }) => design).map(({ mix_code, design }) => ({ ...design, mix_code }));
  const designed = new Set(designs.map(({ mix_code }) => keyOf(mix_code)));
  const isWeighed = ({ test }) =>
    test.mix_code === undefined ||
    designed.has(keyOf(test.mix_code)) ||
    (hasMix(test) && NEEDED.every((name) => name in test));
  const judged = live.filter(isInUse);
  const used = judged.filter(isWeighed);
  const mix_designs = designs.length ? new Encoded(designs.map((design) => JSON.stringify(design))) : undefined;
  const sending = (rows) => (rows.length ? { plant_tests: new Encoded(rows.map(jsonOf)), mix_designs } : null);
  const register = sending(judged);
  const request = used.length === judged.length ? register : sending(used);
  return { live, judged, used, designs, count: used.length, register, request };
}

function list(served) {
  const select = byId("plant-choice");
  const group = (label, choices) => choices.length > 0 && element("optgroup", { label }, choices);
  const option = (text, chosen, settings) => Object.assign(new Option(text, JSON.stringify(chosen)), settings);
  const kept = [...ledger.plants].map(([id, { record }]) =>
    option(`${record.name} (${counted(liveRows(record).length, "result")})`, { id }),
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
