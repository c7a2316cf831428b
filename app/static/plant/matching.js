// Tell which of a table's results a plant has already. A result is its batch or label, its date, its mix and its age.
// Several specimens may share all four, so each kept row answers for one result of the table at most.

import { inOtherForm } from "../forms.js";
import { AGE, described, formOf, hasMix, inputNamed, inputs, TEMPERATURE, valueIn } from "../inputs.js";
import { keyOf } from "./changes.js";
import { isYetToCome } from "./dates.js";

const LABELS = ["batch", "id", "mix_code"];
// A spreadsheet holds 55.956 and shows 56.0. By unit, the most that such rounding moves a value.
const ROUNDING = { MPa: 0.05, "kg/m³": 0.5, "%": 0.05, "°C": 0.5, days: 0.005, "": 0.005 };

const SMALL_KG = 20; // a dose under this is not rounded to whole kilograms

function agree(name, one, other) {
  if (typeof one !== "number" || typeof other !== "number" || LABELS.includes(name)) return keyOf(one) === keyOf(other);
  const { unit } = described(name);
  return Math.abs(one - other) <= ROUNDING[unit] / (unit === "kg/m³" && one < SMALL_KG ? 10 : 1) + 1e-9;
}

/** Where a table has no tickets, the service numbers a mix's batches, as in "C30 #2". That tells none from another. */
function isNumbered({ batch, id, mix_code }) {
  const [, name] = /^(.*?) ?#\d{1,3}(?:\.\d+)?$/.exec(batch) ?? [];
  return name !== undefined && [id, mix_code].map(keyOf).includes(keyOf(name));
}

const ticket = (test) => (isNumbered(test) ? undefined : test.batch);
const label = (test) => keyOf(ticket(test) ?? test.id ?? test.mix_code);
const day = (test) => test.cast_on ?? "";
const age = (test) => valueIn(test, inputNamed(AGE)).toFixed(2);
const strength = (test) => Math.round(10 * test.strength_mpa);
const keyBy = (parts) => (test) => parts.map((part) => part(test)).join("|");
const identity = keyBy([label, day, age]);

function sameMix(one, other) {
  const equal = (input, that = other) => agree(input.name, valueIn(one, input), valueIn(that, input));
  if (!hasMix(one) || !hasMix(other)) {
    const codes = [one, other].map((test) => keyOf(test.mix_code));
    return equal(inputNamed(TEMPERATURE)) && (codes[0] === codes[1] || codes.includes(""));
  }
  const alike = formOf(one) === formOf(other) ? other : inOtherForm(other);
  return inputs.every((input) => input.name === AGE || equal(input, alike));
}

/** One may have been read with fewer labels than the other, or with its ticket as its label. */
function sameLabels(one, other) {
  const [fewer, more] = [one, other]
    .map((test) => [ticket(test), test.id, test.mix_code].map(keyOf).filter(Boolean))
    .sort((first, second) => first.length - second.length);
  return fewer.every((each) => more.includes(each));
}

/** One may have been read with no date, in another year, or with its day and month the other way round. */
function mayBeSameDay(one, other) {
  const swapped = day(one).replace(/-(\d\d)-(\d\d)/, "-$2-$1");
  return !day(one) || !day(other) || swapped === day(other) || day(one).slice(4) === day(other).slice(4);
}

/** The labels that stand for one day's casting, as a ticket does and a mix's name does not. */
function tickets(tests) {
  const byLabel = [...Map.groupBy(tests, label)];
  return new Set(byLabel.filter(([, own]) => own.every((test) => day(test) === day(own[0]))).map(([name]) => name));
}

/**
 * The ways in which a result may be a kept row, surest first. Both must agree in the `parts`, and satisfy `fit`.
 * `repeats` says whether the ways before have shown the table to be mostly a repeat of the record.
 * A `wholesale` way fits by chance now and then, so it counts only if it explains most of what is left.
 */
function ways(rows, tests) {
  const kept = rows.filter((row) => !row.deleted).map((row) => row.test);
  const [keptTickets, newTickets] = [kept, tests].map(tickets);
  const [keptAlike, newAlike] = [kept, tests].map((each) => Map.groupBy(each, identity));
  const isTicket = (test) => label(test) && keptTickets.has(label(test)) && newTickets.has(label(test));
  return {
    unchanged: { parts: [label, day, age, strength], fit: sameMix },
    labelledDifferently: {
      parts: [day, age, strength],
      fit: (old, test) => sameLabels(old, test) && sameMix(old, test),
    },
    datedDifferently: {
      parts: [age, strength],
      fit: (old, test) => mayBeSameDay(old, test) && sameLabels(old, test) && sameMix(old, test),
      wholesale: true,
    },
    mixOrAgeCorrected: { parts: [label, day, strength], fit: (old, test) => label(test) || sameMix(old, test) },
    dateCorrected: {
      parts: [label, age, strength],
      fit: (old, test) => (isTicket(test) || isYetToCome(old)) && sameMix(old, test),
    },
    strengthCorrected: {
      parts: [label, day, age],
      fit(old, test, row, repeats) {
        const isTicketed = ticket(test) !== undefined;
        if (row.deleted || !(sameMix(old, test) || (repeats && isTicketed))) return false;
        if (row.unread || isTicketed || (repeats && day(test) && label(test))) return true;
        // Another batch that looks the same must not replace a result that the table merely lacks.
        const keptCount = keptAlike.get(identity(row.test)).length;
        const isOnly = label(test) && keptCount === 1;
        return newAlike.get(identity(test)).length >= keptCount && (repeats || isOnly || day(test));
      },
    },
  };
}

