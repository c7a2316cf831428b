// Show a model's card, which the service gives as Markdown.

import { outcomeOf, request } from "./api.js";
import { byId, element, fill, paragraph } from "./dom.js";

const family = encodeURIComponent(location.hash.slice(1));
const { answer, problem } = await outcomeOf(request(`models/${family}/card`, { as: "text" }));

if (problem) fill(byId("card"), paragraph("error", problem.message));
else {
  // A card can quote a user's own table. With `html` off, markup in it stays text.
  const markdown = window.markdownit({ html: false }).disable("image");
  // A column's alignment would be an inline style, which the Content-Security-Policy forbids.
  Object.assign(markdown.renderer.rules, { th_open: () => "<th>", td_open: () => "<td>" });
  byId("card").innerHTML = markdown.render(answer.content);
  for (const table of document.querySelectorAll("table")) {
    const scroller = element("div", { className: "scroller", tabIndex: 0 });
    table.replaceWith(scroller);
    scroller.append(table);
  }
}
