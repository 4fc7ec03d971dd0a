/** A legend outside the plot, where it cannot move the axes. */

import { element } from "../dom.js";
import { dashGradient } from "./dashes.js";

/** @import { Trace } from "../server/schema.js" */

/**
 * @param {HTMLElement} root
 * @param {Trace[]} traces Those with a name and something to show are listed.
 */
export function drawLegend(root, traces) {
  const entries = traces.flatMap((trace) =>
    trace.name && trace.x.length ? [element("li", {}, swatch(trace), trace.name)] : [],
  );
  root.replaceChildren(...entries);
}

/** @param {Trace} trace */
function swatch({ meta, fillcolor, line, marker, opacity = 1 }) {
  const shape = fillcolor ? "area" : (marker?.symbol ?? "line");
  const made = element("span", { className: `swatch ${shape}` });
  made.classList.toggle("outliers", meta === "outliers");
  made.style.color = String(fillcolor ?? marker?.color ?? line?.color ?? "");
  if (line?.dash) {
    made.classList.add("dashed");
    made.style.background = dashGradient(line.dash);
  }
  made.style.opacity = String(opacity);
  return made;
}
