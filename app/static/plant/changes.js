// A plant's record, and the changes that can be made to it. docs/page.md describes the record.
// A change names only what it alters, so it can be made to a record that another tab has changed meanwhile.
// It may have any of these parts, where an edit is `{from, to}`, the fields before and after:
//
//   add, remove   rows, with the `specimen` that they are of
//   rows          `{key, row, test}`: an edit of that row, of its test, or of both
//   codes         edits of what is known of a mix code, each with its `mix_code`
//   plant         an edit of the record itself
//   what          its name, if it can be undone

const TAB = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
let keyCount = 0;

/** Keys sort by the time they were made, and no other tab makes the same. */
export const newKey = (now = Date.now()) => `${now.toString(36)}-${TAB}-${(keyCount++).toString(36).padStart(5, "0")}`;

/** Each entry is `{test}`, with `unread`, the text of its cell, if its strength could not be read. */
export function newRows(entries) {
  const now = Date.now();
  return entries.map((entry) => ({ key: newKey(now), left_out: false, ...entry }));
}

/** The edit that gives `fields` the values in `to`. */
export const edit = (fields, to) => ({
  from: Object.fromEntries(Object.keys(to).map((name) => [name, fields?.[name]])),
  to,
});

/** A deleted row stays in the record, so that it does not come back with the next paste. */
export const liveRows = ({ rows }) => rows.filter((row) => !row.deleted);

/** What labels are compared by, as in the service: 27345 is "27345", and C30 is c30. */
export const keyOf = (label) =>
  String(label ?? "")
    .trim()
    .toLowerCase();

/** `{mix_code, design, specification}`, if the record has it. The code null stands for all other codes. */
export const codeEntry = (codes, mixCode) => codes.find((entry) => keyOf(entry.mix_code) === keyOf(mixCode));

/** When `undoing`, a field that has been changed again since is left as it is. */
function altered(fields, { from, to } = {}, undoing) {
  if (!to) return fields;
  const isDue = ([name]) => !undoing || JSON.stringify(fields[name]) === JSON.stringify(from[name]);
  return { ...fields, ...Object.fromEntries(Object.entries(to).filter(isDue)) };
}

const keysOf = (rows) => new Set(rows.map((row) => row.key));

const PARTS = {
  add(record, rows, { specimen }) {
    const held = keysOf(record.rows);
    // Another tab may have given an empty plant the other specimen, and the two must never be pooled.
    const clash = record.specimen !== specimen && liveRows(record).length > 0;
    const added = rows.filter(({ key }) => !held.has(key)).map((row) => (clash ? { ...row, left_out: true } : row));
    // Nor may a deleted row of the other specimen be brought back among these.
    const kept = clash || record.specimen === specimen ? record.rows : [];
    const all = [...kept, ...added].sort((one, other) => (one.key < other.key ? -1 : 1));
    return { specimen: clash ? record.specimen : specimen, rows: all };
  },
  remove(record, rows) {
    const gone = keysOf(rows);
    return { rows: record.rows.filter(({ key }) => !gone.has(key)) };
  },
  rows(record, edits, { undoing }) {
    const byKey = new Map(edits.map((each) => [each.key, each]));
    const edited = (row, each = byKey.get(row.key)) =>
      each ? { ...altered(row, each.row, undoing), test: altered(row.test, each.test, undoing) } : row;
    return { rows: record.rows.map((row) => edited(row)) };
  },
  codes(record, edits, { undoing }) {
    const byCode = new Map(record.codes.map((entry) => [keyOf(entry.mix_code), entry]));
    for (const { mix_code, ...each } of edits) {
      byCode.set(keyOf(mix_code), altered(byCode.get(keyOf(mix_code)) ?? { mix_code }, each, undoing));
    }
    return { codes: [...byCode.values()].filter((entry) => entry.design || entry.specification) };
  },
  plant: (record, each, { undoing }) => altered(record, each, undoing),
};

export const applied = (record, change) =>
  Object.entries(PARTS)
    .filter(([part]) => change[part] && change[part].length !== 0)
    .reduce((before, [part, apply]) => ({ ...before, ...apply(before, change[part], change) }), record);

const reversed = (each) => each && { ...each, from: each.to, to: each.from };

export const inverse = ({ add, remove, specimen, rows, codes, plant }) => ({
  add: remove,
  remove: add,
  specimen,
  rows: rows?.map(({ key, row, test }) => ({ key, row: reversed(row), test: reversed(test) })),
  codes: codes?.map(reversed),
  plant: reversed(plant),
  undoing: true,
});
