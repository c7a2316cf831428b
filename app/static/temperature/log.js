// Follow a logger's file: the strength of the mix now, and when it reaches a target.

import { Encoded, outcomeOf, request } from "../api.js";
import { acceptFiles, button, byId, figure, fill, paragraph } from "../dom.js";
import { NumberField, placeErrors, roots } from "../fields.js";
import { follow } from "../follow.js";
import { described } from "../inputs.js";
import { context, route, sentMix, specimen, state, subscribe, update } from "../state.js";
import { columnsAsRead, queryOf, readingNotes, refusalOf } from "../tables/reading.js";
import { brief, digits, interval, large, quantity } from "../units.js";
import { cautions, counted, errorLines, intervalName, modelInUse, testsInUse } from "../wording.js";
import { drawLog } from "./charts.js";

const HOUR_MS = 3_600_000;

let source; // `{file, answers, castAt}`, as the user last gave them
let logged; // the service's reading of that file, with its `log` encoded
let attempt = 0; // only the latest file may take effect

export function startTemperatureLog() {
  const fields = {
    target_mpa: new NumberField(described("target_mpa"), (targetMpa) => update({ targetMpa })),
    later_temperature_c: new NumberField(described("later_temperature_c"), (laterTemperatureC) =>
      update({ laterTemperatureC }),
    ),
  };
  byId("log-options").prepend(...roots(fields));
  acceptFiles([byId("log")], byId("log-file"), (file) => read({ file, answers: {} }));
  byId("log-cast").onchange = ({ target }) => read({ ...source, castAt: target.value });
  subscribe(() => {
    fields.target_mpa.show(state.targetMpa);
    fields.later_temperature_c.show(state.laterTemperatureC);
  });
  follow({
    views: ["temperature"],
    regions: [byId("maturity")],
    ask() {
      const options = { target_mpa: state.targetMpa, later_temperature_c: state.laterTemperatureC };
      return logged && [[route("maturity"), { mix: sentMix(), log: logged.log, ...options, ...context() }]];
    },
    show({ answer: [estimate] = [], problem }) {
      placeErrors(fields, problem?.errors ?? []);
      byId("maturity-parts").hidden = !estimate;
      fill(byId("maturity-message"), problem && errorLines(problem.errors, problem));
      if (estimate) showEstimate(estimate);
    },
  });
}

async function read(given) {
  const [own, say] = [++attempt, (...lines) => fill(byId("log-reading"), lines)];
  [source, logged] = [given, null];
  update();
  say(paragraph("hint", "Reading…"));
  const query = queryOf(given.answers, { cast_at: given.castAt });
  const { answer, problem } = await outcomeOf(request(`${route("temperature-log")}?${query}`, { body: given.file }));
  if (own !== attempt) return;
  const again = (answers) => read({ ...given, answers });
  if (problem) {
    // A browser will not send a file that has been saved again since it was chosen.
    const advice = [
      paragraph("hint", "If the file has changed, choose it again."),
      button("Try again", () => read(given)),
    ];
    const verdict = paragraph(problem.table ? "warning" : "error", `${given.file.name} has not been read yet.`);
    return say(verdict, refusalOf(problem, given.answers, again), problem.passing && advice);
  }
  const { log, ...reading } = answer.content;
  logged = { ...reading, count: log.length, log: new Encoded(log.map((each) => JSON.stringify(each))) };
  byId("log-cast").closest("label").hidden = !logged.cast_at;
  if (logged.cast_at) byId("log-cast").value = logged.cast_at.slice(0, 16);
  say(readingNotes(reading), columnsAsRead(reading, given.answers, again));
  update();
}

/** Hours from casting, with the time on the logger's own clock if it has one. */
function moment(hours) {
  const elapsed = large(String(Math.round(10 * hours) / 10), "hours");
  if (!logged.cast_at) return elapsed;
  const style = {
    weekday: "short",
    day: "numeric",
    month: "short",
    hour: "2-digit",
    minute: "2-digit",
    timeZone: "UTC",
  };
  const time = new Date(Date.parse(`${logged.cast_at.slice(0, 19)}Z`) + hours * HOUR_MS);
  return [elapsed, paragraph("hint", time.toLocaleString("en-GB", style))];
}

function showEstimate(estimate) {
  fill(
    byId("maturity-figures"),
    figure(`Median at the log’s end, as a ${specimen()}`, large(digits(estimate.strength_mpa, "MPa"), "MPa")),
    figure(intervalName(estimate), large(interval(estimate.interval), "MPa")),
    figure("Equivalent age", large(brief(estimate.equivalent_age_days, "days", 3), "days")),
    figure("The log ends at", moment(estimate.hours)),
  );
  fill(byId("maturity-target"), estimate.hours_to_target && target(estimate));
  const sensors = logged.sensors.length > 1 ? `the coldest of ${logged.sensors.length} sensors` : logged.sensors[0];
  const basis =
    `${source.file.name}: ${counted(logged.count, "reading")} of ${sensors}. For ${state.name ? `“${state.name}”` : "the mix in the form"}, by ${modelInUse()}, ` +
    `${testsInUse() ? `corrected by ${testsInUse()}` : "from published data alone"}. ` +
    "Confirm it by a test before forms are stripped or tendons stressed.";
  fill(
    byId("maturity-standing"),
    cautions(estimate).map((text) => paragraph("warning", text)),
    estimate.hours_to_target && paragraph("", outlook(estimate)),
    paragraph("hint", basis),
  );
  drawLog(estimate);
}

function target({ hours, hours_to_target: { target_mpa, median, cautious } }) {
  const when = (name, at) => {
    const tense = at !== null && at <= hours ? "reached" : "reaches";
    return figure(`${name} ${tense} ${quantity(target_mpa, "MPa")}`, at === null ? "Not in time" : moment(at));
  };
  return [when("Cautious: the lower end", cautious), when("Typical: the median", median)];
}

function outlook({ hours, hours_to_target: { target_mpa, cautious, later_temperature_c } }) {
  const strength = quantity(target_mpa, "MPa");
  if (cautious !== null && cautious <= hours) return `By the log’s end, even the lower end has reached ${strength}.`;
  return (
    `Do not count on ${strength} yet: the lower end is short of it. ` +
    `Times after the log assume ${quantity(later_temperature_c, "°C", 3)}.`
  );
}