/** For each of `tests`, the row that it is, or undefined. A row is also known by what it was before a correction. */
function matches(rows, tests) {
  const disuse = (row) => 2 * Boolean(row.deleted) + Boolean(row.left_out);
  const inUseFirst = rows.toSorted((one, other) => disuse(one) - disuse(other));
  const versions = inUseFirst.flatMap((row) => [row.test, row.as_added].filter(Boolean).map((old) => ({ row, old })));
  let matched = Array.from(tests, () => undefined);
  for (const { parts, fit, wholesale } of Object.values(ways(rows, tests))) {
    const taken = new Set(matched.filter(Boolean));
    const [key, before, most] = [keyBy(parts), taken.size, Math.min(rows.length, tests.length)];
    if (before === most) break;
    const free = Map.groupBy(
      versions.filter(({ row }) => !taken.has(row)),
      ({ old }) => key(old),
    );
    const further = tests.map((test, at) => {
      const fits = ({ row, old }) => !taken.has(row) && fit(old, test, row, 2 * before >= most);
      const row = matched[at] ?? free.get(key(test))?.find(fits)?.row;
      if (row) taken.add(row);
      return row;
    });
    if (!wholesale || 2 * (taken.size - before) >= most - before) matched = further;
  }
  return matched;
}

/** The fields in which the table now says something else. What it leaves unsaid, or always said, changes nothing. */
export function differences(test, now, before = now) {
  const stated = [...LABELS, "cast_on", "strength_mpa"].filter((name) => (test[name] ?? null) !== null);
  const value = (each, name) => (inputNamed(name) ? valueIn(each, inputNamed(name)) : each[name]);
  const ofMix = inputs.map(({ name }) => name).filter((name) => hasMix(test) || value(test, name) !== undefined);
  const differs = (name) => [now, before].every((old) => !agree(name, value(test, name), value(old, name)));
  const isRenumbered = (name) => name === "batch" && String(now.batch).startsWith(`${test.batch}.`);
  return [...stated, ...ofMix].filter((name) => differs(name) && !isRenumbered(name));
}

/**
 * A table's `entries`, each `{test}`, by how they stand to the kept `rows`: `new`, `changed`, `same` or `deleted`.
 * Each is `{entry, row, fields, merged}`: the row that it is, the fields that have changed, and any other rows that it
 * replaces. A batch's specimens come apart while one of them strays, and as their mean once that is corrected.
 */
export function compared(rows, entries) {
  const tests = entries.map(({ test }) => test);
  const matched = matches(rows, tests);
  const taken = new Set(matched);
  const unmatched = rows.filter((row) => !row.deleted && !taken.has(row));
  const fellows = Map.groupBy(unmatched, ({ test }) => identity(test));
  const pairs = entries.map((entry, at) => {
    const [row, { test }] = [matched[at], entry];
    const fields = row && differences(test, row.test, row.as_added);
    const namesItsBatch = ticket(test) !== undefined || (label(test) && day(test));
    const others = namesItsBatch && fields?.includes("strength_mpa") ? fellows.get(identity(test)) : [];
    const isOfItsBatch = (other) => !taken.has(other) && keyOf(other.test.batch) === keyOf(row.test.batch);
    const merged = others?.filter((other) => isOfItsBatch(other) && sameMix(other.test, test)) ?? [];
    merged.forEach((other) => taken.add(other));
    return { entry, row, fields, merged };
  });
  const standing = ({ row, fields }) => (!row ? "new" : row.deleted ? "deleted" : fields.length ? "changed" : "same");
  return { new: [], changed: [], same: [], deleted: [], ...Object.groupBy(pairs, standing) };
}

/** The new `entries`, with another number for a batch that has one of the kept `rows`' numbers and is not that batch. */
export function renumbered(entries, rows, knownEntries) {
  const batchOf = keyBy([(test) => test.batch, day]);
  const resultOf = keyBy([batchOf, age]);
  const [held, known] = [
    new Set(rows.map(({ test }) => resultOf(test))),
    new Set(knownEntries.map(({ test }) => batchOf(test))),
  ];
  const clashing = entries.filter(
    ({ test }) => isNumbered(test) && held.has(resultOf(test)) && !known.has(batchOf(test)),
  );
  const others = new Set(clashing.map(({ test }) => batchOf(test)));
  return entries.map(({ test, ...entry }) => ({
    ...entry,
    test: others.has(batchOf(test)) ? { ...test, batch: `${test.batch}.${rows.length}` } : test,
  }));
}
