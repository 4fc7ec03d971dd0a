/** Holds the one state object, and hands each new one to the views. */

/** @import { State, View } from "./state.js" */

/** @typedef {ReturnType<typeof createStore>} Store */

/** @param {State} state */
export function createStore(state) {
  /** @type {View[]} */
  const views = [];
  return {
    get state() {
      return state;
    },

    /** @param {Partial<State>} changes */
    update(changes) {
      state = { ...state, ...changes };
      for (const view of views) view(state);
    },

    /** @param {View[]} added */
    subscribe(...added) {
      views.push(...added);
      for (const view of added) view(state);
    },
  };
}

/**
 * Make a view that draws only when one of the fields that it reads has been replaced.
 * @template {keyof State} Field
 * @param {Field[]} fields
 * @param {(state: Pick<State, Field>) => void} draw
 * @returns {View}
 */
export function viewOf(fields, draw) {
  return viewOfParts((state) => fields.map((field) => state[field]), draw);
}

/**
 * The same, for a view that reads only a part of some field.
 * @param {(state: State) => unknown[]} partsOf
 * @param {View} draw
 * @returns {View}
 */
export function viewOfParts(partsOf, draw) {
  /** @type {unknown[] | null} */
  let drawn = null;
  return (state) => {
    const parts = partsOf(state);
    if (drawn?.every((part, index) => part === parts[index])) return;
    drawn = parts;
    draw(state);
  };
}
