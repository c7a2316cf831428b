// Send a table of mixes and offer it back with results. It is redone whenever they would change.

import { request } from "../api.js";
import { acceptFiles, button, byId, element, fill, paragraph } from "../dom.js";
import { follow } from "../follow.js";
import { context, retry, route, specimen, update } from "../state.js";
import { counted, modelInUse, testsInUse } from "../wording.js";
import { queryOf, readingNotes, refusalOf } from "./reading.js";

export function startSpreadsheet() {
  const region = byId("sheet-result");
  let file, answers, href;
  let choices = 0;

  function choose(chosen, given = {}) {
    [file, answers] = [chosen, given];
    choices++;
    update();
  }

  acceptFiles([byId("spreadsheet")], byId("sheet-file"), choose);
  follow({
    views: ["spreadsheet"],
    regions: [region],
    ask: () => (file ? { choices, path: `${route("predict")}/batch`, ...context() } : null),
    send({ path, specimen, plant, plant_tests, mix_designs }, signal) {
      const [body, query] = [new FormData(), queryOf(answers)];
      body.set("file", file);
      if (specimen) body.set("specimen", specimen);
      if (plant_tests) body.set("plant_tests", plant_tests.blob);
      if (mix_designs) body.set("mix_designs", mix_designs.blob);
      if (plant) query.set("plant", plant);
      return request(`${path}?${query}`, { body, signal, as: "blob" });
    },
    show({ answer, problem }) {
      URL.revokeObjectURL(href);
      href = answer && URL.createObjectURL(answer.content);
      fill(
        region,
        answer && results(file, answer.headers, href),
        problem && [
          paragraph("error", `${file.name} was not predicted.`),
          refusalOf(problem, answers, (given) => choose(file, given)),
          // A browser will not send a file that has been saved again since it was chosen.
          problem.passing && [
            paragraph("hint", "If the file has changed, choose it again."),
            button("Try again", retry),
          ],
        ],
      );
    },
  });
}

function results(file, headers, href) {
  const [rows, refused] = ["X-Row-Count", "X-Refused-Count"].map((name) => Number(headers.get(name)));
  const suffix = headers.get("Content-Disposition").match(/(\.\w+)"?$/)[1];
  const download = `${file.name.replace(/\.\w+$/, "")}-predicted${suffix}`;
  const summary =
    `${file.name}: ${counted(rows - refused, "row")} predicted for ${specimen()}s, by ${modelInUse()}, ` +
    `with ${testsInUse() || "no plant tests"}. ` +
    "Results are in MPa; read the warnings column beside them.";
  return [
    element(
      "div",
      { className: "tools" },
      paragraph("", summary),
      element("a", { className: "button primary", href, download }, "Download results"),
    ),
    refused && paragraph("warning", `${counted(refused, "row")} refused. The error column says why.`),
    readingNotes({ notes: JSON.parse(headers.get("X-Table-Notes")) }),
  ];
}
