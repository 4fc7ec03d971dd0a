/** A plot as a file to download. */

import { Plotly } from "./chart.js";
import { themed } from "./theme.js";

/** @import { Figure } from "../server/schema.js" */

const PICTURE = { filename: "plot", width: 960, height: 600 };
const PICTURE_MARGIN = { l: 72, r: 28, t: 84, b: 64 };

/**
 * Save a plot as it is now, with the legend and the background that the page lends it.
 * @param {HTMLElement} root
 * @param {string} format
 */
export function savePicture(root, format) {
  /** @type {Figure} */
  const { data, layout } = { data: Reflect.get(root, "data"), layout: Reflect.get(root, "layout") };
  const figure = {
    data: data.map((trace) => ({ ...trace, showlegend: Boolean(trace.name) })),
    layout: {
      ...layout,
      margin: PICTURE_MARGIN,
      showlegend: true,
      paper_bgcolor: themed("surface"),
    },
  };
  Plotly.downloadImage(figure, { ...PICTURE, format, scale: format === "png" ? 2 : 1 });
}
