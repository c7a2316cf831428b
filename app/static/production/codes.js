// Each mix code's design and specification: the list of them, and the dialog in which one is entered.

import { outcomeOf, post } from "../api.js";
import {
  CODES,
  enteredFor,
  inMegapascals,
  SpecificationFields,
  specificationName,
  specificationOf,
} from "../design/specification.js";
import { button, byId, fill, refill, row, table } from "../dom.js";
import { ChoiceField, inputField, placeErrors, roots, TextField } from "../fields.js";
import { asSent, inOtherForm } from "../forms.js";
import { AGE, described, formOf, inputsOf, TEMPERATURE } from "../inputs.js";
import { weightsOf } from "../mix/proposals.js";
import { codeEntry, edit } from "../plant/changes.js";
import { changePlant, ownPlant } from "../plant/choice.js";
import { sayDone } from "../plant/undo.js";
import { derived, loadProposal, route, specimen, state, watch } from "../state.js";
import { digits, headed } from "../units.js";
import { openView } from "../views.js";
import { errorLines } from "../wording.js";

const OTHERS = "All other codes";

let fields, specified, weights;
let draft; // `{mixCode, kind, entered, design}`, as it stands in the dialog

const inWeights = (mix) => (formOf(mix) === "weights" ? mix : inOtherForm(mix));

function redraft(changes) {
  Object.assign(draft, changes);
  fields.mixCode.show(draft.mixCode ?? "");
  fields.kind.show(draft.kind);
  specified.show(draft.kind, draft.entered);
  for (const [name, field] of Object.entries(weights)) field.show(draft.design[name]);
}

export function startCodes(schemas) {
  const kinds = [[undefined, "None"], ...Object.entries(CODES)];
  fields = {
    mixCode: new TextField(described("mix_code"), (mixCode) => redraft({ mixCode })),
    kind: new ChoiceField("Specified by", kinds, (kind) => redraft({ kind })),
  };
  specified = new SpecificationFields(schemas, (changes) => redraft({ entered: { ...draft.entered, ...changes } }));
  const setter = (name) => (value) => redraft({ design: { ...draft.design, [name]: value } });
  const inputs = inputsOf("weights").filter(({ name }) => ![AGE, TEMPERATURE].includes(name));
  weights = Object.fromEntries(inputs.map((input) => [input.name, inputField(input, undefined, setter(input.name))]));
  fill(byId("code-name"), fields.mixCode.root);
  fill(byId("code-specification"), fields.kind.root, roots(specified.fields));
  fill(byId("code-weights"), roots(weights));
  byId("code-add").onclick = () => editCode(undefined);
  byId("code-cancel").onclick = () => byId("code-dialog").close();
  byId("code-from-mix").onclick = () => redraft({ design: inWeights(state.mix) });
  byId("code-form").onsubmit = (event) => {
    event.preventDefault();
    save();
  };
  watch(() => [derived.plant?.codes, derived.plant?.served, state.units], showCodes);
  watch(
    () => [derived.plant?.id],
    () => fill(byId("codes-message")),
  );
}

/** `mixCode` is null for all other codes, and undefined for one that is yet to be named. */
export function editCode(mixCode) {
  const { design, specification } = (mixCode !== undefined && codeEntry(ownPlant()?.codes ?? [], mixCode)) || {};
  const entered = enteredFor(specification);
  draft = { isNew: mixCode === undefined, mixCode, kind: specification?.code, entered };
  redraft({ design: design ? inWeights(design) : {} });
  byId("code-title").textContent = draft.isNew ? "A new code" : (mixCode ?? OTHERS);
  byId("code-name").hidden = !draft.isNew;
  byId("code-design").hidden = mixCode === null;
  showErrors([]);
  byId("code-dialog").showModal();
}

function showErrors(errors) {
  placeErrors({ ...weights, mix_code: fields.mixCode }, errors);
  specified.placeErrors(errors, draft.kind, draft.entered);
  fill(byId("code-message"), errorLines(inMegapascals(errors)));
}

/** The service tries both first, since one bad entry would stop the whole report. */
async function save() {
  const { isNew, mixCode, kind, entered } = draft;
  const entries = Object.keys(weights)
    .map((name) => [name, draft.design[name]])
    .filter(([, value]) => value !== undefined);
  const design = entries.length ? asSent(Object.fromEntries(entries)) : undefined;
  const specification = kind && specificationOf(kind, entered);
  const refuse = (field, message) => showErrors([{ field, message }]);
  if (mixCode === undefined) return refuse("mix_code", "Enter the code.");
  if (isNew && codeEntry(ownPlant()?.codes ?? [], mixCode)) return refuse("mix_code", "It is listed already: edit it.");
  if (kind && !specification) return refuse(kind === "aci" ? "specified_strength_mpa" : "strength_class", "Give it.");

  const check = { mix: derived.model.example, specification, specimen: specimen() };
  const { problem } = await outcomeOf(
    Promise.all([design && post(route("predict"), design), specification && post(route("check"), check)]),
  );
  if (problem) return showErrors(problem.errors);
  if (!byId("code-dialog").open) return;
  byId("code-dialog").close();
  const change = changePlant({
    codes: [{ mix_code: mixCode, ...edit(codeEntry(ownPlant()?.codes ?? [], mixCode), { design, specification }) }],
    what: `editing ${mixCode ?? "the other codes"}`,
  });
  sayDone(byId("codes-message"), `Saved: ${mixCode ?? OTHERS}.`, change);
}

function showCodes() {
  byId("codes").hidden = Boolean(derived.plant?.served);
  const codes = ownPlant()?.codes ?? [];
  const named = codes.filter(({ mix_code }) => mix_code !== null);
  const entries = [...named, codeEntry(codes, null) ?? { mix_code: null }];
  const designs = named.filter(({ design }) => design).map(({ design }) => ({ weights: inWeights(design) }));
  const columns = designs.length ? weightsOf(designs) : [];
  const rows = entries.map(({ mix_code, design, specification }, at) => {
    const name = mix_code ?? OTHERS;
    const link = (text, onclick) =>
      button(text, onclick, { className: "link", ariaLabel: `${text} ${name}`, id: `code-${text}-${at}` });
    const load = () => {
      loadProposal(String(mix_code), design);
      openView("predict");
    };
    return row(String(name), [
      specification ? specificationName(specification) : "–",
      ...columns.map((input) => (design ? digits(inWeights(design)[input.name] ?? 0, input.unit) : "–")),
      [design && link("Load", load), link("Edit", () => editCode(mix_code))],
    ]);
  });
  const headings = ["Code", "Specification", ...columns.map(({ label, unit }) => headed(label, unit)), "Actions"];
  refill(byId("code-list"), table(headings, rows));
}
