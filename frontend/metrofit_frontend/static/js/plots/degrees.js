/** The degree that each jumping chain is at, against its step, live until the fit is done. */

import { lastStep } from "../data/runs.js";
import { find } from "../dom.js";
import { viewOf } from "../store.js";
import { mountChart } from "./chart.js";
import { joinLines, MARGIN, NOTHING } from "./parts.js";

/**
 * @import { Run } from "../data/runs.js"
 * @import { Figure } from "../server/schema.js"
 */

/**
 * @param {HTMLElement} root
 * @param {Figure} blank
 */
export function mountDegreePlot(root, blank) {
  const placeholder = find(root, ".placeholder", HTMLElement);
  const redraw = mountChart(find(root, ".chart", HTMLElement));

  return viewOf(["runs", "figures"], ({ runs, figures }) => {
    const live = runs.length > 0;
    const build = () => {
      const { data, layout } = live ? liveFigure(blank, runs) : (figures?.degrees ?? NOTHING);
      placeholder.hidden = data.length > 0;
      return { data, layout: { ...layout, margin: MARGIN } };
    };
    redraw(build, { live });
  });
}

/**
 * @param {Figure} blank
 * @param {readonly Run[]} runs
 * @returns {Figure}
 */
function liveFigure({ data: [style], layout }, runs) {
  return {
    data: runs.map(({ step, degree = [] }) => ({ ...style, ...joinLines(step, degree) })),
    layout: { ...layout, xaxis: { ...layout.xaxis, range: [0, lastStep(runs)] } },
  };
}
