// The choices that govern the whole page, and the line on the model.

import { byId, fill, options, radios } from "./dom.js";
import { models } from "./inputs.js";
import { derived, plant, specimen, state, subscribe, update } from "./state.js";
import { amount } from "./units.js";
import { counted, inSentence } from "./wording.js";

export function startHeader() {
  const specimens = Object.entries({ cylinder: "Cylinder", cube: "Cube" });
  const markSpecimen = radios(byId("specimen"), specimens, (chosen) => update({ specimen: chosen }));
  const markUnits = radios(byId("units"), Object.entries({ si: "SI", us: "US" }), (units) => update({ units }));
  const choices = models.map(({ family, material }) => [family, `Always that for ${inSentence(material)}`]);
  const family = fill(byId("family"), options([["", "Chosen to suit the mix"], ...choices]));
  family.onchange = () => update({ family: family.value || null });
  const date = () =>
    (byId("printed-on").textContent = `Printed ${new Date().toLocaleDateString("en-GB", { dateStyle: "long" })}`);
  date();
  addEventListener("beforeprint", date);
  // Links to fragments would replace the mix in the address.
  for (const link of document.querySelectorAll("nav button")) {
    link.onclick = () => {
      byId(link.value).scrollIntoView();
      byId(link.value).focus({ preventScroll: true });
    };
  }

  subscribe(() => {
    const { model } = derived;
    markSpecimen(specimen(), Boolean(plant()?.specimen));
    markUnits(state.units);
    family.value = state.family === model.family ? model.family : "";
    byId("specimen").title = plant()?.specimen ? "Set by the plant’s results" : "";
    byId("model-summary").textContent = state.units === "si" ? model.summary : summary(model);
    byId("model-version").textContent = `${model.algorithm}, ${model.recipe}, ${model.version}`;
    byId("model-card").href = `static/card.html#${model.family}`;
  });
}

/** The model's own summary is in MPa. */
function summary({ sources, metrics }) {
  const trained = counted(
    sources.reduce((sum, { rows }) => sum + rows, 0),
    "result",
  );
  const miss = amount(metrics.rmse_mpa, "MPa");
  return `Trained on ${trained}. On ${metrics.held_out} that it has not seen, it misses by about ${miss} (RMSE).`;
}
