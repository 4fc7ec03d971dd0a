/** The points as markers: thinned for drawing only, since SVG slows down past a few thousand. */

import { fittedIndexes } from "../data/points.js";
import { whole } from "../format.js";
import { themed } from "./theme.js";

/**
 * @import { ErrorField, FitRequest, Points, Trace } from "../server/schema.js"
 * @import { State } from "../state.js"
 */

/** @typedef {{ drawn: number[], count: number }} Group The indexes drawn, of `count` points. */
/** @typedef {Record<string, Group>} Groups By the `meta` of their trace. */

const MOST_MARKERS = 2_000;
const NEWEST = 50;
const CROWD = 500;
const CROWDED_STYLE = { size: 4, opacity: 0.35 }; // so that the curve shows through

/** @type {WeakMap<Points, Groups>} Every frame of a live fit asks, and there may be a million. */
const grouped = new WeakMap();

/**
 * @param {Points} points
 * @param {readonly number[]} outliers Thinning spares these.
 * @returns {Groups}
 */
export function markerGroups(points, outliers) {
  const { points: fitted, excluded } = thinnedGroups(points);
  const ringed = thin(outliers);
  const drawn = [...new Set([...fitted.drawn, ...ringed.drawn])];
  return { points: { ...fitted, drawn }, excluded, outliers: ringed };
}

/**
 * @param {Points} points
 * @returns {Groups}
 */
function thinnedGroups(points) {
  const known = grouped.get(points);
  if (known) return known;
  const excluded = [...new Set(points.exclude)];
  const groups = { points: thin(fittedIndexes(points)), excluded: thin(excluded) };
  grouped.set(points, groups);
  return groups;
}

/** @param {Trace} trace */
export function showsPoints({ meta }) {
  return meta === "points" || meta === "excluded" || meta === "outliers";
}

/**
 * @param {Trace} trace One that shows points.
 * @returns {Trace}
 */
export function inTheme(trace) {
  const color = themed(trace.meta === "outliers" ? "bad" : "ink");
  return { ...trace, marker: { ...trace.marker, color } };
}

/**
 * @param {Trace} blank The empty trace that gives the style.
 * @param {FitRequest} request
 * @param {Groups} groups
 * @param {State["dragged"]} dragged
 * @returns {Trace}
 */
export function markerTrace(blank, request, groups, dragged) {
  const { drawn, count } = groups[String(blank.meta)];
  const share = drawn.length < count ? ` (${whole(drawn.length)} of ${whole(count)} drawn)` : "";
  const trace = {
    ...blank,
    name: `${blank.name}${share}`,
    x: drawn.map((index) => (index === dragged?.index ? dragged.x : request.x[index])),
    y: drawn.map((index) => (index === dragged?.index ? dragged.y : request.y[index])),
  };
  if (blank.meta === "outliers") return inTheme(trace);
  const style = drawn.length > CROWD ? CROWDED_STYLE : {};
  return {
    ...inTheme({ ...trace, marker: { ...blank.marker, ...style } }),
    error_x: { ...blank.error_x, ...errorBars(request.x_error, drawn) },
    error_y: { ...blank.error_y, ...errorBars(request.y_error, drawn) },
    hoverinfo: "x+y",
  };
}

/**
 * @param {FitRequest[ErrorField]} errors A typed one may be text or negative, and has no bar.
 * @param {number[]} drawn
 */
function errorBars(errors, drawn) {
  const sizes = drawn.map((index) => (Array.isArray(errors) ? errors[index] : Number(errors)));
  return { visible: sizes.some((size) => size > 0), array: sizes.map((size) => Math.max(size, 0)) };
}

/**
 * Take every k-th, so that adding a point leaves the sample as it was, and all of the newest, so
 * that a point just clicked is always drawn.
 * @param {ArrayLike<number>} indexes
 * @returns {Group}
 */
function thin(indexes) {
  const count = indexes.length;
  const older = Math.max(count - NEWEST, 0);
  const stride = Math.ceil(older / (MOST_MARKERS - NEWEST));
  const drawn = [];
  for (let place = 0; place < older; place += stride) drawn.push(indexes[place]);
  for (let place = older; place < count; place++) drawn.push(indexes[place]);
  return { drawn, count };
}
