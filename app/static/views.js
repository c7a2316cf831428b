// One view for each job. A part of the page lists the views that it belongs to in its `data-views`.

import { button, byId, fill } from "./dom.js";
import { state, update, watch } from "./state.js";

export const VIEWS = {
  predict: "Predict",
  design: "Check and design",
  temperature: "Temperature log",
  results: "Plant results",
  production: "Production",
  spreadsheet: "Spreadsheet",
};

/** Each view is a step in the browser's history, so Back returns to the one before. */
export function openView(view) {
  if (view === state.view) return;
  history.replaceState({ view: state.view }, "");
  history.pushState({ view }, "");
  update({ view });
  scrollTo(0, 0);
}

/** A link that opens `view`. */
export const linkTo = (view, text = VIEWS[view]) => button(text, () => openView(view), { className: "link" });

export function startViews() {
  const tabs = Object.entries(VIEWS).map(([value, name]) => button(name, () => openView(value), { value }));
  fill(byId("views"), tabs);
  addEventListener("popstate", (event) => event.state && update({ view: event.state.view }));
  watch(
    () => [state.view],
    () => {
      document.body.dataset.view = state.view;
      for (const tab of tabs) tab.ariaCurrent = tab.value === state.view ? "page" : null;
      for (const part of document.querySelectorAll("[data-views]")) {
        part.classList.toggle("away", !part.dataset.views.split(" ").includes(state.view));
      }
    },
  );
}
