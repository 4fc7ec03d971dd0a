/** The shown model's draws: a histogram of each parameter, and each pair against each other. */

import { find } from "../dom.js";
import { viewOf } from "../store.js";
import { mountChart } from "./chart.js";
import { NOTHING } from "./parts.js";

/** @param {HTMLElement} root */
export function mountPosteriorPlots(root) {
  const placeholder = find(root, ".placeholder", HTMLElement);
  const charts = /** @type {const} */ (["histograms", "pairs"]).map((name) => {
    const plot = find(root, `#${name}`, HTMLElement);
    return { name, plot, redraw: mountChart(plot) };
  });

  return viewOf(["posterior"], ({ posterior }) => {
    placeholder.hidden = Boolean(posterior?.histograms.data.length);
    for (const { name, plot, redraw } of charts) {
      const figure = posterior?.[name] ?? NOTHING;
      redraw(() => figure);
      // While a fit runs the plots keep their room, so that the page holds still.
      if (!posterior) continue;
      plot.hidden = figure.data.length === 0;
      plot.style.minHeight = `${figure.layout.height}px`;
    }
  });
}
