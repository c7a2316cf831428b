// Keep part of the page in step with the service's answer to the current inputs, and to no earlier ones.

import { outcomeOf, pause, post } from "./api.js";
import { derived, plant, state, subscribe, update, watch } from "./state.js";

const TYPING_MS = 80;
// With a long history each request costs the service tens of milliseconds. The strength then goes first and alone,
// and the rest one at a time, once the user pauses.
const LONG_HISTORY = 500;
const LONG_TYPING_MS = 300;

let foremostAnswered, queue;

const postEach = (requests, signal) => Promise.all(requests.map(([path, body]) => post(path, body, signal)));

/**
 * After each change of state, `ask` gives the question: a list of `[path, body]` unless `send` takes something else,
 * or null. It is sent once one of `views` is open. `show` gets `{answer}`, `{problem}`, or `{}` for no question, and
 * again when the units or anything in `also` change. Until then `regions` are marked busy, and the stylesheet takes
 * their old figures off the screen. A `foremost` question waits for nothing, and a `last` one for all others.
 * Returns a function that gives the same outcome, or undefined while it is awaited.
 */
export function follow({ views, regions, ask, show, also = () => [], send = postEach, foremost, last }) {
  let asked, retries, outcome, sending;
  const isOpen = () => views.includes(state.view);

  async function answerTo(question, signal) {
    const go = () => (signal.aborted ? undefined : outcomeOf(send(question, signal)));
    if (foremost) return (foremostAnswered = go());
    const long = plant()?.count > LONG_HISTORY;
    await pause(long ? LONG_TYPING_MS * (last ? 2 : 1) : TYPING_MS);
    return long ? (queue = Promise.allSettled([queue, foremostAnswered]).then(go)) : go();
  }

  subscribe(async () => {
    const question = ask() ?? null;
    const key = JSON.stringify(question);
    if (key !== asked || (outcome?.problem && retries !== derived.retries)) {
      sending?.abort();
      [asked, retries, outcome, sending] = [key, derived.retries, question ? undefined : {}, null];
    }
    if (outcome || sending || !isOpen()) return;
    const { signal } = (sending = new AbortController());
    const result = await answerTo(question, signal);
    if (signal.aborted) return;
    outcome = result;
    update(); // other parts may build on this answer
  });

  watch(
    () => [outcome, isOpen(), state.units, ...also()],
    () => {
      if (outcome && isOpen()) show(outcome);
      for (const region of regions) region.ariaBusy = String(!outcome && isOpen());
    },
  );
  return () => outcome;
}
