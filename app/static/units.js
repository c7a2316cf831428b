// Show SI values in the chosen units. A quantity is named by its SI unit.

import { element } from "./dom.js";
import { state } from "./state.js";

const MPA_PER_PSI = 0.006894757293168;
const KG_M3_PER_LB_YD3 = 0.593276421;
const KG_PER_LB = 0.45359237;
const M3_PER_YD3 = 0.764554857984;

// `size` is the US unit in SI. Negative decimals round to tens.
const US = {
  MPa: { name: "psi", size: MPA_PER_PSI, decimals: -1 },
  "kg/m³": { name: "lb/yd³", size: KG_M3_PER_LB_YD3, decimals: 1 },
  "kg CO₂e/m³": { name: "lb CO₂e/yd³", size: KG_M3_PER_LB_YD3, decimals: 0 },
  "kg CO₂e/kg": { name: "lb CO₂e/lb", size: 1 },
  "°C": { name: "°F", size: 5 / 9, zero: 32, decimals: 0 },
  "m³": { name: "ft³", size: 1 / 27, decimals: 2 }, // a yield: of the weights for 1 m³, or for 1 yd³
  kg: { name: "lb", size: KG_PER_LB },
  L: { name: "ft³", size: (1000 * M3_PER_YD3) / 27 },
  "per kg": { name: "per lb", size: 1 / KG_PER_LB },
  "per m³": { name: "per yd³", size: 1 / M3_PER_YD3, decimals: 2 },
};
const SI_DECIMALS = { MPa: 1, "kg/m³": 1, "kg CO₂e/m³": 0, "m³": 3, "per m³": 2, "%": 1, "": 3 };

function chosen(unit, units = state.units) {
  return { zero: 0, ...((units === "us" && US[unit]) || { name: unit, size: 1, decimals: SI_DECIMALS[unit] }) };
}

export const unitName = (unit) => chosen(unit).name;

export function fromSi(value, unit, units) {
  const { size, zero } = chosen(unit, units);
  return value / size + zero;
}

export function toSi(value, unit, units) {
  const { size, zero } = chosen(unit, units);
  return significant((value - zero) * size, 12);
}

export const significant = (value, digits) => Number(value.toPrecision(digits));

/** An input: no trailing zeros. */
export const brief = (value, unit, digits = 4) => String(significant(fromSi(value, unit), digits));

/** A result: fixed decimals, so that columns line up. */
export function digits(value, unit) {
  const { decimals } = chosen(unit);
  if (decimals === undefined) return brief(value, unit);
  const step = 10 ** -decimals;
  return (Math.round(fromSi(value, unit) / step) * step).toFixed(Math.max(decimals, 0)).replace("-", "−");
}

export const signed = (value, unit) => `${value > 0 ? "+" : ""}${digits(value, unit)}`;

/** A mass to weigh out, in kg: to 10 g, or to 1 g where it is small. */
export const weighed = (kg) => fromSi(kg, "kg").toFixed(kg < 1 ? 3 : 2);

export const withUnit = (text, unit) => `${text} ${unitName(unit)}`.trim();

export const amount = (value, unit) => withUnit(digits(value, unit), unit);

export const quantity = (value, unit, digits) => withUnit(brief(value, unit, digits), unit);

/** The "min" or "max" `end` of a range, rounded inward, so that typing it gives a value inside. */
export function limit(value, unit, end) {
  const exact = significant(fromSi(value, unit), 10);
  const nearest = significant(exact, 4);
  if (end === "min" ? nearest >= exact : nearest <= exact) return String(nearest);
  const step = 10 ** (Math.floor(Math.log10(Math.abs(exact))) - 3);
  return String(significant(nearest + (end === "min" ? step : -step), 4));
}

export const range = ({ min, max }, unit) => withUnit(`${limit(min, unit, "min")}–${limit(max, unit, "max")}`, unit);

export const headed = (label, unit) => (unit ? `${label}, ${unitName(unit)}` : label);

export const interval = ({ lower_mpa, upper_mpa }) => `${digits(lower_mpa, "MPa")}–${digits(upper_mpa, "MPa")}`;

/** A large number with its unit in small type. */
export const large = (text, unit) => [text, " ", element("small", {}, unitName(unit))];
