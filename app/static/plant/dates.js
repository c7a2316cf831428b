// Casting dates as they are typed. The service reads them, so whatever may be pasted may be typed.

import { outcomeOf, request } from "../api.js";
import { button, paragraph, tools } from "../dom.js";
import { route } from "../state.js";

const DAY_MS = 86_400_000;

/** A day is allowed, since it is already tomorrow somewhere. */
export const isYetToCome = ({ cast_on }) => Date.parse(cast_on) > Date.now() + DAY_MS;

export const inWords = (date) => new Date(date).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });

/** The dates that `text` may stand for, day first and month first. */
async function readings(text) {
  if (new Date(text).toJSON()?.slice(0, 10) === text) return { dates: [text] };
  const body = window.Papa.unparse([
    ["cast_on", "mix_code", "age_days", "strength_mpa"],
    [text, "any", 28, 30],
  ]);
  const read = (order) => outcomeOf(request(`${route("plant-tests")}?column=cast_on=cast_on:${order}`, { body }));
  const outcomes = await Promise.all(["dmy", "mdy"].map(read));
  const dates = outcomes.map(({ answer }) => answer?.content.plant_tests[0]?.cast_on).filter(Boolean);
  return { dates: [...new Set(dates)], failure: outcomes.find(({ problem }) => problem?.passing)?.problem.message };
}

/** Call `onDate` with the ISO date that `text` stands for. Until then `say` gets what is wrong, or a question. */
export async function readDate(text, say, onDate) {
  const { dates, failure } = await readings(text);
  if (failure || !dates.length) {
    say(paragraph("error", `“${text}” was not taken as a date. ${failure ?? "Write it as 31/03/2026 or 2026-03-31."}`));
  } else if (dates.length > 1) {
    const choices = dates.map((date) => button(inWords(date), () => onDate(date)));
    say(tools(paragraph("warning", `Which date is “${text}”?`), choices));
  } else onDate(dates[0]);
}
