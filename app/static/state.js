// What the user has entered. Numbers are always in SI here, and only their display is converted.

import { AGE, asSent, completed, modelFor, models, TEMPERATURE } from "./inputs.js";

const EXAMPLE_NAME = "Worked example";

export const state = {
  name: "",
  mix: {}, // as /predict takes it; null where a field holds no number
  family: null, // null while the mix chooses its model
  specimen: "cylinder",
  units: "si",
  reference: null, // `{name, mix, loadedAs}` while a proposed mix is loaded in its place
  chosenPlant: null, // `{id}` of one in this browser, or `{served}`, the name of one on the server
  servedSpecimens: {}, // by name, what the user says was tested where the server's table does not say
  secondAgeDays: 7,
  targetMpa: undefined,
  vary: null,
  code: "target",
  requirement: {},
  options: {}, // by their path in a design request, such as "prices.cement"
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
  // By the reference, so that a loaded trial keeps the strength that it was proposed with.
  derived.model = models.find(({ family }) => family === state.family) ?? modelFor((state.reference ?? state).mix);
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

/** One field names the specimen of both the tests and the answer, so tests fix it. */
export const specimen = () => plant()?.specimen ?? state.specimen;

/** The fields that every request carries. What a plant tested is never guessed: unsaid, the service refuses. */
export const context = () => ({
  specimen: plant() ? (plant().specimen ?? undefined) : specimen(),
  ...plant()?.request,
});

export const sentMix = () => asSent(state.mix);

export const exampleOf = (model) => ({ name: EXAMPLE_NAME, mix: completed(model.example), reference: null });

/** A name that the page gave to a mix does not pass to another. */
export function editMix(mix) {
  const { name, reference } = state;
  update({ mix, name: name === EXAMPLE_NAME ? "" : name === reference?.loadedAs ? `${name}, edited` : name });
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
