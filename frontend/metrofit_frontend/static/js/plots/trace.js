/** The convergence plot: every chain's error against its step, live until the fit is done. */

import { errorsUpTo, lastStep } from "../data/runs.js";
import { find } from "../dom.js";
import { LIVE } from "../state.js";
import { viewOf } from "../store.js";
import { mountChart } from "./chart.js";
import { dashedApart } from "./dashes.js";
import { drawLegend } from "./legend.js";
import { joinLines, MARGIN, NOTHING } from "./parts.js";

/**
 * @import { Run } from "../data/runs.js"
 * @import { Figure } from "../server/schema.js"
 */

const PADDING = 0.1; // in powers of ten

/**
 * @param {HTMLElement} root
 * @param {Figure} blank
 */
export function mountTracePlot(root, blank) {
  const legend = find(root, ".legend", HTMLElement);
  const placeholder = find(root, ".placeholder", HTMLElement);
  const redraw = mountChart(find(root, ".chart", HTMLElement));

  return viewOf(["runs", "playhead", "figures"], ({ runs, playhead, figures }) => {
    const live = runs.length > 0;
    const build = () => {
      const finished = figures?.trace ?? NOTHING;
      const { data, layout } = live ? liveFigure(blank, runs, playhead) : finished;
      placeholder.hidden = data.length > 0;
      const lines = dashedApart(data);
      drawLegend(legend, lines);
      return { data: lines, layout: { ...layout, margin: MARGIN } };
    };
    redraw(build, { live });
  });
}

/**
 * @param {Figure} blank
 * @param {readonly Run[]} runs
 * @param {number} playhead
 * @returns {Figure}
 */
function liveFigure({ data: [style], layout }, runs, playhead) {
  const data = runs.map((run) => {
    const { step, sse } = errorsUpTo(run, playhead);
    const line = { ...style.line, color: run.color };
    return { ...style, ...joinLines(step, sse), meta: run.model, name: run.label, line };
  });
  const { warmup } = runs[0];
  const unshaded = warmup ? {} : { title: { text: "Step" } };
  return {
    data,
    layout: {
      ...layout,
      // The axes span all that is known of the run, so that the traces grow across them.
      xaxis: { ...layout.xaxis, ...unshaded, range: [0, Math.log10(lastStep(runs))] },
      yaxis: playhead === LIVE ? layout.yaxis : { ...layout.yaxis, range: errorRange(runs) },
      shapes: layout.shapes?.map((shade) => ({ ...shade, x1: Math.max(warmup, 1) })),
    },
  };
}

/**
 * The range of every recorded error, played yet or not, in powers of ten.
 * @param {readonly Run[]} runs
 */
function errorRange(runs) {
  const powers = runs.flatMap((run) => run.sse.flat()).flatMap((e) => (e ? [Math.log10(e)] : []));
  return [
    powers.reduce((a, b) => Math.min(a, b), Infinity) - PADDING,
    powers.reduce((a, b) => Math.max(a, b), -Infinity) + PADDING,
  ];
}
