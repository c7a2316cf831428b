// The fields that a mix may have, as the service's models describe them.

export const AGE = "age_days";
export const TEMPERATURE = "curing_temperature_c";
export const OTHER_FORM = { ratios: "weights", weights: "ratios" };

// What requests and answers name besides a model's inputs.
const OTHERS = {
  id: { label: "Label", unit: "" },
  batch: { label: "Batch", unit: "" },
  mix_code: { label: "Mix code", unit: "" },
  specimen: { label: "Specimen", unit: "" },
  cast_on: { label: "Cast on", unit: "" },
  volume_m3: { label: "Yield", unit: "m³" },
  binder_kg_m3: { label: "Binder", unit: "kg/m³" },
  replacement_percent: { label: "Replacement", unit: "%" },
  total_replacement_percent: { label: "Replacement, with what the cement holds", unit: "%" },
  held_in_cement_percent: { label: "Additions in the cement", unit: "%" },
  strength_mpa: { label: "Strength", unit: "MPa" },
  target_mpa: { label: "Strength to reach", unit: "MPa" },
  target_mean_mpa: { label: "Target mean strength", unit: "MPa" },
  specified_strength_mpa: { label: "Specified strength f′c", unit: "MPa" },
  standard_deviation_mpa: { label: "Standard deviation", unit: "MPa" },
  nominal_max_aggregate_mm: { label: "Largest aggregate", unit: "mm" },
  strength_class: { label: "Strength class", unit: "" },
  exposure_classes: { label: "Exposure classes", unit: "" },
  later_temperature_c: { label: "Temperature after the log", unit: "°C" },
  mix_designs: { label: "Mix designs", unit: "" },
  plant_tests: { label: "Plant results", unit: "" },
  test_count: { label: "Number of tests", unit: "" },
};

export let models = [];
/** Those of every model, in the order of a batch sheet. */
export let inputs = [];

export function learn(served) {
  models = served;
  const all = new Map(served.flatMap((model) => model.inputs).map((input) => [input.name, input]));
  const isBinder = ({ name, material }) => Boolean(material) || ["cement_kg_m3", "water_binder_ratio"].includes(name);
  const rank = (input) =>
    isBinder(input) ? Number(Boolean(input.material)) : input.name.endsWith("_kg_m3") || input.form ? 2 : 3;
  inputs = [...all.values()].sort((one, other) => rank(one) - rank(other));
}

export const inputNamed = (name) => inputs.find((input) => input.name === name);

export function described(name) {
  if (Object.hasOwn(OTHERS, name)) return OTHERS[name];
  const added = name?.startsWith("total_") && inputNamed(name.slice("total_".length));
  return added ? { label: `${added.label}, with what the cement holds`, unit: "%" } : inputNamed(name);
}

export const formOf = (mix) => ("water_binder_ratio" in mix ? "ratios" : "weights");

/** A result may give a mix code in place of its mix. */
export const hasMix = (test) => test.water_binder_ratio !== undefined || test.cement_kg_m3 !== undefined;

export const inputsOf = (form) => inputs.filter((input) => (input.form ?? form) === form);

export const additionsOf = (form) => inputsOf(form).filter((input) => input.material);

/** The names of the additions that the mix has a field for. */
export const materialsIn = (mix) =>
  additionsOf(formOf(mix))
    .filter(({ name }) => name in mix)
    .map(({ material }) => material);

export const materialLabel = (material) => inputNamed(`${material}_kg_m3`)?.label ?? material;

/** What an empty field stands for: its default, nothing if the service needs nothing, or else null, which it refuses. */
export const blank = (input) => (input.choices ? undefined : input.default);

/** A test's value, or the default that stands for it. A field of the other form, or of a mix left unsaid, has none. */
export function valueIn(test, input) {
  const applies = hasMix(test)
    ? (input.form ?? formOf(test)) === formOf(test)
    : [AGE, TEMPERATURE].includes(input.name);
  return test[input.name] ?? (applies ? blank(input) : undefined);
}

/** The mix with every field of its form, in order, but only its own additions. */
export function completed(mix) {
  const fields = inputsOf(formOf(mix)).filter(({ name, material }) => !material || name in mix);
  return Object.fromEntries(fields.map((input) => [input.name, input.name in mix ? mix[input.name] : blank(input)]));
}

/** Of the models that take all of the mix's additions, the one whose own addition it has most of. */
export function modelFor(mix) {
  const held = additionsOf(formOf(mix)).filter(({ name }) => mix[name] > 0);
  const takes = (model) => held.every(({ name }) => model.inputs.some((input) => input.name === name));
  const own = (model) => mix[held.find(({ material }) => material === model.family)?.name] ?? 0;
  return models.toSorted((one, other) => takes(other) - takes(one) || own(other) - own(one))[0];
}

/** An assessed mix's numbers, under the names of the inputs of both forms. */
export const inBothForms = (assessed) => ({ ...assessed, ...assessed.weights, ...assessed.ratios });
