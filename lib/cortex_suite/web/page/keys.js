// The keyboard. Whatever has `data-item` is a stop for j and k, and `aria-keyshortcuts` names its own key.

import { dialog } from "./actions.js";
import { h } from "./dom.js";
import { settled } from "./region.js";
import { link, linkTo, replaceWith } from "./route.js";
import { button } from "./widgets.js";

const SETTLING_MS = 120; // a held key passes over rows without opening each
const ROW = ".split a[data-item]"; // it opens beside its list
const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const HELP = [
  ["/", "Search"],
  ["j k", "Next and previous in a list; so do the arrows"],
  ["Enter", "Go into the entry"],
  ["e", "Edit the open entry"],
  ["1–8", "Go to a view"],
  ["Esc", "Close, or leave the search box"],
  ["?", "These keys"],
];

let opening = null;

export function showKeys() {
  const line = ([keys, meaning]) => [
    h(
      "dt",
      keys.split(" ").map((key) => h("kbd", key)),
    ),
    h("dd", meaning),
  ];
  const close = button("Close", () => element.close());
  const element = dialog("Keyboard shortcuts", h("dl.keys", HELP.map(line)), h("footer", close));
}

const items = () => [...document.querySelectorAll("main [data-item]")];
const openRow = () => items().find((each) => each.ariaCurrent);
const ownerOf = (key) => document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);

function cancelOpening() {
  clearTimeout(opening);
  opening = null;
}

function openFocused() {
  cancelOpening();
  if (document.activeElement.matches(ROW)) replaceWith(document.activeElement.getAttribute("href"));
}

function visit(item) {
  item?.focus();
  cancelOpening();
  const hasRoomForBoth = !matchMedia("(width < 900px)").matches;
  if (hasRoomForBoth) opening = setTimeout(openFocused, SETTLING_MS);
}

function move(step) {
  const current = document.activeElement.closest("[data-item]") ?? openRow();
  visit(items()[current ? items().indexOf(current) + step : 0]);
}

/** So the arrows scroll the entry, and Tab reaches its buttons without passing every row. */
function enter() {
  openFocused();
  const pane = document.querySelector(".pane");
  pane.tabIndex = -1;
  pane.focus();
}

function leave() {
  const key = openRow()?.dataset.key;
  cancelOpening();
  replaceWith(linkTo(null));
  items()
    .find((each) => each.dataset.key === key)
    ?.focus();
}

// Keys come quicker than answers. These wait, or they would act on what was shown before.

async function visitFirstResult() {
  await settled();
  visit(items()[0]);
}

async function editChosen() {
  if (opening) openFocused();
  await settled();
  if (!document.querySelector("dialog")) ownerOf("e")?.click();
}

/** The views' links own the digits, and are drawn only once the first summary has come. */
async function goToView(digit) {
  if (!ownerOf(digit)) await settled();
  ownerOf(digit)?.click();
}

/** In this view if it shows a search box, and else in the knowledge. */
function search() {
  const box = () => document.querySelector("input[type=search]");
  if (box()?.checkVisibility()) return box().select();
  addEventListener("hashchange", () => box()?.select(), { once: true });
  location.assign(box() ? linkTo(null) : link("knowledge"));
}

function actionFor({ key, target }) {
  if (target.matches("input[type=search]")) {
    return { ArrowDown: visitFirstResult, Enter: visitFirstResult, Escape: () => target.blur() }[key];
  }
  // Outside a list the arrows scroll, as they do anywhere.
  if (target.matches("select") || (key.startsWith("Arrow") && !target.closest("[data-item]"))) return null;
  if (key in STEPS) return () => move(STEPS[key]);
  if (key === "Enter") return target.matches(ROW) && enter;
  if (/^\d$/.test(key)) return () => goToView(key);
  const own = { "/": search, "?": showKeys, e: editChosen, Escape: leave };
  return own[key] ?? (ownerOf(key) && (() => ownerOf(key).click()));
}

export function onKey(event) {
  if (event.isComposing) return;
  // Held down, it would settle each matter that moves up, and send each form that it opens.
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) event.preventDefault();
  if (event.defaultPrevented) return;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}
