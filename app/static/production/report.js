// A plant's week, trouble first: alarms by ticket, then each code's conformity and spare binder, then its charts.

import { findingText } from "../design/findings.js";
import { button, byId, details, element, figure, fill, list, paragraph, row, scroller, table } from "../dom.js";
import { NumberField, placeErrors } from "../fields.js";
import { follow } from "../follow.js";
import { AGE, inputNamed } from "../inputs.js";
import { ownPlant } from "../plant/choice.js";
import { inWords } from "../plant/dates.js";
import { shiftLine } from "../plant/review.js";
import { context, derived, route, state, subscribe, update } from "../state.js";
import { amount, brief, digits, headed, interval, signed } from "../units.js";
import { linkTo } from "../views.js";
import { counted, errorLines, grouped, modelInUse, reworded, testName } from "../wording.js";
import { showCharts } from "./charts.js";
import { editCode } from "./codes.js";

const MOST_ROWS = 200;
const MOST_NAMED = 8;
const CONFORMITY = { true: ["likely", "Conforms"], false: ["unlikely", "Does not conform"] };
const RULES = { each_result: "Each result", mean_of_three: "Each mean of three", mean_of_period: "The period’s mean" };

const register = () => derived.plant?.register;
const strength = (mpa) => (mpa === null ? "–" : digits(mpa, "MPa"));
const text = (label) => String(label ?? "–");

export function startProduction() {
  const usual = inputNamed(AGE).default;
  const age = new NumberField({ label: "Specified age", unit: "days" }, (days) => update({ specifiedAgeDays: days }));
  age.control.placeholder = usual;
  byId("report-options").append(age.root);
  byId("since").onchange = ({ target }) => update({ judgedSince: target.value || undefined });
  byId("print-report").onclick = () => print();
  const outcome = follow({
    views: ["production"],
    foremost: true,
    regions: [byId("report-body")],
    ask: () =>
      register() && [
        [
          route("monitor"),
          { ...context(register()), ...specifications(), since: state.judgedSince, age_days: state.specifiedAgeDays },
        ],
      ],
    also: () => [derived.plant],
    show({ answer: [report] = [], problem }) {
      placeErrors({ [AGE]: age }, problem?.errors ?? []);
      byId("report-parts").hidden = !report;
      const ofResults = problem?.errors[0].field.startsWith("plant_tests") && linkTo("results", "Go to the results");
      fill(byId("report-message"), problem && [errorLines(problem.errors, problem), ofResults]);
      if (report) showReport(report);
    },
  });
  subscribe(() => {
    age.show(state.specifiedAgeDays);
    if (document.activeElement !== byId("since")) byId("since").value = state.judgedSince ?? "";
    byId("report").hidden = !register();
    byId("report").classList.toggle("pending", !outcome());
    byId("report-title").textContent = `Production at ${derived.plant?.name}`;
    byId("print-report").disabled = !outcome()?.answer;
  });
}

function specifications() {
  const stated = ownPlant()?.codes.filter(({ specification }) => specification) ?? [];
  const { true: [others] = [], false: byCode = [] } = Object.groupBy(stated, ({ mix_code }) => mix_code === null);
  return {
    specifications: Object.fromEntries(byCode.map(({ mix_code, specification }) => [mix_code, specification])),
    specification: others?.specification,
  };
}

function showReport(report) {
  const { true: alarms = [], false: sound = [] } = Object.groupBy(report.forecasts, ({ alarm }) => alarm);
  const failing = report.mixes.filter(({ conforms }) => conforms === false);
  const judged = report.mixes.filter(({ conforms }) => conforms !== null);
  const count = (number, of) => [
    element("span", { className: number ? "error" : "" }, String(number)),
    element("small", {}, ` of ${of}`),
  ];
  fill(
    byId("report-figures"),
    figure("Alarms", count(alarms.length, counted(report.forecasts.length, "batch awaited", "batches awaited"))),
    figure("Not conforming", count(failing.length, counted(judged.length, "code judged", "codes judged"))),
    figure("Batches", grouped(report.batch_count)),
    report.last_cast_on && figure("Last cast on", inWords(report.last_cast_on)),
  );
  fill(byId("report-warnings"), report.shifts.map(shiftLine), unjudged(), suspects(report));
  fill(
    byId("alarms"),
    alarms.length ? forecasts("Alarms", alarms) : paragraph("", "No batch’s early result gives cause for alarm."),
    sound.length > 0 &&
      details(`${counted(sound.length, "other batch awaits", "other batches await")} the specified age`, false, [
        forecasts("Other batches", sound),
      ]),
  );
  fill(
    byId("conformity"),
    conformity(report.mixes),
    failing.flatMap(breaches),
    unsparing(report.mixes),
    paragraph(
      "hint",
      "Spare binder is what can come out at today’s level. Where it is negative, that much more is needed.",
    ),
    details("The rules, and what sets each code’s spare binder", false, list("points", report.mixes.map(workings))),
  );
  showCharts(report);
  const period = state.judgedSince ? `, judged from ${inWords(state.judgedSince)}` : "";
  fill(
    byId("report-basis"),
    report.findings.map((finding) => paragraph("", findingText(finding))),
    paragraph("", `Of ${report.specimen}s${period}, by ${modelInUse()}. ${report.note}`),
  );
}

