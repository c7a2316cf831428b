// Call the service. Addresses are relative, so the page works behind a path prefix.

import { anotherKey, currentKey } from "./key.js";

const ROOT = new URL("..", import.meta.url);
const BUSY_ATTEMPTS = 4;
const PATIENCE_MS = 120_000;

/** A refusal or a failure. `passing` means that asking again may work, and `table` is a question about a table. */
class Problem extends Error {
  constructor({ errors, table }, passing) {
    super(errors[0].message);
    Object.assign(this, { errors, table, passing });
  }
}

/** A long list that many requests carry. It is joined once from its items' JSON, and compares by its serial number. */
export class Encoded {
  static #count = 0;
  #serial = ++Encoded.#count;

  constructor(texts) {
    this.blob = new Blob([`[${texts.join()}]`]);
  }

  toJSON() {
    return this.#serial;
  }
}

const failure = (message) => new Problem({ errors: [{ field: "", message }] }, true);

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Resolves to the headers and content of a good answer. Anything else throws a `Problem`. */
export async function request(path, { body, type, signal, as = "json" } = {}) {
  let response;
  try {
    for (let attempt = 1; ; attempt++) {
      const key = currentKey();
      response = await fetch(new URL(path, ROOT), {
        method: body === undefined ? "GET" : "POST",
        headers: { ...(type && { "Content-Type": type }), ...(key && { Authorization: `Bearer ${key}` }) },
        signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)].filter(Boolean)),
        body,
      });
      if (response.ok) return { headers: response.headers, content: await response[as]() };
      if (response.status === 401 && (await anotherKey(key))) continue;
      if (response.status !== 503 || attempt >= BUSY_ATTEMPTS) break;
      await pause(1000 * Math.min(Number(response.headers.get("Retry-After")) || 1, 10));
    }
  } catch {
    throw failure("The service cannot be reached. Check that it is running.");
  }
  if (response.status === 401) throw failure("This service needs a key.");
  const problem = await response.json().catch(() => ({})); // a proxy's error page is not JSON
  if (!problem.errors?.length) throw failure(`The service answered with error ${response.status}.`);
  throw new Problem(problem, response.status >= 500);
}

export const get = async (path) => (await request(path)).content;

/** Any of the `fields` may be `Encoded`. */
export async function post(path, fields, signal) {
  const members = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .flatMap(([name, value], at) => [at ? "," : "", `"${name}":`, value?.blob ?? JSON.stringify(value)]);
  const parts = ["{", ...members, "}"];
  const body = parts.some((part) => part instanceof Blob) ? new Blob(parts) : parts.join("");
  return (await request(path, { body, type: "application/json", signal })).content;
}

export async function outcomeOf(pending) {
  try {
    return { answer: await pending };
  } catch (problem) {
    if (problem instanceof Problem) return { problem };
    throw problem;
  }
}
