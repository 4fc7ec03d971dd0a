/** Draws a figure with Plotly, in the page's theme and at the size of its element. */

import { inTurn } from "./schedule.js";
import { DARK_SCHEME, template } from "./theme.js";

/** @import { Figure, Layout, Trace } from "../server/schema.js" */

/**
 * @typedef {object} PlotlyLibrary
 * @property {(root: HTMLElement, data: Trace[], layout: Layout, config: object) => unknown} react
 * @property {(figure: Figure, options: object) => unknown} downloadImage
 */

/** @type {PlotlyLibrary} */
export const Plotly = Reflect.get(window, "Plotly");

const CONFIG = { displayModeBar: false, doubleClick: false, showSendToCloud: false };
// The browser often shares its processor with the workers, so drawing every event slows the fit.
const LIVE_INTERVAL_MS = 150;
const LIVE_SHARE = 0.2; // of the time, at most, goes on drawing a crowded plot

/**
 * @param {HTMLElement} root
 * @returns {(build: () => Figure, options?: { live: boolean, delay?: number }) => void} Asks for a
 *   redraw, after `delay` milliseconds. Only the latest figure asked for is built, and it is built
 *   again when the theme or the size changes. A `live` one, of a running fit, can wait a moment.
 */
export function mountChart(root) {
  /** @type {(() => Figure) | null} */
  let latest = null;
  let nextLiveAt = 0;
  let timer = 0;

  function draw() {
    const { clientWidth: width, clientHeight: height } = root;
    // A hidden plot has no width. It is drawn when it gains one.
    if (!latest || width === 0) return;
    clearTimeout(timer);
    const start = performance.now();
    const frame = { width, height, template: template() };
    const { data, layout } = latest();
    // Plotly writes its own findings into the layout that it is given.
    Plotly.react(root, data, { ...structuredClone(layout), ...frame }, CONFIG);
    nextLiveAt = start + Math.max(LIVE_INTERVAL_MS, (performance.now() - start) / LIVE_SHARE);
  }

  new ResizeObserver(() => inTurn(draw)).observe(root);
  DARK_SCHEME.addEventListener("change", () => inTurn(draw));
  return (build, options) => {
    latest = build;
    clearTimeout(timer);
    const wait = options?.live ? nextLiveAt - performance.now() : (options?.delay ?? 0);
    if (wait > 0) timer = setTimeout(inTurn, wait, draw);
    else inTurn(draw);
  };
}

/** @param {HTMLElement} root Where its axes lie in the window, once they are drawn. */
export function plotArea(root) {
  return root.querySelector(".nsewdrag")?.getBoundingClientRect();
}
