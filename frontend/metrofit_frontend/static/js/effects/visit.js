/** What the server does not hold, kept by the tab so that a reload loses nothing. */

import { viewOf } from "../store.js";
import { shelve, shelved } from "./shelf.js";

/**
 * @import { Opened } from "../data/file.js"
 * @import { State } from "../state.js"
 * @import { Store } from "../store.js"
 */

/**
 * @typedef {object} Visit
 * @property {string | null} fitId The fit to reopen. Without one, the state has the points.
 * @property {Partial<State>} state
 */

const KEY = "metrofit-visit";
const FILE_KEY = "metrofit-file";
const MOST_HISTORY = 50_000; // points, over all the steps; a browser stores only a few megabytes

/** @type {File | undefined} The one that `FILE_KEY` leads to. */
let keptFile;

/** @returns {Promise<Visit>} What this tab left at this address, or else what the address names. */
export async function recallVisit() {
  const fitId = location.pathname.match(/^\/fits\/([^/]+)$/)?.[1] ?? null;
  try {
    const { path, ...visit } = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
    if (path === location.pathname) {
      keptFile = await recallFile();
      return withOpened(visit, (opened) => (keptFile ? { ...opened, file: keptFile } : null));
    }
  } catch {
    // Where the browser blocks storage, the address is all there is.
  }
  return { fitId, state: {} };
}

/** @param {Store} store */
export function rememberVisit(store) {
  store.subscribe(
    viewOf(["opened"], ({ opened }) => {
      if (opened && opened.file !== keptFile) keepFile(opened.file);
    }),
  );

  addEventListener("pagehide", () => {
    try {
      sessionStorage.removeItem(KEY);
      // Before a fit has opened there is nothing to keep, and the address must still lead to it.
      if (location.pathname !== "/" && !store.state.fitId) return;
      const visit = withOpened(visitOf(store.state), (opened) =>
        opened.file === keptFile ? opened : null,
      );
      sessionStorage.setItem(KEY, JSON.stringify({ path: location.pathname, ...visit }));
    } catch {
      // Blocked or full, the same holds.
    }
  });
}

/**
 * @param {State} state
 * @returns {Visit}
 */
function visitOf(state) {
  const { points, settings, axes, opened, questions, model, tab, lesson, refusal, fitId } = state;
  const steps = [...state.past, ...state.future];
  const small = steps.reduce((sum, step) => sum + step.points.x.length, 0) <= MOST_HISTORY;
  const { past, future } = small ? state : { past: [], future: [] };
  const kept = { settings, axes, opened, questions, model, tab, lesson, past, future };
  const stored = !["idle", "sending", "failed"].includes(state.status);
  return stored
    ? { fitId, state: { ...kept, refusal } }
    : { fitId: null, state: { ...kept, points } };
}

/**
 * Change the open file, in the state and in each step of its history.
 * @param {Visit} visit
 * @param {(opened: Opened) => Opened | null} change
 * @returns {Visit}
 */
function withOpened({ fitId, state }, change) {
  /** @type {<Step extends Partial<State>>(step: Step) => Step} */
  const changed = (step) => ({ ...step, opened: step.opened ? change(step.opened) : null });
  const [past, future] = [state.past, state.future].map((steps = []) => steps.map(changed));
  return { fitId, state: { ...changed(state), past, future } };
}

async function recallFile() {
  const key = Number(sessionStorage.getItem(FILE_KEY));
  return key ? shelved(key).catch(() => undefined) : undefined;
}

/** @param {File} file A page that is leaving cannot wait to store it, so this is done at once. */
async function keepFile(file) {
  try {
    sessionStorage.setItem(FILE_KEY, String(await shelve(file)));
    keptFile = file;
  } catch {
    // Blocked or full: a reload then loses only the choice of columns.
  }
}
