/** Tells lines of one colour apart, since a fit may have more models than there are colours. */

/** @import { Trace } from "../server/schema.js" */

const DASHES = ["solid", "6px,4px", "2px,3px", "8px,3px,2px,3px", "12px,4px"];

/**
 * The first line of each colour stays solid, and each later one takes the next dash.
 * @param {Trace[]} traces
 * @returns {Trace[]}
 */
export function dashedApart(traces) {
  return traces.map((trace, place) => {
    const { line } = trace;
    const before = traces.slice(0, place).filter((other) => other.line?.color === line?.color);
    const dash = DASHES[before.length % DASHES.length];
    return line && before.length ? { ...trace, line: { ...line, dash } } : trace;
  });
}

/**
 * The same dash as a CSS background, for a legend.
 * @param {string} dash Lengths that are drawn and left out in turn, such as "6px,4px".
 */
export function dashGradient(dash) {
  let end = 0;
  const stops = dash.split(",").map((length, place) => {
    end += parseFloat(length);
    return `${place % 2 ? "transparent" : "currentcolor"} 0 ${end}px`;
  });
  return `repeating-linear-gradient(90deg, ${stops.join(", ")})`;
}
