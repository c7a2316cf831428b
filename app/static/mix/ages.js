// The strength of the mix at a second age.

import { byId, figure, fill } from "../dom.js";
import { NumberField, placeErrors } from "../fields.js";
import { follow } from "../follow.js";
import { AGE } from "../inputs.js";
import { context, route, sentMix, state, subscribe, update } from "../state.js";
import { digits, interval, large } from "../units.js";
import { intervalName, isGrave, warningText } from "../wording.js";
import { knowsAges } from "./prediction.js";

export function startAges() {
  const region = byId("second-age-answer");
  const field = new NumberField({ label: "Strength also at", unit: "days" }, (days) => update({ secondAgeDays: days }));
  region.before(field.root);
  subscribe(() => {
    field.show(state.secondAgeDays);
    byId("ages").hidden = !knowsAges();
  });
  follow({
    views: ["predict"],
    regions: [region],
    ask: () =>
      knowsAges() && state.secondAgeDays !== undefined
        ? [[route("predict"), { ...sentMix(), [AGE]: state.secondAgeDays, ...context() }]]
        : null,
    show({ answer: [prediction] = [], problem }) {
      placeErrors({ [AGE]: field }, problem?.errors ?? []);
      const doubt = prediction?.warnings.find((warning) => warning.field === AGE && isGrave(warning));
      if (doubt) field.say("warning", warningText(doubt));
      fill(
        region,
        figure("Median", prediction ? large(digits(prediction.strength_mpa, "MPa"), "MPa") : "–"),
        prediction && figure(intervalName(prediction), large(interval(prediction.interval), "MPa")),
      );
    },
  });
}
