// A plant's record, and the changes that can be made to it. docs/page.md describes the record.
// Each change names only what it alters, so it can be made to a record that another tab has changed meanwhile.

const TAB = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
let keyCount = 0;

/** Keys sort by the time they were made, and no other tab makes the same. */
export const newKey = (now = Date.now()) => `${now.toString(36)}-${TAB}-${(keyCount++).toString(36).padStart(5, "0")}`;

export function newRows(tests) {
  const now = Date.now();
  return tests.map((test) => ({ key: newKey(now), test, left_out: false }));
}

/** With `undoing`, a field that has been changed again since is left as it is. */
function altered(fields, { from, to, undoing }) {
  const due = Object.entries(to).filter(([name]) => !undoing || fields[name] === from[name]);
  return { ...fields, ...Object.fromEntries(due) };
}

const withRow = (record, key, change) => ({
  ...record,
  rows: record.rows.map((row) => (row.key === key ? change(row) : row)),
});

const keysOf = (rows) => new Set(rows.map((row) => row.key));

const KINDS = {
  add(record, { rows, specimen }) {
    const held = keysOf(record.rows);
    // Another tab may have given an empty plant the other specimen, and the two must never be pooled.
    const clash = held.size > 0 && record.specimen !== specimen;
    const added = rows.filter(({ key }) => !held.has(key)).map((row) => (clash ? { ...row, left_out: true } : row));
    const all = [...record.rows, ...added].sort((one, other) => (one.key < other.key ? -1 : 1));
    return { ...record, specimen: clash ? record.specimen : specimen, rows: all };
  },
  remove(record, { rows }) {
    const gone = keysOf(rows);
    return { ...record, rows: record.rows.filter(({ key }) => !gone.has(key)) };
  },
  correct: (record, change) =>
    withRow(record, change.key, (row) => ({ as_added: row.test, ...row, test: altered(row.test, change) })),
  mark: (record, change) => withRow(record, change.key, (row) => altered(row, change)),
  set: altered,
};

export const applied = (record, change) => KINDS[change.kind](record, change);

export function inverse(change) {
  const kind = { add: "remove", remove: "add" }[change.kind] ?? change.kind;
  return { ...change, kind, from: change.to, to: change.from, undoing: true };
}
