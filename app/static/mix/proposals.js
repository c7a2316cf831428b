// What the mixes that the service proposes, to try or to test, have in common on the page.

import { button } from "../dom.js";
import { blank, formOf, inputsOf } from "../inputs.js";
import { loadProposal, state } from "../state.js";

/** Whether the form holds this assessed mix, in either form. */
export function isLoaded(assessed) {
  const form = formOf(state.mix);
  return inputsOf(form).every((input) => {
    const [proposed, entered] = [assessed[form], state.mix].map((mix) =>
      input.name in mix ? mix[input.name] : blank(input),
    );
    return typeof proposed === "number" && entered !== null
      ? Math.abs(proposed - entered) < 1e-5
      : proposed === entered;
  });
}

/** Put an assessed mix in the form, as weights or as ratios, whichever the form has. */
export const loadAssessed = (name, assessed) => loadProposal(name, assessed[formOf(state.mix)]);

export const loadButton = ({ name, loaded, load }) =>
  button(loaded ? "Loaded" : "Load", load, {
    id: `load-${name.replaceAll(" ", "-")}`,
    ariaLabel: `${loaded ? "Loaded" : "Load"} ${name}`,
    className: loaded ? "small primary" : "small",
  });

/** The batch weights to list for these assessed mixes: all but the additions that none of them holds. */
export const weightsOf = (mixes) =>
  inputsOf("weights").filter(
    ({ name, unit, material }) => unit === "kg/m³" && (!material || mixes.some(({ weights }) => weights[name] > 0)),
  );
