// Ask for trial mixes, and show them beside the reference and the mix in the form.

import { post } from "../api.js";
import { reshapeOnPaper } from "../chart.js";
import { byId, fill, list, paragraph, refill } from "../dom.js";
import { follow } from "../follow.js";
import { asSent } from "../inputs.js";
import { isLoaded } from "../mix/proposals.js";
import { plannedMixes } from "../plant/plan.js";
import { context, loadProposal, loadReference, reference, route, state, subscribe } from "../state.js";
import { capitalised, errorLines } from "../wording.js";
import { basis } from "./basis.js";
import { comparison } from "./comparison.js";
import { findingText, materials, obstacleText, remedyText, specificationText } from "./findings.js";
import { showFrontier } from "./frontier.js";
import { enteredOptions, OBJECTIVES, placeOptionErrors } from "./options.js";
import { requirement, requirementErrors } from "./requirement.js";

/** `prediction` and `check` give the outcomes for the mix in the form. */
export function startDesign(prediction, check) {
  const section = byId("design");
  reshapeOnPaper(byId("frontier"));
  byId("print").onclick = () => print();
  const outcome = follow({
    regions: [section],
    ask: () =>
      requirement() && [
        route("design"),
        { reference_mix: asSent(reference().mix), ...requirement(), ...enteredOptions(), ...context() },
      ],
    send: withOrWithoutPrices,
    also: () => [state.mix, state.name, state.options, state.reference, prediction(), check()],
    show({ answer: { design, priceErrors } = {}, problem }) {
      placeOptionErrors(problem?.errors ?? priceErrors ?? []);
      byId("design-results").hidden = !design;
      if (design) showDesign(design, priceErrors, assessed(prediction(), check()));
      else fill(byId("design-message"), problem && errorLines(requirementErrors(problem.errors), problem));
    },
  });
  subscribe(() => {
    const ready = Boolean(outcome()?.answer && assessed(prediction(), check()));
    section.hidden = !requirement();
    section.classList.toggle("ready", ready);
    byId("print").disabled = !ready;
  });
}

/** Prices are typed one at a time, and the trial mixes must not go away meanwhile. */
async function withOrWithoutPrices([path, body], signal) {
  try {
    return { design: await post(path, body, signal) };
  } catch (problem) {
    if (!problem.errors?.every(({ field }) => field.startsWith("prices"))) throw problem;
    const objective = body.objective === "cost" ? undefined : body.objective;
    return { design: await post(path, { ...body, objective, prices: undefined }, signal), priceErrors: problem.errors };
  }
}

/** The mix in the form, with as much of a trial mix's shape as its prediction and its check give. */
const assessed = (prediction, check) =>
  prediction?.answer && check?.answer && { ...prediction.answer[0].reference, ...check.answer[0] };

function showDesign(design, priceErrors, current) {
  const choice = (name, trial) => ({ name, trial, load: () => loadProposal(name, trial.mix), loaded: isLoaded(trial) });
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
    priceErrors && unpriced(priceErrors),
  );
  refill(byId("comparison"), comparison(columns, design));
  refill(byId("proving-mixes"), design.plan.length > 0 && plannedMixes(design.plan, "Proving mix"));
  byId("design").classList.toggle("with-trials", trials.length > 0);
  byId("design-plan").hidden = !design.plan.length;
  showFrontier({ start, trials, frontier }, design);
  fill(
    byId("design-basis"),
    basis(design).map((text) => text && paragraph("", text)),
  );
}

function findings(design) {
  const [first, ...others] = design.findings.map((finding) => findingText(finding, design));
  const listed = (title, texts) => texts.length > 0 && [paragraph("", title), list("points", texts.map(capitalised))];
  return [
    paragraph(design.mixes.length ? "" : "warning", first),
    listed(
      design.obstacles.length > 1 ? "These cannot all be kept:" : "What stands in the way:",
      design.obstacles.map(obstacleText),
    ),
    listed("The smallest change that would admit a mix:", design.remedy.map(remedyText)),
    others.length > 0 && paragraph("hint", others.join(" ")),
  ];
}

function unpriced(errors) {
  const names = errors.map(({ field }) => field.split(".")[1]).filter(Boolean);
  const instead = state.options.objective === "cost" ? " Until then these are the mixes of least carbon." : "";
  return paragraph("warning", `Costs need a price for ${materials(names) || "each binder"}.${instead}`);
}