/** A result that the report never saw may be the very one that fails. */
function unjudged() {
  const count = ownPlant() ? ownPlant().live.length - ownPlant().judged.length : 0;
  const line = `${counted(count, "result is", "results are")} left out or could not be read, and not judged here. `;
  return count > 0 && paragraph("warning", line, linkTo("results"));
}

const someOf = (names, count = names.length) =>
  names.slice(0, MOST_NAMED).join("; ") + (count > MOST_NAMED ? `; and ${count - MOST_NAMED} more` : "");

function suspects(report) {
  const named = report.suspects.map(
    (suspect) =>
      `${testName(suspect.index, suspect)}, ${amount(suspect.strength_mpa, "MPa")} ` +
      `for ${digits(suspect.expected_mpa, "MPa")} expected`,
  );
  return named.length > 0 && paragraph("warning", `Suspect, and counted until you leave them out: ${someOf(named)}.`);
}

function chance(probability) {
  if (probability === null) return "–";
  return probability < 0.01 ? "under 1 %" : probability > 0.99 ? "over 99 %" : `${Math.round(100 * probability)} %`;
}

function forecasts(name, batches) {
  const strengths = ["Early result", "Usual then", "Forecast", "90 % interval", "Least allowed"];
  const headings = ["Ticket", "Code", "Cast on", "Chance of failing", ...strengths.map((each) => headed(each, "MPa"))];
  const rows = batches
    .slice(0, MOST_ROWS)
    .map((batch) =>
      row(text(batch.batch), [
        batch.mix_code,
        text(batch.cast_on),
        element(
          "b",
          { className: batch.reasons.includes("may_fail") ? "error" : "" },
          chance(batch.probability_of_failing),
        ),
        element(
          "span",
          { className: batch.reasons.includes("low_early_result") ? "error" : "" },
          `${strength(batch.early_strength_mpa)} at ${brief(batch.early_age_days, "days")} d`,
        ),
        strength(batch.early_expected_mpa),
        strength(batch.strength_mpa),
        interval(batch.interval),
        strength(batch.limit_mpa),
      ]),
    );
  return [
    scroller(name, table(headings, rows)),
    batches.length > rows.length && paragraph("hint", `The ${rows.length} riskiest of ${batches.length}.`),
  ];
}

function conformity(mixes) {
  const strengths = ["Mean", "Deviation", "Required mean"].map((name) => headed(name, "MPa"));
  const rows = mixes.map((mix) => {
    const { mix_code, specified, binder_kg_m3: binder, spare_binder_kg_m3: spare } = mix;
    const enter = (what) =>
      ownPlant()
        ? button("Enter", () => editCode(mix_code), { className: "link", ariaLabel: `Enter ${what} of ${mix_code}` })
        : "–";
    const [className, word] = CONFORMITY[mix.conforms] ?? ["", specified ? "Cannot tell" : "No specification"];
    return row(mix_code, [
      element("b", { className }, word),
      spare === null
        ? "–"
        : element(
            "b",
            { className: spare < 0 ? "warning" : "" },
            !mix.spare_binder_suffices && "< ",
            signed(spare, "kg/m³"),
          ),
      specified ?? enter("the specification"),
      String(mix.count),
      ...[mix.mean_mpa, mix.standard_deviation_mpa, mix.required_mean_mpa].map(strength),
      binder === null ? enter("the design") : digits(binder, "kg/m³"),
    ]);
  });
  const headings = [
    "Code",
    "Conformity",
    headed("Spare binder", "kg/m³"),
    "Specified",
    "Results",
    ...strengths,
    headed("Binder", "kg/m³"),
  ];
  return scroller("Each code", table(headings, rows));
}

const demand = ({ code, limit_mpa }) => `${RULES[code]} must reach ${amount(limit_mpa, "MPa")}`;

function breaches({ mix_code, rules }) {
  const named = ({ batches, cast_on, value_mpa }) => {
    const tickets = batches.length > 3 ? `${batches[0]} to ${batches.at(-1)}` : batches.join(", ");
    return `${tickets} gave ${strength(value_mpa)}${cast_on ? ` (${cast_on})` : ""}`;
  };
  return rules
    .filter(({ passed }) => passed === false)
    .map((rule) =>
      paragraph(
        "",
        element("b", { className: "error" }, `${mix_code}: `),
        `${demand(rule)}, but ${someOf(rule.breaches.map(named), rule.breach_count)}.`,
      ),
    );
}

/** Why a code that has both weights and a specification has no figure, or only a bound, for its spare binder. */
function unsparing(mixes) {
  const without = mixes.filter(
    (mix) => mix.specified && mix.binder_kg_m3 && (mix.spare_binder_kg_m3 === null || !mix.spare_binder_suffices),
  );
  return [...Map.groupBy(without, (mix) => mix.spare_binder_note)].map(([note, own]) =>
    paragraph("", element("b", {}, `${own.map((mix) => mix.mix_code).join(", ")}: `), reworded(note)),
  );
}

function workings({ mix_code, rules, spare_binder_note }) {
  const judged = (rule) => {
    const period = rule.first_cast_on ? ` from ${rule.first_cast_on} to ${rule.last_cast_on}` : "";
    const lowest = rule.value_mpa === null ? "" : `; the lowest is ${strength(rule.value_mpa)}`;
    return `${demand(rule)} (${rule.edition}, ${counted(rule.count, "result")}${period})${lowest}. `;
  };
  return [element("b", {}, `${mix_code}: `), rules.map(judged), reworded(spare_binder_note)];
}
