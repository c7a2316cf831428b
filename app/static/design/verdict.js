// Whether the current mix meets the requirement.

import { byId, element, figure, fill, list, paragraph } from "../dom.js";
import { follow } from "../follow.js";
import { context, route, sentMix, state } from "../state.js";
import { digits, large } from "../units.js";
import { capitalised, errorLines } from "../wording.js";
import { findingText, specificationText, strengthDigits } from "./findings.js";
import { placeRequirementErrors, requirement } from "./requirement.js";
import { inMegapascals } from "./specification.js";

const STANDING = { true: ["likely", "Met"], false: ["unlikely", "Not met"], null: ["uncertain", "Open"] };

const verdictWord = (verdict) => element("strong", { className: verdict }, capitalised(verdict));

export const ruleWord = (passed) => element("b", { className: STANDING[passed][0] }, STANDING[passed][1]);

export function startVerdict() {
  const region = byId("verdict");
  return follow({
    views: ["design"],
    regions: [region],
    ask: () => requirement() && [[route("check"), { mix: sentMix(), ...requirement(), ...context() }]],
    also: () => [state.requirement],
    show({ answer: [check] = [], problem }) {
      placeRequirementErrors(problem?.errors ?? []);
      const prompt = paragraph("hint", "Enter a strength to get a verdict on this mix, and trial mixes that meet it.");
      fill(region, check ? verdict(check) : problem ? errorLines(inMegapascals(problem.errors), problem) : prompt);
    },
  });
}

function verdict(check) {
  const { required_mean, unit } = check.requirement;
  const figures = [
    figure("This mix", verdictWord(check.verdict)),
    figure("Required mean", large(strengthDigits(required_mean, unit), "MPa")),
    figure("Predicted mean", large(digits(check.predicted_mean_mpa, "MPa"), "MPa")),
  ];
  const rules = check.rules.map((rule) => [
    ruleWord(rule.passed),
    element("span", {}, findingText(rule), rule.probability_text && ` The probability is ${rule.probability_text}.`),
  ]);
  return [
    element("dl", { className: "figures" }, figures),
    list("rules", rules),
    check.findings.map((finding) => paragraph("", findingText(finding))),
    paragraph("hint", specificationText(check.requirement), " ", check.note),
  ];
}
