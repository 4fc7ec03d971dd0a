/** Numbers as people read them. */

/** @import { Estimate } from "./server/schema.js" */

const DIGITS = 6;
const MOST_DIGITS = 13;
export const DEFAULT_LEVEL = 0.95;

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} value */
export function whole(value) {
  return Math.round(value).toLocaleString("en");
}

/** @param {number | null | undefined} level An interval's, if the request gave one. */
export function levelPercent(level) {
  return `${Number((100 * (level ?? DEFAULT_LEVEL)).toPrecision(DIGITS))}%`;
}

/**
 * Three digits at most.
 * @param {number} value
 */
export function brief(value) {
  return String(Number(value.toPrecision(3)));
}

/**
 * R², with enough places to tell it from 1.
 * @param {number} value
 */
export function rSquared(value) {
  const places = Math.min(Math.max(1 - magnitude(Math.abs(1 - value)), 3), 8);
  return value.toFixed(places).replace("-", "−");
}

/**
 * A share to two digits, however small it is.
 * @param {number} share
 */
export function roughPercent(share) {
  return `${significant(100 * share, 2)}%`;
}

/**
 * The best fit, to six digits, or more if its interval is narrower than that.
 * @param {Estimate} quantity
 */
export function estimate(quantity) {
  if (quantity.estimate === null) return "–";
  return significant(quantity.estimate, Math.max(DIGITS, digitsKnown(quantity.estimate, quantity)));
}

/**
 * The best fit, rounded to its uncertainty if that is known.
 * @param {Estimate} quantity
 */
export function rounded(quantity) {
  const { estimate: value, low, high } = quantity;
  if (value === null || low === null || high === null) return estimate(quantity);
  return significant(value, digitsKnown(value, quantity));
}

/**
 * An interval in which a missing end is no bound.
 * @param {Estimate} quantity
 */
export function openInterval(quantity) {
  const { low, high } = quantity;
  if (low !== null && high !== null) return interval(quantity);
  if (low !== null) return `${significant(low, DIGITS)} or more`;
  return high === null ? null : `${significant(high, DIGITS)} or less`;
}

/** @param {Estimate} quantity */
export function interval(quantity) {
  const { low, high } = quantity;
  if (low === null || high === null) return "–";
  return [low, high].map((end) => significant(end, digitsKnown(end, quantity))).join(" to ");
}

/**
 * Count a value's digits down to the second digit of the interval's half-width.
 * @param {number} value
 * @param {Estimate} quantity
 */
function digitsKnown(value, { low, high }) {
  if (value === 0 || low === null || high === null) return 1;
  const digits = magnitude(value) - magnitude(high / 2 - low / 2) + 2;
  return Math.min(Math.max(digits, 1), MOST_DIGITS);
}

/**
 * @param {number} value
 * @param {number} digits
 */
function significant(value, digits) {
  if (value === 0) return "0";
  const power = magnitude(value);
  const plain = power >= -4 && power < Math.max(digits, DIGITS);
  const text = plain
    ? Number(value.toPrecision(digits)).toFixed(Math.max(digits - 1 - power, 0))
    : value.toExponential(digits - 1);
  return text.replaceAll("-", "−").replace("+", "");
}

/** @param {number} value */
function magnitude(value) {
  return Math.floor(Math.log10(Math.abs(value)));
}
