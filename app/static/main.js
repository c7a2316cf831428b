// Learn what the service offers, then start each part of the page.

import { get, outcomeOf } from "./api.js";
import { startBatch } from "./design/batch.js";
import { startDesign } from "./design/design.js";
import { startOptions } from "./design/options.js";
import { startRequirement } from "./design/requirement.js";
import { startVerdict } from "./design/verdict.js";
import { button, byId, fill, ignoreSecondClicks } from "./dom.js";
import { startHeader } from "./header.js";
import { learn } from "./inputs.js";
import { startAges } from "./mix/ages.js";
import { startForm } from "./mix/form.js";
import { startPrediction } from "./mix/prediction.js";
import { startSweeps } from "./mix/sweeps.js";
import { startChoice } from "./plant/choice.js";
import { startEntry } from "./plant/entry.js";
import { startGrid } from "./plant/grid.js";
import { startIntake } from "./plant/intake.js";
import { openLedger } from "./plant/ledger.js";
import { startPlan } from "./plant/plan.js";
import { startReview } from "./plant/review.js";
import { startTools } from "./plant/tools.js";
import { startCodes } from "./production/codes.js";
import { startProduction } from "./production/report.js";
import { startSpreadsheet } from "./tables/spreadsheet.js";
import { startTemperatureLog } from "./temperature/log.js";
import { startViews } from "./views.js";
import { keepVisit, openVisit } from "./visit.js";

async function offered() {
  const [{ models }, { components }] = await Promise.all([get("models"), get("openapi.json")]);
  const { answer } = await outcomeOf(get(`plants/${models[0].family}`));
  return { models, schemas: components.schemas, served: answer?.plants ?? [] };
}

const [{ answer, problem }] = await Promise.all([outcomeOf(offered()), openLedger()]);

if (problem) {
  fill(
    byId("notice"),
    problem.message,
    button("Try again", () => location.reload()),
  );
} else {
  learn(answer.models);
  // Each part is updated after those that it builds on, and asks the service in this order.
  startViews();
  startChoice(answer.served);
  startTools();
  startHeader();
  startForm();
  startRequirement(answer.schemas);
  startOptions(answer.schemas);
  startBatch();
  const prediction = startPrediction();
  const check = startVerdict();
  const review = startReview();
  startAges();
  startSweeps(review);
  startDesign(prediction, check);
  startPlan();
  startGrid(prediction, review);
  startEntry(prediction);
  startIntake();
  startCodes(answer.schemas);
  startProduction();
  startTemperatureLog();
  startSpreadsheet();
  ignoreSecondClicks();
  keepVisit();
  openVisit();
  document.querySelector("main").hidden = byId("choices").hidden = byId("model-line").hidden = false;
}
