// The choices that govern the whole page, and the line on the model.

import { byId, fill, options, radios } from "./dom.js";
import { models } from "./inputs.js";
import { derived, plantSpecimen, specimen, state, update, watch } from "./state.js";
import { reworded } from "./wording.js";

export function startHeader() {
  const specimens = Object.entries({ cylinder: "Cylinder", cube: "Cube" });
  const markSpecimen = radios(byId("specimen"), specimens, (chosen) => update({ specimen: chosen }));
  const markUnits = radios(byId("units"), Object.entries({ si: "SI", us: "US" }), (units) => update({ units }));
  const family = fill(byId("family"), options(models.map((model) => [model.family, model.material])));
  family.onchange = () => update({ family: family.value });
  const date = () =>
    (byId("printed-on").textContent = `Printed ${new Date().toLocaleDateString("en-GB", { dateStyle: "long" })}`);
  date();
  addEventListener("beforeprint", date);

  watch(
    () => [derived.model, specimen(), plantSpecimen(), state.units],
    () => {
      const { model } = derived;
      markSpecimen(specimen(), Boolean(plantSpecimen()));
      markUnits(state.units);
      family.value = model.family;
      byId("specimen").title = plantSpecimen() ? "Set by the plant’s results" : "";
      byId("model-summary").textContent = reworded(model.summary);
      byId("model-version").textContent = `${model.material}: ${model.algorithm}, ${model.recipe}, ${model.version}`;
      byId("model-card").href = `static/card.html#${model.family}`;
    },
  );
}
