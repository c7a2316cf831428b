// What someone who holds only the printed comparison needs to know.

import { AGE, described, inputNamed, materialLabel, TEMPERATURE } from "../inputs.js";
import { weightsOf } from "../mix/proposals.js";
import { reference, specimen } from "../state.js";
import { brief, quantity, unitName } from "../units.js";
import { inSentence, testsInUse } from "../wording.js";
import { materials } from "./findings.js";
import { enteredOptions } from "./options.js";

export function basis(design) {
  const { mix } = reference();
  const held = weightsOf([design.reference, ...design.mixes, ...design.frontier]).map(({ name }) => name);
  const listed = (title, perKg, unit) => {
    const each = Object.entries(perKg)
      .filter(([name]) => held.includes(`${name}_kg_m3`))
      .map(([name, value]) => `${inSentence(materialLabel(name))} ${brief(value, unit)}`);
    return `${title}, ${unitName(unit)}: ${each.join(", ")}.`;
  };
  const limits = Object.entries(enteredOptions().bounds ?? {}).flatMap(([name, ends]) => {
    const { label, unit } = described(name);
    return Object.entries(ends).map(([end, value]) => `${inSentence(label)} ${end}. ${quantity(value, unit)}`);
  });
  const curing = [AGE, TEMPERATURE].map((name) => quantity(mix[name], inputNamed(name).unit));
  return [
    `Weights in ${unitName("kg/m³")} are for saturated and surface-dry aggregates. Check workability by trial.`,
    `Strengths are for ${specimen()}s after ${curing.join(" at ")}, ` +
      `${testsInUse() ? `corrected by ${testsInUse()}` : "with no plant tests"}. ${design.note}`,
    `Additions searched: ${materials(design.additions) || "none"}. Your limits: ${limits.join(", ") || "none"}.`,
    listed("Carbon factors", design.carbon_factors, "kg CO₂e/kg"),
    design.prices && listed("Prices", design.prices, "per kg"),
  ];
}
