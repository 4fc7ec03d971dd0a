/** A request's JSON. Written at one go, a million points would freeze the page. */

const SLICE = 50_000; // items of a list

/**
 * @param {object} fields
 * @returns {Promise<string | Blob>}
 */
export async function jsonBody(fields) {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  if (!given.some(([, value]) => isLong(value))) return JSON.stringify(fields);
  const parts = [];
  for (const [name, value] of given) {
    parts.push(parts.length ? "," : "{", `${JSON.stringify(name)}:`);
    parts.push(isLong(value) ? await inSlices(value) : JSON.stringify(value));
  }
  return new Blob([...parts, "}"]);
}

/** @param {unknown} value */
function isLong(value) {
  return Array.isArray(value) && value.length > SLICE;
}

/** @param {unknown[]} list */
async function inSlices(list) {
  const parts = [];
  for (let from = 0; from < list.length; from += SLICE) {
    await giveWay();
    const items = JSON.stringify(list.slice(from, from + SLICE)).slice(1, -1);
    parts.push(from ? "," : "[", new Blob([items]));
  }
  return new Blob([...parts, "]"]);
}

/** Let clicks and frames through. A timer would do, but a background tab gets one a second. */
function giveWay() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}
