// Writes: at once, or after a form. Either way the outcome is said, and the page catches up.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { refreshAll } from "./region.js";
import { button, notice, prose } from "./widgets.js";

const TOAST_MS = 8000;
const TEXT_ROWS = { least: 2, most: 14, columns: 80 };

function toast(tone, text, action) {
  const element = h(`.toast.${tone}`, h("p", prose(text)), action);
  element.append(button("Close", () => element.remove(), { style: "quiet" }));
  fill(document.getElementById("toasts"), element);
  if (tone !== "bad") setTimeout(() => element.remove(), TOAST_MS);
}

function report(answer, { done, undoes }) {
  const canUndo = undoes && answer.outcome !== "unchanged";
  const undo = canUndo && button("Undo", () => act("undo", { id: undoes }, { done: "Undone." }));
  toast("plain", [typeof done === "function" ? done(answer) : done, ...(answer.notes ?? [])].join(" "), undo);
  return refreshAll();
}

/** `done` says what happened, and may be a function of the answer. `undoes` is an entry to offer Undo for. */
export const act = (operation, given, outcome) =>
  call(operation, given).then(
    (answer) => report(answer, outcome),
    (error) => toast("bad", error.message),
  );

export function dialog(title, ...content) {
  const element = h("dialog", { "aria-label": title }, h("h2", title), content);
  element.onclose = () => element.remove();
  document.body.append(element);
  element.showModal();
  return element;
}

function control({ name, type = "text", value = "", choices, required, placeholder, isCode }) {
  const attributes = { name, required, placeholder, class: isCode && "code", autocomplete: "off" };
  if (choices) {
    const options = choices.map(([each, text]) => new Option(text, each, each === value, each === value));
    return h("select", attributes, options);
  }
  if (type !== "lines") return h("input", { ...attributes, type, value });
  const needed = value.split("\n").length + Math.floor(value.length / TEXT_ROWS.columns);
  const rows = Math.min(TEXT_ROWS.most, Math.max(TEXT_ROWS.least, needed));
  return h("textarea", { ...attributes, rows }, value);
}

const stateOf = (control) => (control.type === "checkbox" ? control.checked : control.value);

/** Esc, a back gesture and leaving the page ask before they discard what was typed. */
function guard(element, isChanged) {
  const dismiss = () => (!isChanged() || confirm("Discard what you have typed?")) && element.close();
  const intercept = (event) => {
    event.preventDefault();
    if (!event.repeat) dismiss();
  };
  // A browser lets `cancel` be refused only once in a row, so the key is caught before that.
  const onKey = (event) => element.open && event.key === "Escape" && !event.isComposing && intercept(event);
  const open = new AbortController();
  addEventListener("keydown", onKey, { signal: open.signal });
  addEventListener("beforeunload", (event) => isChanged() && event.preventDefault(), { signal: open.signal });
  element.oncancel = intercept;
  element.addEventListener("close", () => open.abort());
}

/**
 * Ask for `fields`, then write. `request` makes [operation, arguments] of the values and of the names of
 * those that were changed. A refusal is shown in the form, which keeps what was typed.
 */
export function ask({ title, about, fields = [], submit, request, ...outcome }) {
  const controls = fields.map(control);
  const initial = controls.map(stateOf);
  const labelled = fields.map((field, position) =>
    h("label.field", h("span", field.label), controls[position], field.hint && h("small", prose(field.hint))),
  );
  const changed = () => controls.filter((each, at) => stateOf(each) !== initial[at]).map((each) => each.name);
  const problem = h("div");
  const send = h("button.primary", submit);
  const footer = h(
    "footer",
    button("Cancel", () => element.close()),
    send,
  );
  const form = h("form", about && h("p.muted", prose(about)), labelled, problem, footer);
  const element = dialog(title, form);
  guard(element, () => element.open && changed().length > 0);

  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send.click();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const values = Object.fromEntries(controls.map((each) => [each.name, stateOf(each)]));
    send.disabled = true;
    try {
      const answer = await call(...request(values, changed()));
      element.close();
      await report(answer, outcome);
    } catch (error) {
      fill(problem, notice("bad", error.message));
      send.disabled = false;
    }
  };
}

export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
