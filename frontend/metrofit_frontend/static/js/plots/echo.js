/**
 * A dot that stands in for a point just added. Plotly can only redraw the whole plot, which would
 * hold up the fit whose curve is about to redraw it anyway.
 */

import { shareAlong } from "../data/axes.js";
import { element } from "../dom.js";
import { plotArea } from "./chart.js";

/** @import { State } from "../state.js" */

/**
 * @param {HTMLElement} panel
 * @param {HTMLElement} plot
 */
export function mountEcho(panel, plot) {
  const dot = element("span", { className: "echo" });
  return {
    clear: () => dot.remove(),

    /**
     * Show the last point, unless the dot is in use or that point is off the axes.
     * @param {Pick<State, "points" | "axes">} state
     * @returns {boolean} Whether it is shown.
     */
    show({ points: { x, y }, axes }) {
      const shares = [shareAlong(axes.x, x[x.length - 1]), shareAlong(axes.y, y[y.length - 1])];
      const [area, frame] = [plotArea(plot), panel.getBoundingClientRect()];
      if (!area || dot.isConnected || !shares.every((at) => at >= 0 && at <= 1)) return false;
      dot.style.left = `${area.left + shares[0] * area.width - frame.left - panel.clientLeft}px`;
      dot.style.top = `${area.bottom - shares[1] * area.height - frame.top - panel.clientTop}px`;
      panel.append(dot);
      return true;
    },
  };
}
