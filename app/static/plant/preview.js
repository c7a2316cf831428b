// What a table would change in a plant, shown before anything is added, and the change that the user accepts.

import { button, details, element, figure, list, options, paragraph, row, scroller, table, tools } from "../dom.js";
import { specificationName } from "../design/specification.js";
import { described, hasMix, inputNamed, valueIn } from "../inputs.js";
import { quantity } from "../units.js";
import { counted, grouped, inSentence, resultText } from "../wording.js";
import { codeEntry, edit, newRows } from "./changes.js";
import { ownPlant } from "./choice.js";
import { isYetToCome } from "./dates.js";
import { compared, differences, renumbered } from "./matching.js";

const MOST_LISTED = 100;
const CHOICES = { replace: "Take the table’s", keep: "Keep the plant’s", both: "Keep both" };

/** `read` is the answer of /plant-tests. `onAccept` gets the change, with a `summary` of it in words. */
export function preview(read, { specimen, onAccept, onCancel }) {
  const { rows = [], codes = [], name, specimen: held } = ownPlant() ?? {};
  const entries = entriesOf(read);
  const results = compared(held === specimen ? rows : [], entries);
  const codeEdits = codeEditsOf(codes, read);
  const choices = results.changed.slice(0, MOST_LISTED).map(({ row: { test } }) => {
    const ariaLabel = `What to do with ${resultText(test)}`;
    return element("select", { ariaLabel }, options(Object.entries(CHOICES)));
  });
  const hasNews = results.new.length + results.changed.length + codeEdits.length > 0;
  const accept = button("Add to the plant", () => onAccept(change()), { className: "primary", disabled: !hasNews });
  const repeats = element("input", { type: "checkbox" });
  repeats.onchange = () => (accept.disabled = !hasNews && !repeats.checked);

  function change() {
    const chosen = Object.groupBy(results.changed, (pair, at) => choices[at]?.value ?? "replace");
    const known = repeats.checked ? [...results.same, ...results.deleted] : [];
    const [fresh, replacing] = [[...results.new, ...(chosen.both ?? []), ...known], chosen.replace ?? []];
    const kept = [...replacing, ...(chosen.keep ?? []), ...(repeats.checked ? [] : results.same)];
    const [freshEntries, keptEntries] = [fresh, kept].map((pairs) => pairs.map(({ entry }) => entry));
    const add = newRows(renumbered(freshEntries, rows, keptEntries));
    const [revisions, remove] = [replacing.map(revision), replacing.flatMap(({ merged }) => merged)];
    const summary = [
      add.length && counted(add.length, "new result"),
      revisions.length && counted(revisions.length, "changed result"),
      codeEdits.length && `the design or specification of ${counted(codeEdits.length, "code")}`,
    ].filter(Boolean);
    const text = summary.join(", ") || "nothing";
    return { add, remove, specimen, rows: revisions, codes: codeEdits, summary: text, what: `adding ${text}` };
  }

  const counts = { New: results.new, Changed: results.changed, "The same": results.same };
  if (results.deleted.length) counts["Deleted before"] = results.deleted;
  const knownCount = results.same.length + results.deleted.length;
  const changes = choices.map((choice, at) => changeRow(results.changed[at], choice));
  return element(
    "div",
    { id: "preview" },
    element("h3", {}, `Before anything is added to ${name ? `“${name}”` : "a new plant"}`),
    entries.length > 0 &&
      element(
        "dl",
        { className: "figures" },
        Object.entries(counts).map(([title, { length }]) => figure(title, grouped(length))),
      ),
    !hasNews && paragraph("", "The table holds nothing new."),
    cautions([...results.new, ...results.changed].map(({ entry }) => entry)),
    changes.length > 0 && scroller("Changed results", table(["Result", "Change", "What to do"], changes)),
    results.changed.length > MOST_LISTED &&
      paragraph("hint", `The other ${results.changed.length - MOST_LISTED} take the table’s values.`),
    listed("New results", results.new, ({ entry }) => resultText(entry.test)),
    listed("Results that you deleted, which stay out", results.deleted, ({ entry }) => resultText(entry.test)),
    listed("Designs and specifications", codeEdits, codeText, codeEdits.some(replacesAny)),
    tools(
      accept,
      button("Cancel", onCancel),
      knownCount > 0 &&
        element("label", { className: "tick" }, repeats, "The known ones are further tests: add them too"),
    ),
  );
}

