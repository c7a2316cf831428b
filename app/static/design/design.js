// Ask for trial mixes, and show them beside the reference and the mix in the form.

import { post } from "../api.js";
import { byId, fill, list, paragraph, refill } from "../dom.js";
import { follow } from "../follow.js";
import { asSent } from "../forms.js";
import { isLoaded, loadAssessed } from "../mix/proposals.js";
import { namedPlan, plannedMixes } from "../plant/plan.js";
import { context, loadReference, reference, route, state, subscribe } from "../state.js";
import { capitalised, errorLines } from "../wording.js";
import { basis } from "./basis.js";
import { batchTable, placeBatchErrors, trialBatch } from "./batch.js";
import { comparison } from "./comparison.js";
import { findingText, materials, obstacleText, specificationText } from "./findings.js";
import { showFrontier } from "./frontier.js";
import { enteredOptions, OBJECTIVES, placeOptionErrors, showStep } from "./options.js";
import { remedies } from "./remedies.js";
import { requirement } from "./requirement.js";
import { inMegapascals } from "./specification.js";

/** `prediction` and `check` give the outcomes for the mix in the form. */
export function startDesign(prediction, check) {
  const section = byId("design");
  byId("print").onclick = () => print();
  const outcome = follow({
    views: ["design"],
    regions: [byId("design-message"), byId("design-results"), byId("batch-weights"), byId("design-basis")],
    ask: () =>
      requirement() && [
        route("design"),
        {
          reference_mix: asSent(reference().mix),
          ...requirement(),
          ...enteredOptions(),
          trial_batch: trialBatch(),
          ...context(),
        },
      ],
    send: withWhatIsWhole,
    also: () => [state.mix, state.name, state.options, state.reference, prediction(), check()],
    show({ answer: { design, unfinished } = {}, problem }) {
      placeOptionErrors(problem?.errors ?? unfinished ?? []);
      placeBatchErrors(problem?.errors ?? unfinished ?? []);
      for (const id of ["design-results", "batch-weights", "design-basis"]) byId(id).hidden = !design;
      if (design) showDesign(design, unfinished, assessed(prediction(), check()));
      else fill(byId("design-message"), problem && errorLines(inMegapascals(problem.errors), problem));
    },
  });
  subscribe(() => {
    const ready = Boolean(outcome()?.answer && assessed(prediction(), check()));
    section.hidden = !requirement();
    section.classList.toggle("pending", !outcome());
    section.classList.toggle("ready", ready);
    byId("print").disabled = !ready;
  });
}

/** Prices and a trial batch are typed one field at a time, and the trial mixes must not go away meanwhile. */
async function withWhatIsWhole([path, body], signal, unfinished = []) {
  try {
    return { design: await post(path, body, signal), unfinished };
  } catch (problem) {
    const parts = problem.errors?.map(({ field }) => field.split(".")[0]) ?? [];
    const without = {
      prices: { prices: undefined, objective: body.objective === "cost" ? undefined : body.objective },
      trial_batch: { trial_batch: undefined },
    }[parts[0]];
    if (!without || Object.keys(without).every((name) => without[name] === body[name])) throw problem;
    return withWhatIsWhole([path, { ...body, ...without }], signal, [...unfinished, ...problem.errors]);
  }
}

/** The mix in the form, with as much of a trial mix's shape as its prediction and its check give. */
const assessed = (prediction, check) =>
  prediction?.answer && check?.answer && { ...prediction.answer[0].reference, ...check.answer[0] };

function showDesign(design, unfinished, current) {
  const choice = (name, trial) => ({ name, trial, load: () => loadAssessed(name, trial), loaded: isLoaded(trial) });
  const start = {
    name: "Reference",
    trial: design.reference,
    load: loadReference,
    loaded: !state.reference || isLoaded(design.reference),
  };
  const trials = design.mixes.map((trial, at) => choice(`Trial ${at + 1}`, trial));
  const frontier = design.frontier.map((trial) => choice("Frontier mix", trial));
  const columns = [{ ...start, detail: reference().name }, ...trials];
  if (!columns.some(({ loaded }) => loaded)) {
    const own = current && { name: "Current mix", detail: state.name, trial: current, loaded: true };
    columns.push(...[frontier.find(({ loaded }) => loaded) ?? own].filter(Boolean));
  }

  byId("design-objective").textContent = OBJECTIVES[design.objective];
  fill(
    byId("design-message"),
    paragraph("", specificationText(design.requirement)),
    findings(design),
    unpriced(unfinished.filter(({ field }) => field.startsWith("prices"))),
  );
  refill(byId("comparison"), comparison(columns, design));
  refill(byId("proving-mixes"), design.plan.length > 0 && plannedMixes(design.plan));
  const others = namedPlan(design.plan).filter(([, mix]) => !mix.is_reference);
  fill(byId("batch-weights"), batchTable([...[start, ...trials].map(({ name, trial }) => [name, trial]), ...others]));
  byId("design-plan").hidden = !design.plan.length;
  showStep(design.step);
  showFrontier({ start, trials, frontier }, design);
  fill(
    byId("design-basis"),
    basis(design).map((text) => text && paragraph("", text)),
  );
}

function findings(design) {
  const [first, ...others] = design.findings.map((finding) => findingText(finding, design));
  const listed = (title, items) => items.length > 0 && [paragraph("", title), list("points", items)];
  return [
    paragraph(design.mixes.length ? "" : "warning", first),
    listed(
      design.obstacles.length > 1 ? "These cannot all be kept:" : "What stands in the way:",
      design.obstacles.map(obstacleText).map(capitalised),
    ),
    listed("What would admit a mix:", remedies(design)),
    others.length > 0 && paragraph("", others.join(" ")),
  ];
}

function unpriced(errors) {
  if (!errors.length) return null;
  const names = errors.map(({ field }) => field.split(".")[1]).filter(Boolean);
  const instead = state.options.objective === "cost" ? " Until then these are the mixes of least carbon." : "";
  return paragraph("warning", `Costs need a price for ${materials(names) || "each binder"}.${instead}`);
}
