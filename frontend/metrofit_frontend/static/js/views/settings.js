/** The settings, folded away. The fold names those that differ from their defaults. */

import { emit } from "../actions.js";
import { CONTROLS } from "../data/controls.js";
import { chosenValue, controlsFor } from "../data/settings.js";
import { typedNumber } from "../data/typed.js";
import { element, find, setText } from "../dom.js";
import { viewOf } from "../store.js";
import { drawRefusal } from "./replies.js";

/**
 * @import { Control, Inputs, Notation } from "../data/controls.js"
 * @import { Value } from "../data/typed.js"
 * @import { Refusal } from "../state.js"
 */

/** @typedef {{ input: HTMLElement, show: (value: Value, inputs: Inputs) => void }} Widget */

/** @type {Notation} */
const ONE_NUMBER = { read: typedNumber, write: (value) => String(value ?? "") };

/** @param {HTMLElement} root */
export function mountSettings(root) {
  const chosen = find(root, "[data-part=chosen]", HTMLElement);
  const list = find(root, "[data-part=controls]", HTMLElement);
  const rows = CONTROLS.map((control) => ({ control, ...createRow(control) }));

  return viewOf(["points", "settings", "refusal"], (state) => {
    const { settings, refusal } = state;
    const shown = controlsFor(state);
    // Rows that stay are left in place, so that they keep the keyboard focus.
    for (const { control, row } of rows) if (!shown.includes(control)) row.remove();
    for (const [place, control] of shown.entries()) {
      const { row, draw } = rows[CONTROLS.indexOf(control)];
      if (!row.isConnected) list.insertBefore(row, list.children[place]);
      draw(state, refusal);
    }
    chosen.textContent = shown
      .filter((control) => chosenValue(control, settings) !== control.usual)
      .map((control) => control.describe(chosenValue(control, settings)))
      .filter(Boolean)
      .join(" · ");
  });
}

/** @param {Control} control */
function createRow(control) {
  const { field, usual } = control;
  const id = `setting-${field}`;
  const { input, show } = widget(control);
  const label = element("label", { htmlFor: id }, control.label);
  const help = element("p", { id: `${id}-help`, className: "aside" });
  const trouble = element("p", { id: `${id}-refusal`, className: "refusal", role: "alert" });
  const heading = control.heading ? [element("h3", {}, control.heading)] : [];
  input.id = id;
  input.setAttribute("aria-describedby", `${help.id} ${trouble.id}`);

  return {
    row: element("div", { className: "setting" }, ...heading, label, input, help, trouble),

    /** @type {(inputs: Inputs, refusal: Refusal | null) => void} */
    draw(inputs, refusal) {
      const value = chosenValue(control, inputs.settings);
      const refused = refusal?.field === field && (refusal.value ?? usual) === value;
      show(value, inputs);
      input.ariaInvalid = String(refused);
      setText(help, control.help?.(value, inputs) ?? "");
      drawRefusal(trouble, refused ? refusal.message : "");
    },
  };
}

/** @param {Control} control */
function widget(control) {
  if (control.choices) return menu(control, control.choices);
  return control.usual === false ? tickBox(control) : textBox(control);
}

/**
 * @param {Control} control
 * @param {Value[]} choices
 * @returns {Widget}
 */
function menu({ field, usual, describe }, choices) {
  const input = element("select", {});
  /** @type {Value[]} */
  let values = [];
  input.addEventListener("change", () => {
    const value = values[input.selectedIndex];
    // Left unset, a length that was usual for one sampler becomes the usual one for the next.
    emit(input, "setting-change", { field, value: value === usual ? null : value });
  });
  return {
    input,
    show(value) {
      if (values[input.selectedIndex] === value) return;
      values = [...new Set([...choices, value])];
      input.replaceChildren(...values.map((v) => new Option(describe(v), String(v ?? ""))));
      input.selectedIndex = values.indexOf(value);
    },
  };
}

/**
 * @param {Control} control
 * @returns {Widget}
 */
function tickBox({ field }) {
  const input = element("input", { type: "checkbox" });
  input.addEventListener("change", () => {
    emit(input, "setting-change", { field, value: input.checked });
  });
  return { input, show: (value) => (input.checked = value === true) };
}

/**
 * @param {Control} control
 * @returns {Widget}
 */
function textBox({ field, placeholder, notation = ONE_NUMBER }) {
  const inputMode = notation === ONE_NUMBER ? "decimal" : "text";
  const input = element("input", { type: "text", inputMode, autocomplete: "off" });
  input.addEventListener("change", () => {
    emit(input, "setting-change", { field, value: notation.read(input.value) });
  });
  /** @type {Value | undefined} */
  let shown;
  return {
    input,
    show(value, inputs) {
      input.placeholder = placeholder?.(inputs) ?? "";
      // A redraw for another reason must not wipe what is being typed.
      if (value === shown && input.matches(":focus") && input.value) return;
      shown = value;
      input.value = notation.write(value);
    },
  };
}