/** A result whose strength could not be read gets a row too, where it can be corrected. */
function entriesOf({ plant_tests, lines, left_out }) {
  const unread = left_out.filter(({ test }) => test);
  return [
    ...plant_tests.map((test, at) => [lines[at], { test }]),
    ...unread.map(({ line, test, value }) => [line, { test: { ...test, strength_mpa: null }, unread: value }]),
  ]
    .sort(([one], [other]) => one - other)
    .map(([, entry]) => entry);
}

function cautions(entries) {
  const [unread, future] = [entries.filter((entry) => entry.unread), entries.filter(({ test }) => isYetToCome(test))];
  return [
    unread.length > 0 && `${counted(unread.length, "result")} could not be read, and will get a row to correct.`,
    future.length > 0 &&
      `${counted(future.length, "result")} with a casting date that is yet to come, such as ${resultText(future[0].test)}.`,
  ].map((text) => text && paragraph("warning", text));
}

function listed(title, items, text, open = false) {
  const more = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  const lines = [...items.slice(0, MOST_LISTED).map(text), ...more];
  return items.length > 0 && details(`${title} (${items.length})`, open, list("notes", lines));
}

/** The row now stands as the table has it, so a later table is compared with that. */
function revision({ entry: { test }, row: kept, fields }) {
  const to = Object.fromEntries(fields.map((name) => [name, test[name]]));
  const asAdded = kept.as_added && { ...kept.as_added, ...to };
  return { key: kept.key, test: edit(kept.test, to), row: edit(kept, { as_added: asAdded }) };
}

function changeRow({ entry, row: kept, fields, merged }, choice) {
  const shown = (test, name) => {
    const value = (inputNamed(name) ? valueIn(test, inputNamed(name)) : test[name]) ?? "none";
    return typeof value === "number" && described(name).unit ? quantity(value, described(name).unit) : value;
  };
  const gainsWeights = hasMix(entry.test) && !hasMix(kept.test);
  const lines = fields
    .filter((name) => !gainsWeights || !inputNamed(name))
    .map((name) =>
      element("div", {}, `${described(name).label}: ${shown(kept.test, name)} → ${shown(entry.test, name)}`),
    );
  const others = merged.map(({ test, unread }) => (test.strength_mpa === null ? unread : shown(test, "strength_mpa")));
  const remarks = [
    gainsWeights && "It gains its own weights.",
    others.length > 0 && `It also replaces ${others.join(", ")}.`,
    kept.left_out && "It stays left out.",
  ];
  return row(resultText(kept.test), [[lines, remarks.filter(Boolean).join(" ")], choice]);
}

/** A table may give a specification's strength alone, so exposure classes that were entered here stay. */
function codeEditsOf(codes, { mix_designs = [], specifications = {}, specification }) {
  const designs = mix_designs.map(({ mix_code, ...design }) => {
    const kept = codeEntry(codes, mix_code)?.design;
    return [mix_code, (!kept || differences(design, kept).length > 0) && { design }];
  });
  const specified = [...Object.entries(specifications), ...(specification ? [[null, specification]] : [])].map(
    ([mix_code, stated]) => {
      const kept = codeEntry(codes, mix_code)?.specification;
      const { specified_strength_mpa, specified_strength_psi, ...others } = kept?.code === stated.code ? kept : {};
      const isKept = kept && specificationName(kept) === specificationName({ ...others, ...stated });
      return [mix_code, !isKept && { specification: { ...others, ...stated } }];
    },
  );
  const byCode = Map.groupBy(
    [...designs, ...specified].filter(([, to]) => to),
    ([mix_code]) => mix_code && String(mix_code),
  );
  return [...byCode].map(([mix_code, parts]) => ({
    mix_code,
    ...edit(codeEntry(codes, mix_code), Object.assign({}, ...parts.map(([, to]) => to))),
  }));
}

const replacesAny = ({ from }) => Object.values(from).some(Boolean);

function codeText({ mix_code, from, to }) {
  const changed = from.design && differences(to.design, from.design).map((name) => inSentence(described(name).label));
  const before = from.specification ? `${specificationName(from.specification)} → ` : "";
  const parts = [
    to.design && (changed ? `another ${changed.join(", ")}` : "its design"),
    to.specification && before + specificationName(to.specification),
  ];
  return `${mix_code ?? "All other codes"}: ${parts.filter(Boolean).join("; ")}`;
}
