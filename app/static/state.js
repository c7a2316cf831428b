// What the user has entered. Numbers are always in SI here, and only their display is converted.

import { asSent } from "./forms.js";
import { AGE, completed, modelFor, models, TEMPERATURE } from "./inputs.js";

const EXAMPLE_NAME = "Worked example";
// A search for trial mixes never varies these, so an edit of one is an edit of the reference too.
const UNSEARCHED = ["air_percent", "cement_type", "cement_strength_class"];

export const state = {
  view: "predict",
  name: "",
  mix: {}, // as /predict takes it; null where a field holds no number
  family: null, // of the model. No edit of the mix changes it, since the strength would jump
  specimen: "cylinder",
  units: "si",
  reference: null, // `{name, mix, loadedAs}` while a proposed mix is loaded in its place
  setAside: null, // the user's own `mixOnDesk` while a shared one is open
  chosenPlant: null, // `{id}` of one in this browser, or `{served}`, the name of one on the server
  servedSpecimens: {}, // by name, what the user says was tested where the server's table does not say
  secondAgeDays: 7,
  targetMpa: undefined,
  vary: null,
  code: "target",
  requirement: {},
  options: {}, // by their path in a design request, such as "prices.cement"
  laterTemperatureC: undefined,
  judgedSince: undefined,
  specifiedAgeDays: undefined,
};

/** What follows from the state, and is never kept. */
export const derived = {
  model: null, // an entry of /models
  plant: null, // the chosen plant, as plant/choice.js describes it
  retries: 0,
};

const listeners = [];

export const subscribe = (listener) => listeners.push(listener);

export function update(changes = {}) {
  Object.assign(state, changes);
  derived.model = models.find(({ family }) => family === state.family) ?? modelFor(state.mix);
  state.family = derived.model.family;
  for (const listener of listeners) listener();
}

export function retry() {
  derived.retries++;
  update();
}

/** Call `listener` after an update only if one of the `watched` values has changed. */
export function watch(watched, listener) {
  let seen;
  subscribe(() => {
    const now = watched();
    if (seen?.length === now.length && now.every((value, at) => value === seen[at])) return;
    seen = now;
    listener();
  });
}

export const route = (operation) => `${operation}/${derived.model.family}`;

/** The chosen plant, if it corrects the predictions. */
export const plant = () => (derived.plant?.request ? derived.plant : null);

/** What the chosen plant's results were tested on, if it has any. */
export const plantSpecimen = () =>
  derived.plant?.served || derived.plant?.live.length ? derived.plant.specimen : null;

/** One field names the specimen of both the tests and the answer, so tests fix it. */
export const specimen = () => plantSpecimen() ?? state.specimen;

/** The fields that every request carries. What a plant tested is never guessed: unsaid, the service refuses. */
export const context = (results = plant()?.request) => ({
  specimen: results ? (plantSpecimen() ?? undefined) : specimen(),
  ...results,
});

export const sentMix = () => asSent(state.mix);

export const hasOwnCarbonFactors = () =>
  Object.entries(state.options).some(([path, value]) => path.startsWith("carbon_factors.") && value !== undefined);

/** The part of a state that a shared address replaces. */
export function mixOnDesk({ name, mix, reference, family, specimen, units, targetMpa, secondAgeDays }) {
  return { name, mix, reference, family, specimen, units, targetMpa, secondAgeDays };
}

export const exampleOf = ({ family, example }) => ({
  name: EXAMPLE_NAME,
  mix: completed(example),
  reference: null,
  family,
});

/** A name that the page gave to a mix does not pass to another. */
export function editMix(mix) {
  const { name, reference } = state;
  const edits = UNSEARCHED.filter((field) => mix[field] !== state.mix[field]).map((field) => [field, mix[field]]);
  update({
    mix,
    name: name === EXAMPLE_NAME ? "" : name === reference?.loadedAs ? `${name}, edited` : name,
    reference: reference && { ...reference, mix: { ...reference.mix, ...Object.fromEntries(edits) } },
  });
}

/** The mix that proposals start from. Age and curing belong to the question, so they are those in the form. */
export function reference() {
  const { name, mix } = state.reference ?? state;
  return { name, mix: { ...mix, [AGE]: state.mix[AGE], [TEMPERATURE]: state.mix[TEMPERATURE] } };
}

/** Put a proposed mix in the form. The reference stays put meanwhile, so the proposals do too. */
export const loadProposal = (name, mix) =>
  update({ reference: { ...(state.reference ?? reference()), loadedAs: name }, name, mix: completed(mix) });

export const loadReference = () => update({ ...reference(), reference: null });
